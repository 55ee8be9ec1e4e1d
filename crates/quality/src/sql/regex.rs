//! Regexes in the small part of their syntax on which Rust and Java agree.
//!
//! The two differ on `\d`, `\w`, `\s`, `.`, `$`, case folding and named classes. So a regex is parsed once, here,
//! and written out again with nothing but explicit ranges, groups, repeats and the anchors `\A` and `\z`.

use itertools::Itertools;
use regex_syntax::ast::{self, Ast, ClassPerl, ClassPerlKind, ClassSetItem};
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use terrace_sql::quote_text;

/// The condition that the whole of `text` matches.
pub fn matches(text: &str, regex: &str) -> Result<String, String> {
    Ok(format!("{text} RLIKE {}", quote_text(&portable(regex)?)))
}

fn portable(regex: &str) -> Result<String, String> {
    let tree = ast::parse::Parser::new().parse(regex).map_err(|cause| cause.to_string())?;
    let Ok(classes) = ast::visit(&tree, PerlClasses::default());
    let mut ascii = regex.to_owned();
    for class in classes.iter().rev() {
        let members = match class.kind {
            ClassPerlKind::Digit => "0-9",
            ClassPerlKind::Space => r"\t-\r\x20",
            ClassPerlKind::Word => "0-9A-Za-z_",
        };
        let negation = if class.negated { "^" } else { "" };
        ascii.replace_range(class.span.start.offset..class.span.end.offset, &format!("[{negation}{members}]"));
    }
    let meaning = regex_syntax::parse(&ascii).map_err(|cause| cause.to_string())?;
    Ok(format!(r"\A{}\z", write(&meaning)?))
}

/// What it writes can stand beside anything else without brackets.
fn write(regex: &Hir) -> Result<String, String> {
    let all = |parts: &[Hir]| parts.iter().map(write).collect::<Result<Vec<_>, _>>();
    Ok(match regex.kind() {
        HirKind::Empty => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().map(character).collect(),
        HirKind::Class(Class::Unicode(class)) => set(class.iter().map(|range| (range.start(), range.end()))),
        HirKind::Class(Class::Bytes(class)) => {
            set(class.iter().map(|range| (range.start().into(), range.end().into())))
        }
        HirKind::Look(Look::Start) => r"\A".to_owned(),
        HirKind::Look(Look::End) => r"\z".to_owned(),
        HirKind::Look(_) => {
            return Err(
                r"engines disagree on `\b`, and on `^` and `$` under `(?m)`; write the regex without them".into()
            );
        }
        HirKind::Repetition(repeat) => {
            let max = repeat.max.map(|max| max.to_string()).unwrap_or_default();
            format!("(?:{}){{{},{max}}}", write(&repeat.sub)?, repeat.min)
        }
        HirKind::Capture(group) => write(&group.sub)?,
        HirKind::Concat(parts) => all(parts)?.concat(),
        HirKind::Alternation(choices) => format!("(?:{})", all(choices)?.join("|")),
    })
}

fn set(ranges: impl Iterator<Item = (char, char)>) -> String {
    match ranges.map(|(first, last)| format!("{}-{}", character(first), character(last))).join("") {
        none if none.is_empty() => format!("[^{}-{}]", character(char::MIN), character(char::MAX)),
        ranges => format!("[{ranges}]"),
    }
}

fn character(character: char) -> String {
    if character.is_ascii_alphanumeric() { character.into() } else { format!(r"\x{{{:X}}}", u32::from(character)) }
}

/// Finds `\d`, `\s`, `\w` and their negations, in the order written.
#[derive(Default)]
struct PerlClasses(Vec<ClassPerl>);

impl ast::Visitor for PerlClasses {
    type Output = Vec<ClassPerl>;
    type Err = std::convert::Infallible;

    fn finish(self) -> Result<Self::Output, Self::Err> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Self::Err> {
        if let Ast::ClassPerl(class) = node {
            self.0.push((**class).clone());
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Self::Err> {
        if let ClassSetItem::Perl(class) = item {
            self.0.push(class.clone());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn the_whole_value_must_match_and_classes_are_ascii() {
        let cases = [
            ("we|app", "app", "web"),
            (r"\d*", "", "１２"),
            (r"\d+", "12", "12\n"),
            (r"^\d+$", "12", "12\n"),
            (r"[\w.]+", "a_1.b", "客户"),
            (r"\D", "１", "1"),
            (r"[^\s]", "\u{3000}", "\u{b}"),
            (r"\\d", r"\d", "1"),
            (r"\p{Han}{2,}", "客户", "客a"),
            ("(?i)(?P<name>ab)c", "ABC", "abcc"),
            ("(?x) a b # a comment", "ab", "a b"),
            ("a.", "a😀", "a\n"),
            ("b|[a&&b]", "b", "a"),
        ];
        for (regex, good, bad) in cases {
            let written = Regex::new(&portable(regex).unwrap()).unwrap();
            assert!(written.is_match(good) && !written.is_match(bad), "{regex} became {written}");
        }
    }

    #[test]
    fn what_engines_disagree_on_is_refused() {
        assert!(portable(r"\bx").unwrap_err().contains(r"`\b`"));
        assert!(portable("(?m)^x").unwrap_err().contains("(?m)"));
    }

    #[test]
    fn on_ascii_text_a_regex_keeps_its_meaning() {
        let pieces = [
            "a", "B", "1", r"\d", r"\W", r"\s", ".", "[^a]", r"[\d-]", "|", "(", ")", "*", "+?", "{1,2}", "^", "$",
            "(?i)",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut matched = 0;
        for _ in 0..400 {
            let regex: String = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let (Ok(_), Ok(original)) = (regex_syntax::parse(&regex), Regex::new(&format!("^(?:{regex})$"))) else {
                continue;
            };
            let written = Regex::new(&portable(&regex).unwrap()).unwrap();
            for _ in 0..30 {
                let text: String =
                    (0..random.usize(..4)).filter_map(|_| random.choice("aAbB1- \n".chars().collect_vec())).collect();
                assert_eq!(written.is_match(&text), original.is_match(&text), "{regex} on {text:?}");
                matched += usize::from(written.is_match(&text));
            }
        }
        assert!(matched > 100);
    }
}
