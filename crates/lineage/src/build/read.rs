//! A file's statements and transfers. Each syntax tree is dropped as soon as it is outlined.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use terrace_catalog::{RuleKind, SurveyedFile, Table, When};
use terrace_extract::{Call, Folder, Rows, Store, Transfer, extract};
use terrace_sql::limits::with_stack;
use terrace_sql::{Dialect, Reading, Refusal, Source, Span, StatementKind, TableRef, read_session};

use super::{Reader, Unit};
use crate::script::resolver;
use crate::step::{Action, Detail, Mention, Step};
use crate::{ProblemKind, ResolvedStatement, Unparsed, Verb, Write};

pub(super) fn file(file: &SurveyedFile, reader: &Reader, dialect: Dialect) -> Unit {
    with_stack(|| {
        let extract = |folder: &Folder| extract(&file.source, folder, &reader.variables, file.args.as_deref());
        let (found, sought) = reader.folder.watch(extract);
        let unit = Unit::new(file.source.path.clone(), file.when, reader.is_detailed);
        let mut unit = Unit { variables: found.variables, included: found.included, sought, ..unit };
        found.problems.into_iter().for_each(|problem| unit.report(None, ProblemKind::Unreadable, problem));
        for call in &found.calls {
            unit.read(call, dialect, Unit::add_statement);
        }
        found.transfers.into_iter().for_each(|transfer| unit.add_transfer(transfer, dialect));
        unit
    })
}

/// The whole queries of a table's quality rules. They fill nothing, but what they name is in use.
pub(super) fn rule_queries(table: &Table, reader: &Reader) -> Option<Unit> {
    let mut queries = table.rules.iter().filter(|rule| !rule.is_shared).filter_map(|rule| rule.kind.query()).peekable();
    queries.peek()?;
    let mut unit = Unit::new(format!("rules of {}", table.name), When::Manual, reader.is_detailed);
    let mut variables = reader.variables.clone();
    variables.set(RuleKind::ROWS, format!("(SELECT * FROM {})", table.name.quoted()));
    for text in queries {
        let sql = vec![Source::part(&text.source.path, text.text(), text.line() - 1)];
        let call = Call { sql, database: None, variables: variables.clone(), dialect: None, is_idle: false };
        with_stack(|| unit.read(&call, Dialect::Hive, Unit::add_statement));
    }
    Some(unit)
}

/// A statement that a script runs in several branches is still one statement.
pub(super) fn identity(span: &Span) -> u64 {
    FxBuildHasher.hash_one((&span.source.path, span.line(), span.text()))
}

impl Unit {
    fn read(&mut self, call: &Call, dialect: Dialect, mut understood: impl FnMut(&mut Self, ResolvedStatement, u64)) {
        let reading = Reading { dialect: call.dialect.unwrap_or(dialect), database: call.database.as_deref() };
        let mut resolve = resolver();
        let (first_step, first_unparsed) = (self.steps.len(), self.unparsed.len());
        let script = read_session(&call.sql, &call.variables, reading, &mut |statement| {
            let (mut statement, error) = resolve(statement);
            let id = identity(&statement.span);
            self.statements.push(id);
            statement.dialect = statement.dialect.or(call.dialect);
            self.dialect = self.dialect.or(statement.dialect);
            if let Some(error) = error.filter(|_| !matches!(statement.kind, StatementKind::Unsupported(_))) {
                let target = |it: &Write| TableRef { name: it.table.clone(), qualified: true, span: it.span.clone() };
                let writes = statement.writes.iter().map(target).collect();
                let refusal = Refusal { error, writes, reads: Vec::new(), declares_only: false };
                statement.kind = StatementKind::Unsupported(refusal);
            }
            self.note(&statement.span, &statement.kind, statement.dialect, statement.has_unknown_variable);
            match statement.kind {
                StatementKind::Invalid(refusal) | StatementKind::Unsupported(refusal) => {
                    self.report(Some(id), ProblemKind::Invalid, refusal.error);
                }
                _ => understood(self, statement, id),
            }
        });
        self.variables.extend(script.unfilled);
        if call.is_idle {
            self.unparsed.truncate(first_unparsed);
            let details = self.steps[first_step..].iter_mut().filter_map(|step| Arc::get_mut(step.detail.as_mut()?));
            details.for_each(|detail| detail.is_idle = true);
        }
    }

    /// Keeps what `check` needs of any statement.
    pub(super) fn note(
        &mut self,
        span: &Span,
        kind: &StatementKind,
        dialect: Option<Dialect>,
        has_unknown_variable: bool,
    ) {
        if !self.is_detailed {
            return;
        }
        self.spans.push(span.clone());
        if let StatementKind::Invalid(refusal) | StatementKind::Unsupported(refusal) = kind {
            let (span, refusal, dialect) = (span.clone(), refusal.clone(), dialect.unwrap_or_default());
            self.unparsed.push(Unparsed { span, refusal, dialect, has_unknown_variable });
        }
    }

    fn add_transfer(&mut self, Transfer { span, from, to }: Transfer, dialect: Dialect) {
        let mention = |store| match store {
            Store::Table(name) => Mention::new(name),
            Store::Path(path) => Mention::path(&path),
        };
        let mut reads = Vec::new();
        for rows in from {
            match rows {
                Rows::Stored(store) => reads.push(mention(store)),
                Rows::Query(call) => self.read(&call, dialect, |_, statement, _| {
                    reads.extend(statement.reads.into_iter().map(|read| Mention::new(read.table)));
                }),
            }
        }
        let target = mention(to);
        let statement = FxBuildHasher.hash_one((identity(&span), &target.name));
        self.statements.push(statement);
        let detail = self.is_detailed.then(|| Arc::new(Detail::new(Verb::Copy, None)));
        self.steps.push(Step { detail, ..Step::new(span, statement, target, reads, Action::Copy { is_tool: true }) });
    }
}
