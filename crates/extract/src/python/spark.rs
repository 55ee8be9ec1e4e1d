//! A program's statements as one session, and DataFrames as the SQL that they stand for.

use std::rc::Rc;

use terrace_sql::Dialect;

use super::Python;
use super::value::{Arguments, Value};
use crate::collector::{self, Collector, Step, Stop};
use crate::text::{Place, Text};
use crate::{Rows, shape, tools};

/// Methods after which a frame has the same columns, from the same sources, or that only set up its writing.
const KEEPS_COLUMNS: [&str; 25] = [
    "cache",
    "persist",
    "checkpoint",
    "repartition",
    "coalesce",
    "distinct",
    "dropDuplicates",
    "drop_duplicates",
    "limit",
    "orderBy",
    "sort",
    "sortWithinPartitions",
    "filter",
    "where",
    "alias",
    "hint",
    "sample",
    "mode",
    "format",
    "option",
    "options",
    "partitionBy",
    "bucketBy",
    "sortBy",
    "dropna",
];

/// Methods that give something other than a frame.
const ENDS_FRAME: [&str; 9] =
    ["count", "collect", "first", "head", "take", "show", "toPandas", "printSchema", "unpersist"];

#[derive(PartialEq)]
pub struct Frame {
    queries: Vec<Text>,
    /// Whether its columns are those of its one query. Else only its tables are known.
    is_exact: bool,
}

struct Statement {
    sql: Text,
    session: collector::Session,
    place: Place,
}

#[derive(Default)]
pub struct Session {
    statements: Vec<Statement>,
    /// Where the queries are that became part of another statement.
    used: std::collections::HashSet<Place>,
}

fn spark() -> collector::Session {
    collector::Session { dialect: Some(Dialect::Spark), ..Default::default() }
}

fn start(sql: &Text) -> Place {
    sql.place(sql.len() - sql.trim_start().len())
}

/// Whether later statements depend on it.
fn sets_scene(sql: &str) -> bool {
    let opening: Vec<_> = shape::words(shape::after_comments(sql)).take(5).map(str::to_lowercase).collect();
    opening.first().is_some_and(|first| {
        ["use", "cache"].contains(&first.as_str()) || first == "create" && opening.contains(&"temporary".to_owned())
    })
}

impl Session {
    pub fn run(&mut self, sql: Text, session: collector::Session, place: &Place, out: &mut Collector) -> Step {
        out.spend(sql.weight())?;
        if sql.unknown_name().is_some() {
            return out.call(&sql, &session, place);
        }
        self.statements.push(Statement { sql: sql.or_at(place), session, place: place.clone() });
        Ok(())
    }

    pub fn mark(&self) -> usize {
        self.statements.len()
    }

    /// Drops what a statement ran before it turned out that it must be read again.
    pub fn take_back(&mut self, mark: usize, stop: &Stop) {
        if matches!(stop, Stop::Undecided { .. }) {
            self.statements.truncate(mark);
        }
    }

    pub fn table<'t>(&self, name: &Text, place: &Place) -> Value<'t> {
        let query = Text::joined([&Text::at("select * from", place), &Text::from(&**name)], " ");
        Value::Frame(Rc::new(Frame { queries: vec![query], is_exact: true }))
    }

    pub fn finish(&mut self, out: &mut Collector) -> Step {
        self.statements.retain(|it| !(shape::is_query(&it.sql) && self.used.contains(&start(&it.sql))));
        for call in self.statements.chunk_by(|one, next| one.session == next.session) {
            out.call(&script(call.iter().map(|it| &it.sql)), &call[0].session, &call[0].place)?;
        }
        Ok(())
    }

    /// The statements that `queries` need before them: `USE`, and the temporary views that they name.
    fn scene(&self, queries: &[Text]) -> Vec<Text> {
        let mut needed = queries.to_vec();
        for Statement { sql, .. } in self.statements.iter().rev().filter(|it| sets_scene(&it.sql)) {
            let mut words = shape::words(shape::after_comments(sql))
                .skip_while(|it| !["view", "table"].contains(&&*it.to_lowercase()));
            let is_named =
                |name: &str| needed.iter().any(|sql| shape::words(sql).any(|word| word.eq_ignore_ascii_case(name)));
            if words.nth(1).is_none_or(is_named) {
                needed.insert(0, sql.clone());
            }
        }
        needed
    }
}

fn script<'s>(statements: impl IntoIterator<Item = &'s Text>) -> Text {
    Text::joined(statements, "\n;\n")
}

