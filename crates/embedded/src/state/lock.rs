//! One writer a table. The operating system ends the lock with its process.

use std::fs::{self, File, TryLockError};
use std::io::Write;

use terrace_engine::{Error, Result};
use terrace_sql::TableName;

use super::Layout;
use super::disk::cannot_write;

pub struct TableLock {
    _held: File,
}

impl TableLock {
    pub fn acquire(layout: &Layout, table: &TableName, holder: &str) -> Result<Self> {
        let path = layout.lock(table)?;
        let mut file = File::options().create(true).append(true).open(&path).map_err(cannot_write(&path))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(cannot_write(&path)(cause)),
            Err(TryLockError::WouldBlock) => {
                let holder = fs::read_to_string(&path).ok().filter(|text| !text.is_empty());
                let holder = holder.unwrap_or_else(|| "another process".to_owned());
                return Err(Error::Locked { table: table.clone(), holder });
            }
        }
        file.set_len(0).and_then(|()| file.write_all(holder.as_bytes())).map_err(cannot_write(&path))?;
        Ok(Self { _held: file })
    }
}
