//! The options of each kind of rule.

use std::cmp::Ordering;

use regex_syntax::hir::Look;

use super::Context;
use super::chain::{CHAIN_KEYS, chain};
use super::columns::Columns;
use super::node::{Fields, Node};
use super::rule::COMMON_KEYS;
use crate::Dimension::{Completeness, Consistency, Uniqueness, Validity};
use crate::batch_date::TypedTime;
use crate::{Bound, DateFormat, Dimension, Nulls, Pattern, Period, RuleKind, Table};

/// The table whose rules are being read.
pub(super) struct Subject<'a> {
    pub table: &'a Table,
    pub columns: Columns,
    pub context: &'a Context<'a>,
    pub load_is_mistaken: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub name: &'static str,
    pub dimension: Dimension,
    pub nulls: Nulls,
    pub read: fn(Node<'_>, &Subject<'_>) -> Option<RuleKind>,
}

pub(super) const KINDS: [Kind; 8] = [
    Kind { name: "not_null", dimension: Completeness, nulls: Nulls::Bad, read: not_null },
    Kind { name: "unique", dimension: Uniqueness, nulls: Nulls::Skip, read: unique },
    Kind { name: "accepted_values", dimension: Validity, nulls: Nulls::Skip, read: accepted_values },
    Kind { name: "range", dimension: Validity, nulls: Nulls::Skip, read: range },
    Kind { name: "pattern", dimension: Validity, nulls: Nulls::Skip, read: pattern },
    Kind { name: "expression", dimension: Validity, nulls: Nulls::Bad, read: expression },
    Kind { name: "row_count", dimension: Completeness, nulls: Nulls::Skip, read: row_count },
    Kind { name: "zipper", dimension: Consistency, nulls: Nulls::Bad, read: zipper },
];

pub(super) const UNBUILT_KINDS: [&str; 12] = [
    "partitions",
    "length",
    "references",
    "compare",
    "sql",
    "aggregate",
    "change",
    "anomaly",
    "distribution",
    "reconcile",
    "schema",
    "freshness",
];

/// A kind's own options. A common one among them is a slip of indentation, and is named as such.
fn options<'a>(node: Node<'a>, known: &[impl AsRef<str>], unbuilt: &[&str]) -> Option<Fields<'a>> {
    let misplaced = node.entries()?.into_iter().find(|(key, _)| COMMON_KEYS.contains(key));
    if let Some((key, value)) = misplaced {
        let kind = node.key().written().unwrap_or_default();
        return value.key().fail(format!("`{key}` is not an option of `{kind}`"), format!("put it beside `{kind}`"));
    }
    node.fields(known, unbuilt)
}

impl Subject<'_> {
    fn column(&self, fields: &Fields<'_>) -> Option<String> {
        self.columns.one(fields.require("column", "amount")?)
    }

    fn column_list(&self, fields: &Fields<'_>) -> Option<Vec<String>> {
        self.columns.some(fields.require("columns", "[id]")?)
    }
}

fn not_null(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    if !node.is_map() {
        return Some(RuleKind::NotNull { columns: subject.columns.some(node)?, blank: false });
    }
    let fields = options(node, &["columns", "blank"], &[])?;
    Some(RuleKind::NotNull { blank: fields.flag("blank"), columns: subject.column_list(&fields)? })
}

fn unique(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let columns = if node.is_map() {
        subject.column_list(&options(node, &["columns"], &[])?)
    } else {
        subject.columns.some(node)
    };
    Some(RuleKind::Unique { columns: columns? })
}

fn accepted_values(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &["column", "values", "codes"], &[])?;
    let column = subject.column(&fields);
    if let Some(name) = fields.get("codes") {
        fields.forbid(["values"], "`codes`", "keep one of the two");
        let values = super::standards::code_list(name, &subject.context.standards.codes)?.values();
        return Some(RuleKind::AcceptedValues { values: values.map(str::to_owned).collect(), column: column? });
    }
    let list = fields.require("values", "[a, b]")?;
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
    let fields = options(node, &["column", "min", "max"], &[])?;
    let column = subject.column(&fields);
    let (min, max) = bounds(&fields, bound, |min, max| match (min, max) {
        (Bound::Number(min), Bound::Number(max)) => min.parse::<f64>().ok()?.partial_cmp(&max.parse().ok()?),
        (Bound::Date(min), Bound::Date(max)) => Some(min.cmp(max)),
        (Bound::Timestamp(min), Bound::Timestamp(max)) => Some(min.cmp(max)),
        _ => None,
    })?;
    Some(RuleKind::Range { column: column?, min, max })
}

