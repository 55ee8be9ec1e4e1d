//! Finding a project's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use ignore::gitignore::Gitignore;
use terrace_sql::{Diagnostic, Source};

use super::SETTINGS_FILE;
use super::yaml::Mistakes;

const EXCLUDE_IT: &str = "list it under `exclude` in terrace.yaml";

/// Each by path.
#[derive(Default)]
pub(super) struct Found {
    pub scripts: Vec<Arc<Source>>,
    pub tables: Vec<Arc<Source>>,
}

/// What git ignores is not left out: a script must not stop running because of a line in `.gitignore`.
pub(super) fn walk(root: &Path, exclude: Gitignore, state_folders: Vec<PathBuf>, mistakes: &Mistakes) -> Found {
    let top = root.to_owned();
    let walker = WalkBuilder::new(root)
        .standard_filters(false)
        .hidden(true)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| {
            let path = entry.path();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_state = || path.canonicalize().is_ok_and(|real| state_folders.contains(&real));
            let is_other_project = || path.join(SETTINGS_FILE).exists();
            !exclude.matched(path.strip_prefix(&top).unwrap_or(path), is_folder).is_ignore()
                && !(is_folder && (is_state() || is_other_project()))
        })
        .build();
    let mut found = Found::default();
    for entry in walker {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                found.add(root, entry.path(), mistakes);
            }
            // A broken link is as good as no file, unless its name says that it is a definition.
            Err(ignore::Error::WithPath { path, .. }) if path.is_symlink() && !path.exists() => {
                found.add(root, &path, mistakes);
            }
            Err(error) => mistakes.add(
                Diagnostic::new(format!("cannot look through the project: {error}"))
                    .help(format!("make it readable, or {EXCLUDE_IT}")),
            ),
            Ok(_) => {}
        }
    }
    found
}

impl Found {
    fn add(&mut self, root: &Path, file: &Path, mistakes: &Mistakes) {
        let parts: Vec<_> = file.strip_prefix(root).unwrap_or(file).iter().map(|part| part.to_string_lossy()).collect();
        let path = parts.join("/");
        let lower = path.to_lowercase();
        let folder = lower.split_once('/').map(|(folder, _)| folder);
        let list = match (folder, lower.rsplit_once('.').map_or("", |(_, extension)| extension)) {
            (_, "sql" | "hql") => &mut self.scripts,
            (Some("tables"), "yaml" | "yml") => &mut self.tables,
            (Some(folder @ ("standards" | "indicators")), "yaml" | "yml") => {
                let refusal = Diagnostic::new(format!("{path}: {folder} are not supported yet"));
                return mistakes.add(refusal.help(format!("remove the file, or {EXCLUDE_IT}")));
            }
            _ => return,
        };
        list.extend(mistakes.keep(Source::read(file, path)));
    }
}
