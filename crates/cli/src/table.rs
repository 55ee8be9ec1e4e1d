//! Aligned text tables.

use std::io::{self, Write};

use comfy_table::{CellAlignment, TableComponent, presets};

use crate::output::escape;

#[derive(Clone, Copy)]
pub enum Heading<'a> {
    Text(&'a str),
    /// Aligned to the right.
    Number(&'a str),
}

pub fn write_table<Row: IntoIterator<Item = String>>(
    headings: &[Heading<'_>],
    rows: impl IntoIterator<Item = Row>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = comfy_table::Table::new();
    // Only ASCII: many Chinese fonts draw box characters twice as wide.
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '-');
    table.set_style(TableComponent::MiddleHeaderIntersections, ' ').set_style(TableComponent::VerticalLines, ' ');
    table.set_header(headings.iter().map(|(Heading::Text(name) | Heading::Number(name))| escape(name)));
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| escape(&cell))));
    for (column, heading) in table.column_iter_mut().zip(headings) {
        if let Heading::Number(_) = heading {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

/// An empty cell for what is not known.
pub fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
