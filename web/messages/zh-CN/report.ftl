## The top of the page

report-heading = { $project } · 数据质量报告
report-subheading = 业务日期 { $date } · 生成于 { $made }
report-of-selection = { $of } · 范围：{ $tables }
report-title = { $project } 数据质量 { $date }：{ $verdict }
report-verdict-unstarted = { $date } 还没有任何任务运行
report-and = { $a }，{ $b }
report-then = { $a }；{ $b }
report-verdict-stopped = { $count } 个批次被拦截
report-verdict-failed = { $count } 个任务失败
report-verdict-breached = { $count } 张表的已发布数据不合格
report-verdict-missed = { $count } 张表未按时产出
report-verdict-unresolved = { $count } 个历史问题未解决
report-verdict-held = { $count } 个任务被更早的日期阻塞
report-verdict-pending = { $count } 个任务尚未完成
report-verdict-warned = { $count } 张表有告警
report-verdict-stale = { $count } 个批次待重跑
report-verdict-untested = { $count } 张表未检查
report-verdict-clear = 一切正常，没有需要处理的问题
report-verdict-nothing = 该日期没有运行记录，也没有应运行的任务
report-verdict-unaudited = 已全部发布，但没有经过任何规则检查
report-score = 质量分
report-rules-passed =
    { $rules ->
        [0] 没有检查任何规则
       *[other] 规则通过 { $passed } / { $rules }
    }
report-moved = { $passed } · 环比 { $change }
report-tasks-published = 已发布任务
report-tasks-left =
    { $count ->
        [0] 没有缺失
       *[other] { $count } 个未发布
    }
report-deadlines-met = SLA 达成
report-deadlines-missed =
    { $count ->
        [0] 没有超时
       *[other] { $count } 张表超时
    }
report-deadlines-ahead = { $count } 张表未到承诺时间
report-no-deadlines = 该日期没有考核
report-coverage = 规则覆盖的表
report-summary-figure = { $label } { $value }
report-summary-action =
    { $downstream ->
        [0] 【{ $kind }】{ $subject }（{ $owner }）：{ $finding }
       *[other] 【{ $kind }】{ $subject }（{ $owner }）：{ $finding }影响下游 { $downstream } 张表。
    }
report-footer = 质量分 = 100 × 通过规则的权重 ÷ 全部规则的权重。阻断规则权重为 3，告警规则为 1。未运行的规则计为未通过，没有数据可检查的规则不计入。由 Terrace 生成。
report-show-more = 展开其余 { $more } 项
report-more-rows = ……另有 { $more } 项，完整清单见 xlsx 或 JSON 格式。

## What needs action

report-needs-action = 待处理
report-kind-stopped = 已拦截
report-kind-failed = 任务失败
report-kind-breached = 数据不合格
report-kind-pending = 未完成
report-kind-unresolved = 历史遗留
report-kind-late = 延迟
report-kind-warned = 告警
report-kind-stale = 待重跑
report-kind-untested = 未检查
report-no-owner = 无负责人
report-pending = { $count } 个任务的上游已就绪，但尚未开始或尚未结束。
report-late = { $count } 张表晚于承诺时间发布。
report-failed = 原因见该次运行的输出。
report-stale-summary = 上游数据已更正，这些批次仍基于更正前的数据。
report-untested = { $count } 张表在该日期的规则尚未检查。
report-rerun = 这是一次重跑，使用方读到的仍是此前发布的批次。
report-more-findings = 另有 { $more } 项问题。
report-accepted = 已由 { $by } 放行：{ $reason }
report-label-leads = 先排查
report-label-downstream = 影响范围
report-label-incident = 处理进展
report-label-next = 下一步
report-leads = 上游 { $tables } 也有异常，可能是根因。
report-downstream =
    下游 { $count } 张表{ $slas ->
        [0] {""}
       *[other] ，其中 { $slas } 张有 SLA
    }：{ $tables }。{ $tell }
report-tell = 请通知 { $owners }。
report-incident = #{ $id }：{ $story }
report-since = 自 { $date } 起
report-still-blocked = 仍未发布：{ $dates }
report-acknowledged = { $by } 已认领
report-muted = 静默至 { $until }
report-note = { $by } 备注“{ $text }”
report-next-mend = 排除原因后运行
report-next-upstream = 若根因在上游，修复后运行
report-next-repeat = 排除原因后再次重跑。
report-next-start = 若当前没有在跑批，请运行
report-next-run = 运行
report-next-correct = 使用方已经能读到这批数据，请更正后重新加载该日期。

## What a rule found

