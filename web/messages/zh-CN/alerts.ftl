alert-title = { $project }：{ $tally }（{ $first }）
alert-failures = { $count } 项失败
alert-warnings = { $count } 项警告
alert-resolved = { $count } 项已恢复

alert-failed = 未通过
alert-task-failed = 任务失败
alert-warning = 警告
alert-rose = 升级为失败
alert-late = 已延迟
alert-will-be-late = 预计延迟
alert-still-failing = 失败未恢复
alert-still-warning = 警告未恢复
alert-closed = 已恢复

alert-dates = { $date }（自 { $first } 起共 { $count } 个批次）
alert-was = 此前：{ $finding }
alert-blocks = 阻塞 { $count } 个任务：{ $tasks }
alert-owner = 负责人 { $owner }
alert-no-owner = 未指定负责人
alert-incident = 事件 { $id }
alert-link = 详情
alert-more = 另有 { $count } 条

alert-test-title = { $project }：告警测试
alert-test = Terrace 可以向渠道 { $channel } 发送消息。这只是测试，无需处理。
alert-batch-stuck-title = { $project }：{ $date } 的批次无法运行
alert-batch-stuck = Terrace 会持续重试，之后的批次将等待它完成。
alert-report-failed-title = { $project }：报告 { $report } 生成失败
alert-whole-report = 完整报告：

owner-without-route = `alerts` 中没有路由能通知到 `{ $owner }`（负责 { $tables }）
owner-without-route-help = 请在 terrace.yaml 中添加带有 `owner: { $owner }` 的路由，或不带过滤条件的路由
selects-nothing = 没有与 `{ $selector }` 匹配的表、任务或分层
selects-nothing-help = 请填写表名、脚本路径、分层名，或 'dwd.*' 这样的通配符
