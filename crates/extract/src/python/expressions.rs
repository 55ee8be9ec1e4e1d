//! Expressions to values.

use super::strings;
use super::value::{Arguments, Value};
use super::{Code, Python};
use crate::collector::{Step, Stop, digest};
use crate::text::{Text, is_name};
use crate::ways::Branching;

/// Holds a value while it is one of several.
const CHOICE: &str = "?";

impl<'t> Python<'_, 't, '_> {
    pub(super) fn optional(&mut self, code: Option<Code<'t>>) -> Step<Value<'t>> {
        code.map_or(Ok(Value::Unknown), |code| self.evaluate(code))
    }

    /// Chains of `+` and of method calls nest to the left, however long they are, so they are walked in a loop.
    pub(super) fn evaluate(&mut self, code: Code<'t>) -> Step<Value<'t>> {
        let (mut chain, mut start) = (Vec::new(), code);
        while let Some(inner) = match start.kind() {
            "binary_operator" => start.field("left"),
            "attribute" => start.field("object"),
            "subscript" => start.field("value"),
            "call" => start.field("function").map(|function| function.field("object").unwrap_or(function)),
            _ => None,
        } {
            chain.push(std::mem::replace(&mut start, inner));
        }
        self.nested(|python| {
            let mut value = python.operand(start)?;
            for link in chain.into_iter().rev() {
                python.out.spend(value.weight())?;
                value = python.follow(link, value)?;
            }
            python.out.spend(value.weight())?;
            Ok(value)
        })
    }

    fn follow(&mut self, link: Code<'t>, value: Value<'t>) -> Step<Value<'t>> {
        match link.kind() {
            "attribute" => self.attribute(&value, link.field_source("attribute")),
            "call" => self.call(link, value),
            "subscript" => {
                let index = link.field("subscript");
                let (key, entries) = (self.optional(index)?, value.entries());
                let position = key.known().and_then(|key| key.parse::<usize>().ok());
                Ok(match (key.known(), index) {
                    (Some(key), _) => value
                        .get(key)
                        .or(position.and_then(|at| entries.get(at)).map(|(_, it)| it))
                        .cloned()
                        .unwrap_or_default(),
                    // Any of them. Lists of one length that share an index stay in step.
                    (None, Some(index)) if index.kind() == "identifier" && !entries.is_empty() => {
                        entries[self.ways.pick(digest((index.source(), entries.len())), entries.len())?].1.clone()
                    }
                    _ => Value::Unknown,
                })
            }
            _ => self.operate(link, value),
        }
    }

    /// `left + right` and `left % right`, also before an `=`.
    fn operate(&mut self, code: Code<'t>, left: Value<'t>) -> Step<Value<'t>> {
        let right = self.optional(code.field("right"))?;
        let name = |side| label(code.field(side));
        let is_string = |value: &Value| {
            value.as_text().is_some_and(|text| text.parse::<f64>().is_err() && text.unknown_name().is_none())
        };
        Ok(match (code.field_source("operator").trim_end_matches('='), &left) {
            ("+", Value::Items(_)) => Value::items([left.entries(), right.entries()].concat()),
            ("+", _) if is_string(&left) || is_string(&right) => {
                Value::Text(Text::joined([&self.text(&left, name("left")), &self.text(&right, name("right"))], ""))
            }
            ("%", Value::Text(format)) if is_string(&left) => {
                let args = match (&right, code.field("right").filter(|right| right.kind() == "tuple")) {
                    (_, Some(tuple)) => self.labelled(right.elements(), &tuple.children()),
                    (Value::Items(_), None) => Arguments { listed: right.elements(), named: strings::pairs(&right) },
                    _ => self.labelled(vec![right], code.field("right").as_slice()),
                };
                Value::Text(strings::percent(format, &args).ok_or(Stop::TooMuch)?)
            }
            _ => Value::Unknown,
        })
    }

