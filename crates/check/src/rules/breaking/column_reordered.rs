use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_lineage::{Insertion, Statement, Value};
use terrace_messages::{Message, message};
use terrace_sql::TableName;

use super::change::changes;
use super::uses::{self, Use, User, Words};
use crate::downstream::Dependents;
use crate::rule::{Rule, rule};
use crate::{Findings, Model, Subject};

rule! {
    /// Finds an INSERT whose values go to other columns than before, because DDL changed the order of columns.
    ///
    /// Hive fills columns by position, whatever the values are called, so the statement still runs and the table is
    /// wrong. The same happens to `SELECT *` when its source is reordered. Put the values in the new order, or add new
    /// columns at the end.
    ///
    /// 中文：查找因建表语句调整了字段顺序、而把值写进别的字段的 INSERT。Hive 按位置而不是按名字写入，所以语句照常运行，数据却是错的；
    /// 来源表调整顺序时，`SELECT *` 也是如此。请按新顺序排列各值，或把新字段加在末尾。
    ///
    /// # Given
    /// ```sql ddl.sql
    /// CREATE TABLE ads.ads_city (city string, order_cnt bigint, buyer_cnt bigint);
    /// ```
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_city
    /// SELECT city, count(*), count(DISTINCT member_id) FROM dwd.dwd_trade_order_di GROUP BY city;
    /// ```
    ///
    /// # Reported
    /// ```sql ddl.sql
    /// CREATE TABLE ads.ads_city (city string, buyer_cnt bigint, order_cnt bigint);
    /// ```
    ///
    /// # Accepted
    /// ```sql ddl.sql
    /// CREATE TABLE ads.ads_city (city string, buyer_cnt bigint, order_cnt bigint);
    /// ```
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_city
    /// SELECT city, count(DISTINCT member_id), count(*) FROM dwd.dwd_trade_order_di GROUP BY city;
    /// ```
    ColumnReordered("column-reordered", Error)
}

const SHOWN: usize = 4;

struct Insert<'a> {
    statement: &'a Statement,
    insertion: &'a Insertion,
    target: &'a TableName,
    /// What each value is known by from one version to the next.
    values: Vec<String>,
    /// Its file, and how many INSERTs there fill the same table before it.
    place: (&'a str, usize),
}

impl Rule for ColumnReordered {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let changes = changes(model);
        let Some(base) = model.base.filter(|_| !changes.is_empty()) else { return };
        let changed: FxHashSet<&TableName> = changes.iter().map(|change| change.name).collect();
        let before = inserts(base, &changed);
        let by_place: FxHashMap<_, _> = before.iter().map(|it| ((it.target, it.place), it)).collect();
        let by_values: FxHashMap<_, _> = before.iter().map(|it| ((it.target, &it.values), it)).collect();
        let dependents = LazyCell::new(|| Dependents::new(model));
        for now in inserts(model, &changed) {
            let old = by_values.get(&(now.target, &now.values)).or_else(|| by_place.get(&(now.target, now.place)));
            let strays = old.map(|old| strays(old, &now)).unwrap_or_default();
            let Some(&(first, ..)) = strays.first() else { continue };
            let moves = strays.iter().map(|&(_, from, to)| message!("column-reordered-move", from = from, to = to));
            let tables: Vec<_> = involved(model, now.statement).collect();
            let words = Words {
                cause: message!(
                    "column-reordered",
                    table = now.target.to_string(),
                    moves = Message::list(moves, SHOWN)
                ),
                way_out: message!("column-reordered-help", columns = Message::list(now.columns(), 3 * SHOWN)),
                ddl: changes.iter().find(|change| tables.contains(&change.name)).and_then(|change| change.ddl),
            };
            let at = Use::new(now.target, None, &first.span, User::Statement(now.statement));
            let at_fault =
                Subject::default().and_all(strays.iter().map(|(_, from, _)| format!("{}.{from}", now.target)));
            let finding = uses::add(model, &dependents, &at, at_fault, words, findings);
            finding.replaces.push(("insert-columns-swapped", now.statement.span.clone()));
        }
    }
}

impl<'a> Insert<'a> {
    fn columns(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.insertion.columns.iter().map(|column| column.as_str())
    }
}

/// The tables whose order of columns decides where a statement's values go: its target, and those under a `*`.
fn involved<'a>(model: &Model<'a>, statement: &'a Statement) -> impl Iterator<Item = &'a TableName> + use<'a> {
    let stars = statement.insertion.iter().flat_map(|insertion| &insertion.stars).map(|(table, _)| *table);
    let analysis = model.analysis;
    statement.target.iter().map(|target| target.table).chain(stars).map(|table| analysis.name(table))
}

/// Those that involve a changed table. One that gives too many or too few values is for `insert-column-count`.
fn inserts<'a>(model: &Model<'a>, changed: &FxHashSet<&TableName>) -> Vec<Insert<'a>> {
    let mut counts = FxHashMap::default();
    let insert = |(_, statement): (_, &'a Statement)| {
        let (insertion, target) =
            (statement.insertion.as_ref()?, model.analysis.name(statement.target.as_ref()?.table));
        let file = statement.span.source.path.as_str();
        let place = (file, *counts.entry((file, target)).and_modify(|count| *count += 1).or_insert(0));
        let is_involved = involved(model, statement).any(|table| changed.contains(table));
        (is_involved && insertion.values.len() == insertion.columns.len()).then(|| {
            let values = insertion.values.iter().map(identity).collect();
            Insert { statement, insertion, target, values, place }
        })
    };
    model.analysis.statements().filter_map(insert).collect()
}

/// Its name, else its expression, else the constant that it is.
fn identity(value: &Value) -> String {
    let expression = Some(value.text.as_str()).filter(|text| !text.is_empty());
    value.name.as_deref().or(expression).unwrap_or(value.span.text()).to_lowercase().replace('`', "")
}

/// Each value that now goes astray, with the column that it filled and the one that it fills.
fn strays<'a>(old: &Insert<'a>, now: &Insert<'a>) -> Vec<(&'a Value, &'a str, &'a str)> {
    let filled: FxHashMap<&str, &String> = now.columns().zip(&now.values).collect();
    // With the same text, only a `*` can have moved a value.
    let is_same_text = old.statement.span.text() == now.statement.span.text();
    let stray = |(at, (value, to)): (usize, (&'a Value, &'a str))| {
        let known_by = &now.values[at];
        let was_at = match old.values.get(at) == Some(known_by) {
            true => at,
            false => old.values.iter().position(|it| it == known_by).filter(|_| is_same_text)?,
        };
        let from = old.insertion.columns[was_at].as_str();
        let has_lost_it = filled.get(from).is_some_and(|filler| *filler != known_by);
        // A statement that lists its columns has chosen them itself.
        let is_ddls_doing = is_same_text || !now.insertion.has_list;
        (has_lost_it && is_ddls_doing && value.name.as_deref() != Some(to)).then_some((value, from, to))
    };
    now.insertion.values.iter().zip(now.columns()).enumerate().filter_map(stray).collect()
}
