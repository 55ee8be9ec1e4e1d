//! Listing a table's versions, and bringing one back.

use crate::support::{DAILY_FILE, Project};

fn two_days(strategy: &str) -> Project {
    let project = Project::new();
    project.table("dw.t", &format!("load: {{strategy: {strategy}, {DAILY_FILE}}}"));
    project.deliver("2024-03-01", "id,name\n1,ann\n").deliver("2024-03-02", "id,name,city\n1,oops,x\n2,bob,y\n");
    project.load("2024-03-01 --to 2024-03-02");
    project
}

fn versions(project: &Project) -> Vec<String> {
    project.json(&["restore", "dw.t"]).exits(0).fields("versions", &["version", "rows"])
}

#[test]
fn a_version_comes_back_with_its_columns_and_the_restore_can_be_undone() {
    let project = two_days("overwrite");
    project.text(&["restore", "DW.T"]).exits(0).says(&["2024-03-01", "2024-03-02", "--to"]);
    assert_eq!(versions(&project), ["0|1", "1|2"]);
    project.text(&["restore", "dw.t", "--to", "0"]).exits(0);
    assert_eq!(project.rows("select * from dw.t"), ["1|ann"]);
    assert_eq!(versions(&project), ["0|1", "1|2", "2|1"]);
    project.json(&["restore", "dw.t", "--to", "1"]).exits(0);
    assert_eq!(project.rows("select * from dw.t"), ["1|oops|x", "2|bob|y"]);
}

#[test]
fn a_restored_zipper_goes_on_from_the_date_that_it_had_reached() {
    let project = two_days("zipper, key: [id], input: delta");
    project.text(&["restore", "dw.t", "--to", "0"]).exits(0);
    project.deliver("2024-03-03", "id,name\n1,anna\n").run("2024-03-03").exits(1).says(&["2024-03-02"]);
    project.deliver("2024-03-02", "id,name\n1,ann\n").load("2024-03-02 --to 2024-03-03");
    assert_eq!(project.rows("select * from dw.t"), ["1|anna|2024-03-03|2999-12-31|I", "1|ann|2024-03-01|2024-03-03|I"]);
}

#[test]
fn an_unknown_table_or_version_is_named() {
    let project = two_days("overwrite");
    project.text(&["restore", "dw.nothing"]).fails().says(&["dw.nothing"]);
    project.text(&["restore", "dw.t", "--to", "77"]).fails().says(&["77"]);
    assert_eq!(versions(&project), ["0|1", "1|2"]);
}

#[test]
fn a_date_that_a_restore_took_away_is_not_read_as_empty_downstream() {
    let project = two_days("snapshot");
    project.table("dw.copy", "load: {strategy: increment, from: {table: dw.t}}").load("2024-03-02 --select dw.copy");
    project.text(&["restore", "dw.t", "--to", "0"]).exits(0);
    project.run("2024-03-02 --select dw.copy").exits(1).says(&["dw.t"]);
    assert_eq!(project.rows("select id from dw.copy"), ["1", "2"]);
}
