//! Sqoop's imports and exports.

use super::{jdbc, path, table, value};
use crate::collector::{Collector, Step};
use crate::text::{Place, Text};
use crate::{Rows, Store};

pub fn read(program: &str, args: &[Text], place: &Place, out: &mut Collector) -> Step {
    let mut tools = program.strip_prefix("sqoop-").into_iter().chain(args.iter().map(|arg| &**arg));
    let Some(tool) = tools.find(|tool| ["import", "export", "import-all-tables"].contains(tool)) else { return Ok(()) };
    let option = |name: &str| value(args, &[name, &name[1..]]);
    let mut session = jdbc::outside(&option("--connect").unwrap_or_default());
    session.database = option("--schema").map(|schema| schema.to_lowercase()).or(session.database);
    let name = option("--table");
    let outside = name.as_ref().map(|name| table(name, session.database.as_deref()));
    let catalogued = option("--hcatalog-table").map(|name| table(&name, option("--hcatalog-database").as_deref()));
    let (from, to): (Option<Rows>, Option<Store>) = if tool == "export" {
        (catalogued.or_else(|| option("--export-dir").map(|folder| path(&folder))).map(Rows::Stored), outside)
    } else {
        let query = value(args, &["--query", "-query", "-e"]).filter(|query| query.unknown_name().is_none());
        let query = query.and_then(|query| {
            let always = Text::from("1=1");
            query.replaced("$CONDITIONS", &always, 1)?.replaced("${CONDITIONS}", &always, 1)
        });
        let query = query.map(|query| out.query(&query, &session, place)).transpose()?;
        let into_hive = args.iter().any(|arg| arg.trim_start_matches('-') == "hive-import");
        let own_name = name.as_ref().map(|name| name.part(name.rsplit('.').next().unwrap_or(name)));
        let hive_table = option("--hive-table").or(own_name).filter(|_| into_hive);
        let to = catalogued
            .or_else(|| Some(table(&hive_table?, option("--hive-database").as_deref())))
            .or_else(|| Some(path(&option("--target-dir")?)))
            .or_else(|| Some(path(&format!("{}/{}", option("--warehouse-dir")?.trim_end_matches('/'), &*name?))));
        (query.map(Rows::Query).or(outside.map(Rows::Stored)), to)
    };
    match (from, to) {
        (Some(from), Some(to)) => out.transfer(&format!("sqoop {tool}"), place, vec![from], to),
        (None, _) => out.unknown(place, &format!("what this `sqoop {tool}` reads")),
        (_, None) => out.unknown(place, &format!("the table that this `sqoop {tool}` writes")),
    }
    Ok(())
}
