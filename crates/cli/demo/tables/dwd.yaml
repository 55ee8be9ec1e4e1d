table: dwd.dwd_trade_order_di
owner: trade-team
domain: trade
rules:
  - not_null: [customer_id, level]
---
table: dwd.dwd_finance_payment_di
owner: finance-team
domain: finance
load:
  strategy: increment
  from:
    sql: SELECT order_id, channel, amount FROM ods.ods_payment_di WHERE dt = '${date}'
rules:
  - accepted_values: {column: channel, values: [微信, 支付宝, 银行卡]}
  - reconcile: {with: {table: dwd.dwd_trade_order_di}, measure: "sum(amount)"} # 对账
