//! Something to say, before its language is chosen.

use std::borrow::Cow;

use fluent_bundle::{FluentArgs, FluentValue};

use crate::Language;

/// A [`Message`] from its key and arguments: `message!("list-and-more", items = names, more = 3)`.
#[macro_export]
macro_rules! message {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Message::new($key)$(.with(stringify!($name), $value))*
    };
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    key: Cow<'static, str>,
    arguments: Vec<(&'static str, Argument)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Text(String),
    /// It can choose a plural form. A measure that needs rounding or separators is passed as text.
    Count(i64),
    Message(Message),
    /// Joined by the language's comma.
    List(Vec<Argument>),
}

impl Message {
    pub fn new(key: impl Into<Cow<'static, str>>) -> Self {
        Self { key: key.into(), arguments: Vec::new() }
    }

    /// Text that is the same in every language.
    pub fn verbatim(text: impl Into<String>) -> Self {
        message!("verbatim", text = text.into())
    }

    /// The first `shown` of `items`, and how many more there are.
    pub fn list<T: Into<Argument>>(items: impl IntoIterator<Item = T>, shown: usize) -> Self {
        let mut items = items.into_iter();
        let first: Vec<T> = items.by_ref().take(shown).collect();
        message!("list-and-more", items = first, more = items.count())
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Argument>) -> Self {
        self.arguments.push((name, value.into()));
        self
    }

    /// Plain text: whoever puts it in a page escapes it.
    ///
    /// A key or an argument that is missing fails a debug build, and so a test. A release prints its name.
    pub fn text(&self, language: Language) -> String {
        let bundle = language.bundle();
        let pattern = bundle.get_message(&self.key).and_then(|message| message.value());
        debug_assert!(pattern.is_some(), "web/messages/{} has no `{}`", language.tag(), self.key);
        let Some(pattern) = pattern else { return self.key.to_string() };
        let arguments: FluentArgs = self.arguments.iter().map(|(name, value)| (*name, value.value(language))).collect();
        let mut mistakes = Vec::new();
        let text = bundle.format_pattern(pattern, Some(&arguments), &mut mistakes).into_owned();
        debug_assert!(mistakes.is_empty(), "`{}`: {mistakes:?}", self.key);
        text
    }
}

impl Argument {
    fn value(&self, language: Language) -> FluentValue<'_> {
        match self {
            Self::Count(count) => (*count).into(),
            _ => self.text(language).into(),
        }
    }

    fn text(&self, language: Language) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Count(count) => count.to_string().into(),
            Self::Message(message) => message.text(language).into(),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|item| item.text(language)).collect();
                items.join(&message!("list-comma").text(language)).into()
            }
        }
    }
}

macro_rules! argument_from {
    ($($from:ty),+ => |$value:ident| $argument:expr) => {$(
        impl From<$from> for Argument {
            fn from($value: $from) -> Self {
                $argument
            }
        }
    )+};
}

argument_from!(String => |text| Self::Text(text));
argument_from!(&String, &str => |text| Self::Text(text.into()));
argument_from!(i64 => |count| Self::Count(count));
argument_from!(i32, u32 => |count| Self::Count(count.into()));
argument_from!(u64, usize => |count| Self::Count(count.try_into().unwrap_or(i64::MAX)));
argument_from!(Message => |message| Self::Message(message));

impl<T: Into<Argument>> From<Vec<T>> for Argument {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
