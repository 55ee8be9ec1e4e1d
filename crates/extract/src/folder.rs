//! The project's files, found by the paths that scripts use for them.

use std::collections::HashMap;
use std::sync::Arc;

use terrace_sql::Source;

use crate::text::file_name;

/// Every file that a script may read. It does no I/O, so no path in a script can lead outside it.
#[derive(Debug, Default)]
pub struct Folder {
    by_name: HashMap<String, Vec<Arc<Source>>>,
}

impl Folder {
    pub fn new(files: impl IntoIterator<Item = Arc<Source>>) -> Self {
        let mut folder = Self::default();
        for file in files {
            folder.by_name.entry(file_name(&file.path).to_owned()).or_default().push(file);
        }
        folder
    }

    /// The files that fit `written` best. Scripts name files as they lie on a server, so the longest common ending
    /// decides, and then the nearness to `caller`. More than one file means that nothing decides.
    pub(crate) fn find(&self, written: &str, caller: &str) -> Vec<&Arc<Source>> {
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
