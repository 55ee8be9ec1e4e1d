-- 各城市每日成交。
SET hive.exec.dynamic.partition.mode = nonstrict;

INSERT OVERWRITE TABLE dws.dws_trade_city_1d PARTITION (dt)
SELECT city, count(*), sum(amount), dt
FROM dwd.dwd_trade_order_di
WHERE dt = '${hiveconf:bizdate}'
GROUP BY dt, city;
