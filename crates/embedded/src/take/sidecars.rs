//! The fingerprints of a data file, kept beside it. They are derived: one that is missing or damaged is made again.
//!
//! The format is each row's key hash and row hash, little-endian, and then a CRC-32 of those bytes.

use std::fs;
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use itertools::Itertools;
use terrace_engine::{Compared, Result};
use terrace_sql::{Column, Schema};
use twox_hash::XxHash3_64;

use super::fingerprint::{Fingerprint, VERSION, fingerprints};
use crate::delta::DataFile;
use crate::files::read_file;
use crate::internal;
use crate::state::Staging;
use crate::state::disk::{self, cannot_write};

/// Delta readers and vacuum pass over folders that start with an underscore.
pub const SIDECAR_FOLDER: &str = "_terrace";

const ROW_BYTES: usize = 16;
const CHECKSUM_BYTES: usize = 4;

/// The name of the data file that a sidecar describes.
pub fn sidecar_owner(sidecar: &Path) -> Option<&str> {
    sidecar.file_stem()?.to_str()
}

pub struct Sidecars {
    compared: Compared,
    columns: Vec<Column>,
    /// Stands for the compared columns and their types, so that other ones never meet these hashes.
    signature: String,
}

pub struct Sidecar(Vec<u8>);

impl Sidecar {
    /// `end` is not included.
    pub fn between(&self, start: usize, end: usize) -> impl Iterator<Item = Fingerprint> {
        let (rows, _) = self.0[start * ROW_BYTES..end * ROW_BYTES].as_chunks();
        rows.iter()
            .map(|row| u128::from_le_bytes(*row))
            .map(|both| Fingerprint { key: both as u64, row: (both >> 64) as u64 })
    }

    fn checked(bytes: Vec<u8>, rows: u64) -> Option<Self> {
        let (hashes, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
        let whole = hashes.len() == rows as usize * ROW_BYTES && crc32fast::hash(hashes).to_le_bytes() == *checksum;
        whole.then_some(Self(bytes))
    }
}

impl Sidecars {
    pub fn new(compared: &Compared, schema: &Schema) -> Result<Self> {
        let column =
            |name: &String| schema.column(name).cloned().ok_or_else(|| internal(format!("no column `{name}`")));
        let names = compared.key.iter().sorted().chain(compared.values.iter().sorted());
        let columns: Vec<Column> = names.map(column).try_collect()?;
        let described = columns.iter().map(|column| format!("{}\0{}\0", column.name, column.kind)).join("");
        let signature = XxHash3_64::oneshot_with_seed(compared.key.len() as u64, described.as_bytes());
        Ok(Self { compared: compared.clone(), columns, signature: format!("v{VERSION}-{signature:016x}") })
    }

    fn path(&self, folder: &Path, data_file: &str) -> PathBuf {
        let name = Path::new(data_file).file_name().unwrap_or_default();
        folder.join(SIDECAR_FOLDER).join(name).with_added_extension(&self.signature)
    }

    pub fn write_for(&self, folder: &Path, data_file: &str, batches: &[RecordBatch]) -> Result<()> {
        self.write(folder, data_file, batches.iter().cloned().map(Ok)).map(drop)
    }

    /// Not synced: the checksum tells if a power cut took part of it.
    fn write(
        &self,
        folder: &Path,
        data_file: &str,
        batches: impl Iterator<Item = Result<RecordBatch>>,
    ) -> Result<Sidecar> {
        let mut bytes = Vec::new();
        for batch in batches {
            for Fingerprint { key, row } in fingerprints(&batch?, &self.compared)? {
                bytes.extend_from_slice([key.to_le_bytes(), row.to_le_bytes()].as_flattened());
            }
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        disk::create_folder(&folder.join(SIDECAR_FOLDER))?;
        let path = self.path(folder, data_file);
        fs::write(&path, &bytes).map_err(cannot_write(&path))?;
        Ok(Sidecar(bytes))
    }

    /// One that has to be made again is staged, and published with the table.
    pub fn read(&self, file: &DataFile, schema: &Schema, staging: &Staging) -> Result<Sidecar> {
        let staging = staging.folder()?;
        let stored = |folder: &Path| Sidecar::checked(fs::read(self.path(folder, &file.name)).ok()?, file.rows());
        match stored(&file.folder).or_else(|| stored(staging)) {
            Some(sidecar) => Ok(sidecar),
            None => self.write(staging, &file.name, read_file(file, schema, &self.columns, None)?),
        }
    }
}
