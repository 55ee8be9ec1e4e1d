//! What statistics answer is not read.

use std::sync::{Arc, Mutex};

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use itertools::Itertools;
use terrace_engine::{Access, BatchSource, Batches, Engine, Extent, Insert, Relation, Result, Session, arrow_schema};
use terrace_sql::{Column, Query, Schema, Type};

use super::name;
use crate::Embedded;

/// Days 0 to 2 of `day` and `v`, in which only day 2 has a NULL. It notes each piece and column that is read.
#[derive(Debug)]
struct Days(Vec<Column>, Mutex<Vec<(usize, Vec<usize>)>>);

impl BatchSource for Days {
    fn columns(&self) -> &[Column] {
        &self.0
    }

    fn partitions(&self) -> &[String] {
        &[]
    }

    fn pieces(&self) -> usize {
        3
    }

    fn read(&self, day: usize, projection: &[usize]) -> Result<Batches> {
        self.1.lock().unwrap().push((day, projection.to_vec()));
        let columns = [vec![Some(7), (day < 2).then_some(8)], vec![Some(day as i64); 2]];
        let columns = columns.map(|column| Arc::new(Int64Array::from(column)) as ArrayRef).into();
        let batch = RecordBatch::try_new(arrow_schema(&self.0), columns).unwrap().project(projection).unwrap();
        Ok(Box::new(std::iter::once(Ok(batch))))
    }

    fn extent(&self, day: usize, column: usize) -> Extent {
        match column {
            0 => Extent::counted(2, Some((day == 2).into()), None),
            _ => Extent::constant(Some(day.to_string())),
        }
    }
}

async fn answer(session: &dyn Session, sql: &str) -> String {
    session.query(&Query::parse(sql).unwrap()).await.unwrap().values().concat().iter().join(" ")
}

#[tokio::test]
async fn null_tests_are_answered_from_statistics_only_where_those_decide_them() {
    let state = tempfile::tempdir().unwrap();
    let engine = Embedded::new(state.path(), chrono_tz::UTC);
    let session = engine.begin(Access { writes: vec![name("t")], ..Access::default() }).await.unwrap();
    let [v, day] = ["v", "day"].map(|name| Column::new(name, Type::BigInt));
    let days = Arc::new(Days(vec![v.clone(), day.clone()], Mutex::default()));
    session.define(&name("days"), Relation::Batches(days.clone())).await.unwrap();
    session.set_schema(&name("t"), &Schema { columns: vec![v], partitions: vec![day] }).await.unwrap();
    session.insert(Insert::append(&name("t"), &Query::parse("SELECT * FROM db.days").unwrap())).await.unwrap();

    let counts = "SELECT count(*), count(v), count_if(v IS NULL), count(CASE WHEN v IS NOT NULL THEN 1 END) FROM";
    for table in ["db.days", "db.t"] {
        for (rows, expected) in [
            (format!("{table} WHERE day = 1"), "2 2 0 2"),
            (format!("{table} WHERE day = 2"), "2 1 1 1"),
            (format!("{table} WHERE day = 9"), "0 0 0 0"),
            (format!("{table} WHERE day = 1 OR v IS NULL"), "3 2 1 2"),
            (format!("(SELECT v, 2 - day AS day FROM {table}) turned WHERE day = 0"), "2 1 1 1"),
            (format!("(SELECT b.day AS v FROM {table} a LEFT JOIN {table} b ON a.day = b.day + 9) padded"), "6 0 6 0"),
        ] {
            assert_eq!(answer(&*session, &format!("{counts} {rows}")).await, expected, "{rows}");
        }
    }

    days.1.lock().unwrap().clear();
    answer(&*session, &format!("{counts} db.days WHERE day = 1")).await;
    assert_eq!(*days.1.lock().unwrap(), [(1, vec![1])]);
}
