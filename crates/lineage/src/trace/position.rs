//! Matching columns by position, when the number of some may not be known.

use terrace_sql::Diagnostic;

use super::Tracer;
use super::flow::{Field, Flow, Relation, Width};
use crate::ProblemKind;
use crate::outline::Name;

impl Tracer<'_> {
    /// The flow at each of `width` positions, or `None` if the fields cannot be that many. Fields before the first
    /// open one count from the front, and those after the last from the back.
    pub(super) fn spread(&self, fields: Vec<Field>, width: usize) -> Option<Vec<Flow>> {
        let is_open = |field: &Field| field.width == Width::Unknown;
        let (Some(first), Some(last)) = (fields.iter().position(is_open), fields.iter().rposition(is_open)) else {
            return (fields.len() == width).then(|| fields.into_iter().map(|field| field.flow).collect());
        };
        let between = width.checked_sub(first + fields.len() - last - 1)?;
        let unplaced = if first == last { self.any_one_of(&fields[first]) } else { self.first_unknown(&fields) };
        let mut flows: Vec<Flow> = fields.into_iter().map(|field| field.flow).collect();
        flows.splice(first..=last, std::iter::repeat_n(unplaced, between));
        Some(flows)
    }

    /// What the right side of a set operation adds to each field of the left.
    pub(super) fn beside(&self, left: &[Field], right: Vec<Field>, operator: &str) -> Vec<Flow> {
        let Some(open) = left.iter().position(|field| field.width == Width::Unknown) else {
            let message =
                format!("one side of this {operator} has {} columns, and the other {}", left.len(), right.len());
            return self.spread(right, left.len()).unwrap_or_else(|| vec![self.mismatch(message); left.len()]);
        };
        let is_alike =
            |(one, other): (&Field, &Field)| one.width == other.width && one.flow.unlisted().eq(other.flow.unlisted());
        if left.len() == right.len() && left.iter().zip(&right).all(is_alike) {
            return right.into_iter().map(|field| field.flow).collect();
        }
        let known =
            right.iter().take(open).take_while(|field| field.width == Width::One).map(|field| field.flow.clone());
        known.chain(std::iter::repeat(self.first_unknown(left))).take(left.len()).collect()
    }

    /// Gives new names to the first columns.
    pub(super) fn renamed(&self, relation: Relation, names: &[Name]) -> Relation {
        if names.is_empty() {
            return relation;
        }
        let is_complete = relation.fields.is_complete();
        let mut fields = relation.fields.into_columns();
        let rest = if is_complete && fields.len() > names.len() { fields.split_off(names.len()) } else { Vec::new() };
        let message = format!("{} names are given to {} columns", names.len(), fields.len());
        let flows = self.spread(fields, names.len()).unwrap_or_else(|| vec![self.mismatch(message); names.len()]);
        let named = names.iter().zip(flows).map(|(name, flow)| Field::new(name.clone(), flow));
        Relation { fields: named.chain(rest).collect(), ..relation }
    }

    pub(super) fn mismatch(&self, message: String) -> Flow {
        let help = "make them agree; if a `*` or a target is meant, see that its DDL is up to date";
        Flow::lost(ProblemKind::Unresolved, Diagnostic::new(message).at(self.step.span.clone()).help(help))
    }

    /// The flow of a column of an open field, taken by position. All the columns of a function have the same.
    pub(super) fn any_one_of(&self, open: &Field) -> Flow {
        if open.flow.unlisted().next().is_some() { self.not_listed(&open.flow) } else { open.flow.clone() }
    }

    fn first_unknown(&self, fields: &[Field]) -> Flow {
        let open = fields.iter().find(|field| field.width == Width::Unknown);
        open.map(|field| self.not_listed(&field.flow)).unwrap_or_default()
    }

    /// Says why the columns of an open field cannot be listed.
    pub(super) fn not_listed(&self, open: &Flow) -> Flow {
        let error = match (open.unlisted().next(), &open.values.lost) {
            (None, Some(lost)) => return Flow::lost(lost.kind, lost.diagnostic.clone()),
            (Some(table), _) => {
                Diagnostic::new(format!("nothing gives the columns of {}", self.world.names[table.index()]))
                    .help("add its CREATE TABLE to the project; until then it gives a table edge only")
            }
            (None, None) => {
                Diagnostic::new("nothing gives the columns of this function or struct").help("name them with AS")
            }
        };
        let site = open.values.known.iter().find_map(|origin| origin.site.as_ref());
        Flow::lost(ProblemKind::TablesOnly, error.at(site.map_or(&self.step.span, |site| &site.span).clone()))
    }
}
