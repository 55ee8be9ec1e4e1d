## Rules' pages

manual-title = { $rule }（默认级别：{ $severity }）
manual-given = 已有 `{ $path }`：
manual-reported = 会报告，`{ $path }`：
manual-accepted = 不报告，`{ $path }`：
manual-deleted = 该文件被删除。
no-such-rule = 没有名为 `{ $rule }` 的规则
no-such-rule-help = `terrace check --explain` 可列出全部规则
rule-meant = 是不是想写 `{ $rule }`？
