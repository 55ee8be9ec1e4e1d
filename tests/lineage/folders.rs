use std::fs;
use std::os::unix::fs::symlink;

use super::{edges, shop};
use crate::support::Project;

#[test]
fn the_summary_names_what_was_not_understood_and_nothing_is_written() {
    let shop = shop();
    shop.write("bad.sql", "select 1;\ninsert into t selec 1;");
    let before = fs::read_dir(shop.root()).unwrap().count();
    shop.text(&["lineage"]).exits(0).says(&["3 tables", "6 of 7 statements understood", "bad.sql:2: "]);
    shop.text(&["lineage", "--problems"]).exits(0).says(&["insert into t selec 1", "1 problem"]);
    shop.text(&["lineage", "sales"]).exits(0).says(&["warning: edges may be missing"]);
    assert_eq!(shop.json(&["lineage"]).fields("problems", &["kind", "file", "line"]), ["invalid|bad.sql|2"]);
    assert_eq!(fs::read_dir(shop.root()).unwrap().count(), before);
}

#[test]
fn a_bad_file_costs_only_itself() {
    let shop = shop();
    shop.write("binary.sql", [0xff, 0, 0xfe, 0]).write("data.json", [0xff, 0]);
    shop.write("deep.sql", format!("select {}1{}", "(".repeat(50_000), ")".repeat(50_000)));
    shop.write("rows.sql", "insert into t values (1);\n".repeat(700_000));
    symlink(shop.root(), shop.path("etl/loop")).unwrap();
    symlink("self.sql", shop.path("self.sql")).unwrap();
    let graph = shop.json(&["lineage"]).exits(0).says(&["binary.sql", "deep.sql", "rows.sql", "self.sql"]);
    assert_eq!(edges(&graph, "tables").len(), 2);
    assert_eq!(graph.fields("problems", &["kind"]).len(), 4);
}

#[test]
fn settings_and_yaml_loads_are_part_of_the_graph() {
    let project = Project::with_settings("variables: {app: mall}\nexclude: [old]\ntasks: {load.sh: {args: [dw]}}");
    project.table("dw.copy", "load: {strategy: overwrite, from: {sql: 'select a from ${app}.t'}}");
    project.write("load.sh", "hive -e \"insert into $1.next select a from $1.copy\"");
    project.write("old/a.sql", "insert into x select a from y");
    assert_eq!(edges(&project.json(&["lineage"]).exits(0), "columns"), ["dw.copy.a|dw.next.a", "mall.t.a|dw.copy.a"]);
    project.write("terrace.yaml", "name: a\nexclud: [old]").text(&["lineage"]).exits(2).says(&["`exclude`"]);
}

#[test]
fn an_empty_folder_is_an_empty_graph() {
    let project = Project::bare();
    project.text(&["lineage"]).exits(0).says(&["no SQL was found"]);
    assert!(edges(&project.json(&["lineage"]).exits(0), "tables").is_empty());
}
