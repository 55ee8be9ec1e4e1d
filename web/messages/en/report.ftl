## The top of the page

report-heading = { $project } · Data quality report
report-subheading = Business date { $date } · made { $made }
report-of-selection = { $of } · only { $tables }
report-title = { $project } data quality, { $date }: { $verdict }
report-verdict-unstarted = nothing has run for { $date }
report-and = { $a }, { $b }
report-then = { $a }; { $b }
report-verdict-stopped =
    { $count ->
        [one] 1 batch stopped
       *[other] { $count } batches stopped
    }
report-verdict-failed =
    { $count ->
        [one] 1 task failed
       *[other] { $count } tasks failed
    }
report-verdict-breached =
    { $count ->
        [one] 1 table with bad data published
       *[other] { $count } tables with bad data published
    }
report-verdict-missed =
    { $count ->
        [one] 1 deadline missed
       *[other] { $count } deadlines missed
    }
report-verdict-unresolved =
    { $count ->
        [one] 1 earlier failure still open
       *[other] { $count } earlier failures still open
    }
report-verdict-held =
    { $count ->
        [one] 1 task blocked by an earlier date
       *[other] { $count } tasks blocked by an earlier date
    }
report-verdict-pending =
    { $count ->
        [one] 1 task still to run
       *[other] { $count } tasks still to run
    }
report-verdict-warned =
    { $count ->
        [one] 1 table with warnings
       *[other] { $count } tables with warnings
    }
report-verdict-stale =
    { $count ->
        [one] 1 stale batch
       *[other] { $count } stale batches
    }
report-verdict-untested =
    { $count ->
        [one] 1 table not tested
       *[other] { $count } tables not tested
    }
report-verdict-clear = All is well: nothing needs action
report-verdict-nothing = Nothing has run or is due for this date
report-verdict-unaudited = Everything is published, but no rule tested it
report-score = Score
report-rules-passed =
    { $rules ->
        [0] no rule was tested
       *[other] { $passed } of { $rules } rules pass
    }
report-moved = { $passed } · change { $change }
report-tasks-published = Tasks published
report-tasks-left =
    { $count ->
        [0] none is missing
       *[other] { $count } not published
    }
report-deadlines-met = Deadlines met
report-deadlines-missed =
    { $count ->
        [0] none missed
       *[other] { $count } missed
    }
report-deadlines-ahead = { $count } not due yet
report-no-deadlines = none for this date
report-coverage = Tables with rules
report-summary-figure = { $label } { $value }
report-summary-action =
    { $downstream ->
        [0] {"["}{ $kind }] { $subject } ({ $owner }): { $finding }
        [one] {"["}{ $kind }] { $subject } ({ $owner }): { $finding } It affects 1 table.
       *[other] {"["}{ $kind }] { $subject } ({ $owner }): { $finding } It affects { $downstream } tables.
    }
report-footer = A score is 100 × the weight of the rules that pass ÷ the weight of all. A blocking rule weighs 3 and a warning 1. A rule that did not run has not passed; one with nothing to test is left out. Made by Terrace.
report-show-more = Show { $more } more
report-more-rows = … and { $more } more. The workbook and the JSON list them all.

## What needs action

report-needs-action = Needs action
report-kind-stopped = Stopped
report-kind-failed = Failed
report-kind-breached = Bad data
report-kind-pending = Not run
report-kind-unresolved = Still open
report-kind-late = Late
report-kind-warned = Warning
report-kind-stale = Stale
report-kind-untested = Not tested
report-no-owner = no owner
report-pending =
    { $count ->
        [one] This task waits for no other, and has not started or not ended.
       *[other] These { $count } tasks wait for no other, and have not started or not ended.
    }
report-late =
    { $count ->
        [one] It was published after its deadline.
       *[other] These { $count } tables were published after their deadlines.
    }
report-failed = The output of its run says why.
report-stale-summary = Batches were built on data that has been corrected since.
report-untested =
    { $count ->
        [one] Its rules were not tested for this date.
       *[other] The rules of these { $count } tables were not tested for this date.
    }
report-rerun = This was a rerun. Readers still have the batch that was published before.
report-more-findings =
    { $more ->
        [one] And 1 more finding.
       *[other] And { $more } more findings.
    }
report-accepted = published all the same by { $by }: { $reason }
report-label-leads = Look first at
report-label-downstream = Affects
report-label-incident = Incident
report-label-next = Next
report-leads = { $tables }, upstream, where a finding could explain this one.
report-downstream =
    { $count ->
        [one] 1 table
       *[other] { $count } tables
    } downstream{ $slas ->
        [0] {""}
       *[other] , { $slas } with a deadline
    }: { $tables }.{ $tell }
report-tell = {" "}Tell { $owners }.
report-incident = #{ $id }: { $story }
report-since = first seen for { $date }
report-still-blocked = still not published: { $dates }
report-acknowledged = acknowledged by { $by }
report-muted = muted until { $until }
report-note = { $by } wrote “{ $text }”
report-next-mend = Mend the cause, then run
report-next-upstream = If the cause is there, mend it and run
report-next-repeat = Mend the cause, then repeat that run.
report-next-start = If no run is under way, run
report-next-run = Run
report-next-correct = People can read this data now. Correct it, and load the date again.

## What a rule found

