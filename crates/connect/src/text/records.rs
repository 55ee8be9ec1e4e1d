//! Delimited text cut into fields.

use std::io::{self, Read};
use std::sync::Arc;

use csv::StringRecord;
use terrace_engine::Result;

use super::decode::{Lines, MAX_ROW_BYTES, Utf8Reader, too_long};
use crate::data_file::{DataFile, Place};
use crate::{Files, Format};

pub(super) struct Records {
    file: Arc<DataFile>,
    splitter: Splitter,
    pub fields: StringRecord,
    /// The line on which the current record starts.
    pub line: u64,
}

enum Splitter {
    Quoted(Box<csv::Reader<Tape>>),
    Plain(Box<Lines>, String),
}

impl Records {
    pub fn open(file: &Arc<DataFile>, format: Format, delimiter: &str, options: &Files) -> Result<Self> {
        let text = Utf8Reader::open(file, options.encoding)?;
        let splitter = match delimiter.as_bytes() {
            // `\001` is Hive's, and Hive does not quote.
            &[byte] if format == Format::Delimited && byte != 1 => {
                let tape = Tape { text, bytes: Vec::new(), start: 0, position: 0, line: 1, after_return: false };
                let mut builder = csv::ReaderBuilder::new();
                Splitter::Quoted(Box::new(builder.delimiter(byte).has_headers(false).flexible(true).from_reader(tape)))
            }
            _ => Splitter::Plain(Box::new(Lines::new(text)), delimiter.to_owned()),
        };
        Ok(Self { file: file.clone(), splitter, fields: StringRecord::new(), line: 0 })
    }

    /// Moves to the next record that is not an empty row. False at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        while self.advance_one()? {
            // `""` is how a table of one column writes an empty value.
            let lone_quotes = self.fields.len() == 1 && self.fields.as_slice().is_empty();
            if lone_quotes || !self.fields.as_slice().trim_start().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn advance_one(&mut self) -> Result<bool> {
        match &mut self.splitter {
            Splitter::Plain(lines, delimiter) => loop {
                let Some((number, line)) = lines.next(&self.file)? else { return Ok(false) };
                if !line.is_empty() {
                    self.line = number;
                    self.fields.clear();
                    self.fields.extend(line.split(delimiter.as_str()));
                    return Ok(true);
                }
            },
            Splitter::Quoted(reader) => {
                let found = reader.read_record(&mut self.fields);
                let end = reader.position().byte();
                let tape = reader.get_mut();
                let overlong = tape.is_overlong();
                let (line, written) = tape.take_record(end);
                self.line = line;
                let place = Place::Line(line);
                match found {
                    Ok(true) if !quoted_properly(written, &self.fields) => Err(self.file.error(
                        place,
                        "a quote that opens a field in this row is not closed at the field's end; close it and double \
                         any quote inside, or set `format: textfile` if quotes are ordinary characters",
                    )),
                    Ok(found) => Ok(found),
                    Err(_) if overlong => Err(too_long(&self.file, place)),
                    Err(error) => Err(self.file.error(place, error)),
                }
            }
        }
    }
}

/// The `csv` crate reads any bytes somehow: a stray quote swallows the rows after it. So each record is held against
/// the text that it came from.
fn quoted_properly(written: &[u8], fields: &StringRecord) -> bool {
    if !written.contains(&b'"') {
        return true;
    }
    let mut rest = written.iter();
    fields.iter().all(|field| {
        if rest.as_slice().first() != Some(&b'"') {
            rest.nth(field.len());
            return true;
        }
        rest.next();
        let mut is_next = |byte| rest.next() == Some(&byte);
        let closed = field.bytes().all(|byte| is_next(byte) && (byte != b'"' || is_next(b'"'))) && is_next(b'"');
        rest.next();
        closed
    })
}

/// Keeps the text that the CSV reader has been given and has not yet returned as a record.
struct Tape {
    text: Utf8Reader,
    bytes: Vec<u8>,
    /// Where the next record's text starts: in `bytes`, and in the whole text.
    start: usize,
    position: u64,
    line: u64,
    after_return: bool,
}

impl Tape {
    /// The first line and the text of the record that ends at `end`. The crate's own line numbers are one short after
    /// a CRLF or an empty line.
    fn take_record(&mut self, end: u64) -> (u64, &[u8]) {
        let text = &self.bytes[self.start..][..(end - self.position) as usize];
        (self.start, self.position) = (self.start + text.len(), end);
        let (gap, record) = text.split_at(text.iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count());
        let first = self.line + line_ends(gap, &mut self.after_return);
        self.line = first + line_ends(record, &mut self.after_return);
        (first, record)
    }

    fn is_overlong(&self) -> bool {
        self.bytes.len() - self.start > MAX_ROW_BYTES
    }
}

/// Counts LF, CRLF and CR once each. `after_return` carries a CRLF across two calls.
fn line_ends(text: &[u8], after_return: &mut bool) -> u64 {
    let Some((&first, rest)) = text.split_first() else { return 0 };
    let ends = |after_return: bool, byte: u8| u64::from((byte == b'\r') | ((byte == b'\n') & !after_return));
    let inner: u64 = text.iter().zip(rest).map(|(&before, &byte)| ends(before == b'\r', byte)).sum();
    inner + ends(std::mem::replace(after_return, text.ends_with(b"\r")), first)
}

impl Read for Tape {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_overlong() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.drain(..std::mem::take(&mut self.start));
        let length = self.text.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}
