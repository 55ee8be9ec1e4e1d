//! A load's `from`, and a table's `external`.

use encoding_rs::Encoding;
use terrace_sql::{Query, Variables, fill};

use super::node::{Fields, Node};
use crate::variables::explain_date;
use crate::{FileFormat, Files, Origin};

const FILE_OPTIONS: [&str; 5] = ["format", "delimiter", "header", "encoding", "null_value"];
const SOURCE_KEYS: [&str; 6] = ["source", "where", "split_by", "parallel", "incremental", "sheet"];
const UNBUILT_FORMATS: [&str; 4] = ["orc", "xlsx", "xls", "delta"];
/// With the delimiter that the name implies.
const FORMATS: [(&str, (FileFormat, Option<&str>)); 7] = [
    ("csv", (FileFormat::Delimited, None)),
    ("tsv", (FileFormat::Delimited, Some("\t"))),
    ("textfile", (FileFormat::TextFile, None)),
    ("jsonl", (FileFormat::JsonLines, None)),
    ("json", (FileFormat::JsonLines, None)),
    ("ndjson", (FileFormat::JsonLines, None)),
    ("parquet", (FileFormat::Parquet, None)),
];

pub(super) fn origin(node: Node<'_>, variables: &Variables) -> Option<Origin> {
    const KINDS: [&str; 3] = ["table", "sql", "file"];
    const EXAMPLES: &str = "write {table: db.t}, {sql: \"select …\"} or {file: \"in/${date}.csv\"}";
    if !node.is_map() {
        return node.fail("`from` must say whether it is a table, a query or a file", EXAMPLES);
    }
    let fields = node.fields(&[&KINDS[..], &FILE_OPTIONS].concat(), &SOURCE_KEYS)?;
    if fields.get("source").is_some() {
        // It has been refused, and its `table` or `sql` is not of the warehouse.
        return None;
    }
    let Some((kind, value)) = KINDS.into_iter().find_map(|kind| Some((kind, fields.get(kind)?))) else {
        return fields.lacks(&KINDS, EXAMPLES);
    };
    fields.forbid(KINDS.into_iter().filter(|other| *other != kind), &format!("`{kind}`"), "keep one of the two");
    if kind == "file" {
        return files(value, &fields, variables).map(Origin::File);
    }
    fields.forbid(FILE_OPTIONS, &format!("`{kind}`"), "remove it: it is an option of files");
    if kind == "table" {
        return Some(Origin::Table { name: value.table_name()?, span: value.span() });
    }
    let text = value.text_span()?;
    value.keep(Query::parse_filled(&text, variables).map_err(explain_date))?;
    Some(Origin::Sql(text))
}

pub(super) fn external(node: Node<'_>, variables: &Variables) -> Option<Files> {
    let fields = node.fields(&[&["path"][..], &FILE_OPTIONS].concat(), &["sheet"])?;
    files(fields.require("path", "\"data/orders/*.parquet\"")?, &fields, variables)
}

fn files(path: Node<'_>, fields: &Fields<'_>, variables: &Variables) -> Option<Files> {
    let (format, implied_delimiter) = fields.read("format", |node| node.choice(&FORMATS, &UNBUILT_FORMATS)).unzip();
    let unused: &[&str] = match format {
        Some(FileFormat::Parquet) => &["delimiter", "header", "encoding", "null_value"],
        Some(FileFormat::JsonLines) => &["delimiter", "header", "null_value"],
        _ => &[],
    };
    fields.forbid(unused.iter().copied(), "this format", "remove it: it is an option of delimited text");
    let files = Files {
        pattern: path.text_span()?,
        format,
        delimiter: fields.given("delimiter").and_then(delimiter).or(implied_delimiter.flatten().map(str::to_owned)),
        header: fields.read("header", Node::flag),
        encoding: fields.read("encoding", encoding),
        null_value: fields.given("null_value").and_then(verbatim).map(str::to_owned),
    };
    fill(&files.pattern, variables).problems.into_iter().for_each(|problem| path.report(explain_date(problem)));
    let pattern = files.pattern.text().to_lowercase();
    match pattern.rsplit_once('.') {
        _ if pattern.trim().is_empty() => path.fail("this path is empty", "write a path or a glob"),
        _ if pattern.contains("://") => path.fail("only local files are supported yet", "copy or mount them here"),
        Some((_, extension)) if fields.get("format").is_none() && UNBUILT_FORMATS.contains(&extension) => {
            path.fail(format!("{extension} files are not supported yet"), "save the data as CSV, JSON Lines or Parquet")
        }
        _ => Some(files),
    }
}

/// Here `NULL` and `~` are text.
fn verbatim(node: Node<'_>) -> Option<&str> {
    node.written().filter(|text| !text.is_empty()).or_else(|| node.text())
}

/// Takes Hive's spellings too: `\t`, `\001`, `\x01` and `\u0001`.
fn delimiter(node: Node<'_>) -> Option<String> {
    let text = verbatim(node)?;
    // YAML reads "\001" in double quotes as a NUL followed by 01.
    let text = text.replace('\0', "\\0");
    let mut pieces = text.split('\\');
    let mut delimiter = pieces.next().unwrap_or_default().to_owned();
    for escape in pieces {
        let code = |skip: usize, end: usize, radix: u32| {
            let character = char::from_u32(u32::from_str_radix(escape.get(skip..end)?, radix).ok()?)?;
            Some((character, &escape[end..]))
        };
        let unescaped = match escape.chars().next() {
            Some('t') => Some(('\t', &escape[1..])),
            Some('x') => code(1, 3, 16),
            Some('u') => code(1, 5, 16),
            _ => code(0, 3, 8),
        };
        let Some((character, rest)) = unescaped else {
            return node.fail(format!("`\\{escape}` is not an escape"), r"write '\t', '\001', '\x01' or '\u0001'");
        };
        delimiter.push(character);
        delimiter.push_str(rest);
    }
    if delimiter.is_empty() || delimiter.contains(['\n', '\r']) {
        return node.fail("a delimiter cannot be empty or a line break", r"write it in quotes: '|' or '\t'");
    }
    Some(delimiter)
}

fn encoding(node: Node<'_>) -> Option<&'static Encoding> {
    let label = node.text()?;
    Encoding::for_label_no_replacement(label.as_bytes())
        .or_else(|| node.fail(format!("`{label}` is not a known encoding"), "write utf-8, gbk, big5 or utf-16le"))
}
