//! Which task runs before which, and the two things that leave no right order: a clash and a cycle.

use std::collections::BTreeMap;

use petgraph::Direction::Incoming;
use petgraph::algo::{astar, has_path_connecting, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, Topo, Walker};
use terrace_catalog::{Severity, When};
use terrace_sql::{Diagnostic, Span, TableName};

use crate::script::unfilled_pattern;
use crate::{Effect, Read, Task, Write, folders};

/// Why one task waits for another: what the later one does to a table, and where.
#[derive(Clone, Copy)]
pub(crate) struct Reason<'a> {
    /// It adds rows to the table, rather than reading it.
    pub adds: bool,
    pub table: &'a TableName,
    pub span: &'a Span,
    /// Of the quality rule that reads the table, if the task itself does not.
    pub rule: Option<Severity>,
}

impl<'a> Reason<'a> {
    pub fn reading(read: &'a Read) -> Self {
        Self { adds: false, table: &read.table, span: &read.span, rule: None }
    }

    /// A rule that never blocks must not do so by way of the table that it reads.
    fn only_orders(&self) -> bool {
        self.rule == Some(Severity::Warn)
    }
}

/// From the task that runs first to the one that waits.
pub(crate) type Edge<'a> = (usize, usize, Reason<'a>);
type Graph<'a> = DiGraph<(), Reason<'a>>;
type Writers<'a> = BTreeMap<&'a TableName, Vec<(usize, &'a Write)>>;

#[derive(Clone, Default)]
pub(crate) struct Place {
    /// The tasks that run directly before it.
    pub upstream: Vec<usize>,
    /// Those that do so only for the sake of a `warn` rule.
    pub follows: Vec<usize>,
    /// The length of the longest chain of tasks before it.
    pub depth: usize,
}

/// Who must wait for whom.
pub(crate) struct Waits<'a> {
    tasks: &'a [Task],
    writers: Writers<'a>,
    /// Of the firm edges. A task's position is its node's.
    graph: Graph<'a>,
    wishes: Vec<Edge<'a>>,
}

impl<'a> Waits<'a> {
    pub fn of(tasks: &'a [Task]) -> Self {
        let mut writers = Writers::new();
        let mut graph = Graph::new();
        for (index, task) in tasks.iter().enumerate() {
            task.writes.iter().for_each(|write| writers.entry(&write.table).or_default().push((index, write)));
            graph.add_node(());
        }
        let (firm, wishes): (Vec<_>, Vec<_>) = reads(tasks, &writers)
            .chain(appends(&writers))
            .chain(folders::edges(tasks))
            .partition(|edge| is_firm(tasks, edge));
        for (first, then, reason) in firm {
            tie(&mut graph, (first, then, reason));
        }
        Self { tasks, writers, graph, wishes }
    }

    /// The pairs of writes, both ways round, by which two scheduled tasks may overwrite one partition.
    pub fn clashes(&self) -> impl Iterator<Item = ((usize, &'a Write), (usize, &'a Write))> {
        let overwrites = |(task, write): &(usize, &Write)| self.tasks[*task].when != When::Manual && replaces(write);
        overlaps(&self.writers).filter(move |(one, other)| overwrites(one) && overwrites(other))
    }

    /// The groups of tasks that all wait for each other, each in order.
    pub fn knots(&self) -> impl Iterator<Item = Vec<usize>> {
        kosaraju_scc(&self.graph).into_iter().filter(|knot| knot.len() > 1).map(|mut knot| {
            knot.sort_unstable();
            knot.into_iter().map(NodeIndex::index).collect()
        })
    }

    /// A shortest cycle from the task and back to it.
    pub fn cycle(&self, task: usize) -> Option<Vec<Edge<'a>>> {
        let (graph, start) = (&self.graph, NodeIndex::new(task));
        let (_, path) = astar(graph, start, |node| graph.contains_edge(node, start), |_| 1, |_| 0)?;
        let edge = |(first, then): (&NodeIndex, &NodeIndex)| {
            Some((first.index(), then.index(), graph[graph.find_edge(*first, *then)?]))
        };
        path.iter().zip(path.iter().skip(1).chain([&start])).map(edge).collect()
    }
}

