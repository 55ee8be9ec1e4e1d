//! Jinja templates, as Airflow renders them: `{{ }}`, `{# #}`, and the tags `if`, `for` and `set`.

use crate::collector::{Collector, Step, is_secret};
use crate::text::{Text, is_name};

enum Node<'t> {
    Text(&'t str),
    Value(&'t str),
    Set(&'t str, &'t str),
    /// An `else` has an empty test.
    If(Vec<(&'t str, Vec<Node<'t>>)>),
    For(&'t str, &'t str, Vec<Node<'t>>),
}

/// A lone `{{ x }}` needs no rendering: the SQL parser takes it for a variable.
pub fn has_tags(text: &str) -> bool {
    // Most files have no brace at all, and one byte is the fastest thing to look for.
    text.match_indices('{').any(|(at, _)| text[at + 1..].starts_with(['%', '#']))
        && (text.contains("%}") || text.contains("#}"))
}

/// One text for each arm of the longest `if`, so that every arm is in one of them.
pub fn render(template: &Text, given: &[(String, String)], out: &mut Collector) -> Step<Vec<Text>> {
    let mut parser = Parser { rest: template, out, most_arms: 1, unclosed: [false; 3] };
    let mut nodes = Vec::new();
    while !parser.rest.is_empty() {
        nodes.extend(parser.block()?.0);
    }
    (0..parser.most_arms)
        .map(|arm| {
            let mut renderer = Renderer { template, values: given.to_vec(), arm, out, text: Text::default() };
            renderer.block(&nodes).map(|()| renderer.text)
        })
        .collect()
}

const BRACKETS: [(&str, &str); 3] = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")];

struct Parser<'t, 'p, 'a> {
    rest: &'t str,
    out: &'p mut Collector<'a>,
    most_arms: usize,
    /// The brackets that are known to close nowhere further on.
    unclosed: [bool; 3],
}

impl<'t> Parser<'t, '_, '_> {
    /// The nodes up to the tag that ends them, and that tag's word and argument.
    fn block(&mut self) -> Step<(Vec<Node<'t>>, &'t str, &'t str)> {
        let mut nodes = Vec::new();
        while let Some((open, inner)) = self.tag(&mut nodes) {
            self.out.spend(0)?;
            let (word, argument) = inner.split_once(char::is_whitespace).unwrap_or((inner, ""));
            match (open, word) {
                ("{{", _) => nodes.push(Node::Value(inner)),
                ("{#", _) => {}
                (_, "elif" | "else" | "endif" | "endfor" | "endmacro") => return Ok((nodes, word, argument)),
                (_, "set") => nodes.extend(argument.split_once('=').map(|(name, value)| Node::Set(name.trim(), value))),
                (_, "macro") => drop(self.inner()?),
                (_, "for") => {
                    let (name, items) = argument.split_once(" in ").unwrap_or_default();
                    nodes.push(Node::For(name.trim(), items, self.inner()?.0));
                }
                (_, "if") => {
                    let (mut arms, mut test) = (Vec::new(), Some(argument));
                    while let Some(current) = test {
                        let (body, end, next) = self.inner()?;
                        arms.push((current.trim(), body));
                        test = ["elif", "else"].contains(&end).then_some(next);
                    }
                    self.most_arms = self.most_arms.max(arms.len());
                    nodes.push(Node::If(arms));
                }
                _ => {}
            }
        }
        Ok((nodes, "", ""))
    }

    fn inner(&mut self) -> Step<(Vec<Node<'t>>, &'t str, &'t str)> {
        self.out.enter()?;
        let block = self.block();
        self.out.leave();
        block
    }

    /// The next tag's bracket and content. The text before it goes to `nodes`.
    fn tag(&mut self, nodes: &mut Vec<Node<'t>>) -> Option<(&'static str, &'t str)> {
        let text = std::mem::take(&mut self.rest);
        for (at, _) in text.match_indices('{') {
            let Some(kind) = BRACKETS.iter().position(|(open, _)| text[at..].starts_with(open)) else { continue };
            let (open, close) = BRACKETS[kind];
            let start = text[at + 2..].trim_start_matches(['-', '+', ' ', '\n']);
            // `{{1,2},{3,4}}` is data, `'{%'` a pattern and `${#x}` the shell's.
            let is_tag = !text[..at].ends_with('$')
                && (open == "{#" || start.starts_with(|c: char| c.is_alphabetic() || c == '('));
            if self.unclosed[kind] || !is_tag {
                continue;
            }
            let Some((inner, rest)) = text[at + 2..].split_once(close) else {
                self.unclosed[kind] = true;
                continue;
            };
            nodes.push(Node::Text(&text[..at]));
            self.rest = rest;
            return Some((open, inner.trim_matches(['-', '+']).trim()));
        }
        nodes.push(Node::Text(text));
        None
    }
}

struct Renderer<'r, 'a> {
    template: &'r Text,
    values: Vec<(String, String)>,
    arm: usize,
    out: &'r mut Collector<'a>,
    text: Text,
}

impl Renderer<'_, '_> {
    fn block(&mut self, nodes: &[Node]) -> Step {
        for node in nodes {
            let before = self.text.weight();
            match node {
                Node::Text(text) => self.text.push(&self.template.part(text)),
                Node::Value(expression) => {
                    let value = self.value(expression);
                    self.text.push(&value.or_at(&self.template.part(expression).place(0)));
                }
                Node::Set(name, value) => {
                    let value =
                        if value.trim().starts_with('[') { value.to_string() } else { self.value(value).to_string() };
                    self.set(name, value);
                }
                Node::If(arms) => {
                    // Only a loop's own tests are decided, since they put commas and UNIONs between its rounds.
                    let (negated, name) =
                        arms[0].0.strip_prefix("not ").map_or((false, arms[0].0), |name| (true, name.trim()));
                    let holds =
                        self.get(name).filter(|_| name.starts_with("loop.")).map(|value| (value == "true") != negated);
                    let arm = holds.map_or(self.arm.min(arms.len() - 1), |holds| usize::from(!holds));
                    arms.get(arm).map_or(Ok(()), |(_, body)| self.block(body))?;
                }
                Node::For(name, items, body) => {
                    let list = self.get(items.trim()).unwrap_or(items).trim().to_owned();
                    let listed = list.strip_prefix(['[', '(']).and_then(|list| list.strip_suffix([']', ')']));
                    let items: Option<Vec<_>> = listed
                        .and_then(|list| list.split(',').filter(|item| !item.trim().is_empty()).map(literal).collect());
                    let unknown = Text::unknown(if is_name(name) { name } else { "item()" });
                    let items = items.unwrap_or_else(|| vec![&*unknown]);
                    for (index, item) in items.iter().enumerate() {
                        self.out.spend(item.len())?;
                        self.set(name, (*item).to_owned());
                        self.set("loop.first", (index == 0).to_string());
                        self.set("loop.last", (index + 1 == items.len()).to_string());
                        self.block(body)?;
                    }
                }
            }
            self.out.spend(self.text.weight() - before + self.values.len() * 8)?;
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: String) {
        self.values.retain(|(known, _)| known != name);
        self.values.push((name.to_owned(), value));
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.values
            .iter()
            .rfind(|(known, value)| known == name && !is_secret(name, value))
            .map(|(_, value)| value.as_str())
    }

    fn value(&self, expression: &str) -> Text {
        let name = expression.trim().replace(['[', '"'], "'").replace("''", ".").replace("']", "");
        match (literal(expression), self.get(&name)) {
            (Some(value), _) | (_, Some(value)) => Text::from(value),
            _ if name.split('.').all(is_name) => self.out.outside_value(&name),
            _ => Text::unknown("template()"),
        }
    }
}

/// A number, or a string in quotes.
fn literal(expression: &str) -> Option<&str> {
    let text = expression.trim();
    let quoted = ['\'', '"']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote)));
    quoted.or(text.parse::<i64>().is_ok().then_some(text))
}
