//! Delimited text and JSON Lines. Both are read into chunks of text cells, which then get their types.

mod chunk;
mod decode;
mod delimited;
mod delimiters;
mod infer;
mod json_lines;
mod layout;
mod nested;
mod records;
mod table_files;

use std::sync::Arc;

use chunk::{Chunk, ChunkBuilder};
pub(crate) use delimiters::Delimiters;
use indexmap::IndexMap;
use infer::Typing;
use itertools::Itertools;
use layout::Layout;
pub(crate) use table_files::TableFiles;
use terrace_engine::Result;
use terrace_sql::Column;

use crate::data_file::{DataFile, Place};
use crate::source::{Arrays, Piece, Stream, Survey, until_error};
use crate::{Files, Format};

trait RowReader: Send {
    /// Adds the next row to `chunk`. False at the end of the file.
    fn read_row(&mut self, chunk: &mut ChunkBuilder) -> Result<bool>;
}

#[derive(Clone, Debug)]
struct TextFile {
    file: Arc<DataFile>,
    options: Arc<Files>,
    /// `None` for JSON Lines.
    layout: Option<Arc<Layout>>,
}

/// Reads every row, unless the file's first lines and the known types leave nothing to learn.
pub(crate) fn survey(files: &[Arc<DataFile>], format: Format, options: &Arc<Files>) -> Result<Survey> {
    let mut typings: IndexMap<String, Typing> = IndexMap::new();
    let mut pieces: Vec<Box<dyn Piece>> = Vec::new();
    let mut json_with_rows = Vec::new();
    for file in files {
        let layout = (format != Format::JsonLines).then(|| Layout::find(file, format, options)).transpose()?;
        let text = TextFile { file: file.clone(), options: options.clone(), layout: layout.map(Arc::new) };
        for name in text.layout.iter().flat_map(|layout| layout.names.iter().flatten()) {
            typings.entry(name.clone()).or_insert_with(|| Typing::start(name, options));
        }
        if text.layout.is_none() || typings.values().any(|typing| !typing.is_settled()) {
            let has_rows = text.learn(&mut typings)?;
            json_with_rows.extend((has_rows && text.layout.is_none()).then_some(file));
        }
        pieces.push(Box::new(text));
    }
    // Writers leave out the keys of NULLs, so a key is missing only if no row of any file has it.
    let keys = typings.keys().map(String::as_str).collect_vec();
    for file in json_with_rows {
        options.require(file, Place::Whole, &keys, "if it is NULL in every row, write it as null in one")?;
    }
    Ok(Survey { types: typings.into_iter().map(|(name, typing)| (name, typing.finish())).collect(), pieces })
}

impl TextFile {
    /// Returns whether the file has rows.
    fn learn(&self, typings: &mut IndexMap<String, Typing>) -> Result<bool> {
        let options = self.options.clone();
        let mut has_rows = false;
        for chunk in self.chunks(move |name| !Typing::start(name, &options).is_settled())? {
            let Chunk { lines, columns } = chunk?;
            has_rows = true;
            for (name, cells) in columns {
                let typing = typings.entry(name.clone()).or_insert_with(|| Typing::start(&name, &self.options));
                if let Some(Err((kind, misfit))) = cells.map(|cells| typing.observe(&cells, self.options.zone)) {
                    let place = Place::Line(lines[misfit.row]);
                    return Err(self.options.misfit(&self.file, place, &Column::new(&name, kind), &misfit));
                }
            }
        }
        Ok(has_rows)
    }

    fn chunks(&self, wanted: impl Fn(&str) -> bool + Send + 'static) -> Result<Stream<Chunk>> {
        let mut chunk = ChunkBuilder::new(Box::new(wanted));
        let mut rows: Box<dyn RowReader> = match &self.layout {
            Some(layout) => Box::new(delimited::Rows::open(&self.file, layout, &self.options, &mut chunk)?),
            None => Box::new(json_lines::Rows::open(&self.file, &self.options)?),
        };
        Ok(until_error(move || {
            while !chunk.is_full() && rows.read_row(&mut chunk)? {}
            Ok(chunk.finish())
        }))
    }
}

impl Piece for TextFile {
    fn file(&self) -> &DataFile {
        &self.file
    }

    fn read(&self, columns: Vec<Column>) -> Result<Stream<Arrays>> {
        let names = columns.iter().map(|column| column.name.clone()).collect_vec();
        let chunks = self.chunks(move |name| names.iter().any(|wanted| wanted == name))?;
        let Self { file, options, .. } = self.clone();
        Ok(Box::new(chunks.map(move |chunk| {
            let chunk = chunk?;
            let typed = columns.iter().map(|column| {
                let cells = chunk.columns.get(&column.name).and_then(Option::as_ref);
                let array = cells.map(|cells| cells.typed(&column.kind, options.zone)).transpose();
                array.map_err(|misfit| options.misfit(&file, Place::Line(chunk.lines[misfit.row]), column, &misfit))
            });
            Ok(Arrays { rows: chunk.lines.len(), columns: typed.try_collect()? })
        })))
    }
}
