//! Seeded damage to scripts of every dialect.

use fastrand::Rng;

use super::dialects::{MYSQL, OTHERS, POSTGRES};
use super::extended::{CHANGES, QUERIES};
use crate::{Dialect, Reading, Source, StatementKind, Variables, parse_script, read_script};

#[rustfmt::skip]
const SPLINTERS: [&str; 28] = [
    "(", ")", "(+)", "'", "\"", "`", "\\", "$", "$$", "${", "}", "q'", "#", "@", "&", "::", ":=", "->", ";", "\n/\n", ".", ",",
    "[", "/*", "中", "，", "\u{feff}", "1",
];

fn damaged(rng: &mut Rng, seeds: &[&str]) -> String {
    let mut text = seeds[rng.usize(..seeds.len())].to_owned();
    for _ in 0..rng.usize(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let reach = if rng.usize(..8) == 0 { text.len() } else { 6 };
        let end = text.floor_char_boundary(start + rng.usize(..=reach));
        let words: Vec<_> = seeds[rng.usize(..seeds.len())].split_inclusive(' ').collect();
        let patch: String = match rng.bool() {
            true => SPLINTERS[rng.usize(..SPLINTERS.len())].to_owned(),
            false => words.iter().skip(rng.usize(..words.len())).take(rng.usize(..4)).copied().collect(),
        };
        text.replace_range(start..end, &patch);
    }
    text
}

#[test]
fn damaged_scripts_give_problems_in_place_and_nothing_new_to_run() {
    let seeds: Vec<_> = [&CHANGES[..], &QUERIES, &MYSQL, &POSTGRES, &OTHERS].concat().iter().map(|it| it.0).collect();
    let mut rng = Rng::with_seed(4);
    crate::limits::with_stack(|| {
        for _ in 0..10_000 {
            let source = Source::new("a.sql", damaged(&mut rng, &seeds));
            let reading = Reading { dialect: Dialect::ALL[rng.usize(..Dialect::ALL.len())], database: None };
            for problem in read_script(&source, &Variables::default(), reading).problems {
                assert!(problem.span.is_some_and(|span| span.line() >= 1), "{}", source.text);
            }
            for statement in parse_script(&source, &Variables::default()).statements {
                use StatementKind::*;
                let is_only_read = match &statement.kind {
                    Insert(inserts) => inserts.iter().any(|insert| insert.by_name),
                    kind => matches!(kind, Update(_) | Delete(_) | LoadFiles { .. }),
                };
                assert!(!is_only_read, "{}", source.text);
            }
        }
    });
}
