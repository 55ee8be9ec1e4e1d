//! Alerts and the schedule. Every message goes to a server that the test has started on loopback.

mod incidents;
mod mail;
mod serve;

use std::process::Command;

use itertools::Itertools;

use crate::operations;
use crate::support::{DAILY_FILE, Post, Project, Receiver};

const GOOD: &str = "id,amount\n1,5\n2,7\n";
/// It breaches the rule of severity `fail`.
const NULL_ID: &str = "id,amount\n1,5\n,7\n";
/// It breaches the rule of severity `warn`.
const TOO_LARGE: &str = "id,amount\n1,5\n2,70007\n";

/// ods.orders, with two rules, and the chain dwd.orders, ads.total built on it.
fn warehouse(settings: &str) -> Project {
    let project = Project::with_settings(settings);
    let rules = "rules:\n- not_null: [id]\n- {range: {column: amount, max: 100}, severity: warn}";
    project.table("ods.orders", &format!("owner: intake\nload: {{strategy: snapshot, {DAILY_FILE}}}\n{rules}"));
    for (table, source) in [("dwd.orders", "ods.orders"), ("ads.total", "dwd.orders")] {
        let sql = format!("select id, amount from {source} where dt = '${{date}}'");
        project.table(table, &format!("owner: models\nload: {{strategy: snapshot, from: {{sql: \"{sql}\"}}}}"));
    }
    project
}

fn webhook() -> Receiver {
    Receiver::start(|_| (200, &[], String::new()))
}

/// `alerts`, with the one channel `hook`. More of its keys may follow, indented by two.
fn alerts_to(receiver: &Receiver) -> String {
    format!("alerts:\n  channels:\n    hook: {{webhook: '{}'}}\n", receiver.url("/hook"))
}

/// Each message as its incidents, in order: `opened fail ods.orders not_null.id; closed …`.
fn events(posts: &[Post]) -> Vec<String> {
    let spell = |incident: &serde_json::Value| {
        ["event", "severity", "table", "rule"].iter().filter_map(|field| incident[field].as_str()).join(" ")
    };
    posts.iter().map(|post| post.json()["incidents"].as_array().unwrap().iter().map(spell).join("; ")).collect()
}

/// `time` is in 2024 and in Shanghai, as `03-02T01:00`. Processes that are running see it too.
fn set_clock(project: &Project, time: &str) {
    operations::set_clock(project, &format!("2024-{time}:00+08:00"));
}

/// A command that starts at `time`, on a clock that stands still until it is set again.
fn at(project: &Project, time: &str, words: &str) -> Command {
    set_clock(project, time);
    operations::on_clock(project, words)
}
