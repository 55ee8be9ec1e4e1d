//! The scores of each grouping.

use terrace_messages::{Language, Message, message};

use super::numbers::{NONE, comment, coverage, movement, score};
use super::{Cell, Grid, Section, Tone, Voice};
use crate::Report;
use crate::model::{Group, Scores};

/// Under this a score is shown as bad, and under 100 as a warning.
const POOR: f64 = 80.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    Dimension,
    Layer,
    Domain,
    Owner,
    Table,
}

impl Grouping {
    pub const ALL: [Self; 5] = [Self::Dimension, Self::Layer, Self::Domain, Self::Owner, Self::Table];

    pub fn name(self) -> Message {
        match self {
            Self::Dimension => message!("report-dimension"),
            Self::Layer => message!("report-layer"),
            Self::Domain => message!("report-domain"),
            Self::Owner => message!("report-owner"),
            Self::Table => message!("report-table"),
        }
    }

    pub fn groups(self, scores: &Scores) -> &[Group] {
        match self {
            Self::Dimension => &scores.dimensions,
            Self::Layer => &scores.layers,
            Self::Domain => &scores.domains,
            Self::Owner => &scores.owners,
            Self::Table => &scores.tables,
        }
    }
}

pub fn group_name(grouping: Grouping, name: Option<&str>, language: Language) -> String {
    match (grouping, name) {
        (_, None) => message!("report-unassigned").text(language),
        (Grouping::Dimension, Some(name)) => Message::new(format!("report-dimension-{name}")).text(language),
        (Grouping::Layer, Some(name)) => name.to_uppercase(),
        (_, Some(name)) => name.to_owned(),
    }
}

pub fn section(report: &Report, voice: Voice) -> Option<Section> {
    let named = [Grouping::Dimension, Grouping::Layer, Grouping::Domain, Grouping::Owner].into_iter();
    let named = named.filter(|grouping| grouping.groups(&report.scores).iter().any(|group| group.name.is_some()));
    let tables = &report.scores.tables;
    let lowest = &tables[..tables.partition_point(|table| table.score.value().is_some_and(|score| score < 100.0))];
    let lowest = grid(message!("report-lowest-tables"), Grouping::Table, lowest, voice.most(50, 5), voice);
    (report.scores.project.score.rules > 0).then(|| Section {
        pairs: named.map(|it| grid(it.name(), it, it.groups(&report.scores), voice.most(50, 6), voice)).collect(),
        grids: (!lowest.rows.is_empty()).then_some(lowest).into_iter().collect(),
        ..voice.section(message!("report-scores"))
    })
}

fn grid(title: Message, grouping: Grouping, groups: &[Group], most: usize, voice: Voice) -> Grid {
    let last = if grouping == Grouping::Table { message!("report-change") } else { message!("report-covered") };
    let columns = [
        (title, 30, false),
        (message!("report-score"), 28, false),
        (message!("report-passed"), 25, true),
        (last, 17, true),
    ];
    voice.grid(columns, groups, most, |group| {
        let name = group_name(grouping, group.name.as_deref(), voice.language);
        let value = group.score.value();
        let tone = match value {
            None => Tone::Faint,
            Some(..POOR) => Tone::Bad,
            Some(..100.0) => Tone::Warning,
            Some(_) => Tone::Good,
        };
        let passed = value.map_or(NONE.to_owned(), |_| format!("{} / {}", group.score.passed, group.score.rules));
        let (name, last) = match (grouping, &group.label) {
            (Grouping::Table, label) => (
                Cell::of(name).noted(label.as_deref().map(comment)),
                movement(value, group.previous).unwrap_or(NONE.to_owned()),
            ),
            (_, label) => {
                let name = label.as_ref().map_or(name.clone(), |label| format!("{name} {label}"));
                (Cell::of(name), coverage(group))
            }
        };
        let scored = Cell { bar: value.map(|value| value as u8), ..Cell::of(score(value)).toned(tone) };
        [name, scored, Cell::of(passed), Cell::of(last).toned(Tone::Faint)]
    })
}
