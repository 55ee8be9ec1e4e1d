//! Statements: assignments, branches, loops, definitions and imports.

use super::value::{Arguments, Value};
use super::{Code, Python};
use crate::collector::{Step, is_secret};
use crate::shape;
use crate::ways::Branching;

impl<'t> Python<'_, 't, '_> {
    pub(super) fn block(&mut self, block: Code<'t>) -> Step {
        block.children().into_iter().try_for_each(|statement| {
            self.each_way(&statement.place(), |python| {
                let before = python.spark.mark();
                python
                    .nested(|python| python.statement(statement))
                    .inspect_err(|stop| python.spark.take_back(before, stop))
            })
        })
    }

    fn body(&mut self, code: Code<'t>) -> Step {
        let blocks = code.children().into_iter().filter(|child| child.kind() == "block");
        blocks.into_iter().try_for_each(|block| self.block(block))
    }

    fn statement(&mut self, code: Code<'t>) -> Step {
        match code.kind() {
            "block"
            | "ERROR"
            | "decorated_definition"
            | "try_statement"
            | "except_clause"
            | "else_clause"
            | "finally_clause"
            | "while_statement"
            | "with_statement" => self.block(code)?,
            "if_statement" => self.conditional(code)?,
            "match_statement" => {
                let cases = code.field("body").map(Code::children).unwrap_or_default();
                self.branch(cases.len(), |python, index| python.body(cases[index]).map(|()| true))?;
            }
            "for_statement" => self.each_round(code, |python| python.body(code))?,
            "function_definition" => {
                if !self.is_library() && !self.uncalled.contains(&code) {
                    self.uncalled.push(code);
                }
                self.out.spend(self.uncalled.len())?;
                self.ways.set(code.field_source("name"), Some(Value::Definition(code)));
            }
            "class_definition" => self.class(code)?,
            "import_statement" | "import_from_statement" => self.import(code)?,
            "return_statement" => {
                let value = self.optional(code.children().pop())?;
                if let Some(returns) = self.returns.last_mut().filter(|returns| !returns.contains(&value)) {
                    self.out.spend(returns.len() * value.weight())?;
                    returns.push(value);
                }
            }
            _ => drop(self.evaluate(code)?),
        }
        Ok(())
    }

    /// Whether an imported module's own statements are being read.
    pub(super) fn is_library(&self) -> bool {
        self.running.iter().any(|code| code.kind() == "module")
    }

    fn conditional(&mut self, code: Code<'t>) -> Step {
        let later = code.children().into_iter().filter(|child| ["elif_clause", "else_clause"].contains(&child.kind()));
        let arms: Vec<_> = [code].into_iter().chain(later).collect();
        if code.field_source("condition").starts_with("__name__") && self.is_library() {
            return Ok(());
        }
        let mut tests = Vec::new();
        for arm in &arms {
            let holds = arm.field("condition").map_or(Ok(Some(true)), |test| self.holds(test))?;
            let body = arm.field("consequence").or(arm.field("body"));
            let may_hold_sql = |body: &Code| {
                body.source().contains('(') || shape::words(body.source()).any(|it| it.eq_ignore_ascii_case("select"))
            };
            self.out.spend(body.map_or(0, |body| body.source().len() / 8))?;
            tests.push((holds, body.filter(may_hold_sql).map(Code::place)));
        }
        let chosen = self.rounds.choose(tests);
        self.branch(chosen.len(), |python, index| {
            arms.get(chosen[index]).map_or(Ok(()), |arm| python.body(*arm)).map(|()| true)
        })
    }

    /// Decides `a == b`, `a != b` and `a in b` for known strings.
    pub(super) fn holds(&mut self, test: Code<'t>) -> Step<Option<bool>> {
        let ("comparison_operator", [left, right]) = (test.kind(), &test.children()[..]) else {
            return self.evaluate(test).map(|_| None);
        };
        let (left, right) = (self.evaluate(*left)?, self.evaluate(*right)?);
        let among = |left: &str| {
            let elements = matches!(right, Value::Items(_)).then(|| right.elements())?;
            elements.iter().try_fold(false, |found, element| Some(found || element.known()? == left))
        };
        Ok(left.known().and_then(|left| match test.field_source("operators") {
            "==" => Some(left == right.known()?),
            "!=" => Some(left != right.known()?),
            "in" => among(left),
            "not in" => among(left).map(|found| !found),
            _ => None,
        }))
    }

    /// For a `for`, or the clause of a comprehension. Over what is not known it goes round once.
    pub(super) fn each_round(&mut self, code: Code<'t>, mut round: impl FnMut(&mut Self) -> Step) -> Step {
        let elements = Some(self.optional(code.field("right"))?.elements()).filter(|all| !all.is_empty());
        self.rounds.depth += 1;
        let done = elements.unwrap_or_else(|| vec![Value::Unknown]).into_iter().try_for_each(|element| {
            code.field("left").map_or(Ok(()), |target| self.assign(target, element))?;
            round(self)
        });
        self.rounds.depth -= 1;
        done
    }

