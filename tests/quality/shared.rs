//! Rules that terrace.yaml and the presets give to many tables.

use super::{DAY, daily};
use crate::support::Project;

#[test]
fn a_table_without_ddl_is_passed_over_once_it_is_seen_to_lack_the_columns() {
    let project = Project::with_settings("rules: [{not_null: [phone], tables: 'd.*'}, {row_count: {min: 1}}]");
    project.table("d.with", &daily("snapshot")).deliver(DAY, "id,phone\n1,\n");
    project.table("d.without", "load: {strategy: snapshot, from: {sql: select 1 as id}}");
    assert_eq!(project.run(DAY).exits(1).statuses(), ["d.without|ok", "d.with|failed"]);
    let results = project.json(&["quality", "--select", "d.without"]).exits(0).fields("results", &["id", "status"]);
    assert_eq!(results, ["row_count|pass"]);
}

#[test]
fn a_preset_warns_of_new_columns_and_a_jump_in_rows_where_data_arrives() {
    let project = Project::new();
    project.write("terrace.yaml", "name: test\npreset: onedata").table("ods.ods_order_di", &daily("increment"));
    project.deliver("2024-03-03", "a,b\n1,x\n").deliver(DAY, "a,b,c\n1,x,y\n2,x,y\n");
    let outcome = project.text(&["run", "--date", "2024-03-03", "--to", DAY]).exits(0);
    outcome.says(&["ods.ods_order_di/schema", "`c` added", "ods.ods_order_di/change", "+100%"]);
}

#[test]
fn a_rule_chooses_its_tables_by_task_and_by_lineage() {
    let project = Project::with_settings(
        "rules: [{id: below, row_count: {min: 1}, tables: d.b+}, {id: task, row_count: {min: 1}, tables: c.sql},
                 {id: above, row_count: {min: 1}, tables: +d.b, except: d.b+}]",
    );
    project.table("d.a", &daily("snapshot")).deliver(DAY, "id\n1\n");
    project.table("d.b", "load: {strategy: snapshot, from: {table: d.a}}");
    project
        .write("c.sql", "CREATE TABLE IF NOT EXISTS d.c (id string); INSERT OVERWRITE TABLE d.c SELECT id FROM d.b;");
    project.load(DAY);
    let results = project.json(&["quality"]).exits(0).fields("results", &["table", "id"]);
    assert_eq!(results, ["d.a|above", "d.b|below", "d.c|below", "d.c|task"]);

    project.write("terrace.yaml", "name: test\nrules: [{row_count: {min: 1}, tables: d.bb+}]");
    project.text(&["quality"]).exits(2).says(&["terrace.yaml:2", "matches `d.bb`"]);
}
