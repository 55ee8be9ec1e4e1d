//! Which column a name means.

use std::sync::Arc;

use terrace_sql::{Diagnostic, Span, Type, nearest};

use super::Tracer;
use super::flow::{Field, Fields, Flow, Relation, Width};
use crate::ProblemKind;
use crate::outline::{Aliases, Name, Passage};
use crate::step::ScanId;

/// Names that an engine answers itself, when no table has such a column.
const BUILT_IN: [&str; 14] = [
    "input__file__name",
    "block__offset__inside__file",
    "row__offset__inside__block",
    "row__id",
    "grouping__id",
    "current_user",
    "session_user",
    "current_time",
    "current_schema",
    "current_catalog",
    "localtime",
    "localtimestamp",
    "ctid",
    "gp_segment_id",
];

/// One of the tables in a `FROM`.
#[derive(Clone)]
pub(super) struct Member {
    pub alias: Name,
    /// Of a table that has no alias of its own.
    pub database: Option<Name>,
    pub relation: Arc<Relation>,
    /// False for the sides of a `USING`, which their join stands for, and the right side of a semi join. Their columns
    /// are not in `*`, and need a qualifier.
    pub is_listed: bool,
    /// Whether it stands for a `USING` join, and is no table of its own.
    pub is_join: bool,
    /// Of a stored table.
    pub scan: ScanId,
}

impl Member {
    pub fn new(alias: Name, relation: Arc<Relation>) -> Self {
        Self { alias, database: None, relation, is_listed: true, is_join: false, scan: 0 }
    }

    /// Marks the flow of one of its fields as coming from this read of its table.
    fn scanned(&self, mut flow: Flow) -> Flow {
        if self.scan != 0 {
            flow.values.known.iter_mut().for_each(|origin| origin.scan = self.scan);
        }
        flow
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        let scanned = |Field { name, width, flow }| Field { name, width, flow: self.scanned(flow) };
        self.relation.fields.iter().cloned().map(scanned)
    }
}

/// What a name in one `SELECT` can mean. In `SELECT a + 1 AS b, (SELECT … WHERE x = b) FROM t`, the subquery's `outer`
/// has `t` among its `members` and `b` among its `items`.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub members: &'a [Member],
    pub items: &'a Fields,
    pub aliases: Aliases,
    pub outer: Option<&'a Scope<'a>>,
}

impl<'a> Scope<'a> {
    pub fn outwards(&'a self) -> impl Iterator<Item = &'a Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    /// The member that the first parts of a name stand for, and how many parts those are.
    pub fn qualified(&'a self, parts: &[Name]) -> Option<(usize, &'a Member)> {
        (1..parts.len().min(4)).rev().find_map(|at| Some((at, self.member(&parts[..at])?)))
    }

    /// The member that `db.t` or `t` names.
    pub fn member(&'a self, qualifier: &[Name]) -> Option<&'a Member> {
        let (alias, database) = qualifier.split_last()?;
        let is_in = |member: &Member| match (database, &member.database) {
            ([], _) => true,
            // A temporary table has been moved to a database whose name ends in that of its own.
            ([.., written], Some(own)) => own == written || own.starts_with('_') && own.ends_with(&**written),
            _ => false,
        };
        self.outwards().flat_map(|scope| scope.members).find(|member| member.alias == *alias && is_in(member))
    }
}

pub(super) fn listed(members: &[Member]) -> impl Iterator<Item = &Member> + Clone {
    members.iter().filter(|member| member.is_listed)
}

/// Makes the place of a name, which only a message needs.
pub(super) type Place<'a> = &'a dyn Fn() -> Span;

impl Tracer<'_> {
    /// A struct's field is its column: `t.address.city` and `address.city` are both `address`.
    pub(super) fn column(&mut self, parts: &[Name], scope: &Scope, place: Place) -> Flow {
        let qualified = scope.qualified(parts);
        if let Some((at, mut flow)) = self.find(parts, qualified, scope, place) {
            if self.notes.is_some() {
                self.note_column(&parts[..=at], &flow, scope, place);
                flow.values.narrow(if at + 1 == parts.len() { Passage::Copy } else { Passage::Masked });
            }
            return Flow { kind: parts[at + 1..].iter().fold(flow.kind, field_type), ..flow };
        }
        self.note_unknown(parts, qualified, scope, place);
        match qualified {
            Some((at, member)) => missing([member].into_iter(), &parts[at], place),
            None if parts.len() > 1 => {
                let message = format!("no table or column here is called `{}`", parts[0]);
                Flow::lost(ProblemKind::Unresolved, Diagnostic::new(message).at(place()).help("correct the name"))
            }
            None => missing(listed(scope.members), &parts[0], place),
        }
    }

    /// Which of the parts is the column's name, and its flow.
    pub(super) fn find(
        &mut self,
        parts: &[Name],
        qualified: Option<(usize, &Member)>,
        scope: &Scope,
        place: Place,
    ) -> Option<(usize, Flow)> {
        let found = match qualified {
            Some((at, member)) => self.among([member].into_iter(), &parts[at], place).map(|flow| (at, flow)),
            None => None,
        };
        // A column may have the name of a table.
        found.or_else(|| match qualified {
            Some(_) if !listed(scope.members).any(|member| member.relation.fields.has(&parts[0])) => None,
            _ => Some((0, scope.outwards().find_map(|scope| self.unqualified(&parts[0], scope, place))?)),
        })
    }

    fn unqualified(&mut self, name: &Name, scope: &Scope, place: Place) -> Option<Flow> {
        let item = |when| scope.items.named(name).next().filter(|_| scope.aliases == when).map(|it| it.flow.clone());
        item(Aliases::First)
            // In `SELECT a.id … GROUP BY id`, it does not matter that another table has an `id` too.
            .or_else(|| known(listed(scope.members), name, place).filter(|found| found.values.lost.is_none()))
            .or_else(|| item(Aliases::Second))
            .or_else(|| known(listed(scope.members), name, place))
            .or_else(|| self.unknown(listed(scope.members), name, place))
            .or_else(|| item(Aliases::Last))
    }

    /// The column of these tables that `USING` names, or that a target takes by its name.
    pub(super) fn column_of(&mut self, members: &[Member], name: &Name, is_needed: bool, place: Place) -> Flow {
        let Some(mut flow) = self.among(listed(members), name, place) else {
            self.note_missing(listed(members).collect(), name, None, is_needed, place);
            return missing(listed(members), name, place);
        };
        if is_needed {
            self.note_use(&flow, place);
            flow.values.narrow(Passage::Copy);
        }
        flow
    }

    fn among<'m>(
        &mut self,
        members: impl Iterator<Item = &'m Member> + Clone,
        name: &Name,
        place: Place,
    ) -> Option<Flow> {
        known(members.clone(), name, place).or_else(|| self.unknown(members, name, place))
    }

