//! From a path, folder or glob to the files that hold data.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use terrace_engine::{Error, Result};

/// Never empty, and in sorted order.
pub(crate) fn locate(root: &Path, pattern: &str) -> Result<BTreeSet<PathBuf>> {
    if pattern.contains("://") {
        return Err(Error::Input(format!("{pattern} is a URL, and only local files are read; mount or copy them")));
    }
    let named = root.join(pattern);
    let matches = if named.exists() { vec![named] } else { glob_matches(root, pattern)? };
    let mut files = BTreeSet::new();
    for path in matches {
        collect(root, path, &mut files)?;
    }
    if files.is_empty() {
        return Err(Error::Input(format!(
            "no file is there: {pattern} (from {}); deliver it, or correct the path",
            std::path::absolute(root).as_deref().unwrap_or(root).display()
        )));
    }
    // A Delta table's folder also holds the files of rows that were deleted.
    let mut folders = files.iter().flat_map(|file| file.ancestors().skip(1)).unique();
    match folders.find(|folder| folder.join("_delta_log").is_dir()) {
        Some(table) => Err(Error::Input(format!(
            "{} is a Delta table, which cannot be read as input; export its rows as Parquet",
            shown(root, table)
        ))),
        None => Ok(files),
    }
}

/// The path as messages show it.
pub(crate) fn shown(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

fn glob_matches(root: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let full = Path::new(&glob::Pattern::escape(&root.to_string_lossy())).join(pattern);
    let paths = glob::glob(&full.to_string_lossy())
        .map_err(|error| Error::Input(format!("{pattern} is neither a file nor a valid glob: {}", error.msg)))?;
    // A name that the pattern spells out is wanted, whatever it starts with.
    let spelled_out = root.join(pattern);
    let wanted = |path: &PathBuf| path.iter().all(|name| !is_bookkeeping(name) || spelled_out.iter().contains(&name));
    paths.filter_ok(wanted).try_collect().map_err(|error| unlisted(root, error.path(), error.error()))
}

fn collect(root: &Path, path: PathBuf, files: &mut BTreeSet<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.insert(path);
        return Ok(());
    }
    for entry in path.read_dir().map_err(|error| unlisted(root, &path, &error))? {
        let entry = entry.map_err(|error| unlisted(root, &path, &error))?;
        if is_bookkeeping(&entry.file_name()) {
            continue;
        }
        let inner = entry.path();
        let leads_back =
            |target: PathBuf| path.ancestors().any(|above| above.canonicalize().is_ok_and(|it| it == target));
        if !(inner.is_symlink() && inner.canonicalize().is_ok_and(leads_back)) {
            collect(root, inner, files)?;
        }
    }
    Ok(())
}

/// Hadoop's markers, hidden files and Office's locks. A partition folder's key may start with `_`.
fn is_bookkeeping(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || name.starts_with("~$") || (name.starts_with('_') && !name.contains('='))
}

fn unlisted(root: &Path, folder: &Path, error: &std::io::Error) -> Error {
    Error::Input(format!("cannot list the folder {}: {error}", shown(root, folder)))
}
