table: ods.ods_customer_df
owner: crm-team
columns:
  phone: {sensitive: true}
load:
  strategy: snapshot # 全量快照
  from: {file: "in/${date}/customer.csv"}
rules:
  - not_null: [id, name]
  - pattern: {column: phone, regex: '1[3-9]\d{9}'}
---
table: ods.ods_order_di
owner: trade-team
load:
  strategy: increment # 增量
  from: {file: "in/${date}/order.csv"}
rules:
  - unique: [order_id]
  - range: {column: amount, min: 0}
  - accepted_values: {column: status, values: [已支付, 已取消]}
