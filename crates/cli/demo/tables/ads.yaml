table: ads.ads_city_rank
owner: bi-team
load:
  strategy: overwrite # 全量覆盖
  from:
    sql: |
      SELECT rank() OVER (ORDER BY sum(amount) DESC) AS place, city, sum(orders) AS orders, sum(amount) AS amount
      FROM dws.dws_trade_city_1d
      WHERE dt BETWEEN '${date-6}' AND '${date}'
      GROUP BY city
