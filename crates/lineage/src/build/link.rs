//! Which step gives a table its columns, for each step that names it.
//!
//! A file's own earlier definition comes first, since scripts reuse the names of scratch tables. Then comes the nearest
//! of the best kind in any file, and last an `INSERT` that fills the table.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_sql::TableName;

use super::Unit;
use crate::script::hidden_by;
use crate::step::{Action, Step};
use crate::{TableId, is_temporary};

pub(super) struct Tables {
    /// By id: the stored ones in order, then the temporary ones.
    pub names: Vec<TableName>,
    pub stored: usize,
    pub definitions: Vec<Definitions>,
}

/// The steps that define one table.
#[derive(Clone, Default)]
pub(super) struct Definitions {
    /// The best of one kind, at most one a file, in order.
    pub steps: Vec<usize>,
    rank: Option<Rank>,
    /// Whether a file with no definition of its own had to choose among them.
    pub is_relied_on: bool,
}

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Declared,
    Derived,
    Renamed,
    Inserted,
    /// The `*` may be over a table that nothing defines.
    InsertedByStar,
    /// An `INSERT` with a list of columns may leave some out.
    PartlyInserted,
    InsertedFromItself,
}

fn rank(step: &Step) -> Option<Rank> {
    match &step.action {
        Action::Declare(..) => Some(Rank::Declared),
        Action::Like(_) | Action::Create(_) => Some(Rank::Derived),
        Action::Rename(_) => Some(Rank::Renamed),
        Action::Insert(_) if is_temporary(&step.target.name) => Some(Rank::Derived),
        Action::Insert(insert) if insert.is_update => None,
        Action::Insert(insert) if !insert.columns.is_empty() => Some(Rank::PartlyInserted),
        Action::Insert(insert) if insert.is_values => None,
        Action::Insert(insert) if !insert.query.body.has_star() => Some(Rank::Inserted),
        Action::Insert(_) if step.reads.iter().all(|it| it.name != step.target.name) => Some(Rank::InsertedByStar),
        Action::Insert(_) => Some(Rank::InsertedFromItself),
        Action::Alter(_) | Action::Load(_) | Action::Copy { .. } | Action::Select(_) | Action::Remove => None,
    }
}

pub(super) fn link<'a>(steps: &mut [Step], units: &[Unit], described: impl Iterator<Item = &'a TableName>) -> Tables {
    lend_temporaries(steps);
    let names = number(steps, described);
    let mut definitions = vec![Definitions::default(); names.len()];
    let amendments = link_within_files(steps, &mut definitions);
    let paths: Vec<&str> = steps.iter().map(|step| units[step.unit].name.as_str()).collect();

    // DDL files run in no set order, so every other file sees a table with all that is added to it elsewhere.
    for at in amendments {
        let step = &mut steps[at];
        let known = &mut definitions[step.target.table.index()];
        step.target.definition = known.declared().then(|| known.nearest(at, &paths)).flatten();
        if step.target.definition.is_some() || matches!(step.action, Action::Load(_)) {
            *known = Definitions { steps: vec![at], rank: Some(Rank::Declared), is_relied_on: false };
        }
    }
    for (at, step) in steps.iter_mut().enumerate() {
        let is_insert = matches!(step.action, Action::Insert(_));
        let target = Some((&mut step.target, true)).filter(|_| is_insert);
        for (mention, is_target) in step.reads.iter_mut().map(|read| (read, false)).chain(target) {
            let known = &mut definitions[mention.table.index()];
            if mention.definition.is_none() && (known.declared() || !is_target) && !is_temporary(&mention.name) {
                mention.definition = known.nearest(at, &paths);
                known.is_relied_on |= known.declared();
            }
        }
    }
    Tables { stored: names.partition_point(|name| !is_temporary(name)), names, definitions }
}