/// One for each task.
pub(crate) fn places(tasks: &[Task]) -> Result<Vec<Place>, Vec<Diagnostic>> {
    let waits = Waits::of(tasks);
    let cycles = waits.knots().filter_map(|knot| waits.cycle(knot[0])).map(|edges| cycle(tasks, &edges));
    let errors: Vec<_> = clashes(&waits).into_iter().chain(folders::clashes(tasks)).chain(cycles).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let Waits { writers, mut graph, mut wishes, .. } = waits;
    let nodes: Vec<NodeIndex> = graph.node_indices().collect();
    // Scheduled tasks get their wishes first, so that a manual one never changes their order.
    wishes.extend(reads_of_unfilled_names(tasks, &writers));
    wishes.sort_by_key(|&(first, then, _)| tasks[first].when == When::Manual || tasks[then].when == When::Manual);
    for (first, then, reason) in wishes {
        if graph.contains_edge(nodes[first], nodes[then])
            || !has_path_connecting(&graph, nodes[then], nodes[first], None)
        {
            tie(&mut graph, (first, then, reason));
        }
    }
    let mut places = vec![Place::default(); tasks.len()];
    for node in Topo::new(&graph).iter(&graph) {
        let mut place = Place::default();
        for edge in graph.edges_directed(node, Incoming) {
            let earlier = edge.source().index();
            place.depth = place.depth.max(places[earlier].depth + 1);
            if edge.weight().only_orders() { &mut place.follows } else { &mut place.upstream }.push(earlier);
        }
        places[node.index()] = place;
    }
    Ok(places)
}

fn reads<'a>(tasks: &'a [Task], writers: &Writers<'a>) -> impl Iterator<Item = Edge<'a>> {
    let reasons = tasks.iter().enumerate().flat_map(|(reader, task)| {
        let of_rules = task.consults.iter().map(|(read, it)| Reason { rule: Some(*it), ..Reason::reading(read) });
        task.reads.iter().map(Reason::reading).chain(of_rules).map(move |reason| (reader, reason))
    });
    reasons.flat_map(|(reader, reason)| {
        let others = writers.get(reason.table).into_iter().flatten().filter(move |(writer, _)| *writer != reader);
        others.map(move |(writer, _)| (*writer, reader, reason))
    })
}

/// Of two reasons for one edge, a rule's gives way to the task's own, and a warning's to any other.
fn tie<'a>(graph: &mut Graph<'a>, (first, then, reason): Edge<'a>) {
    let (first, then) = (NodeIndex::new(first), NodeIndex::new(then));
    let strength = |reason: &Reason| (!reason.only_orders(), reason.rule.is_none());
    if graph.find_edge(first, then).is_none_or(|edge| strength(&graph[edge]) <= strength(&reason)) {
        graph.update_edge(first, then, reason);
    }
}

/// A script that writes `${db}.orders` fails for want of `db`. Meanwhile any `orders` may be the one it left stale.
fn reads_of_unfilled_names<'a>(tasks: &'a [Task], writers: &Writers<'a>) -> Vec<Edge<'a>> {
    let mut edges = Vec::new();
    for (pattern, writes) in writers.iter().filter_map(|(name, writes)| Some((unfilled_pattern(name)?, writes))) {
        let pattern = pattern.compile_matcher();
        for (reader, task) in tasks.iter().enumerate() {
            for read in task.reads.iter().filter(|read| pattern.is_match(read.table.to_string())) {
                let reason = Reason::reading(read);
                edges.extend(writes.iter().map(|(writer, _)| (*writer, reader, reason)));
            }
        }
    }
    edges
}

/// Rows that were added or changed first would be lost to the overwrite, and those added last would miss the change.
fn appends<'a>(writers: &Writers<'a>) -> impl Iterator<Item = Edge<'a>> {
    overlaps(writers).filter(|((_, first), (_, then))| must_precede(first, then)).map(|((first, _), (then, write))| {
        (first, then, Reason { adds: true, table: &write.table, span: &write.span, rule: None })
    })
}

