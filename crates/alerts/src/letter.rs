//! What a notice says, before a channel gives it its form.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use terrace_catalog::Project;
use terrace_messages::{Language, one_line, shortened};
use terrace_store::NewNotice;
use uuid::Uuid;

const MAX_TITLE_CHARS: usize = 150;

/// All text is plain. Notices hold these as JSON, so a field that is added needs a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    /// The same in each attempt, so that a receiver can know a repeat.
    pub(crate) id: String,
    pub(crate) project: String,
    pub(crate) language: String,
    pub(crate) title: String,
    /// The most important first: a chat may cut the rest.
    pub(crate) lines: Vec<Line>,
    /// For a webhook.
    pub(crate) incidents: Vec<serde_json::Value>,
    pub(crate) html: Option<String>,
    /// The recipients of mail who already have it.
    pub(crate) reached: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Line {
    /// Terrace's own word for what happened, which is shown in bold.
    pub label: Option<String>,
    pub text: String,
    pub link: Option<String>,
}

impl Letter {
    pub fn new(project: &Project, language: Language, title: &str, lines: Vec<Line>) -> Self {
        Self {
            id: Uuid::new_v4().to_string(),
            project: project.name.clone(),
            language: language.tag().to_owned(),
            title: shortened(&one_line(title), MAX_TITLE_CHARS),
            lines,
            incidents: Vec::new(),
            html: None,
            reached: Vec::new(),
        }
    }

    /// Mail shows `html` in place of the lines.
    pub fn with_html(self, html: String) -> Self {
        Self { html: Some(html), ..self }
    }

    pub fn notice(&self, channel: &str) -> NewNotice {
        NewNotice { channel: channel.to_owned(), title: self.title.clone(), content: self.content() }
    }

    pub(crate) fn content(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Every line, whole.
    pub(crate) fn plain_text(&self) -> String {
        let parts = |line: &Line| line.label.iter().chain([&line.text]).chain(&line.link).join(" ");
        self.lines.iter().map(|line| one_line(&parts(line))).join("\n")
    }

    pub(crate) fn language(&self) -> Language {
        self.language.parse().unwrap_or_default()
    }
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}
