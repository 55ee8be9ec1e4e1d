//! Which format a file is in.

use terrace_engine::Result;

use crate::Files;
use crate::data_file::{DataFile, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CSV and its kin, where a field may be quoted.
    Delimited,
    /// Hive's delimited text, where a quote is a character like any other.
    TextFile,
    JsonLines,
    Parquet,
}

impl Format {
    pub(crate) fn of(file: &DataFile, options: &Files) -> Result<Self> {
        if let Some(format) = options.format {
            return Ok(format);
        }
        let name = file.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension);
        let problem = match extension {
            "csv" | "tsv" | "psv" | "tab" | "txt" | "dat" => return Ok(Self::Delimited),
            "jsonl" | "ndjson" | "json" => return Ok(Self::JsonLines),
            "parquet" | "parq" => return Ok(Self::Parquet),
            "orc" => "ORC files cannot be read; export the rows as Parquet".into(),
            "avro" => "Avro files cannot be read; export the rows as Parquet".into(),
            "xlsx" | "xlsm" | "xls" => format!("Excel workbooks ({extension}) cannot be read; save the sheet as CSV"),
            "zip" | "tar" | "tgz" | "7z" | "rar" | "bz2" | "xz" | "zst" | "lz4" | "lzo" | "snappy" | "deflate" => {
                format!("{extension} files cannot be read; unpack it, or compress it with gzip")
            }
            _ if options.delimiter.is_some() => return Ok(Self::Delimited),
            _ => "its name does not tell its format; set `format` to csv, textfile, jsonl or parquet, \
                  or narrow the path if this is not data"
                .into(),
        };
        Err(file.error(Place::Whole, problem))
    }
}
