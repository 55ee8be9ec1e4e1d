//! The rows of a delimited file.

use std::sync::Arc;

use csv::StringRecord;
use terrace_engine::Result;

use super::RowReader;
use super::chunk::{ChunkBuilder, Written};
use super::layout::Layout;
use super::records::Records;
use crate::Files;
use crate::columns::excerpt;
use crate::data_file::{DataFile, Place};

pub(super) struct Rows {
    file: Arc<DataFile>,
    layout: Arc<Layout>,
    records: Records,
    /// Empty if the file has none.
    header: StringRecord,
    /// The chunk's column for each field that has a name.
    columns: Vec<Option<usize>>,
    null_value: Option<String>,
}

impl Rows {
    pub fn open(file: &Arc<DataFile>, layout: &Arc<Layout>, options: &Files, chunk: &mut ChunkBuilder) -> Result<Self> {
        let mut records = Records::open(file, layout.format, &layout.delimiter, options)?;
        for _ in 0..layout.preamble {
            records.advance()?;
        }
        Ok(Self {
            file: file.clone(),
            layout: layout.clone(),
            header: records.fields.clone(),
            records,
            columns: layout.names.iter().map(|name| Some(chunk.column(name.clone()?))).collect(),
            null_value: options.null_value.clone(),
        })
    }
}

impl RowReader for Rows {
    fn read_row(&mut self, chunk: &mut ChunkBuilder) -> Result<bool> {
        if !self.records.advance()? {
            return Ok(false);
        }
        let Records { fields, line, .. } = &self.records;
        let refuse = |problem: String| Err(self.file.error(Place::Line(*line), problem));
        if fields.len() != self.columns.len() {
            let (found, expected, delimiter) = (fields.len(), self.columns.len(), excerpt(&self.layout.delimiter));
            let way_out = match found > expected {
                true => format!("quote any value that holds {delimiter}, or set `delimiter`"),
                false => "complete the row, or remove it if it is a note or a total".into(),
            };
            let row = excerpt(&fields.iter().collect::<Vec<_>>().join(&self.layout.delimiter));
            return refuse(format!("expected {expected} fields, and found {found} in {row}; {way_out}"));
        }
        // In a file of one column, a value may well be the column's name.
        if fields.len() > 1 && fields.as_slice().trim_start_matches('\u{feff}') == self.header.as_slice() {
            return refuse("the header is repeated here; remove it, or deliver the parts as separate files".into());
        }
        for (position, (field, column)) in fields.iter().zip(&self.columns).enumerate() {
            let unspaced = field.strip_prefix(' ').filter(|_| self.layout.spaced && position > 0);
            if unspaced.is_some_and(|field| field.starts_with('"')) {
                return refuse("a space stands between a delimiter and a quote; remove it".into());
            }
            let field = unspaced.unwrap_or(field);
            match (column, &self.null_value) {
                (Some(column), Some(null)) if field != null => chunk.set(*column, field, Written::Field),
                (Some(column), None) if !matches!(field, "" | "\\N") => {
                    chunk.set(*column, field, Written::FieldOrBlank)
                }
                (None, _) if !field.trim().is_empty() => {
                    let (number, value) = (position + 1, excerpt(field));
                    return refuse(format!("field {number} holds {value}, and has no name; name it, or remove it"));
                }
                _ => {}
            }
        }
        chunk.end_row(*line);
        Ok(true)
    }
}
