CREATE TABLE ods.ods_customer_df (
  id    BIGINT COMMENT '客户编号',
  name  STRING COMMENT '姓名',
  phone STRING COMMENT '手机号',
  city  STRING COMMENT '城市',
  level STRING COMMENT '会员等级'
) COMMENT '客户，每日全量' PARTITIONED BY (dt STRING COMMENT '业务日期');

CREATE TABLE ods.ods_order_di (
  order_id    BIGINT        COMMENT '订单编号',
  customer_id BIGINT        COMMENT '客户编号',
  product     STRING        COMMENT '商品',
  amount      DECIMAL(10,2) COMMENT '订单金额',
  status      STRING        COMMENT '订单状态',
  order_time  TIMESTAMP     COMMENT '下单时间'
) COMMENT '订单，每日增量' PARTITIONED BY (dt STRING COMMENT '业务日期');

CREATE TABLE ods.ods_payment_di (
  order_id BIGINT        COMMENT '订单编号',
  channel  STRING        COMMENT '支付渠道',
  amount   DECIMAL(10,2) COMMENT '到账金额'
) COMMENT '支付平台对账单' PARTITIONED BY (dt STRING COMMENT '业务日期');

CREATE TABLE dim.dim_customer_zip (
  id         BIGINT COMMENT '客户编号',
  name       STRING COMMENT '姓名',
  phone      STRING COMMENT '手机号',
  city       STRING COMMENT '城市',
  level      STRING COMMENT '会员等级',
  start_date STRING COMMENT '开链日期',
  end_date   STRING COMMENT '关链日期',
  mark       STRING COMMENT 'I 正常，D 已注销'
) COMMENT '客户拉链表';

CREATE TABLE dwd.dwd_trade_order_di (
  order_id    BIGINT        COMMENT '订单编号',
  customer_id BIGINT        COMMENT '客户编号',
  city        STRING        COMMENT '下单当天客户所在城市',
  level       STRING        COMMENT '下单当天的会员等级',
  product     STRING        COMMENT '商品',
  amount      DECIMAL(10,2) COMMENT '实付金额'
) COMMENT '已支付订单明细' PARTITIONED BY (dt STRING COMMENT '业务日期');

CREATE TABLE dwd.dwd_finance_payment_di (
  order_id BIGINT        COMMENT '订单编号',
  channel  STRING        COMMENT '支付渠道',
  amount   DECIMAL(10,2) COMMENT '到账金额'
) COMMENT '收款明细' PARTITIONED BY (dt STRING COMMENT '业务日期');

CREATE TABLE dws.dws_trade_city_1d (
  city   STRING        COMMENT '城市',
  orders BIGINT        COMMENT '订单数',
  amount DECIMAL(16,2) COMMENT '成交额'
) COMMENT '各城市每日成交' PARTITIONED BY (dt STRING COMMENT '业务日期');

CREATE TABLE ads.ads_city_rank (
  place  INT           COMMENT '名次',
  city   STRING        COMMENT '城市',
  orders BIGINT        COMMENT '订单数',
  amount DECIMAL(16,2) COMMENT '成交额'
) COMMENT '近 7 日城市排行';

CREATE TABLE ads.ads_daily_income (
  channel  STRING        COMMENT '支付渠道',
  payments BIGINT        COMMENT '笔数',
  amount   DECIMAL(16,2) COMMENT '到账金额'
) COMMENT '财务收入日报' PARTITIONED BY (dt STRING COMMENT '业务日期');
