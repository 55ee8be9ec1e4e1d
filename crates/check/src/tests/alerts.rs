use super::found;

fn unreached(routes: &str) -> Vec<String> {
    let settings = format!("name: test\npreset: none\nalerts:\n  channels: {{ops: {{slack: x}}}}\n  {routes}");
    let tables = "table: ods.a\nowner: intake\n---\ntable: dwd.b\nowner: models\n---\ntable: ads.c\nowner: bi\n";
    let script =
        "insert overwrite table dwd.b select id from ods.a;\ninsert overwrite table ads.c select id from dwd.b";
    let mut found = found(&[("terrace.yaml", &settings), ("tables/t.yaml", tables), ("job.sql", script)]);
    found.retain(|it| it.contains("owner-without-route") || it.contains("selects-nothing"));
    found.iter().map(|it| it.rsplit(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn an_owner_is_reached_by_name_or_through_a_table_of_theirs() {
    assert_eq!(unreached(""), [""; 0]);
    assert_eq!(unreached("routes: [{severity: fail, to: ops}]"), [""; 0]);
    assert_eq!(unreached("routes: [{owner: [Intake, bi], to: ops}]"), ["models"]);
    assert_eq!(unreached("routes: [{tables: dwd.*+, to: ops}]"), ["intake"]);
    assert_eq!(unreached("routes: [{tables: +b, to: ops}]"), ["bi"]);
    assert_eq!(unreached("routes: [{tables: job.sql, to: ops}]"), ["intake"]);
    assert_eq!(unreached("routes: [{owner: bi, tables: ods.a, to: ops}]"), ["intake", "models", "bi"]);
    assert_eq!(unreached("routes: [{tables: [ads.c, ads.d], to: ops}]"), ["ads.d"]);
}
