# OneData layers, lowest first. A suffix gives the period (d, h, m) and whether a batch is incremental or full (i, f).
layers:
  ods:
    label: 贴源
    name: "ods_{name}_{di,df,hi,hf}"
    raw: true
    defaults:
      rules:
        - {schema: {}, severity: warn}
        - {change: {within: 50%}, severity: warn}
  dim: {label: 维度, name: "dim_{name}[_{df,hf,zip}]", reads: [ods, dwd]}
  dwd: {label: 明细, name: "dwd_{domain}_{name}_{di,df,hi,hf,mi,mf}", reads: [ods, dim]}
  dws: {label: 汇总, name: "dws_{domain}_{name}_{period}", reads: [dim, dwd]}
  ads: {label: 应用, name: "ads_{name}", reads: [dim, dwd, dws], serving: true}

names:
  column: "{name}"

rules_by_strategy:
  zipper:
    - {zipper: {}, severity: warn}
