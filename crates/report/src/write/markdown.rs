//! The page as CommonMark, with GitHub's tables.

use std::io::{self, Write};

use itertools::Itertools;
use terrace_messages::{Language, markdown_text};

use crate::Report;
use crate::page::{Card, Cell, Grid, Medium, Page, Voice};

impl Report {
    /// It is made to be pasted where others read it, so like a mail it holds no sample row.
    pub fn write_markdown(&self, language: Language, out: &mut dyn Write) -> io::Result<()> {
        let page = Page::new(self, Voice { language, medium: Medium::Markdown });
        writeln!(out, "# {}\n\n{}\n\n**{}**\n", text(&page.heading), text(&page.subheading), text(&page.verdict))?;
        for figure in &page.figures {
            writeln!(out, "- {} **{}** ({})", text(&figure.label), text(&figure.value), text(&figure.note))?;
        }
        for section in &page.sections {
            writeln!(out, "\n## {}", text(&section.title))?;
            section.cards.iter().try_for_each(|card| write_card(card, out))?;
            if !section.plots.is_empty() {
                writeln!(out)?;
            }
            for plot in &section.plots {
                writeln!(out, "- {} — {}", text(&plot.title), text(&plot.caption))?;
            }
            section.pairs.iter().chain(&section.grids).try_for_each(|grid| write_grid(grid, out))?;
        }
        writeln!(out, "\n---\n\n{}", text(&page.footer))
    }
}

fn write_card(card: &Card, out: &mut dyn Write) -> io::Result<()> {
    let about = [Some(&card.subject), card.comment.as_ref(), Some(&card.owner)];
    writeln!(out, "\n### {} · {}\n", text(&card.kind), about.into_iter().flatten().map(|it| text(it)).join(" · "))?;
    for line in &card.lines {
        writeln!(out, "- {}", noted(&line.text, &line.note))?;
    }
    card.facts.iter().try_for_each(|(label, fact)| writeln!(out, "- **{}** {}", text(label), text(fact)))?;
    card.command.iter().try_for_each(|command| writeln!(out, "  `{command}`"))
}

fn write_grid(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n| {} |", grid.columns.iter().map(|column| text(&column.name)).join(" | "))?;
    writeln!(out, "|{}|", grid.columns.iter().map(|column| if column.is_number { "--:" } else { "---" }).join("|"))?;
    for row in &grid.rows {
        writeln!(out, "| {} |", row.iter().map(|Cell { text, note, .. }| noted(text, note)).join(" | "))?;
    }
    grid.more.iter().try_for_each(|more| writeln!(out, "\n{}", text(more)))
}

fn noted(main: &str, note: &Option<String>) -> String {
    note.as_ref().map_or(text(main), |note| format!("{} ({})", text(main), text(note)))
}

fn text(plain: &str) -> String {
    markdown_text(plain.trim())
}
