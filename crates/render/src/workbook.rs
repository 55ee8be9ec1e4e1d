//! The source-to-target mapping workbook.

use std::collections::HashSet;
use std::io::{self, Write};

use itertools::Itertools;
use terrace_lineage::{ColumnEdge, ColumnId, Lineage, Node, Problem, TableId};

use crate::{Excerpt, Sheets};

/// Its English and Chinese names, and its width.
type Heading = (&'static str, &'static str, u16);

const TARGET_TABLE: Heading = ("Target table", "目标表", 32);
const TARGET_COLUMN: Heading = ("Target column", "目标字段", 20);
const SOURCE_TABLE: Heading = ("Source table", "源表", 32);
const SOURCE_COLUMN: Heading = ("Source column", "源字段", 20);
const TYPE: Heading = ("Type", "类型", 14);
const COMMENT: Heading = ("Comment", "注释", 22);
const PLACE: Heading = ("Place", "位置", 40);

pub fn write_workbook(excerpt: &Excerpt<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut book = Sheets::default();
    for add in [add_mapping, add_tables, add_conditions, add_problems] {
        add(&mut book, excerpt)?;
    }
    book.write(out)
}

fn add_mapping(book: &mut Sheets, excerpt: &Excerpt<'_>) -> io::Result<()> {
    let lineage = excerpt.lineage;
    let sources = excerpt.column_edges.iter().copied().into_group_map_by(|edge| edge.target);
    // A column with no edge here may have one outside the excerpt.
    let with_source: HashSet<ColumnId> = lineage.column_edges.iter().map(|edge| edge.target).collect();
    let targets = excerpt.table_edges.iter().filter(|_| !excerpt.is_of_columns());
    let targets: HashSet<TableId> = targets.map(|edge| edge.target).collect();
    let untraced: HashSet<TableId> = lineage.table_edges.iter().filter(|it| !it.traced).map(|it| it.target).collect();

    let mapped = |edge: &&ColumnEdge| {
        let rule = if edge.site.is_copy { "copy 直取" } else { "computed 加工" };
        let how = [rule.to_owned(), edge.site.expression.to_string(), edge.site.span.to_string()];
        [&column_cells(lineage, edge.target)[..], &column_cells(lineage, edge.source), &how].concat()
    };
    let unmapped = |column: ColumnId| {
        let table = lineage[column].table;
        let rule = if untraced.contains(&table) { "not traced 未解析" } else { "no source 无来源" };
        let row = || [&column_cells(lineage, column)[..], &<[String; 4]>::default(), &[rule.to_owned()]].concat();
        (targets.contains(&table) && !with_source.contains(&column)).then(row)
    };
    let rows = excerpt
        .columns()
        .flat_map(|column| sources.get(&column).into_iter().flatten().map(mapped).chain(unmapped(column)));
    let (target, source) = ([TARGET_TABLE, TARGET_COLUMN, TYPE, COMMENT], [SOURCE_TABLE, SOURCE_COLUMN, TYPE, COMMENT]);
    let how = [("Rule", "映射方式", 18), ("Expression", "加工逻辑", 56), PLACE];
    add_sheets(book, "Mapping 字段映射", &[&target[..], &source, &how].concat(), rows)
}

fn column_cells(lineage: &Lineage, column: ColumnId) -> [String; 4] {
    let declared = lineage.declaration(column);
    [
        lineage[lineage[column].table].name.to_string(),
        lineage[column].name.to_string(),
        declared.map(|declared| declared.kind.to_string()).unwrap_or_default(),
        declared.and_then(|declared| declared.comment.clone()).unwrap_or_default(),
    ]
}

fn add_tables(book: &mut Sheets, excerpt: &Excerpt<'_>) -> io::Result<()> {
    let lineage = excerpt.lineage;
    let cells = |table: TableId| {
        let table = &lineage[table];
        let facts = [&table.comment, &table.layer, &table.owner].map(|fact| fact.clone().unwrap_or_default());
        [table.name.to_string()].into_iter().chain(facts)
    };
    let rows = excerpt.table_edges.iter().map(|edge| {
        let traced = if edge.traced { "yes" } else { "no" };
        let how = [traced.to_owned(), lineage[edge.task].name.clone(), edge.span.to_string()];
        cells(edge.target).chain(cells(edge.source)).chain(how).collect()
    });
    let facts = [COMMENT, ("Layer", "分层", 10), ("Owner", "负责人", 14)];
    let how = [("Columns traced", "字段已解析", 18), ("Task", "任务", 40), PLACE];
    add_sheets(book, "Tables 表映射", &[&[TARGET_TABLE][..], &facts, &[SOURCE_TABLE], &facts, &how].concat(), rows)
}

fn add_conditions(book: &mut Sheets, excerpt: &Excerpt<'_>) -> io::Result<()> {
    let lineage = excerpt.lineage;
    let cells = |node: Node| match node {
        Node::Column(column) => [lineage[lineage[column].table].name.to_string(), lineage[column].name.to_string()],
        _ => [lineage.name(node), String::new()],
    };
    let rows = excerpt.influences.iter().map(|edge| {
        let how = [edge.site.expression.to_string(), edge.site.span.to_string()];
        [cells(edge.target), cells(Node::Column(edge.source)), how].concat()
    });
    let headings = [TARGET_TABLE, TARGET_COLUMN, SOURCE_TABLE, SOURCE_COLUMN, ("Used in", "用于", 24), PLACE];
    add_sheets(book, "Conditions 关联与过滤", &headings, rows)
}

fn add_problems(book: &mut Sheets, excerpt: &Excerpt<'_>) -> io::Result<()> {
    let rows = excerpt.lineage.problems.iter().map(|Problem { kind, diagnostic }| {
        let place = diagnostic.span.as_ref().map(ToString::to_string).unwrap_or_default();
        vec![place, kind.name().to_owned(), diagnostic.message.clone(), diagnostic.help.clone().unwrap_or_default()]
    });
    let headings = [PLACE, ("Kind", "类别", 14), ("Cause", "原因", 70), ("Way out", "建议", 70)];
    add_sheets(book, "Problems 未解析", &headings, rows)
}

fn add_sheets(
    book: &mut Sheets,
    name: &str,
    headings: &[Heading],
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let headings = headings.iter().map(|(english, chinese, width)| (format!("{english}\n{chinese}"), *width));
    book.add(name, &headings.collect_vec(), rows)
}
