# A small online shop. `terrace demo` writes this project, and writes it afresh each time that it runs.
name: teashop
preset: onedata
timezone: Asia/Shanghai
date_format: yyyyMMdd
variables:
  bizdate: "${date}"