    /// A name that no known column has. If the SQL is valid, it is of the one table that could have it, or of the one
    /// that other statements show to have it.
    fn unknown<'m>(&mut self, members: impl Iterator<Item = &'m Member>, name: &Name, place: Place) -> Option<Flow> {
        if BUILT_IN.contains(&name.as_str()) {
            return Some(Flow::default());
        }
        let mut open: Vec<(&Member, &Field)> =
            members.flat_map(|member| member.relation.fields.named("").map(move |field| (member, field))).collect();
        let mut prefer = |is_likelier: &dyn Fn(&Field) -> bool| {
            if open.len() > 1 && open.iter().any(|(_, field)| is_likelier(field)) {
                open.retain(|(_, field)| is_likelier(field));
            }
        };
        prefer(&|field| field.flow.unlisted().any(|table| self.world.seen.contains(&(table, name.clone()))));
        prefer(&|field| field.width == Width::Unknown);
        match open[..] {
            [] => None,
            [(member, field)] => Some(member.scanned(field.flow.named(name))),
            [(one, _), (other, _), ..] => {
                self.was_in_doubt = true;
                let message =
                    format!("`{name}` could be of {} or of {}, and no DDL says which", shown(one), shown(other));
                let help = "write its table's alias before it, or add the tables' DDL to the project";
                Some(Flow::lost(ProblemKind::Unresolved, Diagnostic::new(message).at(place()).help(help)))
            }
        }
    }
}

fn known<'m>(members: impl Iterator<Item = &'m Member>, name: &Name, place: Place) -> Option<Flow> {
    let mut found: Option<(&Member, &Field)> = None;
    for member in members {
        for field in member.relation.fields.named(name) {
            match found {
                None => found = Some((member, field)),
                // `SELECT id, * FROM t` has the column twice.
                Some((first, same)) if std::ptr::eq(first, member) && is_same(&same.flow, &field.flow) => {}
                Some((first, _)) => return Some(ambiguous(name, [first, member], place)),
            }
        }
    }
    found.map(|(member, field)| member.scanned(field.flow.clone()))
}

fn is_same(one: &Flow, other: &Flow) -> bool {
    let (one, other) = (&one.values.known, &other.values.known);
    one.iter().map(|it| (it.table, &it.column)).eq(other.iter().map(|it| (it.table, &it.column)))
}

fn ambiguous(name: &str, [one, other]: [&Member; 2], place: Place) -> Flow {
    let error = match std::ptr::eq(one, other) {
        true => Diagnostic::new(format!("{} has two columns called `{name}`", shown(one))).help("rename one of them"),
        false => Diagnostic::new(format!("`{name}` is in both {} and {}", shown(one), shown(other)))
            .help("write its table's alias before it"),
    };
    Flow::lost(ProblemKind::Unresolved, error.at(place()))
}

pub(super) fn missing<'m>(members: impl Iterator<Item = &'m Member> + Clone, name: &str, place: Place) -> Flow {
    let help = match nearest_column(members.clone(), name) {
        _ if name.contains("${") => "give the variable a value under `variables` in terrace.yaml".to_owned(),
        Some(near) => format!("did you mean `{near}`? If not, bring the table's DDL up to date"),
        None => "correct the name, or bring the table's DDL up to date".to_owned(),
    };
    let message = match members.take(2).collect::<Vec<_>>()[..] {
        [member] => format!("{} has no column `{name}`", shown(member)),
        _ => format!("no table here has a column `{name}`"),
    };
    Flow::lost(ProblemKind::Unresolved, Diagnostic::new(message).at(place()).help(help))
}

pub(super) fn nearest_column<'m>(members: impl Iterator<Item = &'m Member>, name: &str) -> Option<&'m str> {
    const MAX_COMPARED: usize = 1000;
    let names = members.flat_map(|member| member.relation.fields.iter()).map(|field| field.name.as_str());
    nearest(name, names.take(MAX_COMPARED))
}

fn shown(member: &Member) -> String {
    if member.alias.is_empty() { "a subquery or join".to_owned() } else { format!("`{}`", member.alias) }
}

fn field_type(record: Option<Arc<Type>>, name: &Name) -> Option<Arc<Type>> {
    let Type::Struct(fields) = &*record? else { return None };
    fields.iter().find(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, kind)| Arc::new(kind.clone()))
}
