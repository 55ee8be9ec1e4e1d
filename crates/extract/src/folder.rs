//! The project's files, found by the paths that scripts use for them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use terrace_sql::Source;

use crate::text::file_name;

/// Every file that a script may read. It does no I/O, so no path in a script can lead outside it.
#[derive(Debug, Default)]
pub struct Folder {
    by_name: Arc<HashMap<String, Vec<Arc<Source>>>>,
    /// The names that were looked for, if it is watched.
    sought: Option<Mutex<BTreeSet<String>>>,
}

impl Folder {
    pub fn new(files: impl IntoIterator<Item = Arc<Source>>) -> Self {
        let mut by_name: HashMap<String, Vec<_>> = HashMap::new();
        for file in files {
            by_name.entry(file_name(&file.path).to_owned()).or_default().push(file);
        }
        Self { by_name: Arc::new(by_name), sought: None }
    }

    /// Also gives the file names that `read` looks for, found or not.
    pub fn watch<T>(&self, read: impl FnOnce(&Self) -> T) -> (T, BTreeSet<String>) {
        let watched = Self { by_name: Arc::clone(&self.by_name), sought: Some(Mutex::default()) };
        (read(&watched), watched.sought.and_then(|names| names.into_inner().ok()).unwrap_or_default())
    }

    /// Whether a script that looks for a file of this name finds the same in both.
    pub fn agrees(&self, other: &Self, name: &str) -> bool {
        let [own, others] = [self, other].map(|folder| folder.by_name.get(name).into_iter().flatten());
        own.map(|file| (&file.path, &file.text)).eq(others.map(|file| (&file.path, &file.text)))
    }

    /// The files that fit `written` best. Scripts name files as they lie on a server, so the longest common ending
    /// decides, and then the nearness to `caller`. More than one file means that nothing decides.
    pub(crate) fn find(&self, written: &str, caller: &str) -> Vec<&Arc<Source>> {
        if let Some(mut sought) = self.sought.as_ref().and_then(|names| names.lock().ok()) {
            sought.insert(file_name(written).to_owned());
        }
        let Some(namesakes) = self.by_name.get(file_name(written)) else { return Vec::new() };
        let mut parts = Vec::new();
        let mut beside: Vec<_> = caller.split('/').collect();
        beside.pop();
        for part in written.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => drop((parts.pop(), beside.pop())),
                // A leading unknown folder is most often the script's own.
                _ if part.contains("${") => parts.clear(),
                _ => {
                    parts.push(part);
                    beside.push(part);
                }
            }
        }
        let fit = |file: &Arc<Source>| {
            let ending = file.path.rsplit('/').zip(parts.iter().rev()).take_while(|(a, b)| a == *b).count();
            let nearness = file.path.split('/').zip(caller.split('/')).take_while(|(a, b)| a == b).count();
            (file.path.split('/').eq(beside.iter().copied()), ending, nearness)
        };
        let best = namesakes.iter().map(fit).max();
        namesakes.iter().filter(|file| Some(fit(file)) == best).collect()
    }
}
