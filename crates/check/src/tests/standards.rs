//! The rules of naming, layering and documentation.

use terrace_messages::Language;

use super::{Files, findings};

const ONEDATA: (&str, &str) = ("terrace.yaml", "name: a\npreset: onedata");

/// The findings of one rule under `preset: onedata`, each as `file:line [what the caret is under] subject`.
#[track_caller]
fn of(rule: &str, files: Files) -> Vec<String> {
    let found = findings(&[&[ONEDATA], files].concat()).into_iter().filter(|it| it.rule.name == rule);
    found.map(|it| format!("{} [{}] {}", it.span, it.span.text(), it.subject.0.join(" "))).collect()
}

/// The way out of each.
#[track_caller]
fn help(rule: &str, files: Files) -> Vec<String> {
    let found = findings(&[&[ONEDATA], files].concat()).into_iter().filter(|it| it.rule.name == rule);
    found.map(|it| it.help.unwrap().text(Language::English)).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_table_in_its_layers_database_may_leave_the_prefix_out() {
    let ddl = "create table dwd.trade_order_di (a int);\ncreate table mall_dwd.trade_order (a int);\n\
        create table shop.trade_pay_di (a int);\ncreate table ads.dwd_trade_x (a int);\n\
        create table dwd.tmp_x (a int);\ncreate table dwd.dwd_${what}_di (a int);";
    let files = [("ddl.sql", ddl), ("tables/a.yaml", "table: shop.trade_pay_di\nlayer: dwd")];
    let names = ["trade_order_di", "dwd_trade_pay_di", "dwd_trade_x_di"];
    assert_eq!(help("name-off-template", &files), names.map(|name| format!("the nearest name that fits is `{name}`")));
}

#[test]
fn the_nearest_name_takes_the_domain_and_strategy_from_yaml() {
    let yaml = "table: a.dwd_order\ndomain: trade\nload: {strategy: snapshot, from: {file: a.csv}}";
    let files = [("tables/a.yaml", yaml), ("standards/a.yaml", "domains: {member: {}, trade: {}}")];
    assert_eq!(help("name-off-template", &files), ["the nearest name that fits is `dwd_trade_order_df`"]);
}

#[test]
fn a_finding_lies_in_the_ddl_else_the_yaml_else_the_writer() {
    let job = "insert overwrite table x.a select 1 n;\ninsert overwrite table x.b select 1 n;\n\
        insert overwrite table x.c select n from x.only_read;\ndrop table x.only_dropped;";
    let files =
        [("ddl.sql", "create table x.a (n int)"), ("tables/a.yaml", "table: x.a\n---\ntable: x.b"), ("job.sql", job)];
    assert_eq!(
        of("unknown-layer", &files),
        ["ddl.sql:1 [x.a] x.a", "job.sql:3 [x.c] x.c", "tables/a.yaml:3 [x.b] x.b"]
    );
}

#[test]
fn scratch_and_external_tables_and_unknown_names_need_no_layer() {
    let job = "create table x.work as select 1 as money;\ncreate table tmp.a (b int);\ncreate table x.a_tmp (b int);\n\
        insert overwrite table ${db}.a select * from x.work;\ndrop table x.work;";
    let files = [("job.sql", job), ("tables/a.yaml", "table: x.e\nowner: me\ncomment: e\nexternal: {path: a.csv}")];
    for rule in ["unknown-layer", "missing-owner", "missing-comment", "name-off-template"] {
        assert_eq!(of(rule, &files), NONE, "{rule}");
    }
}

#[test]
fn columns_are_pointed_at_where_they_are_named() {
    let ddl = "create table dim.dim_a ( -- money\n  s struct<a:int, money:int> comment 'money',\n  `Money` int,\n  \
        account int)\npartitioned by (pay_money string);\nalter table dim.dim_a add columns (\n  money_2 int);\n\
        create table dim.dim_b as select money as amt,\n  amt as money from dim.dim_a;\n\
        create table ods.ods_money_di (money int);";
    let files = [("ddl.sql", ddl), ("standards/a.yaml", "roots: {amt: {avoid: [money]}, cnt: {avoid: [count]}}")];
    let expected = [
        "ddl.sql:3 [`Money`] dim.dim_a.money",
        "ddl.sql:5 [pay_money] dim.dim_a.pay_money",
        "ddl.sql:7 [money_2] dim.dim_a.money_2",
        "ddl.sql:9 [money] dim.dim_b.money",
        "ddl.sql:10 [ods.ods_money_di] ods.ods_money_di",
    ];
    assert_eq!(of("nonstandard-word", &files), expected);
}

#[test]
fn the_longest_phrase_of_the_roots_counts() {
    let roots = "roots: {cnt: {avoid: [count]}, word_count: {}, uv: {avoid: [user_count]}}";
    let ddl = "create table dim.dim_a (word_count int, day_user_count int, count_of_count int)";
    let expected = ["call it `cnt_of_cnt`", "call it `day_uv`"];
    assert_eq!(help("nonstandard-word", &[("ddl.sql", ddl), ("standards/a.yaml", roots)]), expected);
}

#[test]
fn fields_and_the_column_template_hold_outside_raw_layers() {
    let fields = "fields: {member_id: {type: bigint, avoid: [user_id]}, city: {type: string}}";
    let ddl = "create table ods.ods_a_di (member_id string, user_id int, `金额` int);\n\
        create table dim.dim_a (member_id int,\nuser_id bigint, city varchar(9),\n`金额` int);\n\
        create table dim.dim_b as select cast(member_id as string) as member_id from dim.dim_a;\n\
        insert overwrite table dim.dim_c select 1, user_id from dim.dim_a;";
    let files = [("ddl.sql", ddl), ("standards/a.yaml", fields)];
    let expected = [
        "ddl.sql:2 [member_id] dim.dim_a.member_id",
        "ddl.sql:3 [user_id] dim.dim_a.user_id",
        "ddl.sql:6 [user_id] dim.dim_c.user_id",
    ];
    assert_eq!(of("nonstandard-field", &files), expected);
    assert_eq!(of("name-off-template", &files), ["ddl.sql:4 [`金额`] dim.dim_a.金额"]);
}

#[test]
fn a_script_is_named_for_a_table_that_it_writes() {
    let job = "create table tmp_a as select 1 n;\ninsert overwrite table dim.dim_a select n from tmp_a";
    let files = [
        ("standards/a.yaml", "names: {task: '{table}'}"),
        ("jobs/DIM_A.sql", job),
        ("jobs/dim.dim_a.hql", job),
        ("jobs/tmp_a.sql", job),
        ("ddl.sql", "create table dim.dim_a (n int)"),
        ("tables/a.yaml", "table: dim.dim_b_df\nload: {from: {table: dim.dim_a}}"),
    ];
    assert_eq!(of("name-off-template", &files), ["jobs/tmp_a.sql:2 [dim.dim_a] dim.dim_a task"]);
    assert_eq!(help("name-off-template", &files), ["the nearest name that fits is `dim_a`"]);
}

#[test]
fn layers_are_judged_through_scratch_tables_and_in_views_and_loads() {
    let job = "create table tmp_a as select n from ads.ads_a;\n\
        insert overwrite table dwd.dwd_a select n from tmp_a;\n\
        create view dim.dim_v as select n from dws.dws_a;\n\
        insert overwrite table dim.dim_a select n from dwd.dwd_a join x.unlayered using (n);\n\
        alter table ads.ads_old rename to dws.dws_new;";
    let yaml = "table: ods.ods_a_df\nload: {from: {table: dim.dim_a}}\n---\n\
        table: ads.ads_b_df\nload: {from: {sql: select n from ods.ods_a_df}}";
    let files = [("job.sql", job), ("tables/a.yaml", yaml)];
    let subjects =
        |rule| of(rule, &files).iter().map(|it| it.split_once("] ").unwrap().1.to_owned()).collect::<Vec<_>>();
    assert_eq!(
        subjects("reads-higher-layer"),
        ["dwd.dwd_a ads.ads_a", "dim.dim_v dws.dws_a", "ods.ods_a_df dim.dim_a"]
    );
    assert_eq!(subjects("skips-layer"), ["ads.ads_b_df ods.ods_a_df"]);
}

#[test]
fn two_scripts_that_share_a_scratch_name_do_not_share_its_sources() {
    let job = |target, source| {
        format!(
            "drop table if exists tmp_a;\ncreate table tmp_a as select n from {source};\n\
             insert overwrite table {target} select n from tmp_a"
        )
    };
    let (low, high) = (job("dwd.dwd_a", "ods.ods_a"), job("ads.ads_b", "ads.ads_a"));
    let files = [("low.sql", low.as_str()), ("high.sql", high.as_str())];
    assert_eq!([of("reads-higher-layer", &files), of("skips-layer", &files)], [NONE, NONE]);
}

#[test]
fn a_transfer_from_a_table_that_only_looks_higher_is_no_error() {
    let job =
        "sqoop import --connect jdbc:mysql://db/shop --table dim_region --hive-import --hive-table ods.ods_region_df";
    let found = findings(&[ONEDATA, ("import.sh", job)]);
    let severities: Vec<_> =
        found.iter().filter(|it| it.rule.name == "reads-higher-layer").map(|it| it.severity).collect();
    assert_eq!(severities, [crate::Severity::Warning]);
}

#[test]
fn only_known_and_different_marts_of_an_isolated_layer_are_kept_apart() {
    let sources = [
        "idl.idl_finance_a",
        "idl_finance.b",
        "idl.idl_c",
        "idl.idl_risk_d",
        "idl.idl_e",
        "icl.icl_finance_f",
        "idl.idl_finance_risk",
    ];
    let job: String = sources.map(|it| format!("insert overwrite table idl.idl_risk_x select n from {it};\n")).concat();
    let files = [
        ("terrace.yaml", "name: a\npreset: bank"),
        ("standards/a.yaml", "marts: [risk, finance]"),
        ("tables/a.yaml", "table: idl.idl_c\nmart: card"),
        ("job.sql", &job),
    ];
    let expected = [1, 2, 3].map(|line| format!("job.sql:{line} [{0}] idl.idl_risk_x {0}", sources[line - 1]));
    assert_eq!(of("reads-other-mart", &files), expected);
}

#[test]
fn comments_and_owners_may_come_from_yaml_fields_and_layers() {
    let ddl = "create table dim.dim_a (a int comment 'a', b int, c int comment ' ') partitioned by (dt string);\n\
        create table ods.ods_a_di (a int) comment '';\ncreate table ads.ads_a (a int comment 'a') comment 'a';";
    let files = [
        ("ddl.sql", ddl),
        ("tables/a.yaml", "table: dim.dim_a\ncomment: a\nowner: me\ncolumns: {b: {comment: b}}"),
        ("standards/a.yaml", "fields: {dt: {comment: 日期}}\nlayers: {ads: {defaults: {owner: bi}}}"),
    ];
    assert_eq!(of("missing-comment", &files), ["ddl.sql:1 [c] dim.dim_a.c", "ddl.sql:2 [ods.ods_a_di] ods.ods_a_di"]);
    assert_eq!(of("missing-owner", &files), ["ddl.sql:2 [ods.ods_a_di] ods.ods_a_di"]);
}

#[test]
fn these_rules_are_on_only_where_there_are_layers() {
    let job = ("job.sql", "insert overwrite table dwd.low select n from ads.high");
    assert_eq!(super::found(&[job]), NONE);
    assert_eq!(super::found(&[job, ("terrace.yaml", "name: a")]), NONE);
    let own = super::found(&[job, ("standards/a.yaml", "layers: {dwd: {}, ads: {}}")]);
    assert!(own.contains(&"job.sql:1 reads-higher-layer dwd.low ads.high".to_owned()), "{own:?}");
}

#[test]
fn indicators_keep_to_the_roots_and_derived_ones_to_their_template() {
    let indicators = "indicators:\n  - {name: pay_money, table: dwd.a, measure: sum(amt)}\n  \
        - {name: paid_amt, atomic: pay_money, period: 7d}\n  - {name: paid_amt_1d, atomic: pay_money, period: 1d}";
    let standards = "names: {indicator: '{name}_{period}'}\nroots: {amt: {avoid: money}}";
    let files = [("indicators/a.yaml", indicators), ("standards/a.yaml", standards)];
    assert_eq!(of("nonstandard-word", &files), ["indicators/a.yaml:2 [pay_money] pay_money"]);
    assert_eq!(help("name-off-template", &files), ["the nearest name that fits is `paid_amt_7d`"]);
}

#[test]
fn a_scratch_table_that_is_filled_anew_holds_only_its_new_rows() {
    let job = |again| {
        format!(
            "create table tmp_a as select n from ads.ads_a;\ninsert overwrite table ads.ads_b select n from tmp_a;\n\
             {again} select n from ods.ods_a;\ninsert overwrite table dwd.dwd_a select n from tmp_a"
        )
    };
    for again in [
        "drop table tmp_a; create table tmp_a as",
        "insert overwrite table tmp_a",
        "truncate table tmp_a; insert into tmp_a",
    ] {
        let job = job(again);
        let files = [("job.sql", job.as_str())];
        assert_eq!([of("reads-higher-layer", &files), of("skips-layer", &files)], [NONE, NONE], "{again}");
    }
    let added = of("reads-higher-layer", &[("job.sql", &job("insert into tmp_a"))]);
    assert_eq!(added, ["job.sql:4 [tmp_a] dwd.dwd_a ads.ads_a"]);
}

#[test]
fn a_table_that_is_only_exported_to_belongs_to_another_system() {
    let job = "sqoop export --connect jdbc:mysql://db/app --table rank --hcatalog-database ads --hcatalog-table ads_rank\n\
        sqoop import --connect jdbc:mysql://db/app --table region --hive-import --hive-table landing.region";
    let found = of("unknown-layer", &[("sync.sh", job)]);
    assert!(matches!(&found[..], [only] if only.ends_with("] landing.region")), "{found:?}");
}
