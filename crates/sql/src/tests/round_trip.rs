//! Seeded properties: printing is the inverse of parsing, and no text causes a panic.

use fastrand::Rng;
use sqlparser::ast::{Expr, Value};

use super::{printed, script};
use crate::{Expression, Query, quote_text};

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn awkward_text(rng: &mut Rng) -> String {
    let pieces = ["'", "''", "\"", "\\", "`", "\n", "\0", ";", "--", "/*", "%", "_", "u0041", "001", "中", "${x}", "n"];
    (0..rng.usize(..6)).map(|_| pick(rng, &pieces)).collect()
}

/// Fills `E` with an expression, `Q` with a query and `S` with a string.
fn generate(rng: &mut Rng, template: &str, depth: usize) -> String {
    const LEAVES: [&str; 13] =
        ["a", "t.7d_x", "`a``b`", "金额", "1", "1.5e3", "2L", "-1.0BD", "null", "S", "S S", "date S", "x'0a'"];
    #[rustfmt::skip]
    const EXPRESSIONS: [&str; 28] = [
        "E + E", "E - E", "E * E", "E div E", "E || E", "E & E", "E == E", "E <=> E", "E and E", "E or E", "- E",
        "~E", "(!E)", "(E)", "E is not null", "(E not like S escape S)", "E rlike E", "E in (E, E)", "E not in (Q)",
        "(E) between (E) and (E)", "case when E then E else E end", "cast(E as array<decimal(9,2)>)", "f(E, S)[E].b",
        "sum(distinct E) over (partition by E order by E desc rows 1 preceding)", "transform(E, x -> E)",
        "exists (Q)", "trim(both S from E)", "interval S day",
    ];
    const QUERIES: [&str; 8] = [
        "select E x, E from t where E",
        "select distinct E from (Q) s left join u on E order by E limit 1",
        "with c as (Q) select * from c lateral view explode(E) v as x",
        "(Q) union all select E intersect (Q)",
        "select E from t group by E, E with cube having E distribute by E",
        "select E from t group by E grouping sets ((E, E), ())",
        "select t.* from t for system_time as of S, values (E, E) v (a, b)",
        "from a left anti join b using (k) select E",
    ];
    let fill = |letter| {
        let choices: &[&str] = match letter {
            'E' if depth == 0 || rng.bool() => &LEAVES,
            'E' => &EXPRESSIONS,
            'Q' => &QUERIES[..if depth == 0 { 1 } else { QUERIES.len() }],
            'S' => return quote_text(&awkward_text(rng)),
            other => return other.to_string(),
        };
        let inner = pick(rng, choices);
        generate(rng, inner, depth.saturating_sub(1))
    };
    template.chars().map(fill).collect()
}

#[test]
fn quoted_text_comes_back_unchanged() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2_000 {
        let text = awkward_text(&mut rng);
        let parsed = Expression::parse(&quote_text(&text)).unwrap();
        assert_eq!(parsed.ast(), &Expr::value(Value::SingleQuotedString(text)));
    }
}

#[test]
fn a_printed_query_parses_to_the_same_tree() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..400 {
        printed(&generate(&mut rng, "Q", 4));
    }
}

#[test]
fn damaged_text_is_either_refused_in_place_or_printed_faithfully() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..1_500 {
        let mut text = generate(&mut rng, "Q", 2);
        let start = text.floor_char_boundary(rng.usize(..text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..5));
        text.replace_range(start..end, &awkward_text(&mut rng));
        if Query::parse(&text).is_ok() {
            printed(&text);
        }
        let before = pick(&mut rng, &["", "insert into t ", "create table t (a int) as ", "set a=", "alter table t "]);
        for problem in script(&format!("{before}{text}")).problems {
            assert!(problem.to_string().contains("etl/job.hql:"), "{problem}");
        }
    }
}
