use std::fmt;
use std::process::{Child, Command};

use itertools::Itertools;
use serde_json::Value;

/// How a process ended, and what it printed.
pub struct Outcome {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        Self::awaiting(command.spawn().unwrap())
    }

    pub fn awaiting(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let outcome = Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) };
        assert!(!outcome.stderr.contains("panicked"), "{outcome}");
        outcome
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit {code}, got {self}");
        self
    }

    /// For a mistake that may be found before the work starts or during it.
    #[track_caller]
    pub fn fails(self) -> Self {
        assert!(matches!(self.code, Some(1 | 2)), "expected exit 1 or 2, got {self}");
        self
    }

    /// Each of these is printed, on either stream.
    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Self {
        for phrase in phrases {
            assert!(self.stdout.contains(phrase) || self.stderr.contains(phrase), "expected `{phrase}` in {self}");
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("not JSON ({error}): {self}"))
    }

    /// These fields of each item of a list in the JSON, sorted, each item spelled as `1|text|NULL`.
    #[track_caller]
    pub fn fields(&self, list: &str, names: &[&str]) -> Vec<String> {
        self.list(list).iter().map(|item| spell(names.iter().map(|name| &item[name]))).sorted().collect()
    }

    /// A run's tasks, each spelled as `task|status`.
    #[track_caller]
    pub fn statuses(&self) -> Vec<String> {
        self.fields("tasks", &["task", "status"])
    }

    /// A query's rows, sorted, each spelled as `1|text|NULL`.
    #[track_caller]
    pub fn rows(&self) -> Vec<String> {
        self.list("rows").iter().map(|row| spell(row.as_array().unwrap())).sorted().collect()
    }

    #[track_caller]
    fn list(&self, name: &str) -> Vec<Value> {
        self.json()[name].as_array().unwrap_or_else(|| panic!("no list `{name}` in {self}")).clone()
    }
}

fn spell<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    let cell = |value: &Value| match value {
        Value::Null => "NULL".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    values.into_iter().map(cell).join("|")
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {:?}\n--- stdout\n{}\n--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}
