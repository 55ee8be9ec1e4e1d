//! A start of `hive`, `beeline` or `spark-sql`. It always succeeds, since a statement that fails ends the whole task.

use terrace_sql::statement_ranges;

use super::unmasked;
use crate::collector::Step;
use crate::shape;
use crate::shell::Shell;
use crate::text::Text;
use crate::tools::engine::Client;

/// The name of the unknown value that a query prints.
pub const ROWS: &str = "rows";

/// Their values say who runs the SQL and where, so they need not be known.
const CLUSTER_OPTIONS: [&str; 10] =
    ["-n", "-p", "-w", "--name", "--queue", "--master", "--principal", "--keytab", "--jars", "--files"];

impl Shell<'_, '_> {
    pub(super) fn run_engine(&mut self, client: &Client, args: &[Text]) -> Step {
        let (mut known, mut first) = (Vec::new(), Vec::new());
        for (index, arg) in args.iter().enumerate() {
            let option = index.checked_sub(1).map_or("", |before| &*args[before]);
            let is_setting = option.ends_with("conf") && arg.split('=').next().is_some_and(|name| name.contains('.'));
            known.push(match option {
                "-i" => {
                    first.push(self.needed_text(arg)?);
                    Text::default()
                }
                "-f" => arg.clone(),
                "-e" => self.known(arg, "this SQL")?,
                "-u" => self.without_host(arg)?,
                _ if CLUSTER_OPTIONS.contains(&option) || is_setting && !arg.is_known() => Text::default(),
                _ => self.known(arg, "an argument of this command")?,
            });
        }
        let mut call = client.invocation(&known);
        for path in &call.files {
            call.sql.push(self.needed_text(path)?);
        }
        if call.sql.is_empty()
            && !call.lacks_sql
            && let Some(input) = self.streams.unread()
        {
            call.sql.push(self.known(&input, "this SQL")?);
        }
        if call.sql.is_empty() {
            return self.refuse("this command is given no SQL", "put the SQL right after -e, on the same line");
        }
        // Said as SET, a setting that would change what SQL means is refused as it is in a script.
        let settings = call.session.variables.iter().filter_map(|(name, value)| {
            let name = name
                .strip_prefix("hiveconf:")
                .filter(|name| name.starts_with("spark.sql.") || name.starts_with("hive."))?;
            let is_word = value.chars().all(|c| c.is_alphanumeric() || "/+-:._".contains(c));
            is_word.then(|| Text::at(&format!("SET {name}={value}"), &self.strict.place))
        });
        let parts: Vec<_> = settings.chain(first).chain(call.sql).collect();
        let sql = Text::joined(&parts, "\n;\n");
        self.check_not_loading_own_file(&sql)?;
        self.out.call_again(&sql, &call.session, &self.strict.place)?;
        let has_query = self.streams.is_captured() && statement_ranges(&sql).any(|range| shape::is_query(&sql[range]));
        self.print_unknown(if has_query { ROWS } else { "hive" })
    }

    /// Of a URL only the database matters, so its host may be unknown.
    fn without_host(&mut self, url: &Text) -> Step<Text> {
        let after_host = url.strip_prefix("jdbc:hive2://").map(|rest| rest.split_once('/'));
        let url = match after_host {
            Some(Some((_, rest))) => Text::from(format!("jdbc:hive2://host/{rest}").as_str()),
            _ => url.clone(),
        };
        let (address, settings) = url.split_at(url.find([';', '?', '#']).unwrap_or(url.len()));
        if settings.contains('#') {
            return self.refuse("variables in a URL are not supported", "pass them with --hivevar");
        }
        self.known(&url.part(address), "the database of this command")
    }

    fn check_not_loading_own_file(&mut self, sql: &str) -> Step {
        let is_loaded = |path: &String| {
            let path = unmasked(&Text::from(path.as_str()));
            ['\'', '"'].iter().any(|quote| sql.contains(&format!("{quote}{}{quote}", &*path)))
        };
        self.out.spend(self.strict.written.len() * sql.len() / 8)?;
        if self.strict.written.iter().any(is_loaded) {
            return self.refuse("this SQL reads a file that the script writes", "use INSERT: no file is written");
        }
        Ok(())
    }
}
