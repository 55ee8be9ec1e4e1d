## Lineage

unknown-table = { $table } has no DDL, YAML or writer, though other tables of { $database } have DDL
unknown-table-near = did you mean { $near }? If not, add the table's DDL or YAML to the project
unknown-table-help = correct the name, or add the table's DDL or YAML to the project

unknown-column =
    { $count ->
        [1] { $tables } has no column `{ $column }`
       *[other] none of { $tables } has a column `{ $column }`
    }
unknown-column-of-query = `{ $alias }` has no column `{ $column }`
unknown-column-of-queries = nothing that this query reads has a column `{ $column }`
unknown-column-alias = no table here is called `{ $alias }`, so `{ $alias }.{ $column }` cannot be found
unknown-column-of-load = the table has a column `{ $column }`, but the input of its load has none
unknown-column-of-load-help = a load matches columns by name; add it to the input, or take it out of the table's DDL
unknown-column-near = did you mean `{ $near }`?
unknown-column-help = correct the name, or bring the table's DDL up to date
unknown-column-of-query-help = correct the name, or add the column to the select list that it should come from
unknown-column-alias-help = write the alias that the table has in this query's FROM

ambiguous-column = `{ $column }` is in both `{ $one }` and `{ $other }`
ambiguous-column-help = write `{ $one }.{ $column }` or `{ $other }.{ $column }`
ambiguous-column-unnamed = `{ $column }` is in two of the joined tables
ambiguous-column-unnamed-help = give each table an alias of its own, and write it before `{ $column }`

temporary-table = the temporary table
insert-column-count = { $table } takes { $wanted ->
        [1] 1 value
       *[other] { $wanted } values
    } here, but this INSERT gives { $given }
insert-column-count-listed = this INSERT names { $wanted ->
        [1] 1 column
       *[other] { $wanted } columns
    } of { $table }, but gives { $given ->
        [1] 1 value
       *[other] { $given } values
    }
insert-column-count-missing = no value is called { $names }
insert-column-count-spare = no column that it fills is called { $names }
insert-column-count-union = the first SELECT gives the right number, and a later one does not
insert-column-count-help = give one value for each column, in order, and one for each dynamic partition last; or bring the DDL up to date

insert-columns-swapped = values go to columns by position, so { $moves }
value-goes-to = `{ $value }` goes to `{ $column }`
insert-columns-swapped-help = put the values in the order of the columns; if this is meant, name each for its column with AS

task-cycle = { $count } tasks wait for each other: { $wait }
task-reads-after = { $task } reads { $table }, which { $writer } writes
task-adds-after = { $task } adds to { $table }, which { $writer } overwrites
task-cycle-help = read from a table further upstream or from the period before, join the tasks in one script, or mark one `when: manual`

two-writers = { $other } also overwrites { $table }, so the rows of whichever runs first are lost
two-writers-partition = { $other } also overwrites partition { $partition } of { $table }, so the rows of whichever runs first are lost
two-writers-other = also overwritten here
two-writers-help = give each its own partition value, make one an INSERT INTO, or mark one `when: manual`

## Hive traps

a-subquery = a subquery

no-partition-filter = { $table } is read with no condition on its partition `{ $column }`, so every run scans every partition
no-partition-filter-help = add `{ $column } = '${"{"}date{"}"}'`, or a range of dates, to WHERE or ON

cartesian-join = no condition links { $side } to the tables before it, so every row is paired with every row
cartesian-join-help = add the condition to ON, or write CROSS JOIN if that is meant

insert-not-idempotent = each run adds these rows to { $table } again
insert-not-idempotent-help = use INSERT OVERWRITE, or first empty the table or partition in this script; mark a script that is run once `when: manual`

zipper-without-date = the zipper { $table } is read with no date, which gives every version of each key
zipper-without-date-help = add `FOR SYSTEM_TIME AS OF '${"{"}date{"}"}'`, or a condition on its start and end dates

hard-coded-date-set = every run sets the partition { $column } to { $date }
hard-coded-date-tested = every run tests the partition { $column } against { $date }
hard-coded-date-help = write `${"{"}date{"}"}`, or mark a script that is run once `when: manual`

outer-join-made-inner = this condition drops every row that found no match in { $side }, which undoes the outer join
outer-join-made-inner-help = move it to ON or add `OR … IS NULL`; if those rows should go, write an inner JOIN

join-type-mismatch = { $text } is a string and { $number } is { $kind }, so they are compared as doubles and long ids collide
join-type-mismatch-help = cast one to the other's type, as in `cast({ $number } AS string)`

select-star = `*` supplies this INSERT's values from { $table }, so a change to its columns breaks or shifts them
select-star-help = list the columns

## Code lists and sensitive columns

unknown-code = `{ $column }` is compared with '{ $value }', which is not in the code list { $list }
unknown-code-near = did you mean '{ $near }'? If not, add the code to the list
unknown-code-help = use one of { $codes }, or add the code to the list

sensitive-unmasked = the mart column { $column } gets the whole value of { $origin }, which is sensitive
sensitive-unmasked-through = it comes by way of { $source }
sensitive-unmasked-help = mask or hash it, as with `mask_show_last_n` or `sha2`, or mark `{ $column }` as `sensitive: true` in its table's YAML
