mod suggestions;
mod text;

use std::io::{self, Write};

use terrace_executor::{ProfileRequest, ProfiledRows, Warehouse};
use terrace_quality::profile::Profile as Found;
use terrace_sql::TableName;

use self::suggestions::Suggested;
use super::parse_date;
use crate::args::Format;
use crate::exit::Stop;
use crate::output::{Report, write_json};

#[derive(clap::Args)]
pub struct Profile {
    /// The table or view, as db.table
    table: String,

    /// The business date whose rows to look at [default: the latest]
    #[arg(long)]
    date: Option<String>,

    /// Look at every partition and every version
    #[arg(long, conflicts_with = "date")]
    all: bool,

    /// Only these columns
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1..)]
    columns: Vec<String>,

    /// Print rules that these rows pass, as YAML for the table's file
    #[arg(long)]
    suggest: bool,
}

impl Profile {
    pub async fn execute(self, warehouse: &Warehouse) -> Result<Box<dyn Report>, Stop> {
        let rows = match self.date {
            Some(text) => ProfiledRows::On(parse_date(warehouse, "--date", &text)?),
            None if self.all => ProfiledRows::All,
            None => ProfiledRows::Latest,
        };
        let table = TableName::parse(&self.table)?;
        let request = ProfileRequest { table, rows, columns: self.columns, suggest: self.suggest };
        let (profile, rules) = warehouse.profile(&request).await?;
        Ok(if self.suggest { Box::new(Suggested { profile, rules }) } else { Box::new(profile) })
    }
}

impl Report for Found {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        if format == Format::Json { write_json(self, out) } else { text::write(self, out) }
    }
}
