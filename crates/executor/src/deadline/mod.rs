//! Each table's `sla`: whether it was met, and whether the next will be.

mod forecast;
mod simulation;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{DateTime, NaiveTime, Utc};
use terrace_catalog::{BatchDate, Project, Table};
use terrace_lineage::{Task, TaskGraph};
use terrace_sql::TableName;
use terrace_store::{Batch, StoredResult};

pub use self::forecast::Forecast;
use crate::concerns::concerns;
use crate::due::{any_is_due, scheduled_writers};
use crate::journal::Journal;
use crate::{Error, Result, Warehouse};

#[derive(Debug, Default)]
pub struct Deadlines {
    /// By date and table.
    pub results: Vec<StoredResult>,
    /// The tables that are expected to miss their next deadline.
    pub forecasts: Vec<Forecast>,
}

/// One look at the deadlines.
pub(crate) struct Watch<'a> {
    warehouse: &'a Warehouse,
    journal: &'a Journal,
    graph: &'a TaskGraph,
    now: DateTime<Utc>,
}

/// A table's batch of one date, and when it is expected.
struct Promise<'a> {
    table: &'a Table,
    /// Those that are due, with their positions in the graph.
    writers: Vec<(usize, &'a Task)>,
    date: BatchDate,
    deadline: DateTime<Utc>,
}

/// The last attempts of one date, by task.
type Batches = HashMap<String, Batch>;

impl Warehouse {
    /// Judges each table's newest deadline and forecasts its next, as if `jobs` tasks ran at once, and records both.
    /// It may be called at any time, and as often as wanted.
    pub async fn watch_deadlines(&self, jobs: usize) -> Result<Deadlines, Error> {
        if !self.has_deadlines() {
            return Ok(Deadlines::default());
        }
        let graph = TaskGraph::build(&self.project, self.today().plus(-1)).map_err(Error::Usage)?;
        Ok(Watch::new(self, &Journal::open(self).await?, &graph).look(None, Some(jobs)).await?)
    }

    /// The next time at which some table is due.
    pub fn next_deadline(&self) -> Option<DateTime<Utc>> {
        let times = self.project.tables.values().filter_map(|table| table.sla);
        times
            .map(|time| newest_dates(&self.project, time, self.clock.now()).1.deadline(time, self.project.timezone))
            .min()
    }

    pub(crate) fn has_deadlines(&self) -> bool {
        self.project.tables.values().any(|table| table.sla.is_some())
    }
}

impl<'a> Watch<'a> {
    pub fn new(warehouse: &'a Warehouse, journal: &'a Journal, graph: &'a TaskGraph) -> Self {
        Self { warehouse, journal, graph, now: warehouse.clock.now() }
    }

    /// With `within`, looks at those dates alone, and also settles older ones that were missing when they were judged.
    /// Without `jobs` it makes no forecast.
    pub async fn look(&self, within: Option<(BatchDate, BatchDate)>, jobs: Option<usize>) -> Result<Deadlines> {
        let (store, mut deadlines) = (&self.journal.store, Deadlines::default());
        for (date, promises) in self.promises(within).await? {
            let text = date.to_string();
            let batches = store.batches(&text, &text).await?;
            let batches: Batches = batches.into_iter().map(|batch| (batch.task.clone(), batch)).collect();
            let earlier = store.deadline_results(&text, &text).await?;
            let mut earlier: HashMap<_, _> = earlier.into_iter().map(|it| (it.result.table.clone(), it)).collect();
            let (mut news, mut pending) = (Vec::new(), Vec::new());
            for promise in promises {
                let earlier = earlier.remove(&promise.table.name);
                match (self.judge(&promise, &batches, earlier.as_ref()).await?, earlier) {
                    (None, _) => pending.push(promise),
                    (Some(result), Some(earlier)) if result == earlier.result => deadlines.results.push(earlier),
                    (Some(result), _) => {
                        news.push(result.clone());
                        deadlines.results.push(StoredResult {
                            date: text.clone(),
                            measured_at: self.now,
                            is_from_task: false,
                            result,
                        });
                    }
                }
            }
            if !news.is_empty() {
                let concerns = concerns(&self.warehouse.project, self.graph, &news);
                store.record_deadlines(&text, &news, &concerns).await?;
            }
            if let Some(jobs) = jobs {
                deadlines.forecasts.extend(self.forecast(date, &pending, &batches, jobs).await?);
            }
        }
        Ok(deadlines)
    }

    async fn promises(&self, within: Option<(BatchDate, BatchDate)>) -> Result<BTreeMap<BatchDate, Vec<Promise<'a>>>> {
        let project = &*self.warehouse.project;
        let mut judged = HashMap::<TableName, Vec<BatchDate>>::new();
        if let Some((from, to)) = within.filter(|_| self.warehouse.has_deadlines()) {
            for it in self.journal.store.deadline_results(&from.to_string(), &to.to_string()).await? {
                judged.entry(it.result.table).or_default().extend(project.calendar.parse(&it.date).ok());
            }
        }
        let mut promises = BTreeMap::<_, Vec<_>>::new();
        for (table, time) in project.tables.values().filter_map(|table| Some((table, table.sla?))) {
            let writers = scheduled_writers(self.graph, &table.name);
            let (due, next) = newest_dates(project, time, self.now);
            let mut dates = BTreeSet::from([self.last_due(&writers, due).await?, next]);
            dates.extend(judged.remove(&table.name).unwrap_or_default());
            dates.retain(|date| {
                any_is_due(&writers, *date) && within.is_none_or(|(from, to)| (from..=to).contains(date))
            });
            for date in dates {
                let writers = writers.iter().copied().filter(|(_, task)| task.when.is_due(date)).collect();
                let deadline = date.deadline(time, project.timezone);
                promises.entry(date).or_default().push(Promise { table, writers, date, deadline });
            }
        }
        Ok(promises)
    }

    /// For a table that is not due on `date`, the last date on which it was, unless the warehouse is younger than that.
    async fn last_due(&self, writers: &[(usize, &Task)], date: BatchDate) -> Result<BatchDate> {
        let mut earlier = std::iter::successors(Some(date), |date| Some(date.plus(-1)));
        let due = earlier.find(|date| any_is_due(writers, *date)).unwrap_or(date);
        let has_begun = due == date || self.journal.store.has_attempts_until(&due.to_string()).await?;
        Ok(if has_begun { due } else { date })
    }
}

/// The newest date whose deadline has come, and the one that will be so at the next deadline.
fn newest_dates(project: &Project, time: NaiveTime, now: DateTime<Utc>) -> (BatchDate, BatchDate) {
    let deadline = |date: BatchDate| date.deadline(time, project.timezone);
    let mut due = project.calendar.containing(now.with_timezone(&project.timezone).naive_local());
    while deadline(due) > now {
        due = due.plus(-1);
    }
    // The hours of a day share one deadline.
    let mut next = due.plus(1);
    while deadline(next.plus(1)) == deadline(next) {
        next = next.plus(1);
    }
    (due, next)
}
