//! `schedule` and `reports` in terrace.yaml.

use chrono::TimeDelta;

use super::alerts::{TABLES, TO, recipients, selection};
use super::key::{Key, Shape, key};
use super::node::{Fields, Node};
use crate::{Cron, Schedule, ScheduledReport};

const CRON: Key =
    key("cron", Shape::Text, "Minute, hour, day, month and weekday, in the project's time zone.").required();

const SCHEDULE_KEYS: [Key; 3] = [
    CRON,
    key("retries", Shape::Count, "How many more times a failed task is tried; a breached rule is not. Default 0."),
    key("retry_after", Shape::Duration("smh"), "The wait before each retry. Default 10m."),
];
pub(super) const SCHEDULE: Key =
    key("schedule", Shape::Map(&SCHEDULE_KEYS), "When `terrace serve` runs the newest period that has ended.");

const REPORT_KEYS: [Key; 4] = [key("name", Shape::Text, "What the log calls it.").required(), CRON, TABLES, TO];
pub(super) const REPORTS: Key =
    key("reports", Shape::List(&Shape::Map(&REPORT_KEYS)), "The reports that `terrace serve` sends.");

/// Later dates wait while one is retried.
const MAX_RETRIES: u32 = 100;

pub(super) fn schedule(node: Node<'_>) -> Option<Schedule> {
    let fields = node.fields(&SCHEDULE_KEYS, &[])?;
    let retries = fields.read("retries", retries).unwrap_or(0);
    let retry_after = fields.read("retry_after", |node| node.duration("smh")).unwrap_or(TimeDelta::minutes(10));
    Some(Schedule { cron: cron(&fields)?, retries, retry_after })
}

fn retries(node: Node<'_>) -> Option<u32> {
    let retries = u32::try_from(node.count()?).ok().filter(|retries| *retries <= MAX_RETRIES);
    retries.or_else(|| node.fail(format!("`retries` cannot be over {MAX_RETRIES}"), "raise `retry_after` instead"))
}

fn cron(fields: &Fields<'_>) -> Option<Cron> {
    let node = fields.require("cron", "\"0 1 * * *\"")?;
    node.accept(Cron::new(node.text()?))
}

pub(super) fn reports(node: Node<'_>, channels: &[&str]) -> Vec<ScheduledReport> {
    let mut reports: Vec<ScheduledReport> = Vec::new();
    for fields in node.items().into_iter().filter_map(|item| item.fields(&REPORT_KEYS, &[])) {
        let name = fields.require("name", "morning").and_then(|node| match node.text()? {
            name if reports.iter().any(|earlier| earlier.name == name) => {
                node.fail(format!("two reports are named `{name}`"), "give each its own name")
            }
            name => Some(name.to_owned()),
        });
        if let (Some(name), Some(cron), Some(to)) = (name, cron(&fields), recipients(&fields, channels)) {
            reports.push(ScheduledReport { name, cron, tables: selection(&fields), to });
        }
    }
    reports
}
