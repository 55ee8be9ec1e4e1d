use terrace_lineage::{TableId, Verb};
use terrace_messages::message;

use super::{is_zipper, queries};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A zipper table is read with no `AS OF`, and no condition on its chain dates or its partition.
    ///
    /// A zipper holds every version of each key, so a join to it repeats rows. Read it `FOR SYSTEM_TIME AS OF '${date}'`, or
    /// test its start and end dates. A table is a zipper by its `load`, its `zipper` rule or the suffix `_zip`. The task that
    /// writes it may read all of it.
    ///
    /// 中文：读取拉链表时既没有 AS OF，也没有对开链、闭链日期或分区加条件。拉链表保存每个主键的所有版本，关联后行数会重复。
    /// 请加上 `FOR SYSTEM_TIME AS OF '${date}'`，或对起止日期加条件。
    ///
    /// # Given
    ///
    /// ```sql tables.sql
    /// CREATE TABLE dim.dim_member_zip (member_id bigint, city string, start_date string, end_date string);
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.cities SELECT city, count(*) FROM dim.dim_member_zip GROUP BY city;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.cities
    /// SELECT city, count(*) FROM dim.dim_member_zip
    /// WHERE start_date <= '${date}' AND end_date > '${date}' GROUP BY city;
    /// ```
    ZipperWithoutDate("zipper-without-date", Warning)
}

impl Rule for ZipperWithoutDate {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let analysis = model.analysis;
        for (job, statement) in queries(model) {
            for scan in statement.scans.iter().filter(|scan| !scan.as_of && is_zipper(model, scan.table)) {
                let is_writer =
                    analysis.table(scan.table).writers.iter().any(|id| std::ptr::eq(&analysis.jobs[id.job], job));
                // A view that shows the dates leaves the choice to its readers.
                let mut shown =
                    statement.fills.iter().flat_map(|fill| &fill.sources).filter(|it| it.table == scan.table);
                let is_dated = scan.tested.iter().any(|column| chooses_version(model, scan.table, column))
                    || statement.verb == Verb::CreateView
                        && shown.any(|it| chooses_version(model, it.table, &it.column));
                if !is_writer && !is_dated {
                    let table = model.table(scan.table);
                    let message = message!("zipper-without-date", table = &table);
                    findings
                        .add(&scan.span, model.subject(statement).and(table), message)
                        .help(message!("zipper-without-date-help"));
                }
            }
        }
    }
}

/// Where no YAML names the chain's columns, these words in a name say that it may be one.
#[rustfmt::skip]
const CHAIN_WORDS: [&str; 14] = [
    "begin", "current", "eff", "effective", "end", "exp", "expire", "expiry", "latest", "start", "valid", "ds", "dt", "pt",
];

fn chooses_version(model: &Model, table: TableId, column: &str) -> bool {
    let facts = model.analysis.table(table);
    let is_partition = facts.partitions.iter().chain(&facts.batch_partition).any(|it| it == column);
    // No name stands for all the columns of a table with no DDL.
    is_partition
        || column.is_empty()
        || match model.survey.project.described(model.analysis.name(table)).and_then(|table| table.chain()) {
            Some(chain) => chain.start == column || chain.end == column,
            None => column.split('_').any(|word| CHAIN_WORDS.contains(&word)),
        }
}
