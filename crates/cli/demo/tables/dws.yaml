table: dws.dws_trade_city_1d
owner: trade-team
domain: trade
sla: "04:00"
rules:
  - anomaly: {measure: "sum(amount)", min_points: 5, within: 4}
    severity: warn
