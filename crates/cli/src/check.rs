//! `terrace check`: a project's findings, or a rule's page.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::Path;

use terrace_catalog::Survey;
use terrace_check::{Base, Request, Review, Severity, View};
use terrace_messages::Language;

use crate::args::Format;
use crate::exit::{Exit, Stop};
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Check {
    /// Report only what the working tree adds since it left this branch or commit, and what that breaks
    #[arg(long, value_name = "REF")]
    base: Option<String>,

    /// Also show the findings that the base, the baseline or a comment hides
    #[arg(long)]
    all: bool,

    /// Print a rule's page, or with no rule, list them all
    #[arg(long, value_name = "RULE", conflicts_with_all = ["base", "all"])]
    explain: Option<Option<String>>,
}

pub struct Checked {
    review: Review,
    language: Language,
    all: bool,
}

impl Check {
    /// Those besides text and JSON.
    pub const FURTHER_FORMATS: &[Format] =
        &[Format::Markdown, Format::Github, Format::Gitlab, Format::Sarif, Format::Baseline];

    pub fn show(&self, folder: &Path, format: Format, language: Language) -> Result<Exit, Stop> {
        if let Some(rule) = &self.explain {
            let page = terrace_check::explain(rule.as_deref(), language)?;
            output::to_stdout(|out| match format {
                Format::Json => output::write_json(&serde_json::json!({"rule": rule, "page": page}), out),
                _ => out.write_all(page.as_bytes()),
            })?;
            return Ok(Exit::Done);
        }
        // git is asked while the files are read.
        let (survey, base) = std::thread::scope(|scope| {
            let base = self.base.as_ref().map(|name| scope.spawn(|| Base::from_git(folder, name, language)));
            (Survey::open(folder), base.map(|asking| asking.join().expect("asking git does not panic")))
        });
        // The process is about to end, which frees a large project much faster.
        let (survey, base) = (ManuallyDrop::new(survey?), base.transpose()?);
        let request = Request { base: base.as_ref(), compares_edges: format == Format::Markdown, language };
        let checked = ManuallyDrop::new(Checked { review: Review::of(&survey, request)?, language, all: self.all });
        let exit = output::print(&*checked, format)?;
        // These go to a file, and a job's log should still say why it failed.
        if matches!(format, Format::Gitlab | Format::Sarif) {
            output::remark(&checked.view().summary().join("\n"));
        }
        // A baseline accepts its findings.
        Ok(if format == Format::Baseline { Exit::Done } else { exit })
    }
}

/// What `check` prints for a folder, against a base that need not be in git.
#[cfg(feature = "warehouse")]
pub fn report(folder: &Path, base: Option<Base>, language: Language) -> Result<Checked, Stop> {
    let request = Request { base: base.as_ref(), compares_edges: false, language };
    Ok(Checked { review: Review::of(&Survey::open(folder)?, request)?, language, all: false })
}

impl Checked {
    fn view(&self) -> View<'_> {
        View { review: &self.review, language: self.language, all: self.all }
    }
}

impl Report for Checked {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let view = self.view();
        let text = match format {
            Format::Json => return output::write_json(&view.json(), out),
            Format::Gitlab => return output::write_json(&view.gitlab(), out),
            Format::Sarif => return output::write_json(&view.sarif(), out),
            Format::Github => view.github(),
            Format::Markdown => view.markdown(),
            Format::Baseline => view.baseline(),
            _ => view.text(),
        };
        out.write_all(text.as_bytes())
    }

    fn remarks(&self) -> Vec<String> {
        self.review.unread.iter().map(|problem| problem.as_warning()).collect()
    }

    fn exit(&self) -> Exit {
        if self.review.count(Severity::Error) > 0 { Exit::Failed } else { Exit::Done }
    }
}