fn row_count(node: Node<'_>, _: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &["min", "max"], &["within"])?;
    let (min, max) = bounds(&fields, Node::count, PartialOrd::partial_cmp)?;
    Some(RuleKind::RowCount { min, max })
}

fn bounds<'a, T>(
    fields: &Fields<'a>,
    read: fn(Node<'a>) -> Option<T>,
    compare: fn(&T, &T) -> Option<Ordering>,
) -> Option<(Option<T>, Option<T>)> {
    if fields.get("min").or(fields.get("max")).is_none() {
        return fields.lacks(&["min", "max"], "add at least one, as in `min: 1`");
    }
    let (min, max) = (fields.read("min", read), fields.read("max", read));
    match min.as_ref().zip(max.as_ref()).map(|(min, max)| compare(min, max)) {
        Some(None) => fields.get("max")?.fail("`min` and `max` are of two kinds", "give two numbers, dates or times"),
        Some(Some(Ordering::Greater)) => fields.get("max")?.fail("`max` is below `min`", "swap them"),
        _ => Some((min, max)),
    }
}

fn bound(node: Node<'_>) -> Option<Bound> {
    let text = node.text()?.trim();
    if is_number(text) {
        return Some(Bound::Number(text.to_owned()));
    }
    // Such as 1e9 and .5; a float prints without an exponent.
    if let Some(number) = text.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return Some(Bound::Number(number.to_string()));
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

fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    unsigned.splitn(2, '.').all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn pattern(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &["column", "regex", "format"], &[])?;
    let column = subject.column(&fields);
    let pattern = match (fields.get("regex"), fields.get("format")) {
        (Some(node), _) => {
            fields.forbid(["format"], "`regex`", "keep one of the two");
            regex(node)
        }
        (None, Some(node)) => format(node),
        (None, None) => fields.lacks(&["regex", "format"], r"add `regex: '\d{6}'` or `format: cn_mobile`"),
    };
    Some(RuleKind::Pattern { column: column?, pattern: pattern? })
}

fn regex(node: Node<'_>) -> Option<Pattern> {
    let text = node.text()?;
    let cause = match regex_syntax::parse(text) {
        Ok(tree) if tree.properties().look_set().iter().all(|look| matches!(look, Look::Start | Look::End)) => {
            return Some(Pattern::Regex(text.to_owned()));
        }
        Ok(_) => "engines disagree on word boundaries, and on ^ and $ inside a value".to_owned(),
        Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        Err(error) => error.to_string(),
    };
    node.fail(format!("this regex cannot be used: {cause}"), "correct it; it always has to match the whole value")
}

fn format(node: Node<'_>) -> Option<Pattern> {
    if let Some(spelling) = node.text()?.strip_prefix("date:") {
        return node.accept(DateFormat::new(spelling.trim())).map(Pattern::Date);
    }
    let formats = [
        ("cn_id", Pattern::CnId),
        ("cn_uscc", Pattern::CnUscc),
        ("cn_mobile", Pattern::CnMobile),
        ("email", Pattern::Email),
        ("bank_card", Pattern::BankCard),
        ("date", Pattern::Date(DateFormat::new("yyyy-MM-dd").ok()?)),
    ];
    node.choice(&formats, &[])
}

fn expression(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    subject.columns.condition(node, &subject.context.variables).map(RuleKind::Expression)
}

fn zipper(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &CHAIN_KEYS, &[]).filter(|_| !subject.load_is_mistaken)?;
    let chain = chain(&fields, subject.table.chain(), subject.table, subject.context.calendar)?;
    for name in [&chain.start, &chain.end] {
        let way_out = "name the chain's columns: `columns: {start: …, end: …}`";
        node.keep(subject.columns.check(name, node.key().span()).map_err(|missing| missing.help(way_out)));
    }
    Some(RuleKind::Zipper(chain))
}
