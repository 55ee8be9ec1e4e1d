//! Finding and reading a project's files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;
use terrace_sql::{Diagnostic, Source};

use super::yaml::Mistakes;
use super::{Purpose, SETTINGS_FILE};

const EXCLUDE_IT: &str = "list it under `exclude` in terrace.yaml";

/// Each by path.
#[derive(Default)]
pub(super) struct Found {
    pub scripts: Vec<Arc<Source>>,
    pub tables: Vec<Arc<Source>>,
}

/// Which parts of a folder count.
pub(super) struct Walk {
    pub root: PathBuf,
    pub purpose: Purpose,
    pub exclude: Gitignore,
    pub state_folders: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
enum Kind {
    Script,
    /// A DataX job, or more often data.
    Json,
    /// It counts only if a script takes variables or SQL from it.
    Included,
    Tables,
}

impl Walk {
    pub fn read(self, mistakes: &Mistakes) -> Found {
        let (root, purpose) = (self.root.clone(), self.purpose);
        let classify = |file: PathBuf| {
            let parts: Vec<_> = file.strip_prefix(&root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
            let path = parts.join("/");
            Some((kind(&path, purpose, mistakes)?, path, file))
        };
        let files: Vec<_> = self.files(mistakes).into_iter().filter_map(classify).collect();
        let sources: Vec<_> = files.into_par_iter().filter_map(|file| read(file, purpose)).collect();
        let mut found = Found::default();
        for (kind, source) in sources {
            let list = if let Kind::Tables = kind { &mut found.tables } else { &mut found.scripts };
            list.extend(mistakes.keep(source));
        }
        found
    }

    /// What git ignores is not left out: a script must not stop running because of a line in `.gitignore`.
    fn files(self, mistakes: &Mistakes) -> Vec<PathBuf> {
        let purpose = self.purpose;
        let entered = Mutex::new(HashSet::new());
        let mut walker = WalkBuilder::new(&self.root);
        walker.standard_filters(false).hidden(true).follow_links(true).sort_by_file_name(Ord::cmp);
        let mut files = Vec::new();
        for entry in walker.filter_entry(move |entry| self.admits(entry, &entered)).build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => files.push(entry.into_path()),
                // A broken link is as good as no file, unless its name says that it is a definition.
                Err(ignore::Error::WithPath { path, .. }) if path.is_symlink() && !path.exists() => files.push(path),
                // A link to a folder above it hides nothing.
                Err(error) if purpose == Purpose::Lineage && !error.is_io() => {}
                Err(error) => mistakes.add(
                    Diagnostic::new(format!("cannot look through the project: {error}"))
                        .help(format!("make it readable, or {EXCLUDE_IT}")),
                ),
                Ok(_) => {}
            }
        }
        files
    }

    fn admits(&self, entry: &DirEntry, entered: &Mutex<HashSet<PathBuf>>) -> bool {
        let path = entry.path();
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if self.exclude.matched(path.strip_prefix(&self.root).unwrap_or(path), is_folder).is_ignore() {
            return false;
        }
        if !is_folder {
            return true;
        }
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_other_project = [path, &self.root].iter().all(|folder| folder.join(SETTINGS_FILE).exists());
        if self.state_folders.contains(&real) || is_other_project {
            return false;
        }
        if self.purpose == Purpose::Run {
            return true;
        }
        let is_library = entry.file_name() == "node_modules" || path.join("pyvenv.cfg").exists();
        let is_visible = |inside: &Path| inside.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."));
        let has_own_path = entry.path_is_symlink() && real.strip_prefix(&self.root).is_ok_and(is_visible);
        // Folders that link to one another have more paths than could ever be walked, so each is entered once.
        !(is_library || has_own_path || self.root.starts_with(&real))
            && entered.lock().is_ok_and(|mut entered| entered.insert(real))
    }
}

fn kind(path: &str, purpose: Purpose, mistakes: &Mistakes) -> Option<Kind> {
    let lower = path.to_lowercase();
    let folder = lower.split_once('/').map(|(folder, _)| folder);
    match (purpose, folder, lower.rsplit_once('.')?.1) {
        (_, _, "sql" | "hql") => Some(Kind::Script),
        (_, Some("tables"), "yaml" | "yml") => Some(Kind::Tables),
        (Purpose::Lineage, _, "sh" | "bash" | "ksh" | "py" | "kjb" | "ktr") => Some(Kind::Script),
        (Purpose::Lineage, _, "json") => Some(Kind::Json),
        (Purpose::Lineage, _, "conf" | "cfg" | "config" | "env" | "ini" | "properties" | "q") => Some(Kind::Included),
        (Purpose::Run, Some(folder @ ("standards" | "indicators")), "yaml" | "yml") => {
            let refusal = Diagnostic::new(format!("{path}: {folder} are not supported yet"));
            mistakes.keep(Err(refusal.help(format!("remove the file, or {EXCLUDE_IT}"))))
        }
        _ => None,
    }
}

fn read(
    (kind, path, file): (Kind, String, PathBuf),
    purpose: Purpose,
) -> Option<(Kind, Result<Arc<Source>, Diagnostic>)> {
    let source = match (purpose, kind) {
        (Purpose::Lineage, Kind::Script) => Source::read_damaged(&file, path),
        _ => Source::read(&file, path),
    };
    let is_job = |source: &Arc<Source>| source.text.contains("\"reader\"") && source.text.contains("\"writer\"");
    let counts = match kind {
        Kind::Script | Kind::Tables => true,
        Kind::Json => source.as_ref().is_ok_and(is_job),
        Kind::Included => source.is_ok(),
    };
    counts.then_some((kind, source))
}
