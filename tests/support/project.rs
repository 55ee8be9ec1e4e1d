use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::Outcome;

/// The binary, untouched by the settings of whoever runs the tests.
pub fn terrace() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrace"));
    command.env_remove("TERRACE_STATE").env_remove("TERRACE_ENGINE").env_remove("TERRACE_CLOCK");
    command.env("TERRACE_LANG", "en");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A project in a folder that is removed with it.
pub struct Project {
    folder: TempDir,
}

impl Project {
    pub fn new() -> Self {
        Self::with_settings("")
    }

    /// A folder with no terrace.yaml.
    pub fn bare() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    /// `settings` are further lines of terrace.yaml.
    pub fn with_settings(settings: &str) -> Self {
        let project = Self::bare();
        project.write("terrace.yaml", format!("name: test\npreset: none\ntimezone: Asia/Shanghai\n{settings}\n"));
        project
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// Where a file of the project goes. Its folder is made.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    /// Writes a table's YAML; `body` is all that follows the `table:` line.
    pub fn table(&self, name: &str, body: &str) -> &Self {
        self.write(&format!("tables/{name}.yaml"), format!("table: {name}\n{body}\n"))
    }

    /// Writes `in/DATE.csv`, which is what [`DAILY_FILE`](super::DAILY_FILE) reads.
    pub fn deliver(&self, date: &str, csv: &str) -> &Self {
        self.write(&format!("in/{date}.csv"), csv)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = terrace();
        command.arg("-C").arg(self.root()).args(args);
        command
    }

    pub fn text(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    pub fn json(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.command(args).args(["--format", "json"]))
    }

    /// `run --date` and then these words, such as `2024-03-01 --replay`.
    pub fn run_command(&self, words: &str) -> Command {
        let mut command = self.command(&["--format", "json", "run", "--date"]);
        command.args(words.split_whitespace());
        command
    }

    pub fn run(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.run_command(words))
    }

    /// A run that must succeed.
    #[track_caller]
    pub fn load(&self, words: &str) -> Outcome {
        self.run(words).exits(0)
    }

    /// A query's rows, sorted, each spelled as `1|text|NULL`.
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<String> {
        self.json(&["query", sql]).exits(0).rows()
    }

    /// Statements that may write.
    #[track_caller]
    pub fn execute(&self, sql: &str) -> &Self {
        self.json(&["query", "--write", sql]).exits(0);
        self
    }
}
