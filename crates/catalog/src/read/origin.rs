//! A load's `from`, and a table's `external`.

use encoding_rs::Encoding;
use terrace_sql::{Query, Variables, fill};

use super::key::{Key, Shape, key, names};
use super::node::{Fields, Node};
use crate::variables::explain_date;
use crate::{FileFormat, Files, Origin};

pub(super) const FROM: Shape = Shape::Joined(from_keys);
pub(super) const EXTERNAL: Shape = Shape::Joined(external_keys);

const KINDS: [Key; 3] = [
    key("table", Shape::Text, "A table of the warehouse, as db.name."),
    key("sql", Shape::Text, "A query. It may use ${date} and the project's variables."),
    key("file", Shape::Text, "A path or glob from the project's folder, such as in/${date}/orders.csv."),
];
const PATH: Key = key("path", Shape::Text, "A path or glob. Folders named key=value are partitions.");
const FILE_OPTIONS: [Key; 5] = [
    key("format", Shape::Choice(|| names(&FORMATS)), "The files' format, if their names do not show it."),
    key("delimiter", Shape::Text, r"What stands between fields, such as '|', '\t' or '\001'."),
    key("header", Shape::Flag, "Whether the first line names the columns."),
    key("encoding", Shape::Text, "Such as utf-8, gbk, big5 or utf-16le."),
    key("null_value", Shape::Text, "The text that stands for NULL."),
];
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

fn from_keys() -> Vec<Key> {
    [&KINDS[..], &FILE_OPTIONS].concat()
}

fn external_keys() -> Vec<Key> {
    [&[PATH][..], &FILE_OPTIONS].concat()
}

pub(super) fn origin(node: Node<'_>, variables: &Variables) -> Option<Origin> {
    const EXAMPLES: &str = "write {table: db.t}, {sql: \"select …\"} or {file: \"in/${date}.csv\"}";
    if !node.is_map() {
        return node.fail("`from` must say whether it is a table, a query or a file", EXAMPLES);
    }
    let fields = node.fields(&from_keys(), &SOURCE_KEYS)?;
    if fields.get("source").is_some() {
        // It has been refused, and its `table` or `sql` is not of the warehouse.
        return None;
    }
    let kinds = KINDS.map(|kind| kind.name);
    let given = kinds.into_iter().filter_map(|kind| Some((kind, fields.get(kind)?)));
    let Some((kind, value)) = given.min_by_key(|(_, value)| value.is_inherited()) else {
        return fields.lacks(&kinds, EXAMPLES);
    };
    fields.forbid(kinds.into_iter().filter(|other| *other != kind), &format!("`{kind}`"), "keep one of the two");
    if kind == "file" {
        return files(value, &fields, variables).map(Origin::File);
    }
    fields.forbid(FILE_OPTIONS.map(|option| option.name), &format!("`{kind}`"), "remove it: it is an option of files");
    if kind == "table" {
        return Some(Origin::Table { name: value.table_name()?, span: value.span() });
    }
    let text = value.text_span()?;
    // The query is kept whatever is wrong with it, so that `check` knows the table's writer and can judge the text.
    value.keep(Query::parse_filled(&text, variables).map_err(explain_date));
    Some(Origin::Sql(text))
}

pub(super) fn external(node: Node<'_>, variables: &Variables) -> Option<Files> {
    let fields = node.fields(&external_keys(), &["sheet"])?;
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
