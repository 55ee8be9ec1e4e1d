//! One input file, and the way that errors point into it.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use tempfile::NamedTempFile;
use terrace_engine::{Error, Result};

use crate::locate::shown;

#[derive(Debug)]
pub(crate) struct DataFile {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: String,
    /// What the `key=value` folders above the file say about all its rows.
    pub folders: IndexMap<String, Option<String>>,
    /// Files are read more than once, which a pipe allows only through a copy.
    copy: Option<NamedTempFile>,
}

/// Where in a file something is wrong. Both count from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Whole,
    Line(u64),
    Row(u64),
}

impl DataFile {
    pub fn new(root: &Path, path: PathBuf) -> Result<Self> {
        let name = shown(root, &path);
        let above = Path::new(&name).parent().into_iter().flatten();
        let folders = above.filter_map(|folder| partition(folder.to_str()?)).collect();
        let mut file = Self { path, name, folders, copy: None };
        if !file.path.is_file() {
            let mut pipe = file.open()?;
            let copy = NamedTempFile::new().and_then(|mut copy| io::copy(&mut pipe, &mut copy).map(|_| copy));
            file.copy = Some(copy.map_err(|error| file.unreadable(error))?);
        }
        Ok(file)
    }

    pub fn open(&self) -> Result<File> {
        File::open(self.copy.as_ref().map_or(&*self.path, NamedTempFile::path)).map_err(|error| self.unreadable(error))
    }

    pub fn error(&self, place: Place, problem: impl Display) -> Error {
        Error::Input(match place {
            Place::Whole => format!("{}: {problem}", self.name),
            Place::Line(line) => format!("{}:{line}: {problem}", self.name),
            Place::Row(row) => format!("{}, row {row}: {problem}", self.name),
        })
    }

    fn unreadable(&self, error: io::Error) -> Error {
        Error::Input(format!("cannot read {}: {error}", self.name))
    }
}

fn partition(folder: &str) -> Option<(String, Option<String>)> {
    let (key, value) = folder.split_once('=').filter(|(key, _)| !key.is_empty())?;
    Some((unescaped(key).to_lowercase(), (value != "__HIVE_DEFAULT_PARTITION__").then(|| unescaped(value))))
}

fn unescaped(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8().map_or_else(|_| text.to_owned(), String::from)
}
