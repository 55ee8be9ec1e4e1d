//! The page. Its styles are inline and its layout is tables, which is all that mail programs keep.

use askama::Template;
use terrace_messages::Language;

use crate::Report;
use crate::page::{Medium, Page, Tone, Voice};

#[derive(Template)]
#[template(path = "report/page.html", whitespace = "minimize")]
struct Html {
    page: Page,
    is_mail: bool,
}

impl Report {
    /// One file that needs nothing else. It shows a few of each breach's sample rows, masked as they were stored.
    pub fn html(&self, language: Language) -> String {
        self.page_for(Voice { language, medium: Medium::File })
    }

    /// The body of a mail: one column, shorter lists, captions without their charts, and no sample row.
    pub fn mail(&self, language: Language) -> String {
        self.page_for(Voice { language, medium: Medium::Mail })
    }

    fn page_for(&self, voice: Voice) -> String {
        Html { page: Page::new(self, voice), is_mail: voice.medium == Medium::Mail }.to_string()
    }
}

impl Tone {
    fn ink(self) -> &'static str {
        match self {
            Self::Bad => "#b42318",
            Self::Warning => "#9a5b00",
            Self::Good => "#17734a",
            Self::Plain => "#1c2630",
            Self::Faint => "#5d6b78",
        }
    }

    fn wash(self) -> &'static str {
        match self {
            Self::Bad => "#fdf0ee",
            Self::Warning => "#fdf6e7",
            Self::Good => "#ecf7f1",
            Self::Plain | Self::Faint => "#f2f5f8",
        }
    }

    fn bar(self) -> &'static str {
        match self {
            Self::Bad => "#d9594c",
            Self::Warning => "#e3a72f",
            Self::Good => "#4aa97c",
            Self::Plain | Self::Faint => "#8fa3b5",
        }
    }
}