/// A temporary table that its own file only declares is meant for the scripts that share its session, as with
/// `hive -i`. It gives its columns to a table of that name that they use and nothing else defines.
fn lend_temporaries(steps: &mut [Step]) {
    let mut unused = Vec::new();
    let mut numbers = 0..;
    for file in steps.chunk_by(|one, next| one.unit == next.unit) {
        let mut declared = FxHashMap::default();
        for (step, at) in file.iter().zip(&mut numbers) {
            step.mentions().for_each(|mention| _ = declared.remove(&mention.name));
            if let (Action::Declare(..), Some(stored)) = (&step.action, hidden_by(&step.target.name)) {
                declared.insert(&step.target.name, (at, stored));
            }
        }
        unused.extend(declared.into_values());
    }
    if unused.is_empty() {
        return;
    }
    let mut undefined: FxHashSet<&TableName> = steps.iter().flat_map(Step::mentions).map(|it| &it.name).collect();
    for step in steps.iter().filter(|step| rank(step).is_some_and(|rank| rank < Rank::Inserted)) {
        undefined.remove(&step.target.name);
    }
    unused.retain(|(_, stored)| undefined.contains(stored));
    unused.into_iter().for_each(|(at, stored)| steps[at].target.name = stored);
}

/// Gives each mention its table's id.
fn number<'a>(steps: &mut [Step], described: impl Iterator<Item = &'a TableName>) -> Vec<TableName> {
    let mut ids: FxHashMap<TableName, TableId> = described.map(|name| (name.clone(), TableId::default())).collect();
    for mention in steps.iter().flat_map(Step::mentions) {
        if !ids.contains_key(&mention.name) {
            ids.insert(mention.name.clone(), TableId::default());
        }
    }
    let mut sorted: Vec<_> = ids.iter_mut().collect();
    sorted.sort_unstable_by_key(|(name, _)| (is_temporary(name), *name));
    let number = |(at, (name, id)): (usize, (&TableName, &mut TableId))| {
        *id = TableId::new(at);
        name.clone()
    };
    let names = sorted.into_iter().enumerate().map(number).collect();
    for mention in steps.iter_mut().flat_map(Step::mentions_mut) {
        mention.table = ids[&mention.name];
    }
    names
}

/// Returns the `ALTER`s and loads of tables that their own files do not define.
fn link_within_files(steps: &mut [Step], definitions: &mut [Definitions]) -> Vec<usize> {
    let mut amendments = Vec::new();
    let mut own: FxHashMap<TableId, (Rank, usize)> = FxHashMap::default();
    let mut numbers = 0..;
    for file in steps.chunk_by_mut(|one, next| one.unit == next.unit) {
        let first = numbers.start;
        own.clear();
        for (step, at) in file.iter_mut().zip(&mut numbers) {
            for mention in step.mentions_mut() {
                mention.definition = own.get(&mention.table).map(|&(_, earlier)| earlier);
            }
            let table = step.target.table;
            let rank = match (&step.action, own.get(&table)) {
                (Action::Alter(_), Some(&(rank, _))) => Some(rank),
                (Action::Alter(_) | Action::Load(_), _) => {
                    amendments.push(at);
                    None
                }
                _ => rank(step),
            };
            if let Action::Rename(_) = step.action {
                own.remove(&step.reads[0].table);
            }
            if let Some(rank) = rank {
                definitions[table.index()].offer(rank, at, first);
                own.extend((rank < Rank::Inserted).then_some((table, (rank, at))));
            }
            if !matches!(step.action, Action::Insert(_) | Action::Alter(_)) {
                step.target.definition = None;
            }
        }
    }
    amendments
}

impl Definitions {
    pub fn declared(&self) -> bool {
        self.rank.is_some_and(|rank| rank < Rank::Inserted)
    }

    /// Within a file, which starts at `first`, DDL replaces earlier DDL, and the first `INSERT` stands.
    fn offer(&mut self, rank: Rank, step: usize, first: usize) {
        if self.rank.is_none_or(|best| rank < best) {
            *self = Self { steps: vec![step], rank: Some(rank), is_relied_on: false };
        } else if self.rank == Some(rank) {
            match self.steps.last_mut().filter(|last| **last >= first) {
                Some(last) if rank < Rank::Inserted => *last = step,
                Some(_) => {}
                None => self.steps.push(step),
            }
        }
    }

    /// Files are in order of path, so the one whose path shares the most with that of `from` is next to it.
    fn nearest(&self, from: usize, paths: &[&str]) -> Option<usize> {
        let after = self.steps.partition_point(|&step| step < from);
        let beside = self.steps[after.saturating_sub(1)..].iter().take(3).filter(|step| **step != from);
        let shared =
            |step: &&usize| paths[**step].split('/').zip(paths[from].split('/')).take_while(|(a, b)| a == b).count();
        beside.rev().max_by_key(shared).copied()
    }
}
