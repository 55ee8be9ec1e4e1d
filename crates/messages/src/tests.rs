use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement};
use regex::Regex;

use crate::{Language, Message};

/// Each key with the arguments that it prints. One that only chooses a plural is of no use in Chinese.
fn keys(language: Language) -> BTreeMap<&'static str, BTreeSet<&'static str>> {
    let mut keys = BTreeMap::new();
    for &file in language.files() {
        let resource = fluent_syntax::parser::parse(file).unwrap_or_else(|(_, mistakes)| {
            panic!("{:?}: {}", mistakes[0].kind, &file[mistakes[0].slice.clone().unwrap_or_default()])
        });
        for entry in resource.body {
            let Entry::Message(message) = entry else { continue };
            let mut arguments = BTreeSet::new();
            message.value.iter().for_each(|pattern| add_arguments(pattern, &mut arguments));
            assert!(keys.insert(message.id.name, arguments).is_none(), "`{}` is there twice", message.id.name);
        }
    }
    keys
}

fn add_arguments<'a>(pattern: &Pattern<&'a str>, arguments: &mut BTreeSet<&'a str>) {
    for element in &pattern.elements {
        let PatternElement::Placeable { expression } = element else { continue };
        match expression {
            Expression::Select { variants, .. } => variants.iter().for_each(|it| add_arguments(&it.value, arguments)),
            Expression::Inline(InlineExpression::VariableReference { id }) => _ = arguments.insert(id.name),
            Expression::Inline(_) => {}
        }
    }
}

#[test]
fn both_languages_have_the_same_keys_and_arguments() {
    let [english, chinese] = Language::ALL.map(|language| keys(language).into_iter().collect::<BTreeSet<_>>());
    let different: Vec<_> = english.symmetric_difference(&chinese).collect();
    assert!(different.is_empty(), "{different:#?}");
}

#[test]
fn every_key_that_the_code_spells_out_exists() {
    let (keys, call) = (keys(Language::English), Regex::new(r#"\bmessage!\(\s*"([^"]+)""#).unwrap());
    let mut calls = 0;
    for entry in ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()) {
        let file = entry.unwrap().into_path();
        if file.extension().is_some_and(|extension| extension == "rs") {
            for found in call.captures_iter(&std::fs::read_to_string(&file).unwrap()) {
                assert!(keys.contains_key(&found[1]), "{} asks for `{}`", file.display(), &found[1]);
                calls += 1;
            }
        }
    }
    assert!(calls > 0);
}

#[test]
fn arguments_are_worded_in_the_language_and_users_text_stays_as_it_is() {
    let list = Message::list(["{ $a }", "乙", "c", "d"].map(Message::verbatim), 2);
    assert_eq!(Message::list(["a"], 2).text(Language::English), "a");
    assert_eq!(list.text(Language::English), "{ $a }, 乙 and 2 more");
    assert_eq!(list.text(Language::Chinese), "{ $a }、乙 及另外 2 个");
}

#[test]
fn a_locale_names_its_language() {
    for locale in ["zh", "zh-CN", "ZH_cn.GBK", "zh-Hans-CN"] {
        assert_eq!(locale.parse(), Ok(Language::Chinese));
    }
    assert_eq!("en_US.UTF-8".parse(), Ok(Language::English));
    assert!("zhx".parse::<Language>().is_err());
}
