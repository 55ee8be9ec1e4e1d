//! `terrace demo`: a sample project, and a tour of it in the commands that a user would type.

mod days;
mod folder;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Parser;
use itertools::Itertools;
use serde_json::json;
use terrace_catalog::Project;
use terrace_executor::Warehouse;
use terrace_sql::Diagnostic;

use self::folder::Folder;
use crate::args::Format;
use crate::commands::{self, ProjectCommand};
use crate::exit::{Exit, Stop};
use crate::lineage::{Question, Traced};
use crate::output::{self, Report, to_stdout, write_json};

#[derive(clap::Args)]
pub struct Demo {
    /// A folder that is new, empty or from an earlier demo
    #[arg(value_name = "DIR", default_value = "terrace-demo")]
    into: PathBuf,
}

const RANKING: &str = "select * from ads.ads_city_rank order by place limit 3";

impl Demo {
    pub async fn show(self, base: &Path, format: Format) -> Result<Exit, Stop> {
        let path = if base == Path::new(".") { self.into } else { base.join(self.into) };
        let folder = Folder::claim(&path)?;
        let days = days::generate();
        let (last, earlier) = days.split_last().expect("there are days");
        for day in earlier {
            folder.deliver(&day.date, &day.customers, &day.orders)?;
        }
        // TERRACE_STATE may name a real warehouse.
        let mut project = Project::open(&path)?;
        project.state = project.root.join(folder::STATE);
        let traced = Traced::open(&path, Format::Text)?;
        let mut tour = Tour { warehouse: commands::open(project).await?, traced: &traced, format, steps: Vec::new() };

        let title = "Lineage comes from the scripts alone, before anything is run. Where is the report's amount from?";
        tour.step(title, &["lineage", "ads_city_rank.amount", "--up"], Exit::Done).await?;
        let title = "What would a change to the customers' city reach, and who should be told?";
        tour.step(title, &["lineage", "ods_customer_df.city", "--impact"], Exit::Done).await?;

        let title = "A tea shop's daily files go through five layers, and each batch is audited first.";
        tour.step(title, &["run", "--date", &days[0].date, "--to", &earlier[earlier.len() - 1].date], Exit::Done)
            .await?;
        let chain = "select name, city, level, start_date, end_date from dim.dim_customer_zip where id = 1001 order by start_date";
        tour.step("The zipper table (拉链表) keeps every version of a customer.", &["query", chain], Exit::Done)
            .await?;
        let as_of =
            "select name, city, level from dim.dim_customer_zip for system_time as of '2024-03-08' where id = 1001";
        tour.step("Any day can be read as it was (卡拉链).", &["query", as_of], Exit::Done).await?;

        folder.deliver(&last.date, &last.customers, &days::sent_twice(&last.orders))?;
        let title = "A bad batch: the next order file repeats some lines. It is stopped; the customers still load.";
        tour.step(title, &["run", "--date", &last.date], Exit::Failed).await?;
        tour.step("Readers still see the last good report.", &["query", RANKING], Exit::Done).await?;

        folder.deliver(&last.date, &last.customers, &last.orders)?;
        let title = "The file is sent again. Run its table and all that is downstream.";
        tour.step(title, &["run", "--date", &last.date, "--select", "ods.ods_order_di+"], Exit::Done).await?;
        tour.step("The report now has the new day, counted once.", &["query", RANKING], Exit::Done).await?;

        to_stdout(|out| match format {
            Format::Json => write_json(&json!({"folder": path.to_string_lossy(), "steps": tour.steps}), out),
            _ => write_next_steps(&path, out),
        })?;
        Ok(Exit::Done)
    }
}

/// A step's words are read as the real command line is, so what the tour shows is what it runs.
#[derive(Parser)]
#[command(no_binary_name = true)]
enum Typed {
    Lineage(Question),
    #[command(flatten)]
    OnProject(ProjectCommand),
}

struct Tour<'a> {
    warehouse: Warehouse,
    traced: &'a Traced,
    format: Format,
    /// Kept for the end if the format is JSON.
    steps: Vec<serde_json::Value>,
}

impl Tour<'_> {
    async fn step(&mut self, title: &str, words: &[&str], expected: Exit) -> Result<(), Stop> {
        let command = format!("terrace {}", words.iter().map(|word| quoted(word)).join(" "));
        if self.format == Format::Text {
            to_stdout(|out| writeln!(out, "# {title}\n$ {command}"))?;
        }
        let report: Box<dyn Report> = match Typed::parse_from(words) {
            Typed::Lineage(question) => Box::new(question.answer(self.traced, Format::Text)?),
            Typed::OnProject(command) => command.execute(&self.warehouse, terrace_messages::Language::English).await?,
        };
        if self.format == Format::Text {
            output::print(&*report, Format::Text)?;
            to_stdout(|out| writeln!(out))?;
        } else {
            report.remarks().iter().for_each(|text| output::remark(text));
            self.steps.push(json!({"title": title, "command": command, "exit": report.exit() as u8}));
        }
        match report.exit() {
            exit if exit == expected => Ok(()),
            Exit::Interrupted => Exit::Interrupted.now(),
            _ => Err(Stop::failed(
                Diagnostic::new(format!("`{command}` did not end as the demo expects"))
                    .help("if you added files to the demo's folder, run the demo in a new one"),
            )),
        }
    }
}

fn write_next_steps(path: &Path, out: &mut dyn Write) -> io::Result<()> {
    let folder = quoted(&path.to_string_lossy());
    // Someone who came by `cargo run` has no `terrace` on their path yet.
    let program = if std::env::var_os("CARGO").is_some() { "cargo run -q --" } else { "terrace" };
    let terrace = format!("{program} -C {folder}");
    writeln!(
        out,
        "# The project is in {folder}: start with tables/ and etl/. Then try:
  {terrace} lineage -o lineage.html
  {terrace} quality
  {terrace} restore ads.ads_city_rank
  {terrace} query \"select * from dim.dim_customer_zip where mark = 'D'\"
# Or correct the past: change a city in in/20240310/customer.csv, and
  {terrace} run --date 2024-03-10 --replay"
    )
}

/// For showing a command that can be pasted into a shell.
fn quoted(word: &str) -> String {
    if word.contains([' ', '\'']) { format!("\"{word}\"") } else { word.to_owned() }
}
