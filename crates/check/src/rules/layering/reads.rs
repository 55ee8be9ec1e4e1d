//! Each time that a statement fills a table of one layer from a table of the same or another.

use terrace_catalog::Layer;
use terrace_lineage::Verb;
use terrace_messages::{Message, message};
use terrace_sql::{Span, TableName};

use crate::{Finding, Findings, Model, Subject};

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub name: &'a TableName,
    pub layer: &'a Layer,
    /// Of its layer, from 0 for the lowest.
    pub height: usize,
}

pub(super) struct Read<'a> {
    pub target: Side<'a>,
    pub source: Side<'a>,
    span: Span,
    /// Whether the statement does not name the source, and reads a scratch or temporary table that it filled.
    is_indirect: bool,
    /// One end of a transfer is in another system, where a name's prefix need not mean a layer.
    is_transfer: bool,
}

pub(super) fn reads<'a>(model: &'a Model<'a>) -> Vec<Read<'a>> {
    let (analysis, project) = (model.analysis, &model.survey.project);
    let side = |table| {
        let name = analysis.name(table);
        let layer = project.layer(name).filter(|_| !analysis.table(table).is_scratch)?;
        Some(Side { name, layer, height: project.layers.iter().position(|it| it.name == layer.name)? })
    };
    let mut reads = Vec::new();
    for (job, statement) in analysis.statements().filter(|(_, it)| it.verb.writes_rows() || it.verb == Verb::CreateView)
    {
        let Some(target) = statement.target.as_ref().and_then(|target| side(target.table)) else { continue };
        for (table, span) in analysis.through_scratch(job, statement) {
            let is_indirect = !statement.scans.iter().any(|scan| scan.table == table);
            let is_only_moved = statement.verb == Verb::Rename && !is_indirect;
            if let Some(source) = side(table).filter(|_| !is_only_moved) {
                reads.push(Read { target, source, span, is_indirect, is_transfer: statement.verb == Verb::Copy });
            }
        }
    }
    reads
}

impl Read<'_> {
    pub fn is_allowed(&self) -> bool {
        self.target.layer.may_read(self.source.layer)
    }

    /// `cause` is given the two tables and their layers.
    pub fn report<'f>(&self, cause: Message, findings: &'f mut Findings) -> &'f mut Finding {
        let (target, source) = (self.target, self.source);
        let cause = cause
            .with("target", target.name.to_string())
            .with("source", source.name.to_string())
            .with("target_layer", target.layer.name.to_uppercase())
            .with("source_layer", source.layer.name.to_uppercase());
        let finding = findings.add(&self.span, Subject::of(target.name).and(source.name), cause);
        if self.is_indirect {
            finding.note(message!("read-through-scratch", source = source.name.to_string()));
        }
        finding.is_guess(self.is_transfer)
    }

    /// The layers that the target's may read, its own among them.
    pub fn readable(&self) -> Vec<String> {
        let layer = self.target.layer;
        layer.reads.iter().chain([&layer.name]).map(|name| name.to_uppercase()).collect()
    }
}
