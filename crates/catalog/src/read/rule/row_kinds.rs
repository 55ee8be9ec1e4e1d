//! The kinds that count the bad rows of one table.

use super::super::chain::{CHAIN_KEYS, chain};
use super::super::key::{Key, Shape, key};
use super::super::node::Node;
use super::super::standards::code_list;
use super::kind::{COLUMN, COLUMNS, Kind, Subject, has_no_partitions, options};
use super::numbers::{bounds, number, periods};
use super::pattern::{PATTERN, pattern};
use crate::Dimension::{Completeness, Consistency, Uniqueness, Validity};
use crate::batch_date::TypedTime;
use crate::{Bound, Period, RuleKind};

pub(super) const ROW_KINDS: [Kind; 9] = [
    Kind::new("not_null", Completeness, not_null)
        .takes(Shape::Either(&[Shape::TEXTS, Shape::Map(&NOT_NULL)]), "No row has a NULL in any of these columns.")
        .nulls_are_bad(),
    Kind::new("partitions", Completeness, partitions)
        .takes(Shape::Map(&PARTITIONS), "Each of the last periods has a partition with rows.")
        .refuses(&["nulls", "scope"]),
    Kind::new("unique", Uniqueness, unique)
        .takes(Shape::Either(&[Shape::TEXTS, Shape::Map(&[COLUMNS])]), "No two rows have the same key."),
    Kind::new("accepted_values", Validity, accepted_values)
        .takes(Shape::Map(&ACCEPTED_VALUES), "Every value is in a list. Case and spaces count."),
    Kind::new("range", Validity, range).takes(Shape::Map(&RANGE), "Every value lies within the bounds, ends included."),
    Kind::new("length", Validity, length).takes(Shape::Map(&LENGTH), "Every value has so many characters."),
    Kind::new("pattern", Validity, pattern).takes(Shape::Map(&PATTERN), "Every whole value matches a regex or format."),
    Kind::new("expression", Validity, expression)
        .takes(Shape::Text, "A SQL condition that is true of every row. NULL is not true.")
        .nulls_are_bad(),
    Kind::new("zipper", Consistency, zipper)
        .takes(Shape::Map(&CHAIN_KEYS), "The versions of each key form a sound chain. The defaults are the load's.")
        .nulls_are_bad(),
];

const NOT_NULL: [Key; 2] = [COLUMNS, key("blank", Shape::Flag, "Text that is empty or all white space is bad too.")];
const PARTITIONS: [Key; 1] = [key("last", Shape::Count, "How many periods, the batch's own included.").required()];
const ACCEPTED_VALUES: [Key; 3] = [
    COLUMN,
    key("values", Shape::TEXTS, "The values that are good."),
    key("codes", Shape::Text, "In place of `values`, the name of a code list of the standards."),
];
const RANGE: [Key; 3] = [
    COLUMN,
    key("min", Shape::Text, "The least good number, date or time."),
    key("max", Shape::Text, "The greatest good number, date or time."),
];
const LENGTH: [Key; 3] =
    [COLUMN, key("min", Shape::Count, "The fewest characters."), key("max", Shape::Count, "The most characters.")];

fn not_null(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    if !node.is_map() {
        return Some(RuleKind::NotNull { columns: subject.columns.some(node)?, blank: false });
    }
    let fields = options(node, &NOT_NULL)?;
    Some(RuleKind::NotNull { blank: fields.flag("blank"), columns: subject.column_list(&fields)? })
}

fn partitions(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let last = periods(options(node, &PARTITIONS)?.require("last", "7")?, 1)?;
    if has_no_partitions(subject.table) {
        let cause = format!("{} has no batch partition", subject.table.name);
        return node.key().fail(cause, "name the column of its dates with `partition`, or remove this rule");
    }
    Some(RuleKind::Partitions { last })
}

fn unique(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let columns =
        if node.is_map() { subject.column_list(&options(node, &[COLUMNS])?) } else { subject.columns.some(node) };
    Some(RuleKind::Unique { columns: columns? })
}

fn accepted_values(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &ACCEPTED_VALUES)?;
    let column = subject.column(&fields);
    if let Some(name) = fields.get("codes") {
        fields.forbid(["values"], "`codes`", "keep one of the two");
        let values = code_list(name, &subject.context.standards.codes)?.values().map(str::to_owned).collect();
        return Some(RuleKind::AcceptedValues { values, column: column? });
    }
    let list = fields.get("values").or_else(|| fields.lacks(&["values", "codes"], "add `values: [a, b]`"))?;
    let value = |item: Node<'_>| {
        if item.is_null() {
            return item.fail("NULL cannot be listed", "it is not tested unless `nulls: bad`; quote the text 'null'");
        }
        item.text().map(str::to_owned)
    };
    if list.items().is_empty() {
        return list.fail("no value is accepted", "list at least one");
    }
    Some(RuleKind::AcceptedValues { values: list.items().into_iter().filter_map(value).collect(), column: column? })
}

fn range(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &RANGE)?;
    let column = subject.column(&fields);
    let (min, max) = bounds(&fields, bound, |min, max| match (min, max) {
        (Bound::Number(min), Bound::Number(max)) => min.parse::<f64>().ok()?.partial_cmp(&max.parse().ok()?),
        (Bound::Date(min), Bound::Date(max)) => Some(min.cmp(max)),
        (Bound::Timestamp(min), Bound::Timestamp(max)) => Some(min.cmp(max)),
        _ => None,
    })?;
    Some(RuleKind::Range { column: column?, min, max })
}

fn bound(node: Node<'_>) -> Option<Bound> {
    let text = node.text()?.trim();
    if let Some(number) = number(text) {
        return Some(Bound::Number(number.to_plain_string()));
    }
    match TypedTime::read(text) {
        Some(TypedTime { time, precision: Period::Day }) => Some(Bound::Date(time.date())),
        Some(TypedTime { time, precision: Period::Hour }) => Some(Bound::Timestamp(time)),
        _ => node.fail(
            format!("`{text}` is not a number, a date or a time"),
            "write it like 9.5, 2024-03-01 or 2024-03-01 08:00:00; for other bounds use an `expression`",
        ),
    }
}

fn length(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &LENGTH)?;
    let column = subject.column(&fields);
    let (min, max) = bounds(&fields, Node::count, PartialOrd::partial_cmp)?;
    Some(RuleKind::Length { column: column?, min, max })
}

fn expression(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    subject.columns.condition(node, &subject.context.variables).map(RuleKind::Expression)
}

fn zipper(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &CHAIN_KEYS).filter(|_| !subject.load_is_mistaken)?;
    let chain = chain(&fields, subject.table.chain(), subject.table, subject.context.calendar)?;
    for name in [&chain.start, &chain.end] {
        let way_out = "name the chain's columns: `columns: {start: …, end: …}`";
        node.keep(subject.columns.check(name, node.key().span()).map_err(|missing| missing.help(way_out)));
    }
    Some(RuleKind::Zipper(chain))
}
