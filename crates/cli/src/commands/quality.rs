use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;
use terrace_executor::Warehouse;
use terrace_quality::{RuleResult, Status};

use super::parse_date;
use crate::args::Format;
use crate::exit::{Exit, Stop};
use crate::output::{Report, count, write_json};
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
    results: Vec<RuleResult>,
    strict: bool,
}

impl Quality {
    pub async fn execute(self, warehouse: &Warehouse) -> Result<Verdicts, Stop> {
        let date = self.date.map(|text| parse_date(warehouse, "--date", &text)).transpose()?;
        Ok(Verdicts { results: warehouse.quality(date, &self.select).await?, strict: self.strict })
    }
}

impl Report for Verdicts {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        if format == Format::Json {
            return write_json(&json!({"results": self.results}), out);
        }
        if self.results.is_empty() {
            return writeln!(out, "No rules to test. Add `rules:` to a table's YAML.");
        }
        let headings = [Text("table"), Text("rule"), Text("status"), Number("bad"), Number("tested"), Text("finding")];
        let row = |result: &RuleResult| {
            [
                result.table.to_string(),
                result.id.clone(),
                result.status.to_string(),
                or_blank(result.bad_rows),
                or_blank(result.tested_rows),
                or_blank(Some(&result.message).filter(|_| result.status != Status::Pass)),
            ]
        };
        write_table(&headings, self.results.iter().map(row), out)?;
        let statuses = self.results.iter().map(|result| result.status).sorted_by_key(|status| *status as u8);
        let tally = statuses.dedup_with_count().map(|(times, status)| format!("{times} {status}")).join(", ");
        writeln!(out, "{}: {tally}", count(self.results.len(), "rule"))
    }

    fn exit(&self) -> Exit {
        let fails = |result: &RuleResult| result.blocks || (self.strict && result.status != Status::Pass);
        if self.results.iter().any(fails) { Exit::Failed } else { Exit::Done }
    }
}
