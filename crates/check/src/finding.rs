//! A fault that a rule found.

use std::fmt::Display;

use itertools::Itertools;
use terrace_messages::Message;
use terrace_sql::Span;

use crate::{Downstream, Hidden, Manual};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Manual,
    pub severity: Severity,
    /// As narrow as the fault, inside the statement or definition that has it.
    pub span: Span,
    pub subject: Subject,
    pub message: Message,
    pub help: Option<Message>,
    pub notes: Vec<Message>,
    /// Other places that have a part in it.
    pub related: Vec<(Span, Message)>,
    /// What a breaking change reaches from here.
    pub downstream: Option<Downstream>,
    pub hidden: Option<Hidden>,
    /// Other rules, each with a place in which this finding stands for theirs.
    pub(crate) replaces: Vec<(&'static str, Span)>,
}

/// With its rule, what identifies a finding from one version of a project to the next: the table written, then the
/// tables and columns at fault. It holds no path, line, alias or wording, so moving a script changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject(pub(crate) Vec<String>);

/// What one rule has found.
pub(crate) struct Findings {
    rule: &'static Manual,
    pub(crate) found: Vec<Finding>,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Subject {
    /// Names are `db.table` and `db.table.column`; a column of no known table is its bare name.
    pub(crate) fn of(name: impl Display) -> Self {
        Self::default().and(name)
    }

    pub(crate) fn and(self, name: impl Display) -> Self {
        self.and_all([name])
    }

    /// Sorts `names`, so that their order in a statement does not matter.
    pub(crate) fn and_all(mut self, names: impl IntoIterator<Item = impl Display>) -> Self {
        let start = self.0.len();
        self.0.extend(names.into_iter().map(|name| name.to_string()));
        self.0[start..].sort();
        self
    }
}

impl Findings {
    pub(crate) fn new(rule: &'static Manual) -> Self {
        Self { rule, found: Vec::new() }
    }

    /// Findings with the same place and subject count as one, so a script's loop need not be minded.
    pub(crate) fn add(&mut self, span: &Span, subject: Subject, message: Message) -> &mut Finding {
        self.found.push_mut(Finding {
            rule: self.rule,
            severity: self.rule.severity,
            span: span.clone(),
            subject,
            message,
            help: None,
            notes: Vec::new(),
            related: Vec::new(),
            downstream: None,
            hidden: None,
            replaces: Vec::new(),
        })
    }
}

impl Finding {
    /// From the project's folder, with `/`.
    pub fn file(&self) -> &str {
        &self.span.source.path
    }

    /// Its rule and subject, as a line of the baseline.
    pub(crate) fn identity(&self) -> String {
        [self.rule.name].into_iter().chain(self.subject.0.iter().flat_map(|name| name.split_whitespace())).join(" ")
    }

    /// The way out.
    pub(crate) fn help(&mut self, help: Message) -> &mut Self {
        self.help = Some(help);
        self
    }

    pub(crate) fn note(&mut self, note: Message) -> &mut Self {
        self.notes.push(note);
        self
    }

    pub(crate) fn also(&mut self, span: &Span, label: Message) -> &mut Self {
        self.related.push((span.clone(), label));
        self
    }

    /// What rests on a guess is a warning, unless the team has set the rule's severity.
    pub(crate) fn is_guess(&mut self, is_guess: bool) -> &mut Self {
        if is_guess {
            self.severity = Severity::Warning;
        }
        self
    }
}
