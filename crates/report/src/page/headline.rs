//! The verdict in one line, and the four figures under it.

use terrace_messages::{Language, Message, message};

use super::Tone;
use super::numbers::{NONE, coverage, movement, number, score};
use crate::Report;
use crate::action::ActionKind;
use crate::model::{Progress, Punctuality};

pub struct Figure {
    pub label: String,
    pub value: String,
    pub note: String,
    pub tone: Tone,
}

pub fn verdict(report: &Report) -> (Message, Tone) {
    let actions = |kind| report.actions.iter().filter(move |action| action.kind == kind);
    let subjects = |kind| actions(kind).map(|action| action.subjects.len()).sum::<usize>();
    let slas = |worst, best| report.slas.iter().filter(|sla| (worst..=best).contains(&sla.status)).count();
    let pending = report.tasks.iter().filter(|task| task.status == Progress::Pending).count();
    let counts = [
        (message!("report-verdict-stopped"), actions(ActionKind::Stopped).count(), Tone::Bad),
        (message!("report-verdict-failed"), subjects(ActionKind::Failed), Tone::Bad),
        (message!("report-verdict-breached"), subjects(ActionKind::Breached), Tone::Bad),
        (message!("report-verdict-missed"), slas(Punctuality::Overdue, Punctuality::Late), Tone::Bad),
        (message!("report-verdict-unresolved"), subjects(ActionKind::Unresolved), Tone::Bad),
        (message!("report-verdict-held"), subjects(ActionKind::Held), Tone::Bad),
        (message!("report-verdict-pending"), pending, Tone::Warning),
        (message!("report-verdict-warned"), subjects(ActionKind::Warned), Tone::Warning),
        (message!("report-verdict-stale"), report.stale.iter().map(|stale| stale.dates.len()).sum(), Tone::Warning),
        (message!("report-verdict-untested"), subjects(ActionKind::Untested), Tone::Warning),
    ];
    let parts = counts.into_iter().filter(|(_, count, _)| *count > 0);
    let parts = parts.map(|(words, count, tone)| (words.with("count", count), tone));
    // Without it, a night on which nothing started would get the good verdict of the night before.
    let unstarted = report.unstarted_date.map(|date| message!("report-verdict-unstarted", date = date.to_string()));
    let parts = parts.chain(unstarted.map(|words| (words, Tone::Warning)));
    match parts.reduce(|(a, worst), (b, _)| (message!("report-and", a = a, b = b), worst)) {
        Some(trouble) => trouble,
        None if report.scores.project.score.rules > 0 => (message!("report-verdict-clear"), Tone::Good),
        None if report.tasks.is_empty() => (message!("report-verdict-nothing"), Tone::Faint),
        None => (message!("report-verdict-unaudited"), Tone::Faint),
    }
}

pub fn figures(report: &Report, language: Language) -> Vec<Figure> {
    let figure = |label: Message, value, note: Message, tone| Figure {
        label: label.text(language),
        value,
        note: note.text(language),
        tone,
    };
    let part = |some: usize, all: usize| match all {
        0 => NONE.to_owned(),
        _ => format!("{} / {}", number(some as f64), number(all as f64)),
    };
    let tone = |is_bad| if is_bad { Tone::Bad } else { Tone::Plain };

    let project = &report.scores.project;
    let mut passed = message!("report-rules-passed", passed = project.score.passed, rules = project.score.rules);
    if let Some(change) = movement(project.score.value(), project.previous) {
        passed = message!("report-moved", passed = passed, change = change);
    }
    let published = report.tasks.iter().filter(|task| task.status == Progress::Published).count();
    let held = report.tasks.iter().filter(|task| task.status < Progress::Pending).count();
    let judged = report.slas.iter().filter(|sla| sla.status != Punctuality::NotJudged).count();
    let on_time = report.slas.iter().filter(|sla| sla.status == Punctuality::OnTime).count();
    let missed = report.slas.iter().filter(|sla| sla.status <= Punctuality::Late).count();
    let deadlines = match judged - on_time - missed {
        _ if judged == 0 => message!("report-no-deadlines"),
        open if open > 0 && missed == 0 => message!("report-deadlines-ahead", count = open),
        _ => message!("report-deadlines-missed", count = missed),
    };
    vec![
        figure(message!("report-score"), score(project.score.value()), passed, Tone::Plain),
        figure(
            message!("report-tasks-published"),
            part(published, report.tasks.len()),
            message!("report-tasks-left", count = report.tasks.len() - published),
            tone(held > 0),
        ),
        figure(message!("report-deadlines-met"), part(on_time, judged), deadlines, tone(missed > 0)),
        figure(
            message!("report-coverage"),
            part(project.tables_with_rules, project.tables),
            Message::verbatim(coverage(project)),
            Tone::Plain,
        ),
    ]
}
