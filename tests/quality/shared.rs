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
