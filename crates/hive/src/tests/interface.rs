//! What callers rely on besides rows: names, plain predicates, casts, errors and limits.

use std::sync::Arc;

use datafusion::common::ScalarValue;
use datafusion::error::DataFusionError;
use datafusion::logical_expr::{col, lit};
use itertools::Itertools;
use terrace_engine::Error;
use terrace_sql::Type;
use terrace_sql::limits::{MAX_DEPTH, with_stack};

use super::database::Database;
use crate::explain_error;

fn optimized(sql: &str) -> String {
    let database = Database::with_tables();
    database.state.optimize(&database.plan(sql).unwrap().plan).unwrap().to_string()
}

#[test]
fn columns_have_hive_names() {
    let planned =
        Database::with_tables().plan("SELECT ID, id, 1 + 1, s.K, a AS `Sum 金额`, explode(m) FROM bank.nested");
    assert_eq!(planned.unwrap().names, ["id", "id", "_c2", "k", "sum 金额", "key", "value"]);
}

#[test]
fn simple_predicates_stay_plain_for_pruning() {
    let plan = optimized(
        "SELECT x FROM bank.payments LATERAL VIEW explode(array(1)) t AS x
         WHERE dt = concat('2024-01-', 30 + 1) AND id > 2L AND items = '6' AND amount < 20",
    );
    let filter = plan.lines().rev().nth(1).unwrap().replace("bank.payments.", "");
    for test in [r#"dt = Utf8View("2024-01-31")"#, "id > Int32(2)", "items = Int32(6)", "amount < Decimal128("] {
        assert!(filter.contains(test), "{test} is not next to the scan in\n{plan}");
    }
}

#[test]
fn a_null_safe_join_has_keys_to_hash() {
    let plan = optimized(
        "SELECT 1 FROM bank.payments p LEFT ANTI JOIN bank.clients c ON p.client <=> c.client AND id <=> age",
    );
    let join = plan.lines().find(|line| line.contains("LeftAnti Join")).unwrap();
    assert!(join.matches(" = ").count() == 2 && !join.contains("Filter"), "{plan}");
}

#[test]
fn a_cast_keeps_its_own_type_and_folds_constants() {
    let hive = Database::new().hive;
    let text = |text: &str| lit(ScalarValue::Utf8View(Some(text.into())));
    assert_eq!(hive.cast(col("a"), &Type::Date, &Type::Date).unwrap(), col("a"));
    assert_eq!(hive.cast(text("07"), &Type::String, &Type::Int).unwrap(), lit(7));
    assert_eq!(hive.cast(text("x"), &Type::String, &Type::Int).unwrap(), lit(ScalarValue::Int32(None)));
    assert_eq!(hive.cast(col("a"), &Type::Int, &Type::Date).unwrap_err().to_string(), "int cannot be cast to date");
}

#[test]
fn an_engine_error_comes_back_from_any_depth() {
    let carried = DataFusionError::External(Box::new(Error::Input("line 3".into())));
    let in_arrow = DataFusionError::from(arrow::error::ArrowError::ExternalError(Box::new(carried)));
    let wrapped = DataFusionError::Shared(Arc::new(in_arrow.context("while joining")));
    assert!(matches!(explain_error(wrapped), Error::Input(message) if message == "line 3"));
    let plain = explain_error(DataFusionError::Execution("too many rows".into()).context("while sorting"));
    assert_eq!(plain.to_string(), "too many rows");
}

#[test]
fn the_longest_chains_run() {
    let (database, length) = (Database::with_tables(), MAX_DEPTH - 10);
    let rows = |sql: String| with_stack(|| database.rows(&sql).unwrap());
    let any = (1..=length).map(|number| format!("id = {}", number * 2)).join(" OR ");
    assert_eq!(rows(format!("SELECT count(*) FROM bank.payments WHERE {any}")), ["3"]);
    let branches = (1..=length).map(|number| format!("SELECT {number} n")).join(" UNION ALL ");
    assert_eq!(rows(format!("SELECT max(n) FROM ({branches}) t")), [length.to_string()]);
    let nested = (0..100).fold("items".to_owned(), |inner, number| format!("nvl({inner}, {number})"));
    assert_eq!(rows(format!("SELECT sum({nested}) FROM bank.payments")), ["17"]);
}

#[test]
fn a_query_too_large_to_plan_is_refused() {
    let database = Database::with_tables();
    let refusal = |sql: String| database.plan(&sql).unwrap_err().to_string();
    let steps = (1..60)
        .map(|step| format!("t{step} AS (SELECT * FROM t{0} UNION ALL SELECT * FROM t{0})", step - 1))
        .join(", ");
    assert!(refusal(format!("WITH t0 AS (SELECT 1), {steps} SELECT * FROM t59")).contains("over 10000 SELECTs"));
    let nested = (0..60).fold("id".to_owned(), |inner, _| format!("CASE {inner} WHEN 1 THEN 2 WHEN 2 THEN 1 END"));
    assert!(refusal(format!("SELECT {nested} FROM bank.payments")).contains("over 50000 operations"));
    assert!(refusal(format!("SELECT {} FROM bank.payments", ["dt"; 900].join(" || "))).contains("over 200 operators"));
    let keys = (0..40).map(|number| format!("id + {number}")).join(", ");
    assert!(refusal(format!("SELECT 1 FROM bank.payments GROUP BY {keys} WITH CUBE")).contains("4096 grouping sets"));
}
