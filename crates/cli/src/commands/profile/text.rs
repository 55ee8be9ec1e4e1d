//! A profile for a terminal: a line for each column, then what each one's values are like.

use std::io::{self, Write};

use itertools::Itertools;
use terrace_engine::Value;
use terrace_quality::profile::{Bin, ColumnProfile, Personal, Profile};
use terrace_sql::Type;

use crate::output::{count, escape};
use crate::table::Heading::{Number, Text};
use crate::table::write_table;

const MAX_CHARACTERS: usize = 30;
const BAR_WIDTH: u64 = 30;

pub fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}\n", escape(&rows_in_words(profile)))?;
    let headings =
        [Text("column"), Text("type"), Number("nulls"), Number("%"), Number("distinct"), Text("min"), Text("max")];
    let row = |column: &ColumnProfile| {
        let totals = &column.totals;
        [
            column.name.clone(),
            cut(column.kind.to_string()),
            totals.nulls.to_string(),
            if totals.nulls > 0 { percent(totals.nulls, profile.rows) } else { String::new() },
            totals.distinct.to_string(),
            shown(column, &totals.min),
            shown(column, &totals.max),
        ]
    };
    write_table(&headings, profile.columns.iter().map(row), out)?;
    if profile.rows == 0 {
        return writeln!(out, "\nThere are no rows to look at. Load the table, or give another --date, or --all.");
    }
    let keys = profile.keys.iter().map(|key| key.join(" + ")).join(", ");
    writeln!(out, "\nCandidate keys: {}", if keys.is_empty() { "none found".to_owned() } else { escape(&keys) })?;
    if let Some(personal) = personal_columns(profile) {
        writeln!(out, "{}", escape(&personal))?;
    }
    profile.columns.iter().try_for_each(|column| write_details(column, profile.rows - column.totals.nulls, out))
}

pub fn rows_in_words(Profile { table, date, rows, .. }: &Profile) -> String {
    format!("{} of {table}{}", count(*rows as usize, "row"), date.iter().map(|date| format!(" on {date}")).join(""))
}

/// Those that nobody has marked yet.
pub fn personal_columns(profile: &Profile) -> Option<String> {
    let found = profile.columns.iter().filter_map(|column| Some((&column.name, column.personal?)));
    let unmarked = found.filter(|(_, personal)| *personal != Personal::Sensitive);
    let names = unmarked.map(|(name, personal)| format!("{name} ({personal})")).join(", ");
    (!names.is_empty()).then(|| format!("These look personal, and are not marked `sensitive: true`: {names}"))
}

/// `filled` is the number of rows in which the column has a value.
fn write_details(column: &ColumnProfile, filled: u64, out: &mut dyn Write) -> io::Result<()> {
    let totals = &column.totals;
    let with_share = |text: String, rows: u64| format!("{text} ({})", percent(rows, filled));
    let mut lines = Vec::new();
    let in_ten_digits = |mean: f64| Value::Float(format!("{mean:.9e}").parse().unwrap_or(mean)).to_string();
    lines.extend(totals.mean.map(|mean| ("mean", in_ten_digits(mean))));
    lines.extend(totals.length.map(|length| ("length", [length.min, length.max].iter().dedup().join(" to "))));
    lines.extend(totals.blanks.filter(|it| *it > 0).map(|it| ("blank", with_share(it.to_string(), it))));
    if column.personal.is_none() || column.commonest.len() as u64 != filled {
        let mut commonest = column.commonest.iter().map(|it| with_share(shown(column, &it.value), it.rows));
        lines.push(("commonest", commonest.join(", ")));
    }
    // Of a column whose values are all listed, there is no more to tell.
    if column.commonest.len() as u64 != totals.distinct || column.personal.is_some() {
        let mut quantiles = column.quantiles.iter().map(|it| format!("{:.0}%: {}", it.fraction * 100.0, it.value));
        lines.push(("quantiles", quantiles.join(", ")));
        let shape = |regex: &str| if regex.is_empty() { "empty".to_owned() } else { regex.to_owned() };
        let shapes = column.shapes.iter().map(|it| with_share(shape(&it.regex), it.rows));
        lines.extend(labelled("shapes", shapes));
        lines.extend(labelled("histogram", bars(&column.histogram, filled)));
    }
    lines.retain(|(_, text)| !text.is_empty());
    if lines.is_empty() {
        return Ok(());
    }
    let notes = [column.personal.map(|_| "masked"), column.sampled.then_some("shares and quantiles from a sample")];
    let notes = notes.into_iter().flatten().map(|note| format!("({note})"));
    writeln!(out, "\n{}", escape(&[&column.name].into_iter().chain(&column.comment).cloned().chain(notes).join("  ")))?;
    lines.iter().try_for_each(|(label, text)| writeln!(out, "  {label:11}{}", escape(text)))
}

fn labelled(label: &str, texts: impl IntoIterator<Item = String>) -> impl Iterator<Item = (&str, String)> {
    [label].into_iter().chain(std::iter::repeat("")).zip(texts)
}

fn bars(bins: &[Bin], filled: u64) -> Vec<String> {
    let width = |end: fn(&Bin) -> &Value| bins.iter().map(|bin| end(bin).to_string().len()).max().unwrap_or_default();
    let (from_width, to_width) = (width(|bin| &bin.from), width(|bin| &bin.to));
    let fullest = bins.iter().map(|bin| bin.rows).max().unwrap_or_default().max(1);
    let line = |Bin { from, to, rows }: &Bin| {
        let (from, to, bar) =
            (from.to_string(), to.to_string(), "#".repeat((rows * BAR_WIDTH).div_ceil(fullest) as usize));
        format!("{from:>from_width$} to {to:>to_width$}  {:>6}  {bar}", percent(*rows, filled))
    };
    bins.iter().map(line).collect()
}

/// A few rows never show as none, nor nearly all as all.
fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole as f64 {
        share if share < 0.1 => "<0.1%".to_owned(),
        share if share > 99.9 && part < whole => ">99.9%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

/// Text is quoted where it would not show otherwise.
fn shown(column: &ColumnProfile, value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Text(text) if column.kind == Type::String && (text.is_empty() || text.trim() != text) => {
            format!("\"{}\"", cut(text.clone()))
        }
        _ => cut(value.to_string()),
    }
}

fn cut(text: String) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
