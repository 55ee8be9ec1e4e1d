## Rules' pages

manual-title = { $rule }（默认级别：{ $severity }）
manual-given = 已有 `{ $path }`：
manual-reported = 会报告，`{ $path }`：
manual-accepted = 不报告，`{ $path }`：
manual-deleted = 该文件被删除。
no-such-rule = 没有名为 `{ $rule }` 的规则
no-such-rule-help = `terrace check --explain` 可列出全部规则
name-meant = 是不是想写 `{ $name }`？

## Findings and their summary

level-error = 错误
level-warning = 警告
level-hidden = 已隐藏
level-note = 说明
level-help = 建议
between-clauses = ；
check-summary = 检查了 { $files } 个脚本：{ $errors } 个错误，{ $warnings } 个警告
hidden-summary = 已隐藏：{ $parts }。加 `--all` 可查看
hidden-shown = 不加 `--all` 时隐藏：{ $parts }
hidden-by-base = 变更前已有的 { $count } 个
hidden-by-baseline = 基线文件中的 { $count } 个
hidden-by-comment = 注释豁免的 { $count } 个
hidden-base = 变更前已经存在
hidden-baseline = 已列入 terrace.baseline
hidden-comment = 已由注释豁免：{ $reason }
stale-baseline = terrace.baseline 中有 { $count } 行已不对应任何问题
unread-summary = 未检查：{ $count } 个无法读取的文件或定义
downstream-tables = 受影响的表：{ $names }
downstream-indicators = 受影响的指标：{ $names }
downstream-owners = 负责人：{ $names }

## Markdown

markdown-passed = Terrace 检查通过
markdown-stopped = Terrace 检查未通过
markdown-columns = | 级别 | 规则 | 位置 | 问题 |
markdown-lineage = 血缘变化
markdown-table-edges = 表级血缘：新增 { $added } 条，删除 { $removed } 条
markdown-column-edges = 字段级血缘：新增 { $added } 条，删除 { $removed } 条
markdown-no-edges = 本次变更没有增删血缘关系。
markdown-more = ……另有 { $count } 条。

## The base

git-absent = `--base` 需要 git，但 git 无法启动：{ $cause }
git-absent-help = 请安装 git，或去掉 `--base`
git-failed = 无法从 git 取得变更前的版本：{ $cause }
git-failed-help = `--base` 要求项目位于含有该版本的 git 仓库中；terrace.baseline 则不需要 git
git-lacks-reference = 仓库里没有 `{ $reference }` 这个提交
git-shallow = 这是浅克隆，不包含 HEAD 与 `{ $reference }` 分叉处的提交
git-fetch = 请运行 `{ $command }` 获取
git-unrelated = `{ $reference }` 与 HEAD 没有共同的提交
git-unrelated-help = 请把要合入的目标分支传给 `--base`
git-ignores-folder = 项目目录被 git 忽略，无法得知哪些文件有改动
git-ignores-folder-help = 请把该目录从 .gitignore 中去掉，或去掉 `--base`

## Parse

unclosed-quote = 这个引号没有闭合
unclosed-quote-help = 请补上引号，并检查文本中是否有未转义的引号
unclosed-bracket = 这个括号没有闭合
unclosed-bracket-help = 请在语句结束前补上右括号
unopened-bracket = 这个右括号没有对应的左括号
unopened-bracket-help = 请删除它，或补上左括号
comma-before-from = FROM 前面多了一个逗号
comma-before-from-help = 请删除逗号，或补上它后面的字段
not-understood = 此处无法解析，因而未做检查：{ $cause }
not-understood-help = 请改正；若写法无误，请在 terrace.yaml 中设置 `dialect`，或把该文件列入 `exclude`
not-understood-variable-help = 语句用到了取值未知的变量，请在 terrace.yaml 的 `variables` 中给它赋值
allow-no-rule = 这条注释没有写规则名，不起作用
allow-no-reason = 这条注释没有写理由，不起作用
allow-form = 请写成 `terrace: allow 规则名: 理由`
allow-idle = 这里没有可豁免的 `{ $rule }`
allow-idle-help = 请删除注释，或把它移到要豁免的语句里

## Breaking

breaking-changed-here = 在这里改动
table-dropped = 这里用到 `{ $table }`，但本次变更后它既无建表语句也无写入任务（原先在 `{ $file }`）
table-dropped-help = 请先把这里改用别的表，或保留该表
column-dropped = 这里用到 `{ $column }`，但本次变更删除了它
column-dropped-help = 请在同一次变更里去掉这处使用，或保留该字段
column-renamed = 这里用到 `{ $column }`，但本次变更把它改名为 `{ $new }`
column-renamed-help = 请在这里改用 `{ $new }`，或保留原名
column-retyped = 这里用到 `{ $column }`，而本次变更把它的类型从 `{ $from }` 改为 `{ $to }`
column-retyped-help = 请确认这里的结果不变，或只加宽类型
column-reordered = 字段顺序调整后，这条 INSERT 写入 `{ $table }` 的值发生错位：{ $moves }
column-reordered-move = 原本写入 `{ $from }` 的值写进了 `{ $to }`
column-reordered-help = 请按此顺序给出各值：{ $columns }；或在建表语句中保持原顺序

## Indicators

indicator-defined-here = 指标定义
indicator-names-nothing =
    `{ $indicator }` 引用的{ $kind ->
        [modifier] 修饰词
        [dimension] 维度
       *[indicator] 指标
    } `{ $name }` 不存在
indicator-names-nothing-help = 请在 indicators/ 下的文件里定义它
indicator-no-period = `{ $indicator }` 的统计周期 `{ $name }` 不存在
indicator-no-period-help = 请写天数、小时数或月数（如 7d、1h、1m），或 wtd、mtd、qtd、ytd、td
indicator-ring = `{ $indicator }` 依赖自身，循环涉及 { $ring }
indicator-ring-help = 请把其中一个改为由表和度量定义
indicator-conflict = 同名不同义：`{ $word }` 有两种口径
indicator-other-meaning = `{ $name }` 的口径与之不同
indicator-conflict-help = 请给其中一个改名，或统一口径
indicator-duplicate = 同义不同名：`{ $indicator }` 与 `{ $other }` 口径相同
indicator-same-meaning = 口径相同
indicator-duplicate-help = 请只保留一个，把另一个名字写进它的 `aliases`
indicator-drift = `{ $indicator }` 度量的是 `{ $read }`，但其绑定字段 `{ $stored }` 并非由它算出
indicator-drift-help = 请改正脚本或指标定义；`terrace lineage { $stored } --up` 可查看该字段的来源
non-additive-sum = `{ $column }` 存的是指标 `{ $indicator }`，不能跨 { $across } 相加
non-additive-sum-help = 请从该指标的明细表重新计算，或把这些字段加入分组
