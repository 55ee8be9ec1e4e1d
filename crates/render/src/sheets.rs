//! A workbook of plain lists: a row of headings that stays in view, and a filter on each column.

use std::io::{self, Write};

use rust_xlsxwriter::{Color, Format, Workbook, XlsxError};

/// Excel's limits. The first leaves room for the headings, and a cell's text is counted in UTF-16.
const MAX_ROWS: usize = (1 << 20) - 1;
const MAX_CELL_UNITS: usize = 32_767;

pub struct Sheets {
    book: Workbook,
    max_rows: usize,
}

impl Default for Sheets {
    fn default() -> Self {
        Self { book: Workbook::new(), max_rows: MAX_ROWS }
    }
}

/// Text is stored as a string, so it is never a formula.
pub enum SheetCell {
    Text(String),
    Number(f64),
    Empty,
}

impl Sheets {
    /// Each heading comes with the width of its column. Rows that do not fit go on to a further sheet.
    pub fn add<C: Into<SheetCell>>(
        &mut self,
        name: &str,
        headings: &[(String, u16)],
        rows: impl Iterator<Item = Vec<C>>,
    ) -> io::Result<()> {
        let mut rows = rows.peekable();
        for number in 1.. {
            let name = if number == 1 { name.to_owned() } else { format!("{name} {number}") };
            self.add_one(&name, headings, rows.by_ref().take(self.max_rows)).map_err(io::Error::other)?;
            if rows.peek().is_none() {
                break;
            }
        }
        Ok(())
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.book.save_to_buffer().map_err(io::Error::other)?)
    }

    fn add_one<C: Into<SheetCell>>(
        &mut self,
        name: &str,
        headings: &[(String, u16)],
        rows: impl Iterator<Item = Vec<C>>,
    ) -> Result<(), XlsxError> {
        let style = Format::new().set_bold().set_text_wrap().set_background_color(Color::RGB(0xDDE8F3));
        let sheet = self.book.add_worksheet();
        sheet.set_name(name)?.set_freeze_panes(1, 0)?.set_row_height(0, 32)?;
        for (column, (heading, width)) in (0..).zip(headings) {
            sheet.write_string_with_format(0, column, heading, &style)?.set_column_width(column, *width)?;
        }
        let mut last_row = 0;
        for cells in rows {
            last_row += 1;
            for (column, cell) in (0..).zip(cells) {
                match cell.into() {
                    SheetCell::Text(text) => _ = sheet.write_string(last_row, column, fitted(text))?,
                    SheetCell::Number(number) => _ = sheet.write_number(last_row, column, number)?,
                    SheetCell::Empty => {}
                }
            }
        }
        sheet.autofilter(0, 0, last_row, headings.len() as u16 - 1)?;
        Ok(())
    }
}

impl From<String> for SheetCell {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text) }
    }
}

impl From<f64> for SheetCell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Self>> From<Option<T>> for SheetCell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// No text has more UTF-16 units than bytes.
fn fitted(text: String) -> String {
    const MARK: &str = " ... (cut: too long for a cell)";
    if text.len() <= MAX_CELL_UNITS {
        return text;
    }
    format!("{}{MARK}", &text[..text.floor_char_boundary(MAX_CELL_UNITS - MARK.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_do_not_fit_go_on_to_further_sheets() {
        for (rows, expected) in [(0, &["a"][..]), (2, &["a"]), (3, &["a", "a 2"]), (5, &["a", "a 2", "a 3"])] {
            let mut sheets = Sheets { max_rows: 2, ..Sheets::default() };
            sheets.add("a", &[("n".to_owned(), 9)], (0..rows).map(|row| vec![f64::from(row)])).unwrap();
            assert_eq!(sheets.book.worksheets().iter().map(|sheet| sheet.name()).collect::<Vec<_>>(), expected);
        }
    }
}
