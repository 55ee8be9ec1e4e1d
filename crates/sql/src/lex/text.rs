//! What string and number literals stand for.

use super::{inside, is_word, word_length};
use crate::dialect::RUN;

/// The value of a string literal, given with its quotes.
pub(super) fn unescape(literal: &str) -> String {
    let quote = if literal.starts_with('"') { '"' } else { '\'' };
    let mut rest = inside(literal);
    let mut value = String::with_capacity(rest.len());
    while let Some(at) = rest.find(['\\', quote]) {
        value.push_str(&rest[..at]);
        let escaped = &rest[at + 1..];
        let (character, length) = numeric_escape(escaped).unwrap_or_else(|| {
            let written = escaped.chars().next().unwrap_or(quote);
            // These two keep their backslash, which LIKE needs.
            if matches!(written, '%' | '_') {
                value.push('\\');
            }
            (letter_escape(written), written.len_utf8())
        });
        value.push(character);
        rest = escaped.get(length..).unwrap_or_default();
    }
    value + rest
}

fn letter_escape(written: char) -> char {
    match written {
        '0' => '\0',
        'b' => '\u{8}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'Z' => '\u{1a}',
        itself => itself,
    }
}

/// `\001`, `\u4e2d`, `\U0001F600` or a pair of surrogates, and its length after the first backslash.
fn numeric_escape(text: &str) -> Option<(char, usize)> {
    let number = |start: usize, length: usize, radix: u32| {
        let digits = text.get(start..start + length).filter(|digits| digits.chars().all(|c| c.is_digit(radix)))?;
        u32::from_str_radix(digits, radix).ok()
    };
    let surrogates = || {
        let pair = [number(1, 4, 16)? as u16, number(7, 4, 16).filter(|_| text.get(5..7) == Some("\\u"))? as u16];
        Some((char::decode_utf16(pair).next()?.ok()?, 11))
    };
    match text.as_bytes().first()? {
        b'0' | b'1' => Some((char::from_u32(number(0, 3, 8)?)?, 3)),
        b'U' => Some((char::from_u32(number(1, 8, 16)?)?, 9)),
        // Java writes half of a pair as a question mark.
        b'u' => char::from_u32(number(1, 4, 16)?).map(|c| (c, 5)).or_else(surrogates).or(Some(('?', 5))),
        _ => None,
    }
}

/// The length of the number that `text` starts with, type suffix included. `7d_amount` is a name, not a number.
pub(super) fn number_length(text: &str) -> Option<usize> {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(0);
    let mantissa = if text[whole..].starts_with('.') { digits(whole + 1) } else { whole };
    if whole == 0 && mantissa <= 1 {
        return None;
    }
    let end = match &text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(mantissa + 2),
        [b'e' | b'E', b'0'..=b'9', ..] => digits(mantissa + 1),
        _ => mantissa,
    };
    let suffix = &text[end..end + word_length(&text[end..], &RUN)];
    let is_type = ["", "y", "s", "l", "f", "d", "bd"].iter().any(|known| known.eq_ignore_ascii_case(suffix));
    // With a point or a sign in it, it cannot be a name; the parser refuses its suffix.
    (is_type || !text[..end].chars().all(is_word)).then_some(end + suffix.len())
}
