//! The files that a script names. It reads only those of the project, and what it writes is kept in memory.

use std::sync::Arc;

use terrace_sql::Source;

use super::engine::ROWS;
use super::masked;
use crate::collector::Step;
use crate::shell::Shell;
use crate::shell::variables::Items;
use crate::text::{Text, file_name};

/// Whether it is a file that a login reads, and that scripts source for their `PATH`.
pub fn is_profile(path: &str) -> bool {
    let is_own = [".bashrc", ".bash_profile", ".profile"].contains(&file_name(path));
    is_own || ["/etc/profile", "/etc/bashrc"].contains(&path) || path.starts_with("/etc/profile.d/")
}

pub fn is_log(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let is_named_so = name.split(|c: char| !c.is_alphanumeric()).any(|word| ["log", "logfile", "err"].contains(&word));
    path.is_empty() || path.starts_with("/dev/") || name == "nohup.out" || is_named_so && !name.ends_with("sv")
}

impl<'a> Shell<'_, 'a> {
    pub(super) fn set_folder(&mut self, path: &str) {
        self.ways.set("PWD", Some(Items::of([Text::from(normal(path).as_str())])));
    }

    pub(super) fn change_folder(&mut self, path: &str) -> Step {
        self.absolute(path).map(|path| self.set_folder(&path))
    }

    fn absolute(&mut self, path: &str) -> Step<String> {
        let folder = self.variable("PWD")?.unwrap_or_default();
        Ok(if path.starts_with(['/', '$', '~']) { normal(path) } else { normal(&format!("{}/{path}", &*folder)) })
    }

    /// The file at that very path or, since scripts name files as they lie on a server, the one whose path in the
    /// project is the end of it, or ends in all that is known of it. A namesake in another folder does not do.
    pub(super) fn project_file(&mut self, written: &str) -> Step<Option<&'a Arc<Source>>> {
        let (absolute, folder) = (self.absolute(written)?, self.out.folder);
        let inside = absolute.strip_prefix(&self.strict.root).and_then(|path| path.strip_prefix('/'));
        if let Some(exact) = inside.and_then(|path| folder.find(path, "").into_iter().find(|file| file.path == path)) {
            return Ok(Some(exact));
        }
        let known = written.rsplit_once('}').map_or(written, |(_, end)| end).trim_start_matches(['.', '~', '/']);
        let fits = |file: &&Arc<Source>| {
            let path = format!("/{}", file.path);
            inside.is_none() && absolute.ends_with(&path) || path.ends_with(&format!("/{known}"))
        };
        let found = folder.find(written, &self.strict.place.path);
        Ok(if let [file] = found[..] { Some(file).filter(fits) } else { None })
    }

    pub(in crate::shell) fn exact_file(&mut self, path: &str) -> Step<Option<Text>> {
        let Some(file) = self.project_file(path)? else { return Ok(None) };
        self.out.include(&file.path);
        let text = masked(&Text::of_file(file));
        Ok(Some(if file.text.ends_with(['\n', '\r']) { text } else { text.part(text.trim_end_matches('\n')) }))
    }

    /// A file of SQL or of commands.
    pub(super) fn needed_text(&mut self, path: &Text) -> Step<Text> {
        let place = self.strict.place.clone();
        if let Some(text) = self.contents(path, &place)? {
            return self.known(&text, "the file that is run here");
        }
        let name = self.known(&path.part(file_name(path)), "the name of this file")?;
        let help = "add it to the project, in folders that match the end of this path";
        self.refuse(format!("`{}` is not among the project's files, or not at this path", &*name), help)
    }

    pub(in crate::shell) fn check_output(&mut self, path: &str, text: &Text) -> Step {
        if is_log(path) {
            return Ok(());
        } else if text.contains(&format!("${{{ROWS}()}}")) {
            let help = "use INSERT OVERWRITE DIRECTORY, or save the output of `terrace query`";
            return self.refuse("the result of a query is saved to a file here, and no file is written", help);
        }
        self.strict.written.insert(path.to_owned());
        Ok(())
    }
}

/// Without `.` and `..`.
fn normal(path: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in path.split('/').enumerate() {
        match part {
            "" | "." if index > 0 => {}
            ".." if parts.last().is_some_and(|last: &&str| !last.contains("${")) && parts.len() > 1 => {
                _ = parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
