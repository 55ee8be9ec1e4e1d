//! The database and the dialect that a connection's URL names. Nothing else leaves it: it may hold a password.

use terrace_sql::Dialect;

use crate::collector::Session;

pub fn session(url: &str) -> Session {
    let kind = url.trim().strip_prefix("jdbc:").unwrap_or(url).split(':').next().unwrap_or_default();
    Session { database: database(url.trim()), dialect: dialect(kind), variables: Vec::new() }
}

/// For a database around the warehouse. If the URL does not name it, its tables must still not pass for Hive's.
pub fn outside(url: &str) -> Session {
    let mut session = session(url);
    let variable = Some(url.trim()).filter(|url| url.starts_with("${") && url.find('}') == Some(url.len() - 1));
    session.database.get_or_insert_with(|| variable.unwrap_or("${database}").to_owned());
    session
}

/// By the name of a product, as URLs and tools spell it.
pub fn dialect(product: &str) -> Option<Dialect> {
    const PRODUCTS: [(&str, Dialect); 9] = [
        ("mysql", Dialect::MySql),
        ("mariadb", Dialect::MySql),
        ("postgres", Dialect::Postgres),
        ("greenplum", Dialect::Postgres),
        ("oracle", Dialect::Oracle),
        ("odps", Dialect::MaxCompute),
        ("doris", Dialect::Doris),
        ("starrocks", Dialect::Doris),
        ("spark", Dialect::Spark),
    ];
    let product = product.to_lowercase();
    PRODUCTS.iter().find(|(name, _)| product.contains(name)).map(|(_, dialect)| *dialect)
}

fn database(url: &str) -> Option<String> {
    let property = url.split([';', '?', '&']).skip(1).filter_map(|pair| pair.split_once('=')).find(|(name, _)| {
        ["databasename", "database", "currentschema"].iter().any(|wanted| name.eq_ignore_ascii_case(wanted))
    });
    let name = match property {
        Some((_, name)) => name,
        None if url.starts_with("jdbc:oracle:") => {
            let address = url.rsplit_once('@')?.1.split('?').next()?;
            address.rsplit_once(['/', ':']).filter(|(_, name)| name.parse::<u16>().is_err())?.1
        }
        None => {
            let address = url.split_once("//").map_or(url, |(_, address)| address).split(['?', ';', '#']).next()?;
            let (host, name) = address.rsplit('@').next()?.split_once('/')?;
            // Where there is no port after the colon, a password was cut short.
            let port = host.rsplit_once(':').map_or("0", |(_, port)| port);
            (port.parse::<u16>().is_ok() || port.ends_with(['}', ']'])).then_some(name.trim_end_matches('/'))?
        }
    };
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-${}".contains(c));
    is_name.then(|| name.to_lowercase())
}
