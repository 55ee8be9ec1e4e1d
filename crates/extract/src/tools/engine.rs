//! The command-line clients of the warehouse. Adding one is a line in `CLIENTS`.

use terrace_sql::Dialect;

use super::{jdbc, value, values};
use crate::collector::Session;
use crate::text::Text;

pub struct Client {
    names: &'static [&'static str],
    sql: &'static [&'static str],
    file: &'static [&'static str],
    database: &'static [&'static str],
    /// Options that take `name=value`, each with the prefix that its variables get.
    variables: &'static [(&'static [&'static str], &'static str)],
    dialect: Option<Dialect>,
}

pub const HIVE: Client = Client {
    names: &["hive", "beeline", "kyuubi-beeline"],
    sql: &["-e"],
    file: &["-f"],
    database: &["--database", "-database"],
    variables: &[
        (&["--hiveconf", "-hiveconf", "--conf"], "hiveconf:"),
        (&["--hivevar", "-hivevar", "--define", "-define", "-d"], "hivevar:"),
    ],
    dialect: None,
};

const CLIENTS: [Client; 6] = [
    HIVE,
    Client { names: &["spark-sql", "spark2-sql", "spark3-sql"], dialect: Some(Dialect::Spark), ..HIVE },
    Client {
        names: &["impala-shell"],
        sql: &["-q", "--query"],
        file: &["-f", "--query_file"],
        database: &["-d", "--database"],
        variables: &[(&["--var"], "var:")],
        dialect: None,
    },
    Client {
        names: &["presto", "trino"],
        sql: &["--execute"],
        file: &["-f", "--file"],
        database: &["--schema"],
        variables: &[],
        dialect: None,
    },
    Client {
        names: &["odpscmd"],
        database: &["--project"],
        variables: &[],
        dialect: Some(Dialect::MaxCompute),
        ..HIVE
    },
    Client {
        names: &["psql", "gsql"],
        sql: &["-c", "--command"],
        file: &["-f", "--file"],
        database: &[],
        variables: &[(&["-v", "--set", "--variable"], "")],
        dialect: Some(Dialect::Postgres),
    },
];

/// What one start of a client is asked to do. With neither SQL nor files, it reads its input.
pub struct Invocation {
    pub session: Session,
    pub sql: Vec<Text>,
    /// Whether the option for SQL is there, with none after it.
    pub lacks_sql: bool,
    pub files: Vec<Text>,
}

impl Client {
    pub fn named(program: &str) -> Option<&'static Self> {
        CLIENTS.iter().find(|client| client.names.contains(&program))
    }

    /// Whether its SQL is what Terrace runs.
    pub fn speaks_hive(&self) -> bool {
        self.names == HIVE.names || self.dialect == Some(Dialect::Spark)
    }

    pub fn invocation(&self, args: &[Text]) -> Invocation {
        let url =
            value(args, &["-u"]).filter(|url| url.contains("jdbc:") || url.starts_with("${") && url.contains('/'));
        let mut session = url.map(|url| jdbc::session(&url)).unwrap_or_default();
        session.dialect = session.dialect.or(self.dialect);
        session.database = value(args, self.database).map(|name| name.to_lowercase()).or(session.database);
        for (options, prefix) in self.variables {
            for setting in values(args, options) {
                // A value with no name of its own is better known by the name that the SQL uses for it.
                let pair = setting.split_once('=').filter(|(_, value)| !Text::from(*value).is_nameless());
                session
                    .variables
                    .extend(pair.map(|(name, value)| (format!("{prefix}{}", name.trim()), value.to_owned())));
            }
        }
        // `-e"select 1"` is one argument.
        let attached = args.iter().filter_map(|arg| {
            let sql = self.sql.iter().filter(|option| option.len() == 2).find_map(|option| arg.strip_prefix(option))?;
            (!sql.starts_with('=') && sql.contains(char::is_whitespace)).then(|| arg.part(sql))
        });
        let is_option = |text: &Text| text.starts_with('-') && !text.contains(char::is_whitespace);
        let sql: Vec<_> = values(args, self.sql).filter(|sql| !is_option(sql)).chain(attached).collect();
        let lacks_sql = sql.is_empty() && args.iter().any(|arg| self.sql.contains(&&**arg));
        Invocation { session, sql, lacks_sql, files: values(args, self.file).collect() }
    }
}
