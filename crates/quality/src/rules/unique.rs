//! `unique`: no two rows have one key. The bad rows are those that would have to be deleted.

use itertools::Itertools;
use terrace_catalog::Nulls;
use terrace_sql::{Column, quote_name};

use crate::measure::Scan;
use crate::plan::{Bad, Plan};
use crate::samples::Samples;
use crate::sql::{ALWAYS, both, comparable};

pub fn plan(columns: &[&Column], nulls: Nulls, scope: Scan, seen: &str) -> Plan {
    let value = |column: &Column| comparable(&quote_name(&column.name), &column.kind);
    // In one order, so that rules on the same columns share a query.
    let scan = Scan { key: columns.iter().map(|column| value(column)).sorted().dedup().collect(), ..scope };
    let known = columns.iter().map(|column| format!("{} IS NOT NULL", quote_name(&column.name))).join(" OR ");
    let keyed = both(seen, &known);
    let tested = if nulls == Nulls::Skip { &keyed } else { seen };
    let source = format!(
        "{} WHERE {} GROUP BY {} HAVING count(*) > count(CASE WHEN {known} THEN 1 END) OR count(*) > 1",
        scan.relation,
        both(&scan.condition, tested),
        scan.key.join(", ")
    );
    Plan {
        scope: scan.rows(ALWAYS),
        tested: scan.rows(tested),
        bad: Bad::AllBut(scan.keys(&keyed)),
        samples: Samples {
            source,
            columns: columns.iter().map(|column| (column.name.clone(), value(column))).collect(),
            remark: Some("concat(CAST(count(*) AS STRING), if(count(*) = 1, ' row', ' rows'))".to_owned()),
        },
    }
}
