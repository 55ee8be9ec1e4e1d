//! The kinds that judge one number of one table.

use bigdecimal::BigDecimal;
use terrace_sql::{Column, Type};

use super::super::key::{Key, Shape, key, names};
use super::super::node::Node;
use super::kind::{COLUMN, Kind, MEASURE, Subject, options};
use super::numbers::{amount, bounds, limits, limits_or, limits_or_percents, periods};
use crate::Dimension::{Accuracy, Completeness, Consistency, Timeliness};
use crate::{
    Anomaly, Baseline, Change, Distribution, Freshness, Limits, Lookback, Period, RuleKind, SchemaChange, SchemaRule,
};

pub(super) const MEASURE_KINDS: [Kind; 7] = [
    Kind::new("row_count", Completeness, row_count)
        .takes(Shape::Map(&ROW_COUNT), "The number of rows lies within the bounds.")
        .judges_a_number(),
    Kind::new("aggregate", Accuracy, aggregate)
        .takes(Shape::Map(&AGGREGATE), "A measure lies within the bounds.")
        .judges_a_number(),
    Kind::new("change", Accuracy, change)
        .takes(Shape::Map(&CHANGE), "A measure is near that of earlier batches. Bounds with % are percents of it.")
        .judges_a_number(),
    Kind::new("anomaly", Accuracy, anomaly)
        .takes(Shape::Map(&ANOMALY), "A measure is within so many standard deviations of its history; 3 by default.")
        .judges_a_number(),
    Kind::new("distribution", Accuracy, distribution)
        .takes(Shape::Map(&DISTRIBUTION), "The shares of a column's values are like an earlier batch's, by PSI.")
        .judges_a_number(),
    Kind::new("schema", Consistency, schema)
        .takes(Shape::Map(&SCHEMA), "The columns are those of the batch before, or those listed.")
        .refuses(&["tolerance", "nulls", "where", "scope"]),
    Kind::new("freshness", Timeliness, freshness)
        .takes(Shape::Map(&FRESHNESS), "The latest time in a column is near the end of the batch's period.")
        .judges_a_number(),
];

const LOOKBACKS: [(&str, Lookback); 5] = [
    ("previous", Lookback::Previous),
    ("day", Lookback::Day),
    ("week", Lookback::Week),
    ("month", Lookback::Month),
    ("year", Lookback::Year),
];
const CHANGES: [(&str, SchemaChange); 3] =
    [("added", SchemaChange::Added), ("dropped", SchemaChange::Dropped), ("retyped", SchemaChange::Retyped)];
const AS_OF: [(&str, bool); 2] = [("batch", false), ("now", true)];
const AGE_UNITS: &str = "smhdw";

const MIN: Key = key("min", Shape::Text, "The least value that passes.");
const MAX: Key = key("max", Shape::Text, "The greatest value that passes.");
const WITHIN: Key = key("within", Shape::Text, "`within: x` is `min: -x` and `max: x`.");
const LOOKBACK: Shape = Shape::Choice(|| names(&LOOKBACKS));
const MEAN: [Key; 1] = [key("mean", Shape::Count, "The mean of so many periods before the batch.").required()];

const ROW_COUNT: [Key; 2] = [key("min", Shape::Count, "The fewest rows."), key("max", Shape::Count, "The most rows.")];
const AGGREGATE: [Key; 4] = [MEASURE, MIN, MAX, WITHIN];
const CHANGE: [Key; 5] = [
    MEASURE,
    key("vs", Shape::Either(&[LOOKBACK, Shape::Map(&MEAN)]), "The baseline. The default is the period before."),
    MIN,
    MAX,
    WITHIN,
];
const ANOMALY: [Key; 8] = [
    MEASURE,
    key("points", Shape::Count, "How many earlier batches are looked at. The default is 28."),
    key("min_points", Shape::Count, "With fewer of them there is no verdict. The default is 7."),
    key("season", Shape::Count, "The periods between them: 7 compares like weekdays. The default is 1."),
    key("trend", Shape::Flag, "Expect what their least-squares line does, and not their mean."),
    MIN,
    MAX,
    WITHIN,
];
const DISTRIBUTION: [Key; 4] = [
    COLUMN,
    key("bins", Shape::TEXTS, "Rising edges at which numbers are cut. An edge goes to the upper bin."),
    key("vs", LOOKBACK, "The earlier batch. The default is the period before."),
    key("max", Shape::Text, "The greatest PSI that passes, such as 0.25.").required(),
];
const SCHEMA: [Key; 3] = [
    key("columns", Shape::Named(&Shape::Text), "The columns and types to expect, in place of the batch before."),
    key("allow", Shape::List(&Shape::Choice(|| names(&CHANGES))), "The sorts of change that do not count."),
    key("max", Shape::Count, "How many columns may differ. The default is 0."),
];
const FRESHNESS: [Key; 3] = [
    COLUMN,
    key("max", Shape::Duration(AGE_UNITS), "The greatest age that passes, such as 2h.").required(),
    key("as_of", Shape::Choice(|| names(&AS_OF)), "`now` measures age to the clock."),
];