report-row-count = 行数
report-bad-rows = 问题行数
report-bad-rows-of = { $rule } 的问题行数
report-largest-difference = 最大差额
report-its-query = 对照查询的结果
report-found-error = 规则无法计算：{ $cause }
report-found-late = 超过承诺时间 { $late }。
report-found-no-rows = 该批次没有数据。
report-found-null = { $tested } 行中有 { $bad } 行的 { $subject } 为空。
report-found-repeated = { $tested } 行中有 { $bad } 行的 { $subject } 重复。
report-found-untrue = { $tested } 行中有 { $bad } 行不满足 { $subject }。
report-found-malformed = { $tested } 行中有 { $bad } 行的 { $subject } 不符合格式 { $other }。
report-found-orphans = { $tested } 行中有 { $bad } 行的 { $subject } 在 { $other } 中不存在。
report-found-different-keys = { $tested } 个主键中有 { $bad } 个与 { $other } 不一致。
report-found-empty-periods = 最近 { $tested } 个周期中有 { $bad } 个没有数据。
report-found-bad-versions = 拉链的 { $tested } 个版本中有 { $bad } 个异常。
report-found-rows = 自定义 SQL 在 { $tested } 行中查出 { $bad } 行问题数据。
report-found-schema = 表结构有变化：{ $changes }
report-found-unreconciled = { $subject } 在本表为 { $ours }，在 { $other } 为 { $theirs }，相差 { $gap }。
report-found-unreconciled-groups = { $tested } 个分组中有 { $bad } 个的 { $subject } 与 { $other } 不一致，最大相差 { $gap }。
report-found-old = 最新的 { $subject } 已滞后 { $age }，预期 { $allowed }。
report-found-below = { $subject } 为 { $value }，比基线低 { $percent }%，预期 { $expected }。
report-found-above = { $subject } 为 { $value }，比基线高 { $percent }%，预期 { $expected }。
report-found-outside = { $subject } 为 { $value }，预期 { $expected }。
report-between = { $min } 至 { $max }
report-at-least = ≥ { $min }
report-at-most = ≤ { $max }
report-seconds = { $seconds } 秒
report-minutes = { $minutes } 分钟
report-hours =
    { $minutes ->
        [0] { $hours } 小时
       *[other] { $hours } 小时 { $minutes } 分
    }
report-days =
    { $hours ->
        [0] { $days } 天
       *[other] { $days } 天 { $hours } 小时
    }

## The four questions

report-questions = 每日四问
report-why-fewer = 数据为什么少了？
report-why-different = 为什么和源头对不上？
report-why-late = 为什么还没出来？
report-why-unexpected = 为什么和预期不一样？
report-about = { $subject }：{ $finding }
report-answer-passed = 未发现异常，{ $count } 条相关规则已通过。
report-answer-unwatched = 该日期没有规则检查过这一点。
report-answer-all-out = 已全部发布。
report-answer-unpublished = { $count } 个任务未发布：{ $why }
report-answer-stopped = { $cause } 被规则拦截。
report-answer-failed = { $cause } 运行失败。
report-answer-held = { $cause } 依赖的更早批次尚未发布。
report-answer-pending = { $cause } 尚未完成。
report-answer-other-causes =
    { $more ->
        [0] { $answer }
       *[other] { $answer }另有 { $more } 个原因。
    }
report-answer-lateness =
    { $more ->
        [0] { $table } 超时 { $late }。
       *[other] { $table } 超时 { $late }，另有 { $more } 张表超时。
    }

## Lists

report-unpublished = 未发布
report-progress-failed = 失败
report-progress-blocked = 被阻塞
report-progress-pending = 未完成
report-progress-published = 已发布
report-waits-for = 等待 { $task }
report-slowest = 耗时最长的环节是 { $task }（含等待）
report-deadlines = SLA
report-due = 承诺 { $time }
report-sla-overdue = 已超时 { $late }
report-sla-late = 延迟 { $late }
report-sla-at-risk = 预计超时
report-sla-pending = 未到承诺时间
report-sla-on-time = 按时
report-sla-not-judged = 不考核
report-stale = 待重跑批次
report-scores = 质量分
report-lowest-tables = 得分最低的表
report-unassigned = 未指定
report-dimension-completeness = 完整性
report-dimension-uniqueness = 唯一性
report-dimension-validity = 有效性
report-dimension-consistency = 一致性
report-dimension-accuracy = 准确性
report-dimension-timeliness = 及时性
report-trends = 趋势
report-chart-key = 阴影为预期区间，红色大圆点表示超出预期。
report-score-caption = 本期 { $now }；此前 { $count } 期为 { $range }
report-rule-caption =
    { $breaches ->
        [0] 本期 { $value }，预期 { $expected }；近 { $count } 期均正常
       *[other] 本期 { $value }，预期 { $expected }；近 { $count } 期中有 { $breaches } 期超出
    }

## Headings of columns and sheets

report-table = 表
report-tables = 表数
report-task = 任务
report-tasks = 任务
report-table-or-task = 表或任务
report-project = 项目
report-dimension = 质量维度
report-layer = 分层
report-domain = 数据域
report-owner = 负责人
report-grouping = 统计口径
report-name = 名称
report-comment = 说明
report-state = 状态
report-cause = 原因
report-finding = 问题
report-rule = 规则
report-rules = 规则
report-severity = 级别
report-value = 值
report-low = 预期下限
report-high = 预期上限
report-tested-rows = 检查行数
report-passed = 规则通过
report-covered = 覆盖率
report-previous = 上期
report-change = 环比
report-date = 业务日期
report-dates = 业务日期
report-inputs = 已变化的上游
report-deadline = 承诺时间
report-published-at = 发布时间
report-record = 近期达成
report-judged = 近期考核
report-downstream-count = 下游表数
report-downstream-owners = 下游负责人
