alert-title = { $project }: { $tally } ({ $first })
alert-failures =
    { $count ->
        [one] 1 failure
       *[other] { $count } failures
    }
alert-warnings =
    { $count ->
        [one] 1 warning
       *[other] { $count } warnings
    }
alert-resolved = { $count } resolved

alert-failed = FAILED
alert-task-failed = TASK FAILED
alert-warning = WARNING
alert-rose = NOW FAILING
alert-late = LATE
alert-will-be-late = WILL BE LATE
alert-still-failing = STILL FAILING
alert-still-warning = STILL WARNING
alert-closed = RESOLVED

alert-dates = { $date } ({ $count } dates since { $first })
alert-was = was: { $finding }
alert-blocks =
    { $count ->
        [one] blocks 1 task: { $tasks }
       *[other] blocks { $count } tasks: { $tasks }
    }
alert-owner = owner { $owner }
alert-no-owner = no owner
alert-incident = incident { $id }
alert-link = details
alert-more = { $count } more

alert-test-title = { $project }: a test of alerts
alert-test = Terrace can reach the channel { $channel }. Nothing is wrong.
alert-batch-stuck-title = { $project }: the batch of { $date } cannot run
alert-batch-stuck = Terrace keeps trying, and later dates wait for it.
alert-report-failed-title = { $project }: the report { $report } could not be made
alert-whole-report = The whole report:

owner-without-route = no route of `alerts` reaches `{ $owner }`, who owns { $tables }
owner-without-route-help = add a route with `owner: { $owner }` to terrace.yaml, or one with no filter
selects-nothing = no table, task or layer matches `{ $selector }`
selects-nothing-help = give a table, a script's path, a layer, or a glob such as 'dwd.*'