report-row-count = Row count
report-bad-rows = Bad rows
report-bad-rows-of = Bad rows of { $rule }
report-largest-difference = Largest difference
report-its-query = the query’s result
report-found-error = The rule could not be computed: { $cause }
report-found-late = The deadline was missed by { $late }.
report-found-no-rows = The batch has no rows.
report-found-null = { $subject } is missing in { $bad } of { $tested } rows.
report-found-repeated = { $subject } is repeated in { $bad } of { $tested } rows.
report-found-untrue = { $subject } does not hold in { $bad } of { $tested } rows.
report-found-malformed = { $subject } does not match { $other } in { $bad } of { $tested } rows.
report-found-orphans = { $subject } is not found in { $other } for { $bad } of { $tested } rows.
report-found-different-keys = It differs from { $other } for { $bad } of { $tested } keys.
report-found-empty-periods = There are no rows for { $bad } of the last { $tested } periods.
report-found-bad-versions = The chain is broken at { $bad } of { $tested } versions.
report-found-rows = The rule’s query finds fault with { $bad } of { $tested } rows.
report-found-schema = The columns have changed: { $changes }
report-found-unreconciled = { $subject } is { $ours } here and { $theirs } in { $other }: a difference of { $gap }.
report-found-unreconciled-groups = { $subject } differs from { $other } in { $bad } of { $tested } groups, by up to { $gap }.
report-found-old = The latest { $subject } is { $age } old; expected { $allowed }.
report-found-below = { $subject } is { $value }, { $percent }% below its baseline; expected { $expected }.
report-found-above = { $subject } is { $value }, { $percent }% above its baseline; expected { $expected }.
report-found-outside = { $subject } is { $value }; expected { $expected }.
report-between = { $min } to { $max }
report-at-least = at least { $min }
report-at-most = at most { $max }
report-seconds = { $seconds } s
report-minutes = { $minutes } min
report-hours =
    { $minutes ->
        [0] { $hours } h
       *[other] { $hours } h { $minutes } min
    }
report-days =
    { $hours ->
        [0] { $days } d
       *[other] { $days } d { $hours } h
    }

## The four questions

report-questions = The morning’s four questions
report-why-fewer = Why are there fewer rows?
report-why-different = Why does it differ from the source?
report-why-late = Why is it not out yet?
report-why-unexpected = Why is it not what we expected?
report-about = { $subject }: { $finding }
report-answer-passed =
    { $count ->
        [one] No sign of that: the rule that watches it passes.
       *[other] No sign of that: { $count } rules that watch it pass.
    }
report-answer-unwatched = No rule has tested this for the date.
report-answer-all-out = Everything is published.
report-answer-unpublished =
    { $count ->
        [one] 1 task is not published: { $why }
       *[other] { $count } tasks are not published: { $why }
    }
report-answer-stopped = a rule stopped { $cause }.
report-answer-failed = { $cause } failed.
report-answer-held = { $cause } needs an earlier date that is not published.
report-answer-pending = nothing has come from { $cause }.
report-answer-other-causes =
    { $more ->
        [0] { $answer }
        [one] { $answer } There is 1 other cause.
       *[other] { $answer } There are { $more } other causes.
    }
report-answer-lateness =
    { $more ->
        [0] { $table } missed its deadline by { $late }.
       *[other] { $table } missed its deadline by { $late }, and { $more } more missed theirs.
    }

## Lists

report-unpublished = Not published
report-progress-failed = Failed
report-progress-blocked = Blocked
report-progress-pending = Not run
report-progress-published = Published
report-waits-for = waits for { $task }
report-slowest = most time went on { $task }, or on waiting for it to start
report-deadlines = Deadlines
report-due = due { $time }
report-sla-overdue = Overdue by { $late }
report-sla-late = { $late } late
report-sla-at-risk = Likely to be late
report-sla-pending = Not due yet
report-sla-on-time = On time
report-sla-not-judged = Not judged
report-stale = Stale batches
report-scores = Scores
report-lowest-tables = Lowest tables
report-unassigned = None set
report-dimension-completeness = Completeness
report-dimension-uniqueness = Uniqueness
report-dimension-validity = Validity
report-dimension-consistency = Consistency
report-dimension-accuracy = Accuracy
report-dimension-timeliness = Timeliness
report-trends = Trends
report-chart-key = The shaded band is what was expected. A large red dot is a breach.
report-score-caption =
    { $count ->
        [one] { $now } now; { $range } in the period before
       *[other] { $now } now; { $range } in the { $count } periods before
    }
report-rule-caption =
    { $breaches ->
        [0] { $value } now, expected { $expected }; no breach in { $count } periods
       *[other] { $value } now, expected { $expected }; breached in { $breaches } of { $count } periods
    }

## Headings of columns and sheets

report-table = Table
report-tables = Tables
report-task = Task
report-tasks = Tasks
report-table-or-task = Table or task
report-project = Project
report-dimension = Dimension
report-layer = Layer
report-domain = Domain
report-owner = Owner
report-grouping = Grouping
report-name = Name
report-comment = Comment
report-state = State
report-cause = Cause
report-finding = Finding
report-rule = Rule
report-rules = Rules
report-severity = Severity
report-value = Value
report-low = Expected from
report-high = Expected to
report-tested-rows = Tested rows
report-passed = Passed
report-covered = Coverage
report-previous = Previous
report-change = Change
report-date = Date
report-dates = Dates
report-inputs = Changed input
report-deadline = Deadline
report-published-at = Out at
report-record = Recently met
report-judged = Recently judged
report-downstream-count = Tables affected
report-downstream-owners = Their owners
