table: dim.dim_customer_zip
owner: crm-team
domain: member
columns:
  phone: {sensitive: true}
load:
  strategy: zipper # 拉链
  from: {table: ods.ods_customer_df}
  key: [id]
