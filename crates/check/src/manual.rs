//! Rules' doc comments as pages.

use itertools::Itertools;
use terrace_messages::{Language, Message, message};
use terrace_sql::{Diagnostic, nearest};

use crate::Manual;
use crate::rules::{self, GROUPS};

const CHINESE_MARK: &str = "中文：";

/// Each section of examples, with the key of its heading.
const SECTIONS: [(&str, &str); 3] =
    [("Given", "manual-given"), ("Reported", "manual-reported"), ("Accepted", "manual-accepted")];

/// A fenced block of a page.
pub(crate) struct Example {
    language: &'static str,
    pub path: &'static str,
    pub text: String,
}

impl Manual {
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        rules::all().map(|(_, rule)| rule.manual()).find(|manual| manual.name == name)
    }

    pub(crate) fn named(name: &str, language: Language) -> Result<&'static Self, Diagnostic> {
        Self::find(name).ok_or_else(|| {
            Diagnostic::new(message!("no-such-rule", rule = name).text(language))
                .help(Self::suggestion(name).text(language))
        })
    }

    /// The way out for a name that is no rule's.
    pub(crate) fn suggestion(name: &str) -> Message {
        let near = nearest(name, rules::all().map(|(_, rule)| rule.manual().name));
        near.map_or_else(|| message!("no-such-rule-help"), |near| message!("name-meant", name = near))
    }

    fn text(&self) -> impl Iterator<Item = &'static str> {
        self.lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line))
    }

    /// The paragraphs before the examples.
    pub(crate) fn prose(&self, language: Language) -> Vec<String> {
        let lines = self.text().take_while(|line| !line.starts_with("# ")).join("\n");
        let paragraphs = lines.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty());
        let spoken = paragraphs.filter_map(|paragraph| match (paragraph.strip_prefix(CHINESE_MARK), language) {
            (Some(chinese), Language::Chinese) => Some(chinese.to_owned()),
            (None, Language::English) => Some(paragraph.to_owned()),
            _ => None,
        });
        spoken.collect()
    }

    /// The first sentence.
    pub(crate) fn summary(&self, language: Language) -> String {
        let first = self.prose(language).into_iter().next().unwrap_or_default();
        match language {
            Language::English => first.replace('\n', " ").split_inclusive(". ").take(1).map(str::trim).collect(),
            Language::Chinese => first.replace('\n', "").split_inclusive('。').take(1).collect(),
        }
    }

    pub(crate) fn examples(&self, section: &str) -> Vec<Example> {
        let mut lines = self.text().skip_while(|line| line.strip_prefix("# ") != Some(section)).skip(1);
        let mut examples = Vec::new();
        while let Some(line) = lines.next().filter(|line| !line.starts_with("# ")) {
            let Some(info) = line.strip_prefix("```") else { continue };
            let (language, path) = info.split_once(' ').unwrap_or((info, "job.sql"));
            let text = lines.by_ref().take_while(|line| *line != "```").flat_map(|line| [line, "\n"]).collect();
            examples.push(Example { language, path, text });
        }
        examples
    }

    /// In Markdown, which a terminal shows well enough.
    fn example_paragraphs(&self, language: Language) -> Vec<String> {
        let mut paragraphs = Vec::new();
        for (section, heading) in SECTIONS {
            for Example { language: fence, path, text } in self.examples(section) {
                let heading = message!(heading, path = path).text(language);
                paragraphs.push(match text.is_empty() {
                    true => format!("{heading} {}", message!("manual-deleted").text(language)),
                    false => format!("{heading}\n```{fence}\n{text}```"),
                });
            }
        }
        paragraphs
    }
}

/// A rule's page, or with no name a line on every rule.
pub fn explain(rule: Option<&str>, language: Language) -> Result<String, Diagnostic> {
    let Some(name) = rule else {
        let line = |it: &Manual| format!("{:24}{:9}{}\n", it.name, it.severity.name(), it.summary(language));
        return Ok(rules::all().map(|(_, rule)| line(rule.manual())).collect());
    };
    let manual = Manual::named(name, language)?;
    let title = message!("manual-title", rule = name, severity = manual.severity.name()).text(language);
    Ok([vec![title], manual.prose(language), manual.example_paragraphs(language)].concat().join("\n\n") + "\n")
}

/// The text of docs/rules.md.
pub fn reference() -> String {
    let manuals = |group: &'static rules::Group| group.rules.iter().map(|rule| rule.manual());
    let mut paragraphs = vec![
        "# Rules of `terrace check`".to_owned(),
        "`terrace check --explain RULE` prints the same pages. [Checking a change](check.md) says how to set a rule's \
         severity and how to\nleave a finding be. The examples are run as tests, under `preset: onedata`."
            .to_owned(),
        "<!-- Made from the doc comments in crates/check/src/rules. TERRACE_BLESS=1 scripts/test rewrites it. -->"
            .to_owned(),
    ];
    let rows = GROUPS.iter().flat_map(|group| manuals(group).map(move |it| (group.title, it))).map(|(group, it)| {
        format!("| {group} | [`{0}`](#{0}) | {1} | {2} |", it.name, it.severity.name(), it.summary(Language::English))
    });
    paragraphs.push(format!("| Group | Rule | Default | What it does |\n|---|---|---|---|\n{}", rows.format("\n")));
    for group in GROUPS {
        paragraphs.push(format!("## {}", group.title));
        for manual in manuals(group) {
            paragraphs.push(format!("### {}", manual.name));
            paragraphs.extend(Language::ALL.into_iter().flat_map(|language| manual.prose(language)));
            paragraphs.extend(manual.example_paragraphs(Language::English));
        }
    }
    paragraphs.join("\n\n") + "\n"
}
