//! Users' text, kept as text in Markdown.

/// Escapes what could start markup, a link or a mention, and leaves `ods.ods_order` as it is.
pub fn markdown_text(plain: &str) -> String {
    let mut escaped = String::with_capacity(plain.len());
    for (at, character) in plain.char_indices() {
        let (before, after) = (&plain[..at], &plain[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '#' => true,
            '_' => !before.ends_with(char::is_alphanumeric) || !after.starts_with(char::is_alphanumeric),
            ':' => after.starts_with("//"),
            '-' | '+' => before.trim_start().is_empty(),
            '.' | ')' if after.starts_with(' ') && before.trim_start().chars().all(|c| c.is_ascii_digit()) => true,
            '.' => before.ends_with("www"),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(if character.is_control() { ' ' } else { character });
        // A backslash does not keep a name from being notified; a joiner does.
        escaped.extend((character == '@').then_some('\u{2060}'));
    }
    escaped
}
