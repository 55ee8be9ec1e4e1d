use terrace_catalog::Project;

use super::{build, project};

fn warehouse() -> Project {
    let files = [
        ("tables/a.yaml", "table: ods.a\nload: {strategy: snapshot, from: {table: src.a}}"),
        ("etl/b.sql", "insert overwrite table dwd.b select * from ods.a; insert into dwd.log select 1"),
        ("etl/c.sql", "insert overwrite table ads.c select * from dwd.b"),
        ("etl/first.sql", "insert overwrite table dwd.b select 1; insert overwrite table dwd.seed select 1"),
        ("other.sql", "insert overwrite table ads.other select 1"),
        ("ddl.sql", "create view ads.v as select * from dwd.b"),
    ];
    project("tasks: {etl/first.sql: {when: manual}}", &files)
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn selectors_choose_tasks() {
    let project = warehouse();
    let graph = build(&project).unwrap();
    for (selectors, expected) in [
        ("", "ods.a other.sql etl/b.sql etl/c.sql"),
        ("DWD.B", "etl/b.sql"),
        ("b ./etl/c.sql", "etl/b.sql etl/c.sql"),
        ("ADS", "other.sql etl/c.sql"),
        ("etl/*", "etl/b.sql etl/c.sql"),
        ("*.other", "other.sql"),
        ("+ads.c", "ods.a etl/b.sql etl/c.sql"),
        ("dwd.b+", "etl/b.sql etl/c.sql"),
        ("+dwd.b+", "ods.a etl/b.sql etl/c.sql"),
        ("src.a+", "ods.a etl/b.sql etl/c.sql"),
        ("+ads.v", "ods.a etl/b.sql"),
        ("etl/first.sql+", "etl/first.sql etl/c.sql"),
    ] {
        let selected = graph.select(&project, &words(selectors)).unwrap();
        let names: Vec<_> = selected.iter().map(|&position| graph.tasks()[position].name.clone()).collect();
        assert_eq!(names, words(expected), "{selectors}");
    }
}

#[test]
fn selectors_choose_tables() {
    let project = warehouse();
    let graph = build(&project).unwrap();
    for (selectors, expected) in
        [("dwd.b", "dwd.b"), ("etl/b.sql", "dwd.b dwd.log"), ("src.a", "src.a"), ("+dwd.b", "dwd.b ods.a src.a")]
    {
        let selected = graph.select_tables(&project, &words(selectors)).unwrap();
        assert_eq!(selected.iter().map(ToString::to_string).collect::<Vec<_>>(), words(expected), "{selectors}");
    }
}

#[test]
fn a_selector_that_chooses_nothing_says_why() {
    let project = warehouse();
    let graph = build(&project).unwrap();
    for (selector, expected) in [
        ("ads.ohter", "did you mean `ads.other`?"),
        ("c.sql", "did you mean `etl/c.sql`?"),
        ("[", "no table, task or layer matches"),
        ("+", "no table, task or layer matches"),
        ("ddl.sql", "it writes no data"),
        ("dwd.seed", "etl/first.sql is manual"),
        ("src.a", "`src.a+` selects the tasks that read it"),
    ] {
        let error = graph.select(&project, &words(selector)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