    /// The values, with each unknown one named after the expression that gave it.
    fn labelled(&self, values: Vec<Value<'t>>, codes: &[Code]) -> Arguments<'t> {
        let named = values
            .iter()
            .enumerate()
            .map(|(index, value)| Value::Text(self.text(value, label(codes.get(index).copied()))));
        Arguments { listed: named.collect(), named: Vec::new() }
    }

    /// The value as a string. If it is not known, the project's value for `name`, or else `${name}`.
    pub(super) fn text(&self, value: &Value, name: &str) -> Text {
        value.as_text().filter(|text| !text.is_nameless()).cloned().unwrap_or_else(|| self.out.outside_value(name))
    }

    fn operand(&mut self, code: Code<'t>) -> Step<Value<'t>> {
        let inner = code.children();
        Ok(match code.kind() {
            "identifier" => self.variable(code.source())?,
            "integer" | "float" => Value::plain(code.source()),
            "none" => Value::None,
            "string" => Value::Text(self.string(code)?),
            "concatenated_string" => Value::Text(Text::joined(
                &inner.into_iter().map(|part| self.string(part)).collect::<Step<Vec<_>>>()?,
                "",
            )),
            "list" | "tuple" | "set" | "expression_list" => Value::list(self.arguments(&inner)?.listed),
            "dictionary" => self.arguments(&inner)?.into_dictionary(),
            "parenthesized_expression" | "await" => self.optional(inner.last().copied())?,
            "assignment" | "augmented_assignment" | "named_expression" | "as_pattern" => {
                let target = code.field("left").or(code.field("name")).or(code.field("alias"));
                let value = match code.kind() {
                    "augmented_assignment" => self.optional(target).and_then(|old| self.operate(code, old))?,
                    "as_pattern" => self.optional(inner.first().copied())?,
                    _ => self.optional(code.field("right").or(code.field("value")))?,
                };
                target.map_or(Ok(()), |target| self.assign(target, value.clone()))?;
                value
            }
            "conditional_expression" | "boolean_operator" => {
                let holds = if let [_, test, _] = inner[..] {
                    self.holds(test)?.filter(|_| self.rounds.depth > 0)
                } else {
                    None
                };
                let sides =
                    [inner.first().filter(|_| holds != Some(false)), inner.last().filter(|_| holds != Some(true))];
                let values = sides.into_iter().flatten().map(|side| self.evaluate(*side)).collect::<Step<_>>()?;
                self.one_of(values)?
            }
            "list_comprehension" | "generator_expression" => {
                let clauses: Vec<_> = inner.iter().copied().filter(|clause| clause.kind() == "for_in_clause").collect();
                let (Some(body), [clause]) = (code.field("body"), &clauses[..]) else { return Ok(Value::Unknown) };
                let mut values = Vec::new();
                self.each_round(*clause, |python| {
                    let test = inner
                        .iter()
                        .find(|clause| clause.kind() == "if_clause")
                        .and_then(|clause| clause.children().pop());
                    if test.map(|test| python.holds(test)).transpose()?.flatten() != Some(false) {
                        values.push(python.evaluate(body)?);
                    }
                    Ok(())
                })?;
                Value::list(values)
            }
            _ => {
                inner.into_iter().try_for_each(|child| self.evaluate(child).map(drop))?;
                Value::Unknown
            }
        })
    }

    fn variable(&mut self, name: &str) -> Step<Value<'t>> {
        let own = self.ways.get(name)?.cloned();
        let outside = || Some(self.out.outside_value(name)).filter(|value| value.unknown_name() != Some(name));
        Ok(own.or_else(|| outside().map(Value::Text)).unwrap_or_else(|| Value::foreign(name, None)))
    }

    pub(super) fn attribute(&mut self, object: &Value<'t>, name: &str) -> Step<Value<'t>> {
        Ok(match object {
            Value::Instance | Value::Definition(_) => {
                self.ways.get(&format!("self.{name}"))?.cloned().unwrap_or_else(|| Value::foreign(name, None))
            }
            Value::Foreign(module) if self.modules.iter().any(|own| own.name == module.origin) => {
                self.variable(name)?
            }
            Value::Foreign(object) => Value::foreign(&format!("{}.{name}", object.origin), object.database.clone()),
            Value::Frame(_) if name == "write" => object.clone(),
            _ => Value::foreign(name, None),
        })
    }

    /// Each of the values in turn. Unknown ones are passed over if there are others.
    pub(super) fn one_of(&mut self, mut values: Vec<Value<'t>>) -> Step<Value<'t>> {
        if values.iter().any(|value| !matches!(value, Value::Foreign(_) | Value::Unknown | Value::None)) {
            values.retain(|value| !matches!(value, Value::Foreign(_) | Value::Unknown | Value::None));
        }
        if values.len() < 2 {
            return Ok(values.pop().unwrap_or_default());
        }
        self.branch(values.len(), |python, index| {
            python.set(CHOICE, values[index].clone());
            Ok(true)
        })?;
        Ok(self.ways.get(CHOICE)?.cloned().unwrap_or_default())
    }

    /// Those of a call, or the items of a list or a dictionary.
    pub(super) fn arguments(&mut self, codes: &[Code<'t>]) -> Step<Arguments<'t>> {
        let mut args = Arguments::default();
        for code in codes {
            match code.kind() {
                "keyword_argument" => {
                    args.named.push((code.field_source("name").to_owned(), self.optional(code.field("value"))?))
                }
                "pair" => {
                    let key = self.optional(code.field("key"))?.text("key()").to_string();
                    args.named.push((key, self.optional(code.field("value"))?));
                }
                "list_splat" => args.listed.extend(self.optional(code.children().pop())?.elements()),
                "dictionary_splat" if code.source().ends_with("locals()") || code.source().ends_with("vars()") => {}
                "dictionary_splat" => args.named.extend(strings::pairs(&self.optional(code.children().pop())?)),
                _ => args.listed.push(self.evaluate(*code)?),
            }
        }
        Ok(args)
    }

    fn string(&mut self, code: Code<'t>) -> Step<Text> {
        let (mut text, mut prefix) = (Text::default(), String::new());
        for part in code.children() {
            match part.kind() {
                "string_start" => prefix = part.source().to_lowercase(),
                "string_content" => text.push(&strings::content(&part.text.slice(part.node.byte_range()), &prefix)),
                "interpolation" => {
                    let expression = part.field("expression");
                    let value = self.optional(expression)?;
                    let quote = if part.field_source("type_conversion") == "!r" { "'" } else { "" };
                    text.push_at(quote, part.place());
                    text.push(&strings::padded(
                        self.text(&value, label(expression)),
                        part.field_source("format_specifier").trim_start_matches(':'),
                    ));
                    text.push_str(quote);
                }
                _ => {}
            }
        }
        Ok(text)
    }

    /// `"…".format(…)`. A field that no argument fills is a variable, as with `**locals()`.
    pub(super) fn format(&mut self, format: &Text, args: Arguments<'t>, codes: &[Code]) -> Step<Text> {
        let Arguments { listed, named } = args;
        let mut args = Arguments { named, ..self.labelled(listed, codes) };
        for name in strings::field_names(format) {
            self.out.spend(args.named.len())?;
            if args.named(&[name]).is_none() {
                args.named.push((name.to_owned(), self.variable(name)?));
            }
        }
        for (name, value) in args.named.iter_mut().filter(|(_, value)| !matches!(value, Value::Items(_))) {
            *value = Value::Text(self.text(value, name));
        }
        strings::format(format, &args).ok_or(Stop::TooMuch)
    }
}

/// The name for an expression whose value is not known. Never its source, which may hold a password.
fn label(code: Option<Code<'_>>) -> &str {
    let code = code.map(|code| match code.field("arguments").filter(|_| code.field_source("function") == "str") {
        Some(arguments) => arguments.children().pop().unwrap_or(code),
        None => code,
    });
    let name = code.map_or("", |code| code.field("attribute").unwrap_or(code).source());
    if name.len() < 128 && is_name(name) { name } else { "value()" }
}
