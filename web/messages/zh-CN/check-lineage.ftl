## 血缘

unknown-table = { $table } 没有 DDL、YAML，也没有任务写入，而 { $database } 库的其他表有 DDL
unknown-table-near = 是否想写 { $near }？如果不是，请把该表的 DDL 或 YAML 加入项目
unknown-table-help = 请改正表名，或把该表的 DDL 或 YAML 加入项目

unknown-column = { $tables } 中没有字段 `{ $column }`
unknown-column-of-query = `{ $alias }` 中没有字段 `{ $column }`
unknown-column-of-queries = 此查询读取的表和子查询中都没有字段 `{ $column }`
unknown-column-alias = 这里没有名为 `{ $alias }` 的表，找不到 `{ $alias }.{ $column }`
unknown-column-of-load = 表中有字段 `{ $column }`，但加载的输入中没有
unknown-column-of-load-help = 加载按名字对应字段；请在输入中加上它，或从该表的 DDL 中去掉
unknown-column-near = 是否想写 `{ $near }`？
unknown-column-help = 请改正字段名，或更新该表的 DDL
unknown-column-of-query-help = 请改正字段名，或把该字段加入它应当来自的 SELECT 列表
unknown-column-alias-help = 请使用该表在此查询 FROM 中的别名

ambiguous-column = `{ $one }` 和 `{ $other }` 中都有字段 `{ $column }`
ambiguous-column-help = 请写成 `{ $one }.{ $column }` 或 `{ $other }.{ $column }`
ambiguous-column-unnamed = 两张关联的表中都有字段 `{ $column }`
ambiguous-column-unnamed-help = 请给每张表起不同的别名，并写在 `{ $column }` 前面

temporary-table = 临时表
insert-column-count = { $table } 在这里需要 { $wanted } 个值，但此 INSERT 给出了 { $given } 个
insert-column-count-listed = 此 INSERT 指定了 { $table } 的 { $wanted } 个字段，却给出了 { $given } 个值
insert-column-count-missing = 没有名为 { $names } 的值
insert-column-count-spare = 要写入的字段中没有 { $names }
insert-column-count-union = 第一个 SELECT 的个数是对的，后面有一个 SELECT 不对
insert-column-count-help = 请按顺序为每个字段给出一个值，动态分区的值放在最后；或更新 DDL

insert-columns-swapped = 值按位置写入，因此 { $moves }
value-goes-to = `{ $value }` 写入了 `{ $column }`
insert-columns-swapped-help = 请按字段顺序排列这些值；若确属有意，请用 AS 写上目标字段名

task-cycle = { $count } 个任务互相等待：{ $wait }
task-reads-after = { $task } 读取 { $table }，而该表由 { $writer } 写入
task-adds-after = { $task } 向 { $table } 追加数据，而该表由 { $writer } 覆盖
task-cycle-help = 请改读更上游的表或上一期的分区，把任务合并为一个脚本，或把其中一个标为 `when: manual`

two-writers = { $other } 也覆盖 { $table }，先运行的那个任务的数据会丢失
two-writers-partition = { $other } 也覆盖 { $table } 的分区 { $partition }，先运行的那个任务的数据会丢失
two-writers-other = 这里也在覆盖
two-writers-help = 请给它们各自的分区值，把其中一个改为 INSERT INTO，或标为 `when: manual`

## Hive 陷阱

a-subquery = 子查询

no-partition-filter = 读取 { $table } 时没有对分区 `{ $column }` 加条件，每次运行都会扫描所有分区
no-partition-filter-help = 请在 WHERE 或 ON 中加上 `{ $column } = '${"{"}date{"}"}'` 或日期范围

cartesian-join = 没有条件把 { $side } 与前面的表关联起来，结果是笛卡尔积
cartesian-join-help = 请在 ON 中补上关联条件；若确属有意，请写成 CROSS JOIN

insert-not-idempotent = 每运行一次，这些行都会再次追加到 { $table }
insert-not-idempotent-help = 请改用 INSERT OVERWRITE，或在本脚本中先清空该表或分区；一次性脚本请标为 `when: manual`

zipper-without-date = 读取拉链表 { $table } 时没有指定日期，会得到每个主键的所有版本
zipper-without-date-help = 请加上 `FOR SYSTEM_TIME AS OF '${"{"}date{"}"}'`，或对开链、闭链日期加条件

hard-coded-date-set = 每次运行都把分区 { $column } 写成 { $date }
hard-coded-date-tested = 每次运行都拿分区 { $column } 与 { $date } 比较
hard-coded-date-help = 请改用 `${"{"}date{"}"}`；一次性脚本请标为 `when: manual`

outer-join-made-inner = 此条件会滤掉所有在 { $side } 中没匹配上的行，外连接因此失效
outer-join-made-inner-help = 请把它移到 ON 中，或加上 `OR … IS NULL`；若确实不要这些行，请写成内连接 JOIN

join-type-mismatch = { $text } 是字符串而 { $number } 是 { $kind }，两者会转成 double 比较，不同的长 ID 会被当成相等
join-type-mismatch-help = 请把一侧转成另一侧的类型，如 `cast({ $number } AS string)`

select-star = 此 INSERT 的值来自对 { $table } 的 `*`，该表字段一旦变动，语句就会失败或写错列
select-star-help = 请逐个列出字段

## 码表与敏感字段

unknown-code = `{ $column }` 与 '{ $value }' 比较，但码表 { $list } 中没有这个值
unknown-code-near = 是否想写 '{ $near }'？如果不是，请把它加入码表
unknown-code-help = 请使用 { $codes } 之一，或把该值加入码表

sensitive-unmasked = 集市字段 { $column } 被写入了敏感字段 { $origin } 的完整值
sensitive-unmasked-through = 该值经由 { $source } 传入
sensitive-unmasked-help = 请用 `mask_show_last_n`、`sha2` 等先脱敏，或在该表的 YAML 中把 `{ $column }` 标为 `sensitive: true`
