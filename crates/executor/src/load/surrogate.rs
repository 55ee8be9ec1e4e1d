//! A zipper version's surrogate key.

use itertools::Itertools;
use terrace_catalog::Chain;
use terrace_sql::{Schema, Type, quote_name};

use super::Loading;
use crate::Result;

impl Loading<'_> {
    /// A digest of the key and the start, so that a version keeps its surrogate through reruns and replays.
    pub(super) fn surrogate(self, chain: &Chain, schema: &Schema) -> Result<String> {
        let text = |name: &String| format!("CAST({} AS STRING)", quote_name(name));
        let parts = chain.key.iter().map(text).map(|text| format!("length({text}), ':', {text}")).join(", ");
        let digest = format!("md5(concat({parts}, '@{}'))", self.date);
        match chain.surrogate.as_ref().and_then(|name| schema.column(name)) {
            Some(column) if column.kind == Type::BigInt => Ok(format!("conv(substr({digest}, 1, 15), 16, 10)")),
            Some(column) if column.kind != Type::String => Err(self.stop(
                format!("the surrogate key `{}` is {}, which is too small for a digest", column.name, column.kind),
                "declare it as string or bigint",
            )),
            _ => Ok(digest),
        }
    }

    /// A bigint has room for half a digest, and among billions of versions two may share that.
    pub(super) async fn check_surrogates(self, chain: &Chain, schema: &Schema) -> Result<()> {
        let column = chain.surrogate.as_ref().and_then(|name| schema.column(name));
        let Some(column) = column.filter(|column| column.kind == Type::BigInt) else { return Ok(()) };
        let (name, table) = (quote_name(&column.name), self.table.name.quoted());
        let given = self.context.view(&format!("SELECT {name} FROM {table} WHERE {name} IS NOT NULL")).await?;
        match self.repeated_keys(std::slice::from_ref(&column.name), &given).await? {
            None => Ok(()),
            Some(shared) => Err(self.stop(format!("versions share a surrogate key: {shared}"), "declare it as string")),
        }
    }
}
