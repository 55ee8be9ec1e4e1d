//! The options of `pattern`.

use regex_syntax::hir::Look;

use super::super::key::{Key, Shape, key};
use super::super::node::Node;
use super::kind::{COLUMN, Subject, options};
use crate::{DateFormat, Pattern, RuleKind};

pub(super) const PATTERN: [Key; 3] = [
    COLUMN,
    key("regex", Shape::Text, r"What the whole value matches. \d and \w are ASCII."),
    key("format", Shape::Text, "cn_id, cn_uscc, cn_mobile, email, bank_card, date, or a spelling as in date:yyyyMMdd."),
];

pub(super) fn pattern(node: Node<'_>, subject: &Subject<'_>) -> Option<RuleKind> {
    let fields = options(node, &PATTERN)?;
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
