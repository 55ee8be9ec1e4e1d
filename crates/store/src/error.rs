//! The database's errors, in words for the person who must put them right.

use std::path::{Path, PathBuf};

use sea_orm::{DbErr, RuntimeErr};
use terrace_sql::Diagnostic;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the run log {0} was written by a newer release of Terrace; upgrade to use this project")]
    Newer(PathBuf),
    #[error("the run log {0} is held by another program; close that program, then run this again")]
    Busy(PathBuf),
    #[error("cannot write the run log {0}: the disk is full; free some space, then run this again")]
    Full(PathBuf),
    #[error(
        "the run log {0} is damaged, or is not a database; restore it from a backup, or move it and its -wal file \
         away to start a new one. The tables' data is not in it, only the history of runs"
    )]
    Damaged(PathBuf),
    #[error(
        "cannot open the run log {0} for writing; check that it is a file, and that you may write to it and its folder"
    )]
    Denied(PathBuf),
    #[error("cannot read or write the run log {0}; check that its disk works and has free space")]
    Disk(PathBuf),
    #[error("cannot use the run log {path}: {cause}")]
    Other { path: PathBuf, cause: String },
}

impl Error {
    pub(crate) fn new(path: &Path, cause: &DbErr) -> Self {
        let path = path.to_owned();
        // https://sqlite.org/rescode.html
        const CANNOT_GROW_WAL_INDEX: u32 = 4874;
        let extended = extended_code(cause);
        match extended.map(|code| code & 0xff) {
            Some(5 | 6) => Self::Busy(path),
            Some(3 | 8 | 14) => Self::Denied(path),
            Some(10) if extended == Some(CANNOT_GROW_WAL_INDEX) => Self::Full(path),
            Some(10) => Self::Disk(path),
            Some(11 | 26) => Self::Damaged(path),
            Some(13) => Self::Full(path),
            _ => Self::Other { path, cause: cause.to_string() },
        }
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self::new(error.to_string())
    }
}

fn extended_code(error: &DbErr) -> Option<u32> {
    let (DbErr::Conn(cause) | DbErr::Exec(cause) | DbErr::Query(cause)) = error else { return None };
    let RuntimeErr::SqlxError(cause) = cause else { return None };
    cause.as_database_error()?.code()?.parse().ok()
}
