//! One web page that holds the graph and all that it takes to explore it.

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;
use terrace_catalog::Layer;
use terrace_lineage::{ColumnId, Node, Site};

use crate::Excerpt;
use crate::excerpt::table_of;

const MARKUP: &str = include_str!("../page/page.html");
const STYLE: &str = include_str!("../page/page.css");
/// Each after those that it imports. They are joined into one module, without their `import` lines.
const SCRIPTS: [&str; 5] = [
    include_str!("../page/graph.js"),
    include_str!("../page/layout.js"),
    include_str!("../page/canvas.js"),
    include_str!("../page/panel.js"),
    include_str!("../page/page.js"),
];

/// `Data` in `page/graph.js` describes it. Rows are tuples to keep a large page small.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    title: &'a str,
    /// The name of the table or column that is shown first.
    focus: Option<String>,
    statements: [usize; 2],
    layers: Vec<[&'a str; 2]>,
    tables: Vec<Table<'a>>,
    table_edges: Vec<(usize, usize, String, bool)>,
    column_edges: Vec<(usize, usize, Use<'a>)>,
    /// The source column, the target table, and the target column if there is one.
    influences: Vec<(usize, usize, Option<usize>, Use<'a>)>,
    problems: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct Table<'a> {
    id: usize,
    name: String,
    view: bool,
    layer: Option<&'a str>,
    owner: Option<&'a str>,
    comment: Option<&'a str>,
    columns: Vec<(usize, &'a str, Option<String>, Option<&'a str>)>,
}

/// The expression, unless the value is only copied, and its place.
type Use<'a> = (Option<&'a str>, String);

/// `layers` are the lanes, lowest first.
pub fn write_html(excerpt: &Excerpt<'_>, title: &str, layers: &[Layer], out: &mut dyn Write) -> io::Result<()> {
    // With no `<`, nothing in the data can end its element or open a comment.
    let data = serde_json::to_string(&data(excerpt, title, layers))?.replace('<', "\\u003c");
    writeln!(out, "{MARKUP}<style>\n{STYLE}</style>")?;
    writeln!(out, "<script type=\"application/json\" id=\"data\">{data}</script>")?;
    let mut code = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !line.starts_with("import "));
    writeln!(out, "<script type=\"module\">\n{}\n</script>", code.join("\n"))
}

fn data<'a>(excerpt: &Excerpt<'a>, title: &'a str, layers: &'a [Layer]) -> Data<'a> {
    let lineage = excerpt.lineage;
    let used = |site: &'a Site| ((!site.is_copy).then_some(site.expression.as_str()), site.span.to_string());
    let column = |&id: &ColumnId| {
        let declared = lineage.declaration(id);
        let comment = declared.and_then(|declared| declared.comment.as_deref());
        (id.index(), lineage[id].name.as_str(), declared.map(|declared| declared.kind.to_string()), comment)
    };
    let tables = excerpt.tables.iter().map(|&id| Table {
        id: id.index(),
        name: lineage[id].name.to_string(),
        view: lineage[id].is_view,
        layer: lineage[id].layer.as_deref(),
        owner: lineage[id].owner.as_deref(),
        comment: lineage[id].comment.as_deref(),
        columns: lineage[id].columns.iter().map(column).collect(),
    });
    let table_edges =
        excerpt.table_edges.iter().map(|it| (it.source.index(), it.target.index(), it.span.to_string(), it.traced));
    let column_edges = excerpt.column_edges.iter().map(|it| (it.source.index(), it.target.index(), used(&it.site)));
    let influences = excerpt.influences.iter().filter_map(|it| {
        let column = if let Node::Column(column) = it.target { Some(column.index()) } else { None };
        Some((it.source.index(), table_of(lineage, it.target)?.index(), column, used(&it.site)))
    });
    let problems = lineage.problems.iter().map(|problem| &problem.diagnostic);
    let problems =
        problems.map(|it| [it.span.as_ref().map(ToString::to_string).unwrap_or_default(), it.message.clone()]);
    Data {
        title,
        focus: excerpt.focus.first().map(|&node| lineage.name(node)),
        statements: [lineage.statements.understood, lineage.statements.total],
        layers: layers.iter().map(|layer| [layer.name.as_str(), &layer.label]).collect(),
        tables: tables.collect(),
        table_edges: table_edges.collect(),
        column_edges: column_edges.collect(),
        influences: influences.collect(),
        problems: problems.collect(),
    }
}