/// The pairs of writes, both ways round, by which different tasks may touch one partition.
fn overlaps<'a>(writers: &Writers<'a>) -> impl Iterator<Item = ((usize, &'a Write), (usize, &'a Write))> {
    let pairs = writers.values().flat_map(|all| {
        let by_task = || all.chunk_by(|one, other| one.0 == other.0);
        let tasks = by_task().flat_map(move |own| by_task().map(move |others| (own, others)));
        let tasks = tasks.filter(|(own, others)| own[0].0 != others[0].0);
        tasks.flat_map(|(own, others)| own.iter().flat_map(move |&one| others.iter().map(move |&other| (one, other))))
    });
    pairs.filter(|((_, one), (_, other))| {
        let differs =
            |(column, value): &(String, String)| other.partition.iter().any(|it| it.0 == *column && it.1 != *value);
        !one.partition.iter().any(differs)
    })
}

fn must_precede(first: &Write, then: &Write) -> bool {
    match then.effect {
        Effect::Append => replaces(first),
        Effect::Change | Effect::Move => replaces(first) || first.effect == Effect::Append,
        _ => false,
    }
}

fn replaces(write: &Write) -> bool {
    matches!(write.effect, Effect::Overwrite | Effect::Drop)
}

/// An edge that is not firm is kept only where it closes no cycle. A manual task is no part of the schedule; a task
/// that cannot run has reads that are guesses; and one that reads a table that it writes mostly reads its own rows.
/// Earlier dates are there before the batch begins.
fn is_firm(tasks: &[Task], &(first, then, reason): &Edge) -> bool {
    let (first, then) = (&tasks[first], &tasks[then]);
    let is_about = |write: &Write| write.table == *reason.table;
    let changes = |write: &Write| is_about(write) && matches!(write.effect, Effect::Change | Effect::Move);
    let reads_own = if reason.adds { first.writes.iter().any(changes) } else { then.writes.iter().any(is_about) };
    let is_earlier = !reason.adds && then.earlier_reads.contains(reason.table);
    !is_earlier && first.when != When::Manual && then.when != When::Manual && then.problems.is_empty() && !reads_own
}

/// One error for each task that overwrites what an earlier one does.
fn clashes(waits: &Waits) -> Vec<Diagnostic> {
    let (mut clashes, tasks) = (BTreeMap::new(), waits.tasks);
    for ((first, one), (second, other)) in waits.clashes().filter(|(one, other)| one.0 < other.0) {
        clashes.entry((second, &one.table)).or_insert_with(|| clash([&tasks[first], &tasks[second]], [one, other]));
    }
    clashes.into_values().collect()
}

fn clash([first, second]: [&Task; 2], [one, other]: [&Write; 2]) -> Diagnostic {
    let values: BTreeMap<_, _> = one.partition.iter().chain(&other.partition).cloned().collect();
    let values: Vec<_> = values.iter().map(|(column, value)| format!("{column}={value}")).collect();
    let part = if values.is_empty() { String::new() } else { format!("partition {} of ", values.join("/")) };
    Diagnostic::new(format!("{} and {} both overwrite {part}{}", first.name, second.name, one.table))
        .at(one.span.clone())
        .also(other.span.clone(), "also overwritten here")
        .help("give each its own partition value, make one an INSERT INTO, or mark one `when: manual`")
}

fn cycle(tasks: &[Task], edges: &[Edge]) -> Diagnostic {
    let names: Vec<_> = edges.iter().chain(edges.first()).map(|(first, ..)| tasks[*first].name.as_str()).collect();
    let help = match edges.iter().any(|(.., reason)| reason.rule.is_some()) {
        true => "a table that a quality rule names is loaded first; move that rule to the table that comes later",
        false => "read from a table further upstream, join the tasks in one script, or mark one `when: manual`",
    };
    let error = Diagnostic::new(format!("these tasks wait for each other: {}", names.join(" → "))).help(help);
    edges.iter().fold(error, |error, &(first, _, Reason { adds, table, span, .. })| {
        let verb = if adds { "adds to" } else { "reads" };
        let table = if table.database.is_empty() { table.table.clone() } else { table.to_string() };
        error.also(span.clone(), format!("{verb} {table}, which {} writes", tasks[first].name))
    })
}
