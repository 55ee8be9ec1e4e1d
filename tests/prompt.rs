//! `query` with no SQL, on a real terminal.

use serde_json::json;

use crate::support::{Outcome, Project, python};

/// What a terminal is sent when the prompt starts to read a line.
const READY: &str = "\x1b[?2004h";

/// Types each line once the prompt is ready for it, and then waits for the text that comes with it.
fn converse(project: &Project, lines: &[(&str, &str)]) {
    let steps = lines.iter().flat_map(|(keys, shown)| [[READY, keys], [shown, ""]]).chain([[READY, "\x04"]]);
    type_at(project, &steps.collect::<Vec<_>>());
}

fn type_at(project: &Project, steps: &[[&str; 2]]) {
    let command = project.command(&["query", "--format", "json"]);
    let mut terminal = python("on_terminal.py");
    terminal.args(["--type", &json!(steps).to_string()]).arg(command.get_program()).args(command.get_args());
    Outcome::of(terminal.env("TERM", "xterm").env_remove("TERRACE_STATE")).exits(0);
}

fn shop() -> Project {
    let project = Project::new();
    project.execute("create table dw.orders as select 7 as quantity, '茶' as goods");
    project
}

#[test]
fn the_session_keeps_its_database_settings_and_views_through_errors() {
    converse(
        &shop(),
        &[
            ("use dw; set hivevar:more=2;\r", "rows"),
            ("create temporary view v as select quantity + ${more} n from orders; -- it lasts\r", "rows"),
            ("select nothing from v;\r", "error:"),
            ("drop table orders;\r", "--write"),
            ("select 'dropped\r", ""),
            ("\x03", ""),
            ("select n, ';\r", ""),
            ("'\r", ""),
            ("from v;\r", r#"[[9,";\n"]]"#),
        ],
    );
}

#[test]
fn tab_completes_and_history_outlasts_the_session() {
    let project = shop();
    converse(&project, &[("SELE\t char_len\t(goo\t) + o.qua\t from dw.or\t o;\r", "[[8]]")]);
    converse(&project, &[("\x1b[A\r", "[[8]]")]);
}

#[test]
fn ctrl_c_cancels_a_query_and_not_the_prompt() {
    let numbers = "(select explode(split(repeat('1,', 20000), ',')) n)";
    let endless = format!("select sum(a.n + b.n + c.n) from {numbers} a, {numbers} b, {numbers} c;\r");
    let (reading_ends, one) = ("\x1b[?2004l", "select 40 + 2;\r");
    let steps =
        [[READY, &endless], [reading_ends, ""], ["\n", "\x03"], ["cancelled", ""], [READY, one], ["[[42]]", ""]];
    type_at(&shop(), &[&steps[..], &[[READY, "exit\r"]]].concat());
}
