//! A mistake, shown to the person who must fix it.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Span;
use crate::secrets::hide_passwords;

const REACH_BYTES: usize = 2048;

/// Prints as a compiler would: `error: cause`, file and line, an excerpt, and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
    related: Box<[(Span, String)]>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, help: None, related: Box::default() }
    }

    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub fn help(self, text: impl Into<String>) -> Self {
        Self { help: Some(text.into()), ..self }
    }

    /// Shows another place that has a part in the mistake.
    pub fn also(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: self.related.into_iter().chain([(span, label.into())]).collect(), ..self }
    }

    /// The same text, headed `warning:`.
    pub fn as_warning(&self) -> String {
        self.render(Level::WARNING)
    }

    fn render(&self, level: Level<'_>) -> String {
        let mut group = Group::with_title(level.primary_title(&self.message))
            .elements(self.span.iter().map(|span| excerpt(span, AnnotationKind::Primary, None)))
            .elements(self.related.iter().map(|(span, label)| excerpt(span, AnnotationKind::Context, Some(label))));
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}

/// The first line of a span, which is enough to find the rest by.
pub fn excerpt<'a>(
    span: &'a Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let text = &span.source.text;
    let at = text.floor_char_boundary(span.range.start);
    // Far more than is shown. Without a bound, many mistakes on one long line would take quadratic time.
    let [from, to] = [at.saturating_sub(REACH_BYTES), at + REACH_BYTES].map(|end| text.floor_char_boundary(end));
    let start = text[from..at].rfind('\n').map_or(from, |newline| from + newline + 1);
    let line = text[start..to].lines().next().unwrap_or_default();
    let within = |offset: usize| line.floor_char_boundary(offset.max(at) - start);
    Snippet::source(hide_passwords(line))
        .line_start(span.line())
        .path(Some(span.source.path.as_str()).filter(|path| !path.is_empty()))
        .annotation(kind.span(within(at)..within(span.range.end)).label(label))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Level::ERROR))
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed = length.div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed && distance < length)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