fn row_count(node: Node<'_>, _: &Subject<'_>) -> Option<RuleKind> {
    let (min, max) = bounds(&options(node, &ROW_COUNT)?, Node::count, PartialOrd::partial_cmp)?;
    Some(RuleKind::RowCount { min, max })
}

fn aggregate(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &AGGREGATE)?;
    let measure = subject.measure(&fields);
    Some(RuleKind::Aggregate { limits: limits(&fields)?, measure: measure? })
}

fn change(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &CHANGE)?;
    let measure = subject.measure(&fields);
    let vs = match fields.get("vs") {
        Some(vs) if vs.is_map() => Baseline::Mean(periods(vs.fields(&MEAN, &[])?.require("mean", "7")?, 1)?),
        vs => Baseline::Batch(lookback(vs, subject)?),
    };
    let (limits, in_percent) = limits_or_percents(&fields)?;
    Some(RuleKind::Change(Change { measure: measure?, vs, limits, in_percent }))
}

fn lookback(node: Option<Node<'_>>, subject: &Subject<'_>) -> Option<Lookback> {
    let Some(node) = node else { return Some(Lookback::Previous) };
    let (lookback, period) = (node.choice(&LOOKBACKS, &[])?, subject.context.calendar.period());
    let longest_period = match lookback {
        Lookback::Day | Lookback::Week => Period::Day,
        Lookback::Month => Period::Month,
        Lookback::Previous | Lookback::Year => Period::Year,
    };
    if period > longest_period {
        return node.fail(format!("no batch is a {lookback} earlier, since each is a {period}"), "write `previous`");
    }
    Some(lookback)
}

fn anomaly(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &ANOMALY)?;
    let (measure, trend) = (subject.measure(&fields), fields.flag("trend"));
    let count = |key, least, default| fields.get(key).map_or(Some(default), |node| periods(node, least));
    let for_a_deviation = if trend { 3 } else { 2 };
    let (points, season) = (count("points", for_a_deviation, 28)?, count("season", 1, 1)?);
    let min_points = count("min_points", for_a_deviation, points.min(7))?;
    if min_points > points {
        return node.key().fail("`min_points` is above `points`, so there would never be a verdict", "lower it");
    } else if points.checked_mul(season).is_none() {
        return node.key().fail("this looks too far back", "lower `points` or `season`");
    }
    let limits = limits_or(&fields, Limits::within(3.into()))?;
    Some(RuleKind::Anomaly(Anomaly { measure: measure?, points, min_points, season, trend, limits }))
}

fn distribution(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &DISTRIBUTION)?;
    let column = subject.column(&fields);
    let edges = fields.get("bins").into_iter().flat_map(Node::items);
    let edges: Vec<_> = edges.map(amount).collect::<Option<_>>()?;
    if !edges.is_sorted_by(|low, high| low.number < high.number) || edges.iter().any(|edge| edge.is_percent) {
        return fields.get("bins")?.fail("these are not rising numbers", "list each edge once, the lowest first");
    }
    let bins: Vec<BigDecimal> = edges.into_iter().map(|edge| edge.number).collect();
    let vs = lookback(fields.get("vs"), subject)?;
    let limits = fields.require("max", "0.25").and_then(|_| limits(&fields))?;
    Some(RuleKind::Distribution(Distribution { column: column?, bins, vs, limits }))
}

fn schema(node: Node<'_>, _: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &SCHEMA)?;
    let column = |(_, kind): (_, Node<'_>)| {
        let parsed = Type::parse(kind.text()?).map_err(|problem| problem.at(kind.span()));
        Some(Column::new(&kind.key().column()?, kind.keep(parsed)?))
    };
    let allow = fields.get("allow").into_iter().flat_map(Node::items);
    Some(RuleKind::Schema(SchemaRule {
        columns: fields.read("columns", |columns| columns.entries()?.into_iter().map(column).collect()),
        allow: allow.filter_map(|sort| sort.choice(&CHANGES, &[])).collect(),
        max: fields.read("max", Node::count).unwrap_or(0),
    }))
}

fn freshness(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &FRESHNESS)?;
    let column = subject.column(&fields);
    let max = fields.require("max", "2h")?.duration(AGE_UNITS)?;
    let as_of_now = fields.read("as_of", |node| node.choice(&AS_OF, &[])).unwrap_or(false);
    Some(RuleKind::Freshness(Freshness { column: column?, max, as_of_now }))
}
