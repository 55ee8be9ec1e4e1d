//! Zipper tables. Dates here are spelled `yyyyMMdd`, and days are counted from 1 March 2024.

mod audit;
mod faults;
mod invariant;
mod options;
mod replay;

use crate::support::{DAILY_FILE, Outcome, Project};

fn date(day: usize) -> String {
    format!("202403{day:02}")
}

/// The zipper table `dim.t`, keyed by `id` and fed by a file a day.
struct Zipper {
    project: Project,
    header: &'static str,
}

impl Zipper {
    /// `options` are further keys of the load, and `header` is the first line of each file.
    fn new(options: &str, header: &'static str) -> Self {
        let project = Project::with_settings("date_format: yyyyMMdd");
        project.table("dim.t", &format!("load: {{strategy: zipper, key: [id], {DAILY_FILE}, {options}}}"));
        Self { project, header }
    }

    fn declare(&self, columns: &str) -> &Self {
        self.project.write("ddl.sql", format!("create table dim.t ({columns});"));
        self
    }

    /// `rows` are separated by white space.
    fn deliver(&self, day: usize, rows: &str) -> &Self {
        let lines: String =
            [self.header].into_iter().chain(rows.split_whitespace()).flat_map(|row| [row, "\n"]).collect();
        self.project.deliver(&date(day), &lines);
        self
    }

    fn attempt(&self, day: usize, rows: &str) -> Outcome {
        self.deliver(day, rows).project.run(&date(day))
    }

    #[track_caller]
    fn load(&self, day: usize, rows: &str) -> &Self {
        self.attempt(day, rows).exits(0);
        self
    }

    /// Loads the days from the first on, in one run.
    #[track_caller]
    fn load_days(&self, days: &[&str]) -> &Self {
        for (index, rows) in days.iter().enumerate() {
            self.deliver(index + 1, rows);
        }
        self.project.load(&format!("{} --to {}", date(1), date(days.len())));
        self
    }

    fn replay(&self, day: usize) -> Outcome {
        self.project.run(&format!("{} --replay", date(day)))
    }

    #[track_caller]
    fn rows(&self) -> Vec<String> {
        self.project.rows("select * from dim.t")
    }

    #[track_caller]
    fn as_of(&self, day: usize, columns: &str) -> Vec<String> {
        self.project.rows(&format!("select {columns} from dim.t for system_time as of '2024-03-{day:02}'"))
    }
}
