domains: # 数据域
  member: {label: 会员}
  trade: {label: 交易}
  finance: {label: 财务}
