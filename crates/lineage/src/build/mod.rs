//! From a folder to its [`Lineage`]: read each file, link each table to its definition, trace, and assemble.

mod assemble;
mod link;
mod load;
mod paths;
mod problems;
mod read;
mod schedule;

use std::collections::BTreeSet;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use terrace_catalog::Survey;
use terrace_extract::Folder;
use terrace_sql::Diagnostic;

use crate::step::Step;
use crate::{Lineage, Problem, ProblemKind};

/// More than `with_stack` asks for, so that it need not map a stack of its own for each statement.
const STACK_BYTES: usize = 64 << 20;

/// What a file or a load holds.
#[derive(Default)]
struct Unit {
    name: String,
    steps: Vec<Step>,
    statements: Vec<u64>,
    /// Each with its statement, if it has one.
    problems: Vec<(Option<u64>, Problem)>,
    variables: BTreeSet<String>,
    included: BTreeSet<String>,
}

impl Unit {
    fn report(&mut self, statement: Option<u64>, kind: ProblemKind, diagnostic: Diagnostic) {
        self.problems.push((statement, Problem { kind, diagnostic }));
    }
}

impl Lineage {
    /// Never fails: what is not understood is among [`Self::problems`], and costs only its own edges.
    pub fn build(survey: &Survey) -> Self {
        match ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
            Ok(pool) => pool.install(|| build(survey)),
            Err(_) => build(survey),
        }
    }
}

fn build(survey: &Survey) -> Lineage {
    let folder = Folder::new(survey.files.iter().map(|file| file.source.clone()));
    let mut units: Vec<Unit> = survey.files.par_iter().map(|file| read::file(file, &folder, survey)).collect();
    units.sort_by(|one, other| one.name.cmp(&other.name));
    drop_included(&mut units);
    units.extend(survey.project.tables.values().filter_map(|table| load::unit(table, survey)));
    paths::resolve(&mut units);

    let mut steps = Vec::with_capacity(units.iter().map(|unit| unit.steps.len()).sum());
    for (at, unit) in units.iter_mut().enumerate() {
        steps.extend(std::mem::take(&mut unit.steps).into_iter().map(|step| Step { unit: at, ..step }));
    }
    let tables = link::link(&mut steps, &units, survey.project.tables.keys());
    let world = schedule::trace(&mut steps, tables.names.clone());
    let lineage = assemble::assemble(survey, &units, &steps, &tables, &world);
    // Freeing so many small things is a fair share of the whole time.
    steps.into_par_iter().zip(world.outcomes).for_each(drop);
    lineage
}

/// A file that another runs is read there, with the variables that it is given.
fn drop_included(units: &mut Vec<Unit>) {
    let includes = |name: &str, other: &str| {
        units.binary_search_by(|unit| unit.name.as_str().cmp(name)).is_ok_and(|at| units[at].included.contains(other))
    };
    let one_way = units.iter().flat_map(|unit| unit.included.iter().filter(|other| !includes(other, &unit.name)));
    let dropped: BTreeSet<String> = one_way.cloned().collect();
    units.retain(|unit| !dropped.contains(&unit.name));
}
