mod limits;
mod python;
mod shell;
#[cfg(unix)]
mod shell_against_bash;
mod shell_strict;
mod tools;

use std::sync::Arc;

use terrace_sql::{Source, Variables};

use crate::{Call, Extracted, Folder, Rows, Store, extract};

/// Reads the first of the files.
fn read(files: &[(&str, &str)]) -> Extracted {
    let sources: Vec<_> = files.iter().map(|(path, text)| Source::new(*path, *text)).collect();
    extract(&sources[0], &Folder::new(sources.clone()), &Variables::default(), None)
}

/// One line for each call, transfer and problem.
fn summary(found: &Extracted) -> Vec<String> {
    let sql = |call: &Call| {
        let text = call.text();
        let words: Vec<_> = text.split_whitespace().collect();
        call.database.iter().map(|database| format!("[{database}] ")).collect::<String>() + &words.join(" ")
    };
    let store = |store: &Store| match store {
        Store::Table(table) => table.to_string(),
        Store::Path(path) => path.clone(),
    };
    let rows = |rows: &Rows| match rows {
        Rows::Stored(stored) => store(stored),
        Rows::Query(call) => sql(call),
    };
    let transfers = found.transfers.iter().map(|transfer| {
        format!("{} -> {}", transfer.from.iter().map(rows).collect::<Vec<_>>().join(" + "), store(&transfer.to))
    });
    let problems = found.problems.iter().map(|it| format!("{}: {}", it.span.as_ref().unwrap(), it.message));
    found.calls.iter().map(sql).chain(transfers).chain(problems).collect()
}

/// Also checks that the files give the same as Windows saves them: in GBK with CRLF, and with a byte order mark.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(summary(&read(files)), expected);
    let savers: [fn(&str) -> Vec<u8>; 2] =
        [|text| encoding_rs::GBK.encode(&text.replace('\n', "\r\n")).0.into(), |text| format!("\u{feff}{text}").into()];
    for save in savers {
        let saved: Vec<_> = files.iter().map(|(path, text)| Source::decode(*path, &save(text)).unwrap()).collect();
        let saved: Vec<_> = saved.iter().map(|file| (file.path.as_str(), file.text.as_str())).collect();
        assert_eq!(summary(&read(&saved)), expected);
    }
}

/// The file and line of the first `word` in the calls.
#[track_caller]
fn place_of(found: &Extracted, word: &str) -> String {
    let span = |sql: &Arc<Source>| sql.text.find(word).map(|at| sql.span(at..at + word.len()));
    found.calls.iter().flat_map(|call| &call.sql).find_map(span).expect("the word is in a call").to_string()
}
