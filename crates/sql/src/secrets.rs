//! Passwords that are written out in SQL. Messages travel further than scripts do: to logs and merge requests.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// `text` with a star for each byte of a password, so that every position in it stays what it was.
pub(crate) fn hide_passwords(text: &str) -> Cow<'_, str> {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"(?-u:(?i)passw(?:or)?d|pwd|secret|(?:secret|access)[._]?key|identified\s+by)";
        let quoted = format!(r#"{name}(?:['"]?\s*[=:]|['"]\s*,|\s)\s*['"]([^'"]+)"#);
        let bare = format!(r#"{name}=([^'"\s&;,)]+)|://[^/:@\s]+:([^/@\s'"]+)@"#);
        Regex::new(&format!("{quoted}|{bare}")).expect("the pattern is valid")
    });
    PASSWORD.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
        [&text[whole.start()..secret.start()], &"*".repeat(secret.len()), &text[secret.end()..whole.end()]].concat()
    })
}
