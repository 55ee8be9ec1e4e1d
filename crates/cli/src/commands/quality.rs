use std::io::{self, Write};

use itertools::Itertools;
use terrace_executor::{QualityReport, Warehouse};
use terrace_quality::{RuleResult, Status, Unit};

use super::parse_date;
use crate::args::Format;
use crate::exit::{Exit, Stop};
use crate::output::{Report, count, escape, write_json};
use crate::table::Heading::{Number, Text};
use crate::table::{or_blank, write_table};

#[derive(clap::Args)]
pub struct Quality {
    /// The business date to test [default: the latest loaded]
    #[arg(long)]
    date: Option<String>,

    /// Only these tables: a table, task, layer or glob, with +name for upstream and name+ for downstream
    #[arg(long, short, value_name = "SEL", num_args = 1..)]
    select: Vec<String>,

    /// Exit with 1 unless every rule passes, warnings too
    #[arg(long)]
    strict: bool,
}

pub struct Verdicts {
    report: QualityReport,
    strict: bool,
}

impl Quality {
    pub async fn execute(self, warehouse: &Warehouse) -> Result<Verdicts, Stop> {
        let date = self.date.map(|text| parse_date(warehouse, "--date", &text)).transpose()?;
        Ok(Verdicts { report: warehouse.quality(date, &self.select).await?, strict: self.strict })
    }
}

impl Report for Verdicts {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let QualityReport { date, results } = &self.report;
        if format == Format::Json {
            return write_json(&self.report, out);
        }
        if results.is_empty() {
            return writeln!(out, "No rules to test. Add `rules:` to a table's YAML.");
        }
        let headings = [Text("table"), Text("rule"), Text("status"), Number("value"), Number("tested")];
        let row = |result: &RuleResult| {
            let RuleResult { table, id, status, tested_rows, .. } = result;
            [table.to_string(), id.clone(), status.to_string(), value(result), or_blank(*tested_rows)]
        };
        write_table(&headings, results.iter().map(row), out)?;

        // The worst come last, next to the summary.
        let others = results.iter().filter(|result| result.status != Status::Pass);
        for result in others.sorted_by_key(|result| (result.blocks, result.is_trouble())) {
            let blocks = if result.blocks { " (blocks)" } else { "" };
            writeln!(out, "\n{}{blocks}: {}/{}", result.status, result.table, escape(&result.id))?;
            writeln!(out, "  {}", escape(&result.message))?;
            if !result.samples.is_empty() {
                writeln!(out, "  such as {}", escape(&result.samples.to_string()))?;
            }
        }
        let statuses = results.iter().map(|result| result.status).sorted_by_key(|status| *status as u8);
        let tally = statuses.dedup_with_count().map(|(times, status)| format!("{times} {status}")).join(", ");
        writeln!(out, "\n{} on {date}: {tally}", count(results.len(), "rule"))
    }

    fn exit(&self) -> Exit {
        let fails = |result: &RuleResult| result.blocks || (self.strict && result.status != Status::Pass);
        if self.report.results.iter().any(fails) { Exit::Failed } else { Exit::Done }
    }
}

fn value(result: &RuleResult) -> String {
    let unit = match result.unit {
        Unit::Rows | Unit::Number => "",
        Unit::Percent => "%",
        Unit::Sigmas => " sd",
        Unit::Seconds => " s",
    };
    or_blank(result.value.map(|value| format!("{value}{unit}")))
}
