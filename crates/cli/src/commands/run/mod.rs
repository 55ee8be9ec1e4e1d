mod progress;
mod remarks;
mod summary;

use std::num::NonZeroUsize;
use std::thread::available_parallelism;
use std::time::Instant;

use itertools::Itertools;
use terrace_executor::{RunRequest, Warehouse};
use tokio::signal::ctrl_c;

use self::progress::Progress;
use self::summary::Summary;
use super::parse_date;
use crate::exit::{Exit, Stop};

#[derive(clap::Args)]
pub struct Run {
    /// The business date, as 2024-03-01, 20240301 or 2024/3/1
    #[arg(long)]
    date: String,

    /// Run every date from --date to this one, both included
    #[arg(long, value_name = "DATE")]
    to: Option<String>,

    /// Only these tasks: a table, task, layer or glob, with +name for upstream and name+ for downstream
    #[arg(long, short, value_name = "SEL", num_args = 1..)]
    select: Vec<String>,

    /// Rewind history to an earlier date, and rerun every date loaded after it
    #[arg(long)]
    replay: bool,

    /// Run selected tasks even if their upstream tasks have not published the date
    #[arg(long)]
    ignore_upstream: bool,

    /// How many tasks run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Run {
    pub async fn execute(self, warehouse: &Warehouse) -> Result<Summary, Stop> {
        let from = parse_date(warehouse, "--date", &self.date)?;
        let request = RunRequest {
            from,
            to: self.to.map_or(Ok(from), |text| parse_date(warehouse, "--to", &text))?,
            select: self.select,
            replay: self.replay,
            ignore_upstream: self.ignore_upstream,
            jobs: self.jobs.or(available_parallelism().ok()).map_or(1, NonZeroUsize::get),
            command: format!("terrace {}", std::env::args_os().skip(1).map(|arg| arg.display().to_string()).join(" ")),
        };
        let started = Instant::now();
        let progress = Progress::new();
        let report = warehouse.run(request, &|event| progress.show(event), interrupt()).await?;
        Ok(Summary { report, elapsed: started.elapsed() })
    }
}

/// Ends at the first Ctrl-C. A second one ends the process, which is as safe as any crash.
async fn interrupt() {
    if ctrl_c().await.is_err() {
        // No handler could be set, so Ctrl-C still ends the process.
        return std::future::pending().await;
    }
    tokio::spawn(async { ctrl_c().await.map(|()| Exit::Interrupted.now()) });
}
