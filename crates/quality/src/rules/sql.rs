//! `sql`: a query returns the bad rows.

use terrace_catalog::RuleKind;
use terrace_sql::{Query, Span, quote_name};

use crate::exposure::Exposed;
use crate::measure::Scan;
use crate::plan::{Bad, Plan};
use crate::samples::{SampleQuery, masked};
use crate::sql::{ALWAYS, columns_of};
use crate::trial::{Trial, in_one_line};

pub async fn plan(trial: &Trial<'_>, text: &Span) -> Result<Plan, String> {
    let audit = trial.audit;
    let mut variables = audit.project.variables(audit.date);
    variables.set(RuleKind::ROWS, format!("(SELECT * FROM {})", trial.rows()));
    let written = Query::parse_filled(text, &variables).map_err(in_one_line)?;
    let (query, tables) = audit.surroundings.query(&written).await?;
    let exposed = Exposed::by(audit, &written, &tables).await?;

    let bad_rows = format!("({query}) bad_rows");
    let columns = columns_of(audit.reader, &format!("SELECT * FROM {bad_rows}")).await?;
    // A join may give two columns of one name, which then names neither.
    let is_named_once = |name: &str| columns.iter().filter(|column| column.name == name).count() == 1;
    let shown = columns.iter().filter(|column| is_named_once(&column.name)).map(|column| {
        let value = quote_name(&column.name);
        (column.name.clone(), if exposed.includes(&column.name) { masked(&value) } else { value })
    });
    Ok(Plan {
        scope: trial.scope.rows(ALWAYS),
        tested: trial.scope.rows(&trial.seen),
        bad: Bad::Counted(Scan::of(bad_rows.clone()).rows(ALWAYS)),
        samples: SampleQuery { columns: shown.collect(), source: bad_rows, remark: None },
    })
}
