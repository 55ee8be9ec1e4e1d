//! Airflow's operators, whose SQL and commands are templates.

use super::Python;
use super::strings::pairs;
use super::value::{Arguments, Value};
use crate::collector::{Session, Step, is_sql_file};
use crate::text::{Place, Text};
use crate::tools::{self, jdbc};
use crate::{jinja, shell};

impl Python<'_, '_, '_> {
    pub(super) fn operator(&mut self, name: &str, args: &Arguments, place: &Place) -> Step {
        let settings = |key: &str, prefix: &str| -> Vec<(String, String)> {
            let pairs = args.named(&[key]).map(pairs).unwrap_or_default().into_iter();
            pairs.filter_map(|(key, value)| Some((format!("{prefix}{key}"), setting(&value)?))).collect()
        };
        let params = settings("params", "params.");
        if let Some(command) = args.named(&["bash_command", "command"]).and_then(Value::as_text) {
            for script in jinja::render(command, &params, self.out)? {
                shell::read(&script.or_at(place), None, self.out)?;
            }
        }
        let connection = args.named(&["conn_id"]).and_then(Value::known).unwrap_or_default();
        let Some(given) = args.named(&["hql", "sql"]) else { return Ok(()) };
        if tools::is_other_database(name) || tools::is_other_database(connection) {
            return Ok(());
        }
        let database = args.named(&["schema"]).and_then(Value::as_text).map(|name| name.to_lowercase());
        let session = Session { database, variables: settings("hiveconfs", "hiveconf:"), dialect: jdbc::dialect(name) };
        for sql in if let Value::Items(_) = given { given.elements() } else { vec![given.clone()] } {
            let mut sql = sql.text("sql()");
            if is_sql_file(&sql) && !sql.contains(char::is_whitespace) {
                let Some(file) = self.out.needed_file(&sql, place) else { continue };
                sql = Text::of_file(file);
            }
            self.out.call_template(&sql, &params, &session, place)?;
        }
        Ok(())
    }
}

/// A string, or a list of them as a template would write it.
fn setting(value: &Value) -> Option<String> {
    if let Value::Items(_) = value {
        let items: Option<Vec<_>> = value.elements().iter().map(|item| Some(format!("'{}'", item.known()?))).collect();
        return Some(format!("[{}]", items?.join(",")));
    }
    value.as_text().filter(|text| !text.is_nameless() && !text.contains("{{")).map(|text| text.to_string())
}