impl<'t> Python<'_, 't, '_> {
    pub(super) fn spark_sql(&mut self, sql: Text, place: &Place) -> Step<Value<'t>> {
        if self.is_library() {
            return Ok(Value::Unknown);
        }
        let query = shape::is_query(&sql).then(|| sql.part(sql.trim_end().trim_end_matches(';')).or_at(place));
        self.spark.run(sql, spark(), place, self.out)?;
        Ok(query.map_or(Value::Unknown, |query| Value::Frame(Rc::new(Frame { queries: vec![query], is_exact: true }))))
    }

    pub(super) fn frame_method(
        &mut self,
        frame: &Rc<Frame>,
        method: &str,
        args: &Arguments,
        place: &Place,
    ) -> Step<Value<'t>> {
        self.out.spend(frame.queries.iter().map(Text::weight).sum())?;
        let name = args.first(&["name", "tableName", "path"]).unwrap_or(&Value::Unknown).text("name()");
        let opening = match method {
            "createOrReplaceTempView" | "createTempView" | "registerTempTable" => {
                format!("create or replace temporary view {} as", &*name)
            }
            "createOrReplaceGlobalTempView" | "createGlobalTempView" => {
                format!("create or replace temporary view global_temp.{} as", &*name)
            }
            "insertInto" if frame.is_exact => format!("insert into table {}", &*name),
            "saveAsTable" if frame.is_exact => format!("create table {} as", &*name),
            "insertInto" | "saveAsTable" | "writeTo" => {
                let help = "its tables are followed; write the step in SQL to follow its columns too";
                self.out.problem(place, "the columns of a DataFrame are not followed through its methods", help);
                return self.copy(frame, |database| tools::table(&name, database), place);
            }
            "save" | "parquet" | "orc" | "csv" | "json" if name.contains('/') => {
                return self.copy(frame, |_| tools::path(&name), place);
            }
            "jdbc" => {
                let table = args.named(&["table"]).or(args.listed.get(1)).unwrap_or(&Value::Unknown).text("table()");
                let url = args.first(&["url"]).unwrap_or(&Value::Unknown).text("database");
                return self.copy(
                    frame,
                    |_| tools::table(&table, tools::jdbc::outside(&url).database.as_deref()),
                    place,
                );
            }
            _ if KEEPS_COLUMNS.contains(&method) => return Ok(Value::Frame(Rc::clone(frame))),
            _ if ENDS_FRAME.contains(&method) && frame.is_exact => return Ok(Value::Unknown),
            _ => {
                let mut queries = frame.queries.clone();
                for other in
                    args.listed.iter().filter_map(|it| if let Value::Frame(other) = it { Some(other) } else { None })
                {
                    self.out.spend(
                        other.queries.iter().map(Text::weight).sum::<usize>() + other.queries.len() * queries.len(),
                    )?;
                    queries.extend(other.queries.iter().filter(|query| !frame.queries.contains(query)).cloned());
                }
                return Ok(Value::Frame(Rc::new(Frame { queries, is_exact: false })));
            }
        };
        let mut sql = Text::at(&format!("{opening} "), place);
        if frame.is_exact {
            sql.push(&script(&frame.queries));
        } else {
            // The view keeps its tables, and whatever is asked of its columns is reported as unresolved.
            for (index, query) in frame.queries.iter().enumerate() {
                sql.push_str(if index == 0 { "select ${columns()} from (" } else { ", (" });
                sql.push(query);
                sql.push_str(&format!("\n) frame_{index}"));
            }
        }
        self.spark.used.extend(frame.queries.iter().map(start));
        self.spark.run(sql, spark(), place, self.out).map(|()| Value::None)
    }

    /// Table edges only. `to` is given the current database.
    fn copy(&mut self, frame: &Frame, to: impl Fn(Option<&str>) -> crate::Store, place: &Place) -> Step<Value<'t>> {
        let size: usize = self.spark.statements.iter().map(|it| it.sql.len()).sum();
        self.out.spend(size.saturating_mul(self.spark.statements.len()) / 16)?;
        let scene = self.spark.scene(&frame.queries);
        let database = scene.iter().rev().find_map(|sql| match shape::words(sql).take(3).collect::<Vec<_>>()[..] {
            [verb, database] if verb.eq_ignore_ascii_case("use") => Some(database),
            _ => None,
        });
        let query = self.out.query(&script(&scene), &spark(), place)?;
        self.out.transfer("DataFrame", place, vec![Rows::Query(query)], to(database));
        Ok(Value::None)
    }
}
