//! In `run`, the `zipper` rule reads only what the load changed, and must still count what `quality` counts.

use crate::support::{DAILY_FILE, Project};

fn project(columns: &str) -> Project {
    let project = Project::new();
    project.write("ddl.sql", format!("create table dw.t ({columns});"));
    project.table("dw.t", &definition(""));
    project
}

fn definition(options: &str) -> String {
    format!(
        "load: {{strategy: zipper, key: [id], max_deleted: 100%, {DAILY_FILE}, {options}}}\n\
         rules: [{{zipper: {{}}, id: chain, severity: warn}}]"
    )
}

/// Loads a day of March, and gives the bad and the tested versions.
fn load(project: &Project, day: &str, csv: &str) -> String {
    let date = format!("2024-03-{}", &day[..2]);
    let run = project.deliver(&date, csv).load(&format!("2024-03-{day}")).json();
    let result = &run["tasks"][0]["results"][0];
    format!("{}|{}", result["bad_rows"], result["tested_rows"])
}

fn audited_whole(project: &Project) -> String {
    project.json(&["quality"]).fields("results", &["bad_rows", "tested_rows"]).concat()
}

#[test]
fn new_days_reruns_and_replays_count_as_the_whole_rule_does() {
    let (project, mut rng) = (project("id int, a int"), fastrand::Rng::with_seed(8));
    for day in ["01", "02", "03", "03", "04", "02 --replay", "05"] {
        let drawn = (0..12).map(|id| (id, rng.u8(..10)));
        let rows: String =
            drawn.filter(|(_, draw)| *draw > 1).map(|(id, draw)| format!("{id},{}\n", draw % 2)).collect();
        let in_run = load(&project, day, &format!("id,a\n{rows}"));
        assert!(in_run.starts_with("0|"), "{in_run}");
        assert!(day.contains("replay") || in_run == audited_whole(&project), "{day}");
    }
}

#[test]
fn a_changed_definition_has_old_versions_tested_again_until_they_are_sound() {
    let project = project("id int, a int, b int");
    load(&project, "01", "id,a,b\n1,1,1\n");
    for day in ["02", "03", "04"] {
        assert_eq!(load(&project, day, "id,a,b\n1,1,2\n"), "0|2");
    }
    project.table("dw.t", &definition("ignore: [b]"));
    for day in ["05", "06"] {
        assert_eq!(load(&project, day, "id,a,b\n1,1,2\n"), "1|2");
    }
    assert_eq!(audited_whole(&project), "1|2");
}

#[test]
fn a_script_that_writes_the_table_has_it_tested_whole() {
    let project = project("id int, a int");
    load(&project, "01", "id,a\n1,1\n");
    load(&project, "02", "id,a\n1,1\n");
    project.write("terrace.yaml", "name: test\ntasks: {mend.sql: {when: manual}}\n");
    project.write("mend.sql", "insert into dw.t select 1, 9, '2024-03-01', '2024-03-02', 'I';");
    let run = project.load("2024-03-09 --select mend.sql --ignore-upstream").json();
    assert_eq!(run["tasks"][0]["results"][0]["bad_rows"], 2);
}

#[test]
fn a_load_that_repeats_a_version_ended_the_morning_before_is_caught() {
    let project = project("id int, a int, start_date timestamp, end_date timestamp, mark string");
    project.execute(
        "insert into dw.t select 1, 1, '2024-03-01 00:00:00', '2024-03-04 10:00:00', 'D'
         union all select 2, 1, '2024-03-01 00:00:00', '2999-12-31 00:00:00', 'I'",
    );
    assert_eq!(load(&project, "05", "id,a\n2,1\n"), "0|2");
    assert_eq!(load(&project, "05", "id,a\n1,1\n2,1\n"), "1|3");
}
