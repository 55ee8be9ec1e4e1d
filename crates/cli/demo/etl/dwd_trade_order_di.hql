-- 订单明细。卡拉链，取客户在下单当天的城市和等级。
INSERT OVERWRITE TABLE dwd.dwd_trade_order_di PARTITION (dt = '${bizdate}')
SELECT o.order_id, o.customer_id, nvl(c.city, '未知'), c.level, o.product, o.amount
FROM ods.ods_order_di o
LEFT JOIN dim.dim_customer_zip FOR SYSTEM_TIME AS OF '${bizdate}' c ON c.id = o.customer_id
WHERE o.dt = '${bizdate}' AND o.status = '已支付';
