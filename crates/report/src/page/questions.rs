//! The four things that stewards ask each morning, answered from the root cause.

use terrace_messages::{Message, message};
use terrace_store::SLA;

use super::numbers::duration;
use super::{Cell, Grid, Section, Tone, Voice, sentence};
use crate::Report;
use crate::action::{ActionKind, Question};
use crate::model::{Progress, Punctuality};

pub fn section(report: &Report, voice: Voice) -> Option<Section> {
    let columns = [(Message::verbatim(""), 32, false), (Message::verbatim(""), 68, false)];
    let grid: Grid = voice.grid(columns, &Question::ALL, usize::MAX, |&question| {
        let asked = match question {
            Question::FewerRows => message!("report-why-fewer"),
            Question::DiffersFromSource => message!("report-why-different"),
            Question::NotOutYet => message!("report-why-late"),
            Question::Unexpected => message!("report-why-unexpected"),
        };
        let delay = (question == Question::NotOutYet).then(|| delay(report, voice)).flatten();
        let answer =
            delay.or_else(|| finding(report, question, voice)).unwrap_or_else(|| all_well(report, question, voice));
        [voice.cell(asked).toned(Tone::Faint), answer]
    });
    let has_news = !report.tasks.is_empty() || !report.results.is_empty() || !report.untested.is_empty();
    has_news.then(|| Section { grids: vec![grid], ..voice.section(message!("report-questions")) })
}

fn delay(report: &Report, voice: Voice) -> Option<Cell> {
    let waiting = report.tasks.iter().filter(|task| task.status != Progress::Published).count();
    let mut causes = report.actions.iter().filter(|action| {
        !action.is_rerun
            && matches!(action.kind, ActionKind::Stopped | ActionKind::Failed | ActionKind::Held | ActionKind::Pending)
    });
    let late = report.slas.iter().filter(|sla| sla.status <= Punctuality::Late);
    let lateness = late.clone().next().map(|sla| {
        message!(
            "report-answer-lateness",
            table = &sla.table,
            late = duration(sla.seconds_late),
            more = late.count() - 1
        )
    });
    let Some(cause) = causes.next().filter(|_| waiting > 0) else {
        let step = report.slas.first().and_then(|sla| sla.held_by.as_ref());
        let step = step.map(|task| voice.say(message!("report-slowest", task = task)));
        return Some(voice.cell(lateness?).noted(step));
    };
    let answer = match cause.kind {
        ActionKind::Stopped => message!("report-answer-stopped"),
        ActionKind::Failed => message!("report-answer-failed"),
        ActionKind::Held => message!("report-answer-held"),
        _ => message!("report-answer-pending"),
    };
    let answer = answer.with("cause", Message::list(&cause.subjects, 2));
    let answer = message!("report-answer-other-causes", answer = answer, more = causes.count());
    let answer = message!("report-answer-unpublished", count = waiting, why = answer);
    Some(voice.cell(answer).noted(lateness.map(|lateness| voice.say(lateness))))
}

fn finding(report: &Report, question: Question, voice: Voice) -> Option<Cell> {
    let findings = report.actions.iter().flat_map(|action| action.findings.iter().map(move |tested| (action, tested)));
    let findings: Vec<_> = findings.filter(|(_, tested)| Question::of(tested) == question).collect();
    let (_, root) = findings.iter().min_by_key(|(action, _)| !action.leads.is_empty())?;
    let answer = message!("report-about", subject = root.result.table.to_string(), finding = sentence(root));
    let more = (findings.len() > 1).then(|| voice.say(message!("report-more-findings", more = findings.len() - 1)));
    Some(voice.cell(answer).noted(more))
}

/// That no rule found anything means little if none looked.
fn all_well(report: &Report, question: Question, voice: Voice) -> Cell {
    let passed = report.results.iter().filter(|it| it.score().passed > 0 && it.result.id != SLA);
    let passed = passed.filter(|tested| Question::of(tested) == question).count();
    match question {
        Question::NotOutYet if !report.tasks.is_empty() => {
            voice.cell(message!("report-answer-all-out")).toned(Tone::Good)
        }
        _ if passed > 0 => voice.cell(message!("report-answer-passed", count = passed)).toned(Tone::Good),
        _ => voice.cell(message!("report-answer-unwatched")).toned(Tone::Faint),
    }
}
