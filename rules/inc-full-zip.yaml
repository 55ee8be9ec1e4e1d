# The layers of OneData, lowest first, with suffixes that spell out how a table is loaded.
layers:
  ods:
    label: 贴源
    name: "ods_{name}_{inc,full}"
    raw: true
    defaults:
      rules:
        - {schema: {}, severity: warn}
        - {change: {within: 50%}, severity: warn}
  dim: {label: 维度, name: "dim_{name}[_{full,zip}]", reads: [ods, dwd]}
  dwd: {label: 明细, name: "dwd_{domain}_{name}_{inc,full,acc}", reads: [ods, dim]}
  dws: {label: 汇总, name: "dws_{domain}_{name}_{period}", reads: [dim, dwd]}
  ads: {label: 应用, name: "ads_{name}", reads: [dim, dwd, dws], serving: true}

names:
  column: "{name}"

rules_by_strategy:
  zipper:
    - {zipper: {}, severity: warn}
