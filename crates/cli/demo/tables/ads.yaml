table: ads.ads_city_rank
owner: bi-team
domain: trade
sla: "05:00"
load:
  strategy: overwrite # 全量覆盖
  from:
    sql: |
      SELECT rank() OVER (ORDER BY sum(amount) DESC) AS place, city, sum(orders) AS orders, sum(amount) AS amount
      FROM dws.dws_trade_city_1d
      WHERE dt BETWEEN '${date-6}' AND '${date}'
      GROUP BY city
rules:
  - unique: [city]
---
table: ads.ads_daily_income
owner: bi-team
domain: finance
sla: "07:00"
load:
  strategy: snapshot
  from:
    sql: |
      SELECT channel, count(*) AS payments, sum(amount) AS amount
      FROM dwd.dwd_finance_payment_di
      WHERE dt = '${date}'
      GROUP BY channel
rules:
  - row_count: {min: 1}
