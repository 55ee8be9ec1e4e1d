//! What `ALTER TABLE` asks for, and what that makes of a table's columns.

use crate::{Column, RowFormat, Schema, Type};

#[derive(Clone, Debug)]
pub enum Alteration {
    AddColumns(Vec<Column>),
    /// Each entry gives values for some partition columns, and drops every partition that has them.
    DropPartitions {
        partitions: Vec<Vec<(String, String)>>,
        if_exists: bool,
    },
    /// The same where a partition column is compared in another way than by `=`.
    DropRanges(Vec<Vec<Bound>>),
    RenamePartition {
        old: Vec<(String, String)>,
        new: Vec<(String, String)>,
    },
    /// `CHANGE`, `MODIFY` or `RENAME COLUMN`, and `ADD COLUMN … AFTER` where there is no `old`.
    ChangeColumn {
        old: Option<String>,
        /// Of type `Void` if the type stays as it was.
        new: Column,
        place: Option<ColumnPlace>,
    },
    ReplaceColumns(Vec<Column>),
    DropColumns(Vec<String>),
    /// `SET SERDE`, `SET FILEFORMAT`, or properties.
    SetFormat(RowFormat),
    /// `SET LOCATION`, or the `LOCATION` of a partition. Not run.
    Locate(String),
    /// `COMMENT ON` the table or one of its columns. Not run.
    Comment {
        column: Option<String>,
        text: String,
    },
    /// Changes that one statement makes, in order. Not run.
    Several(Vec<Alteration>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnPlace {
    First,
    After(String),
}

/// `dt < '2024-01-01'`.
#[derive(Clone, Debug)]
pub struct Bound {
    pub column: String,
    pub operator: String,
    pub value: String,
}

impl Alteration {
    /// Whether it is about the table's definition, and not about its rows.
    pub fn declares(&self) -> bool {
        !matches!(self, Self::DropPartitions { .. } | Self::DropRanges(_) | Self::RenamePartition { .. })
    }

    /// Changes the columns, and notes the old and new name of each that it restates.
    ///
    /// Teams keep both an `ALTER` and the `CREATE` that it brought about, so a change that is made already is passed over.
    pub fn apply(&self, schema: &mut Schema, renames: &mut Vec<(String, String)>) {
        match self {
            Self::AddColumns(added) => {
                let new: Vec<_> = added.iter().filter(|it| schema.column(&it.name).is_none()).cloned().collect();
                schema.columns.extend(new);
            }
            Self::ChangeColumn { old, new, place } => {
                let is_taken = old.as_ref().is_some_and(|old| *old != new.name) && schema.column(&new.name).is_some();
                let columns = &mut schema.columns;
                let found = columns.iter().position(|column| column.name == *old.as_ref().unwrap_or(&new.name));
                if is_taken || found.is_none() && old.is_some() {
                    return;
                }
                let mut column = new.clone();
                if let Some(was) = found.map(|at| columns.remove(at)) {
                    column.kind = if new.kind == Type::Void { was.kind } else { column.kind };
                    column.comment = column.comment.or(was.comment);
                    renames.push((was.name, new.name.clone()));
                }
                let at = match place {
                    Some(ColumnPlace::First) => Some(0),
                    Some(ColumnPlace::After(name)) => columns.iter().position(|it| it.name == *name).map(|at| at + 1),
                    None => None,
                };
                columns.insert(at.or(found).unwrap_or(columns.len()), column);
            }
            Self::ReplaceColumns(columns) => schema.columns.clone_from(columns),
            Self::DropColumns(names) => schema.columns.retain(|column| !names.contains(&column.name)),
            Self::Comment { column: Some(name), text } => {
                let named = schema.columns.iter_mut().chain(&mut schema.partitions).filter(|it| it.name == *name);
                named.for_each(|column| column.comment = Some(text.clone()));
            }
            Self::Several(changes) => changes.iter().for_each(|change| change.apply(schema, renames)),
            Self::DropPartitions { .. }
            | Self::DropRanges(_)
            | Self::RenamePartition { .. }
            | Self::SetFormat(_)
            | Self::Locate(_)
            | Self::Comment { column: None, .. } => {}
        }
    }
}
