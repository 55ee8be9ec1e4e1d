//! `pattern`: the whole value matches a regex, or has one of the named formats.

use std::iter::successors;

use itertools::Itertools;
use terrace_catalog::Pattern;
use terrace_sql::Column;

use super::row_test::{RowTest, unfit};
use crate::sql::as_text;
use crate::sql::dates::is_spelled;
use crate::sql::regex::matches;

const DIGITS: &str = "0123456789";

pub fn test(column: &Column, pattern: &Pattern) -> Result<RowTest, String> {
    let text = as_text(column).ok_or_else(|| unfit(column, "text"))?;
    let good = match pattern {
        Pattern::Regex(regex) => matches(&text, regex)?,
        Pattern::CnId => cn_id(&text)?,
        Pattern::CnUscc => cn_uscc(&text)?,
        Pattern::CnMobile => matches(&text, r"1[3-9]\d{9}")?,
        Pattern::Email => matches(&text, r"[^@ ]+@[^@ .]+(\.[^@ .]+)+")?,
        Pattern::BankCard => bank_card(&text)?,
        Pattern::Date(format) => is_spelled(&text, &format.to_string()),
    };
    Ok(RowTest::of(column, good))
}

pub fn expectation(column: &str, pattern: &Pattern) -> String {
    match pattern {
        Pattern::Regex(regex) => format!("{column} to match {regex}"),
        Pattern::CnId => format!("{column} to be a resident ID number"),
        Pattern::CnUscc => format!("{column} to be a unified social credit code"),
        Pattern::CnMobile => format!("{column} to be a mobile number"),
        Pattern::Email => format!("{column} to be an email address"),
        Pattern::BankCard => format!("{column} to be a bank card number"),
        Pattern::Date(format) => format!("{column} to be a date spelled {format}"),
    }
}

/// GB 11643: weighted by the powers of 2 from the right, the characters add up to 1 modulo 11.
fn cn_id(text: &str) -> Result<String, String> {
    // The small `x` stands 11 places after the capital, and so is worth the same.
    let sum = weighted_sum(text, powers(2, 11).take(18).map(|weight| ("0123456789X----------x", weight)));
    let birthday = is_spelled(&format!("substr({text}, 7, 8)"), "yyyyMMdd");
    Ok(format!("{} AND {sum} % 11 = 1 AND {birthday}", matches(text, r"\d{17}[\dXx]")?))
}

/// GB 32100: the first 17 characters weighted by the powers of 3, and the last, add up to 0 modulo 31.
fn cn_uscc(text: &str) -> Result<String, String> {
    const ALPHABET: &str = "0123456789ABCDEFGHJKLMNPQRTUWXY";
    let weights = powers(3, 31).take(17).chain([1]).collect_vec();
    let sum = weighted_sum(text, weights.into_iter().rev().map(|weight| (ALPHABET, weight)));
    Ok(format!("{} AND {sum} % 31 = 0", matches(text, &format!("[{ALPHABET}]{{18}}"))?))
}

/// Luhn: with every second digit from the right doubled, the digits add up to 0 modulo 10.
fn bank_card(text: &str) -> Result<String, String> {
    /// Each digit stands at the place that is the digit sum of its double.
    const DOUBLED: &str = "0516273849";
    let sum = weighted_sum(text, [(DIGITS, 1), (DOUBLED, 1)].into_iter().cycle().take(19));
    Ok(format!("{} AND {sum} % 10 = 0", matches(text, r"\d{12,19}")?))
}

fn powers(base: u32, modulus: u32) -> impl Iterator<Item = u32> {
    successors(Some(1), move |power| Some(power * base % modulus))
}

/// Each character is worth its place in that position's alphabet, times that position's weight. Positions count from
/// the right, and one before the text's start is worth 0.
fn weighted_sum(text: &str, positions: impl Iterator<Item = (&'static str, u32)>) -> String {
    let mut terms = positions.zip(1..).map(|((alphabet, weight), position)| {
        format!("(instr('{alphabet}', substr({text}, -{position}, 1)) - 1) * {weight}")
    });
    format!("({})", terms.join(" + "))
}
