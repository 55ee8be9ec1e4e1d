## Rules' pages

manual-title = { $rule } (default: { $severity })
manual-given = Given `{ $path }`:
manual-reported = Reported, with `{ $path }`:
manual-accepted = Accepted, with `{ $path }`:
manual-deleted = the file is deleted.
no-such-rule = there is no rule `{ $rule }`
no-such-rule-help = `terrace check --explain` lists the rules
name-meant = did you mean `{ $name }`?

## Findings and their summary

level-error = error
level-warning = warning
level-hidden = hidden
level-note = note
level-help = help
between-clauses = { "; " }
check-summary =
    { $errors } { $errors ->
        [one] error
       *[other] errors
    } and { $warnings } { $warnings ->
        [one] warning
       *[other] warnings
    } in { $files } { $files ->
        [one] script
       *[other] scripts
    }
hidden-summary = Hidden: { $parts }. `--all` shows them
hidden-shown = Hidden without `--all`: { $parts }
hidden-by-base = { $count } that the base already had
hidden-by-baseline = { $count } in the baseline
hidden-by-comment = { $count } allowed by a comment
hidden-base = the base already had this
hidden-baseline = this is in terrace.baseline
hidden-comment = allowed by a comment: { $reason }
stale-baseline =
    { $count ->
        [one] 1 line of terrace.baseline no longer matches
       *[other] { $count } lines of terrace.baseline no longer match
    } a finding
unread-summary =
    Not checked: { $count ->
        [one] 1 file or definition
       *[other] { $count } files or definitions
    } that could not be read
downstream-tables = tables affected: { $names }
downstream-indicators = indicators affected: { $names }
downstream-owners = their owners: { $names }

## Markdown

markdown-passed = Terrace check passed
markdown-stopped = Terrace check failed
markdown-columns = | Severity | Rule | Place | Finding |
markdown-lineage = Lineage
markdown-table-edges = Table edges: { $added } added, { $removed } removed
markdown-column-edges = Column edges: { $added } added, { $removed } removed
markdown-no-edges = The change adds and removes no edges.
markdown-more = … and { $count } more.

## The base

git-absent = `--base` needs git, which did not start: { $cause }
git-absent-help = install git, or leave `--base` out
git-failed = git cannot give the base: { $cause }
git-failed-help = `--base` needs a project in a git repository that holds the base; terrace.baseline needs no git
git-lacks-reference = the repository has no commit `{ $reference }`
git-shallow = this clone is too shallow to hold the commit where HEAD left `{ $reference }`
git-fetch = fetch it with `{ $command }`
git-unrelated = `{ $reference }` and HEAD have no commit in common
git-unrelated-help = give `--base` the branch that the change is to be merged into
git-ignores-folder = git ignores the project's folder, so it cannot say what has changed
git-ignores-folder-help = take the folder out of .gitignore, or leave `--base` out

## Parse

unclosed-quote = this quote is never closed
unclosed-quote-help = close it, and look for a quote inside the text that is not escaped
unclosed-bracket = this bracket is never closed
unclosed-bracket-help = close it before the statement ends
unopened-bracket = this bracket closes nothing
unopened-bracket-help = remove it, or add the one that it closes
comma-before-from = a comma stands just before FROM
comma-before-from-help = remove it, or add the column that should follow it
not-understood = this was not understood, so it is not checked: { $cause }
not-understood-help = correct it; if it is right, name its `dialect` in terrace.yaml, or list the file under `exclude`
not-understood-variable-help = it uses a variable with no known value; give it one under `variables` in terrace.yaml
allow-no-rule = this comment names no rule, so it silences nothing
allow-no-reason = this comment gives no reason, so it silences nothing
allow-form = write `terrace: allow RULE: why this is right`
allow-idle = there is no `{ $rule }` here to silence
allow-idle-help = remove the comment, or move it into the statement that it is for

## Breaking

breaking-changed-here = changed here
table-dropped = `{ $table }` is used here, but the change leaves it with no DDL or writer; the base had one in `{ $file }`
table-dropped-help = move this use to another table first, or keep the table
column-dropped = `{ $column }` is used here, but the change drops it
column-dropped-help = remove this use in the same change, or keep the column
column-renamed = `{ $column }` is used here, but the change renames it to `{ $new }`
column-renamed-help = use `{ $new }` here, or keep the old name
column-retyped = `{ $column }` is used here, and the change takes its type from `{ $from }` to `{ $to }`
column-retyped-help = see that this still gives the same values, or only widen the type
column-reordered = the new order of columns sends this INSERT's values astray in `{ $table }`: { $moves }
column-reordered-move = the value for `{ $from }` now fills `{ $to }`
column-reordered-help = give the values in this order: { $columns }; or keep the old order in the DDL

## Indicators

indicator-defined-here = the indicator
indicator-names-nothing =
    `{ $indicator }` names the { $kind ->
        [modifier] modifier
        [dimension] dimension
       *[indicator] indicator
    } `{ $name }`, which does not exist
indicator-names-nothing-help = define it in a file of indicators/
indicator-no-period = `{ $indicator }` has the period `{ $name }`, which is none
indicator-no-period-help = write a count of days, hours or months, such as 7d, 1h or 1m, or wtd, mtd, qtd, ytd or td
indicator-ring = `{ $indicator }` depends on itself, in the ring of { $ring }
indicator-ring-help = define one of them from a table and a measure
indicator-conflict = `{ $word }` has two meanings
indicator-other-meaning = `{ $name }` means something else by it
indicator-conflict-help = rename one of the two, or make their definitions the same
indicator-duplicate = `{ $indicator }` means the same as `{ $other }`
indicator-same-meaning = the same meaning
indicator-duplicate-help = keep one, and list the other's name under its `aliases`
indicator-drift = `{ $indicator }` measures `{ $read }`, but its column `{ $stored }` is not computed from that
indicator-drift-help = correct the script or the definition; `terrace lineage { $stored } --up` shows what is stored
non-additive-sum = `{ $column }` holds `{ $indicator }`, which cannot be added across { $across }
non-additive-sum-help = compute it again from the rows of the indicator's table, or group by that too
