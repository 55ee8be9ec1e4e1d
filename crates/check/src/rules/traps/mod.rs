//! Hive SQL that runs, and gives the wrong rows or reads far too many.

mod cartesian_join;
mod hard_coded_date;
mod insert_not_idempotent;
mod join_type_mismatch;
mod no_partition_filter;
mod outer_join_made_inner;
mod select_star;
mod zipper_without_date;

use terrace_catalog::Strategy;
use terrace_lineage::{Job, Side, Statement, TableId, Verb};
use terrace_messages::{Message, message};

use crate::rule::Rule;
use crate::{Model, Subject};

pub(super) const RULES: &[&dyn Rule] = &[
    &no_partition_filter::NoPartitionFilter,
    &cartesian_join::CartesianJoin,
    &insert_not_idempotent::InsertNotIdempotent,
    &zipper_without_date::ZipperWithoutDate,
    &hard_coded_date::HardCodedDate,
    &outer_join_made_inner::OuterJoinMadeInner,
    &join_type_mismatch::JoinTypeMismatch,
    &select_star::SelectStar,
];

/// The statements that hold a query which someone wrote. Of loads, that is those `from: {sql: …}`.
fn queries<'a>(model: &Model<'a>) -> impl Iterator<Item = (&'a Job, &'a Statement)> {
    use Verb::{Create, CreateView, InsertInto, InsertOverwrite, LoadSql, Select, Update};
    let has_query =
        |verb| matches!(verb, Select | Create | CreateView | InsertInto | InsertOverwrite | Update | LoadSql);
    model.analysis.statements().filter(move |(_, statement)| has_query(statement.verb))
}

/// Those that scheduled tasks run. A stored view is run by its readers.
fn scheduled_queries<'a>(model: &Model<'a>) -> impl Iterator<Item = &'a Statement> {
    let is_run = |statement: &Statement| statement.verb != Verb::CreateView || statement.target.is_none();
    queries(model).filter(move |(job, statement)| job.is_scheduled() && is_run(statement)).map(|(_, it)| it)
}

fn is_zipper(model: &Model, table: TableId) -> bool {
    let name = model.analysis.name(table);
    match model.survey.project.described(name) {
        Some(table) if table.chain().is_some() => true,
        Some(table) if table.load.is_some() => false,
        _ => Strategy::name_by_suffix(name) == Some("zipper"),
    }
}

fn side_name(model: &Model, side: &Side) -> Message {
    match side.table {
        Some(table) => Message::verbatim(model.table(table)),
        None if side.alias.is_empty() => message!("a-subquery"),
        None => Message::verbatim(format!("`{}`", side.alias)),
    }
}

fn side_subject(model: &Model, statement: &Statement, side: &Side) -> Subject {
    model.subject(statement).and_all(side.table.map(|table| model.table(table)))
}
