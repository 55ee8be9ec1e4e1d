//! What is not published, the deadlines, and what is stale.

use itertools::Itertools;
use terrace_messages::{Message, message};

use super::numbers::{NONE, comment, duration, time};
use super::{Cell, Section, Tone, Voice, owners};
use crate::Report;
use crate::model::{Deadline, Progress, Punctuality, TaskState};

pub fn unpublished(report: &Report, voice: Voice) -> Option<Section> {
    let tasks = report.tasks.iter().filter(|task| task.status != Progress::Published);
    let tasks: Vec<&TaskState> = tasks.sorted_by_key(|task| (task.waits_for.is_some(), task.status)).collect();
    let columns = [
        (message!("report-table"), 40, false),
        (message!("report-state"), 40, false),
        (message!("report-owner"), 20, false),
    ];
    let grid = voice.grid(columns, &tasks, voice.most(50, 8), |task| {
        let name = if task.tables.is_empty() { Message::verbatim(&task.task) } else { Message::list(&task.tables, 2) };
        let script = Some(&task.task).filter(|name| task.tables.first().is_some_and(|table| table != *name));
        let (state, tone) = progress(task.status);
        let cause = task.waits_for.as_ref().map(|root| voice.say(message!("report-waits-for", task = root)));
        [voice.cell(name).noted(script), voice.cell(state).toned(tone).noted(cause), voice.cell(owners(&task.owners))]
    });
    (!tasks.is_empty()).then(|| Section { grids: vec![grid], ..voice.section(message!("report-unpublished")) })
}

pub fn progress(status: Progress) -> (Message, Tone) {
    match status {
        Progress::Failed => (message!("report-progress-failed"), Tone::Bad),
        Progress::Blocked => (message!("report-progress-blocked"), Tone::Warning),
        Progress::Pending => (message!("report-progress-pending"), Tone::Warning),
        Progress::Published => (message!("report-progress-published"), Tone::Good),
    }
}

pub fn deadlines(report: &Report, voice: Voice) -> Option<Section> {
    let columns = [
        (message!("report-table"), 36, false),
        (message!("report-state"), 32, false),
        (message!("report-published-at"), 16, true),
        (message!("report-record"), 16, true),
    ];
    let grid = voice.grid(columns, &report.slas, voice.most(50, 8), |sla| {
        let (state, tone) = punctuality(sla);
        let cause = sla.held_by.as_ref().filter(|task| **task != sla.table).map(|task| match sla.status {
            Punctuality::Late => voice.say(message!("report-slowest", task = task)),
            _ => voice.say(message!("report-waits-for", task = task)),
        });
        let about = sla.comment.as_deref().map(comment).into_iter().chain([voice.say(owners(&sla.owner))]).join(" · ");
        let published = sla.published_at.map_or(NONE.to_owned(), |published| time(published, report.made_at));
        let due = voice.say(message!("report-due", time = time(sla.deadline, report.made_at)));
        let record = if sla.judged == 0 { NONE.to_owned() } else { format!("{} / {}", sla.met, sla.judged) };
        [
            Cell::of(&sla.table).noted(Some(about)),
            voice.cell(state).toned(tone).noted(cause),
            Cell::of(published).noted(Some(due)),
            Cell::of(record),
        ]
    });
    (!report.slas.is_empty()).then(|| Section { grids: vec![grid], ..voice.section(message!("report-deadlines")) })
}

pub fn punctuality(sla: &Deadline) -> (Message, Tone) {
    match sla.status {
        Punctuality::Overdue => (message!("report-sla-overdue", late = duration(sla.seconds_late)), Tone::Bad),
        Punctuality::Late => (message!("report-sla-late", late = duration(sla.seconds_late)), Tone::Bad),
        Punctuality::AtRisk => (message!("report-sla-at-risk"), Tone::Warning),
        Punctuality::Pending => (message!("report-sla-pending"), Tone::Plain),
        Punctuality::OnTime => (message!("report-sla-on-time"), Tone::Good),
        Punctuality::NotJudged => (message!("report-sla-not-judged"), Tone::Faint),
    }
}

pub fn stale(report: &Report, voice: Voice) -> Option<Section> {
    let columns = [
        (message!("report-task"), 36, false),
        (message!("report-dates"), 28, false),
        (message!("report-inputs"), 36, false),
    ];
    let grid = voice.grid(columns, &report.stale, voice.most(50, 6), |stale| {
        [
            Cell::of(&stale.task).noted(Some(voice.say(owners(&stale.owners)))),
            voice.cell(Message::list(&stale.dates, 3)),
            voice.cell(Message::list(&stale.inputs, 2)),
        ]
    });
    (!report.stale.is_empty()).then(|| Section { grids: vec![grid], ..voice.section(message!("report-stale")) })
}
