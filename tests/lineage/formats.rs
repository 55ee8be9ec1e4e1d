use std::fs;

use itertools::Itertools;

use super::{edges, shop};
use crate::support::{Outcome, Project, python};

fn with_awkward_names() -> Project {
    let project = Project::bare();
    project.write(
        "a.sql",
        r#"create table a (`x"]-->\` int comment '=1+1') comment '</script><!--';
           insert into `end` select `x"]-->\` as y from a"#,
    );
    project
}

#[test]
fn diagrams_group_tables_by_layer_and_columns_by_table() {
    let shop = shop();
    let mermaid = shop.text(&["lineage", "--format", "mermaid"]).exits(0);
    mermaid.says(&[
        "flowchart LR\n",
        "subgraph g2[\"ods\"]\n    t2[\"ods.orders\"]\n  end",
        "t2 --> t1\n",
        "t1 --> t0\n",
    ]);
    let dot = shop.text(&["lineage", "status", "--format", "dot"]).exits(0);
    dot.says(&["label=\"ods.orders\";", "[label=\"status\", penwidth=3]", "-> t1 [style=dashed];"]);
}

#[test]
fn names_stay_text_in_diagrams_and_in_the_page() {
    let project = with_awkward_names();
    project.text(&["lineage", "y", "--format", "mermaid"]).says(&["[\"x#34;#93;#45;#45;#62;#92;\"]"]);
    project.text(&["lineage", "y", "--format", "dot"]).says(&[r#"[label="x\"]-->\\"]"#]);
    let file = project.path("graph.HTML");
    assert_eq!(project.text(&["lineage", "-o", file.to_str().unwrap()]).exits(0).stdout, "");
    let page = fs::read_to_string(file).unwrap();
    assert_eq!((page.matches("</script>").count(), page.matches("<!--").count()), (2, 0));
}

fn workbook(project: &Project) -> Outcome {
    let file = project.path("mapping.xlsx");
    project.text(&["lineage", "-o", file.to_str().unwrap()]).exits(0);
    Outcome::of(python("read_xlsx.py").arg(file)).exits(0)
}

#[test]
fn the_workbook_maps_every_column_of_every_target() {
    let shop = shop();
    shop.write("bad.sql", "insert into t selec 1;");
    workbook(&shop).says(&[
        "Mapping|dwd.sales|id|bigint|ods.orders|id|bigint|copy 直取|id|etl/sales.hql:2\n",
        "Mapping|dwd.sales|amount|double|ods.orders|price|double|单价|computed 加工|price * quantity|etl/sales.hql:3\n",
        "Mapping|dwd.sales|note|string|no source 无来源\n",
        "Tables|dwd.sales|ods.orders|订单|yes|etl/sales.hql|etl/sales.hql:1\n",
        "Conditions|dwd.sales|ods.orders|status|WHERE|etl/sales.hql:5\n",
        "Problems|bad.sql:1|invalid|",
    ]);
}

#[test]
fn a_cell_is_never_a_formula_and_never_too_long() {
    let project = with_awkward_names();
    project.write(
        "long.sql",
        format!("create table b (c int comment '{}'); insert into b select y from `end`", "长".repeat(40_000)),
    );
    workbook(&project).says(&["|=1+1|", "长 ... (cut"]);
}

#[test]
fn json_is_whole_however_many_pieces_it_is_written_in() {
    let project = Project::bare();
    let columns = (0..100).map(|n| format!("c{n}")).join(", ");
    project.write("a.sql", (0..90).map(|n| format!("insert into t{n} select {columns} from s;\n")).join(""));
    assert_eq!(edges(&project.json(&["lineage"]).exits(0), "columns").iter().dedup().count(), 9_000);
}
