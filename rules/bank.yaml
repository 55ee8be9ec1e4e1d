# The five layers of a bank's warehouse, lowest first.
layers:
  itl:
    label: 技术缓冲
    name: "itl_{name}"
    raw: true
    defaults:
      retention: 7d
      rules:
        - {schema: {}, severity: warn}
        - {change: {within: 50%}, severity: warn}
  iol: {label: 贴源模型, name: "iol_{name}", reads: [itl], raw: true}
  iml: {label: 主题模型, name: "iml_{name}", reads: [itl, iol]}
  icl: {label: 共性加工, name: "icl_{name}", reads: [iol, iml]}
  idl: {label: 应用集市, name: "idl_{name}", reads: [iol, iml, icl], serving: true, isolated: true}

names:
  column: "{name}"

rules_by_strategy:
  zipper:
    - {zipper: {}, severity: warn}