    pub(super) fn assign(&mut self, target: Code<'t>, value: Value<'t>) -> Step {
        self.out.spend(value.weight())?;
        match target.kind() {
            "identifier" => self.set(target.source(), value),
            "attribute" => self.set(&format!("self.{}", target.field_source("attribute")), value),
            "subscript" => {
                let (Some(holder), key) = (target.field("value"), self.optional(target.field("subscript"))?) else {
                    return Ok(());
                };
                if let (old @ Value::Items(_), Some(key)) = (self.evaluate(holder)?, key.as_text()) {
                    let others = old.entries().iter().filter(|(known, _)| known.as_deref() != Some(&**key)).cloned();
                    let new = Value::items(others.chain([(Some(key.to_string()), value)]).collect());
                    self.nested(|python| python.assign(holder, new))?;
                }
            }
            "as_pattern_target" => {
                target.children().pop().map_or(Ok(()), |inner| self.nested(|python| python.assign(inner, value)))?
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" => {
                let mut elements = value.elements().into_iter();
                for inner in target.children() {
                    self.nested(|python| python.assign(inner, elements.next().unwrap_or_default()))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn set(&mut self, name: &str, value: Value<'t>) {
        let is_hidden =
            value == Value::Unknown || value.as_text().is_some_and(|text| text.is_nameless() || is_secret(name, text));
        self.ways.set(name, (!is_hidden).then_some(value));
    }

    fn class(&mut self, code: Code<'t>) -> Step {
        self.body(code)?;
        for member in code.field("body").map(Code::children).unwrap_or_default() {
            let member = member
                .field("definition")
                .or(member.children().pop().filter(|it| it.kind() == "assignment"))
                .unwrap_or(member);
            let name = member.field("name").or(member.field("left")).map_or("", Code::source);
            self.ways.copy(name, &format!("self.{name}"));
        }
        self.ways.set(code.field_source("name"), Some(Value::Definition(code)));
        Ok(())
    }

    fn import(&mut self, code: Code<'t>) -> Step {
        for (name, origin) in imports(code) {
            let (parent, member) = origin.rsplit_once('.').unwrap_or_default();
            let own = self.modules[1..].iter().find(|module| module.name == origin || module.name == parent);
            if let Some(module) = own.filter(|module| self.imported.insert(&module.name)) {
                self.running.push(module.root());
                let done = self.block(module.root());
                self.running.pop();
                done?;
            }
            match own {
                Some(module) if module.name == parent => self.ways.copy(member, &name),
                _ => self.ways.set(&name, Some(Value::foreign(&origin, None))),
            }
        }
        Ok(())
    }

    /// Calls a function, or makes an object of a class. `self` is not among the arguments.
    pub(super) fn call_definition(&mut self, code: Code<'t>, args: Option<Arguments<'t>>) -> Step<Value<'t>> {
        if code.kind() == "class_definition" {
            let members = code.field("body").map(Code::children).unwrap_or_default();
            let start = members
                .into_iter()
                .find(|it| it.kind() == "function_definition" && it.field_source("name") == "__init__");
            return start.map(|start| self.call_definition(start, args)).transpose().map(|_| Value::Instance);
        }
        if self.running.contains(&code) {
            return Ok(Value::Unknown);
        }
        self.out.spend(self.uncalled.len())?;
        self.uncalled.retain(|other| *other != code);
        let mark = self.ways.mark();
        self.bind(code, args)?;
        self.running.push(code);
        self.returns.push(Vec::new());
        self.rounds.depth += 1;
        let done = self.body(code);
        self.rounds.depth -= 1;
        self.running.pop();
        let mut returns = self.returns.pop().unwrap_or_default();
        done?;
        let globals = code
            .field("body")
            .map(Code::children)
            .unwrap_or_default()
            .into_iter()
            .filter(|it| it.kind() == "global_statement");
        let globals: Vec<_> = globals.flat_map(Code::children).map(Code::source).collect();
        self.out.spend((self.ways.mark() - mark) * (64 + globals.len()))?;
        self.ways.forget(mark, |name| name.starts_with("self.") || globals.contains(&name));
        returns.retain(|value| *value != Value::None);
        self.one_of(returns)
    }

    /// With `None` for the arguments, the parameters that have no default are unknown.
    fn bind(&mut self, function: Code<'t>, args: Option<Arguments<'t>>) -> Step {
        let Arguments { listed, mut named } = args.unwrap_or_default();
        let mut listed = listed.into_iter();
        for parameter in function.field("parameters").map(Code::children).unwrap_or_default() {
            let name = parameter.field("name").or(parameter.children().first().copied()).unwrap_or(parameter).source();
            let value = match parameter.kind() {
                _ if ["self", "cls"].contains(&name) => Value::Instance,
                "list_splat_pattern" => Value::list(&mut listed),
                "dictionary_splat_pattern" => {
                    Arguments { listed: Vec::new(), named: std::mem::take(&mut named) }.into_dictionary()
                }
                _ => match listed.next().or_else(|| Some(named.remove(named.iter().position(|(it, _)| it == name)?).1))
                {
                    Some(value) => value,
                    None => self.optional(parameter.field("value"))?,
                },
            };
            self.out.spend(named.len())?;
            self.set(name, value);
        }
        Ok(())
    }

    /// Airflow or another program may call them.
    pub(super) fn uncalled_functions(&mut self) -> Step {
        // Callers tend to come after what they call, and give it its arguments.
        let before = std::mem::replace(&mut self.out.uncalled, true);
        let mut done = Ok(());
        while let (Ok(()), Some(function)) = (&done, self.uncalled.pop()) {
            done = self.each_way(&function.place(), |python| python.call_definition(function, None).map(drop));
        }
        self.out.uncalled = before;
        done
    }
}

/// The names that a statement imports, each with its full origin.
pub fn imports(code: Code) -> Vec<(String, String)> {
    if !["import_statement", "import_from_statement"].contains(&code.kind()) {
        return Vec::new();
    }
    let module = code.field("module_name");
    let prefix = module.map_or("", |module| module.source().trim_start_matches('.'));
    let import = |item: Code| {
        let origin = item.field("name").unwrap_or(item).source();
        let name = item.field("alias").map_or(origin, Code::source);
        (name.to_owned(), if prefix.is_empty() { origin.to_owned() } else { format!("{prefix}.{origin}") })
    };
    code.children().into_iter().filter(|item| Some(*item) != module).map(import).collect()
}
