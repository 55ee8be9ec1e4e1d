//! Tells SQL from prose and from shell commands by its first words, where nothing else says what a text is.

const OBJECTS: [&str; 12] = [
    "table",
    "view",
    "external",
    "temporary",
    "temp",
    "global",
    "or",
    "database",
    "schema",
    "materialized",
    "function",
    "index",
];

/// How much of a text is looked at.
const OPENING_BYTES: usize = 400;

/// Whether a statement starts right here.
pub fn starts_statement(text: &str) -> bool {
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    if !opening.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    let mut words = opening.split_whitespace();
    let [first, second, third] = [(); 3].map(|()| words.next().unwrap_or_default().to_lowercase());
    match first.as_str() {
        "insert" => ["into", "overwrite", "table"].contains(&second.as_str()),
        "create" | "drop" | "alter" | "truncate" | "cache" | "refresh" | "analyze" => {
            OBJECTS.contains(&second.as_str())
        }
        "select" => third != "in",
        "with" => third == "as" || third.starts_with("as("),
        "from" => words.any(|word| word.eq_ignore_ascii_case("insert")) || second.starts_with('(') || third == "insert",
        "use" => second.ends_with(';') || third == ";",
        "set" => {
            second.split('=').next().is_some_and(|name| name.contains(['.', ':']) && !name.starts_with(['-', '$', '"']))
        }
        "update" => third == "set",
        "merge" => second == "into",
        "delete" => second == "from",
        "load" => second == "data",
        "msck" => second == "repair",
        "add" => second == "jar",
        _ => false,
    }
}

/// The text from its first line that is not blank or a comment.
pub fn after_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.as_bytes() {
            [b'#', ..] | [b'-', b'-', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text,
        };
        text = text.split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// Whether the text is SQL, and not a message such as "insert into orders failed".
pub fn is_sql(text: &str) -> bool {
    let text = after_comments(text);
    if !starts_statement(text) {
        return false;
    }
    let has = |wanted: &[&str]| words(text).any(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)));
    text.trim_end().ends_with(';') || has(&["select"]) && has(&["from"])
}

/// Whether it only gives rows back.
pub fn is_query(text: &str) -> bool {
    let text = after_comments(text);
    let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
    let inserts =
        words(text).zip(words(text).skip(1)).any(|(a, b)| is(a, "insert") && (is(b, "into") || is(b, "overwrite")));
    words(text).next().is_some_and(|first| ["select", "with", "from", "values"].iter().any(|it| is(first, it)))
        && !inserts
}

/// Whether a file with a shell's extension holds SQL and nothing else.
pub fn is_bare_sql(text: &str) -> bool {
    const COMMANDS: [&str; 6] = ["hive -", "beeline ", "spark-sql ", "sqoop ", "sh ", "mysql -"];
    starts_statement(after_comments(text))
        && !text.lines().any(|line| COMMANDS.iter().any(|command| line.trim_start().starts_with(command)))
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
