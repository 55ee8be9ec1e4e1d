//! `unique`: no two rows have one key. The bad rows are those that would have to be deleted.

use itertools::Itertools;
use terrace_catalog::Nulls;
use terrace_sql::{Column, quote_name};

use crate::measure::Scan;
use crate::plan::{Bad, Plan};
use crate::samples::SampleQuery;
use crate::sql::{ALWAYS, both, comparable, only_if};

pub fn plan(columns: &[&Column], nulls: Nulls, scope: &Scan, seen: &str) -> Plan {
    let value = |column: &Column| comparable(&quote_name(&column.name), &column.kind);
    // In one order, so that rules on the same columns share a count.
    let sorted = columns.iter().sorted_by_key(|column| &column.name);
    let key = sorted.clone().map(|column| value(column)).join(", ");
    let known = sorted.map(|column| format!("{} IS NOT NULL", quote_name(&column.name))).join(" OR ");
    let keyed = both(seen, &known);
    let counted = if columns.len() == 1 { only_if(seen, &key) } else { only_if(&keyed, &format!("struct({key})")) };
    let tested = if nulls == Nulls::Skip { &keyed } else { seen };
    let source = format!(
        "{} WHERE {} GROUP BY {key} HAVING count(*) > count(CASE WHEN {known} THEN 1 END) OR count(*) > 1",
        scope.relation,
        both(&scope.condition, tested),
    );
    Plan {
        scope: scope.rows(ALWAYS),
        tested: scope.rows(tested),
        bad: Bad::AllBut(scope.aggregate(format!("count(DISTINCT {counted})"))),
        samples: SampleQuery {
            source,
            columns: columns.iter().map(|column| (column.name.clone(), value(column))).collect(),
            remark: Some(("rows", "count(*)".to_owned())),
        },
    }
}
