//! Parquet files. A footer is parsed once, and each row group is a piece.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, RecordBatchReader};
use arrow::datatypes::{DataType, FieldRef, Fields, Schema, TimeUnit};
use indexmap::IndexMap;
use itertools::Itertools;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::Type as Physical;
use parquet::file::metadata::ParquetStatisticsPolicy;
use terrace_engine::{Extent, Fit, Result, Value, arrow_type, convert, has_exact_bounds, hive_type};
use terrace_sql::{Column, Type};

use crate::columns::{column_name, decimal_holding, excerpt, is_number};
use crate::data_file::{DataFile, Place};
use crate::source::{Arrays, Piece, Stream, Survey, until_error};
use crate::{BATCH_ROWS, Files};

#[derive(Debug)]
struct ParquetFile {
    file: Arc<DataFile>,
    options: Arc<Files>,
    footer: ArrowReaderMetadata,
    names: Vec<String>,
}

#[derive(Debug)]
struct RowGroup {
    parquet: Arc<ParquetFile>,
    index: usize,
    rows_before: u64,
}

pub(crate) fn survey(files: &[Arc<DataFile>], options: &Arc<Files>) -> Result<Survey> {
    let mut types = IndexMap::new();
    let mut pieces: Vec<Box<dyn Piece>> = Vec::new();
    for file in files {
        let parquet = Arc::new(ParquetFile::open(file, options)?);
        let groups = parquet.row_groups();
        for (name, field) in parquet.names.iter().zip(parquet.footer.schema().fields()) {
            let known = options.known_type(name);
            let kind = types.entry(name.clone()).or_insert_with(|| known.cloned().unwrap_or(Type::Void));
            if options.declared && known.is_some() {
                continue;
            }
            // What Hive has no type for, such as a time of day, is read as its text.
            let own = hive_type(field.data_type()).unwrap_or(Type::String);
            match common_type(kind, &own) {
                Some(common) => *kind = common,
                None => refuse_retyped(&groups, &Column::new(name, kind.clone()), own)?,
            }
        }
        pieces.extend(groups.into_iter().map(|group| Box::new(group) as Box<dyn Piece>));
    }
    Ok(Survey { types, pieces })
}

/// The type in which a column that has been `kind` so far takes values of type `own`.
fn common_type(kind: &Type, own: &Type) -> Option<Type> {
    if kind.widens_to(own) {
        Some(own.clone())
    } else if own.widens_to(kind) || matches!((kind, own), (Type::Struct(_), Type::Struct(_))) {
        Some(kind.clone())
    } else {
        // Writers turn integers into doubles to hold a NULL, so between numbers each value is judged by itself.
        let wider = own.exact_digits().and_then(|(whole, scale)| decimal_holding(kind, whole, scale));
        wider.or_else(|| (is_number(kind) && is_number(own)).then(|| kind.clone()))
    }
}

/// Fails at the first value. A column of NULLs passes, since its writer could only guess its type.
fn refuse_retyped(groups: &[RowGroup], column: &Column, own: Type) -> Result<()> {
    for group in groups {
        let mut rows_before = group.rows_before;
        for arrays in group.read(vec![Column::new(&column.name, own.clone())])? {
            for array in arrays?.columns.into_iter().flatten() {
                if let Some(row) = (0..array.len()).find(|&row| array.is_valid(row)) {
                    let (Column { name, kind, .. }, value) = (column, excerpt(&Value::at(&array, row).to_string()));
                    let way_out = group.parquet.options.way_to_retype(column);
                    let problem = format!(
                        "column `{name}` has been {kind}, and here is {own}, as in {value}; correct the file, or {way_out}"
                    );
                    return Err(group.file().error(Place::Row(rows_before + row as u64 + 1), problem));
                }
                rows_before += array.len() as u64;
            }
        }
    }
    Ok(())
}

impl ParquetFile {
    fn open(file: &Arc<DataFile>, options: &Arc<Files>) -> Result<Self> {
        let bytes = file.open()?;
        let plain = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        // Some writers' statistics cannot be parsed, such as a null count of -1, and the rows do not need them.
        let bare = plain.clone().with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let load = |options| decoding(file, || ArrowReaderMetadata::load(&bytes, options));
        let plain = load(plain).or_else(|_| load(bare))?;
        let mut leaves = plain.parquet_schema().columns().iter().map(|leaf| leaf.physical_type());
        let fields: Fields = plain.schema().fields().iter().map(|field| decoded_as(field, &mut leaves)).collect();
        let names = fields.iter().map(|field| column_name(field.name())).collect_vec();
        if let Some(name) = names.iter().duplicates().next() {
            return Err(file.error(Place::Whole, format!("two columns are named `{name}`; rename one")));
        }
        options.require(file, Place::Whole, &names.iter().map(String::as_str).collect_vec(), "correct the file")?;
        let direct = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        let footer = decoding(file, || ArrowReaderMetadata::try_new(plain.metadata().clone(), direct))?;
        Ok(Self { file: file.clone(), options: options.clone(), footer, names })
    }

    fn row_groups(self: &Arc<Self>) -> Vec<RowGroup> {
        let mut rows = 0u64;
        let groups = self.footer.metadata().row_groups().iter().enumerate().map(|(index, group)| {
            let rows_before = rows;
            rows = rows.saturating_add_signed(group.num_rows());
            RowGroup { parquet: self.clone(), index, rows_before }
        });
        groups.collect()
    }

    fn typed(&self, array: &ArrayRef, column: &Column, rows_before: u64) -> Result<ArrayRef> {
        convert(array, &column.kind, Fit::Exact, self.options.zone).map_err(|misfit| {
            self.options.misfit(&self.file, Place::Row(rows_before + misfit.row as u64 + 1), column, &misfit)
        })
    }
}

/// The field with the types to decode into. `leaves` gives the physical type of each leaf in turn.
fn decoded_as(field: &FieldRef, leaves: &mut impl Iterator<Item = Physical>) -> FieldRef {
    let kind = match field.data_type() {
        DataType::List(element) => DataType::List(decoded_as(element, leaves)),
        DataType::Map(entry, sorted) => DataType::Map(decoded_as(entry, leaves), *sorted),
        DataType::Struct(members) => DataType::Struct(members.iter().map(|it| decoded_as(it, leaves)).collect()),
        leaf => match (leaves.next(), leaf) {
            // Hive and Spark write these as instants. In nanoseconds, 9999-12-31 would wrap around.
            (Some(Physical::INT96), _) => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            (_, DataType::Utf8) => DataType::Utf8View,
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(kind))
}

/// Runs a step of the Parquet decoder, which panics at some kinds of damage.
fn decoding<T, E: Display>(file: &DataFile, step: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(decoded)) => return Ok(decoded),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its parts contradict each other".into(),
    };
    Err(file.error(Place::Whole, format!("it is cut short, damaged or not Parquet ({cause}); deliver it again")))
}

impl RowGroup {
    /// A column that must be converted is left unknown, so that it is read and a misfit in it is still found.
    fn stated_extent(&self, column: &Column) -> Option<Extent> {
        let ParquetFile { footer, names, .. } = &*self.parquet;
        let field = footer.schema().field(names.iter().position(|name| *name == column.name)?);
        if field.data_type().is_nested() || *field.data_type() != arrow_type(&column.kind) {
            return None;
        }
        let converter = StatisticsConverter::try_new(field.name(), footer.schema(), footer.parquet_schema()).ok()?;
        let group = footer.metadata().row_group(self.index);
        let statistics = group.column(converter.parquet_column_index()?).statistics()?;
        // Old writers ordered text by signed bytes, and others cut long texts short.
        let is_exact = !statistics.is_min_max_deprecated() && statistics.min_is_exact() && statistics.max_is_exact();
        let is_trusted = is_exact && has_exact_bounds(&column.kind);
        let text = |bound: ArrayRef| (is_trusted && bound.is_valid(0)).then(|| Value::at(&bound, 0).to_string());
        let least = converter.row_group_mins([group]).ok().and_then(text);
        let greatest = converter.row_group_maxes([group]).ok().and_then(text);
        let bounds = least.zip(greatest).map(Into::into);
        Some(Extent::counted(group.num_rows().try_into().ok()?, statistics.null_count_opt(), bounds))
    }
}

impl Piece for RowGroup {
    fn extent(&self, column: &Column) -> Extent {
        self.stated_extent(column).unwrap_or_default()
    }

    fn file(&self) -> &DataFile {
        &self.parquet.file
    }

    fn read(&self, columns: Vec<Column>) -> Result<Stream<Arrays>> {
        let parquet = self.parquet.clone();
        let held = columns.iter().filter_map(|column| parquet.names.iter().position(|name| *name == column.name));
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(parquet.file.open()?, parquet.footer.clone())
            .with_projection(ProjectionMask::roots(parquet.footer.parquet_schema(), held))
            .with_row_groups(vec![self.index])
            .with_batch_size(BATCH_ROWS);
        let mut reader = decoding(&parquet.file, || builder.build())?;
        let decoded = reader.schema().fields().iter().map(|field| column_name(field.name())).collect_vec();
        let positions = columns.iter().map(|column| decoded.iter().position(|name| *name == column.name)).collect_vec();
        let mut rows_before = self.rows_before;
        Ok(until_error(move || {
            let Some(batch) = decoding(&parquet.file, || reader.next().transpose())? else { return Ok(None) };
            let typed = columns.iter().zip(&positions).map(|(column, position)| {
                position.map(|position| parquet.typed(batch.column(position), column, rows_before)).transpose()
            });
            let arrays = Arrays { rows: batch.num_rows(), columns: typed.try_collect()? };
            rows_before += batch.num_rows() as u64;
            Ok(Some(arrays))
        }))
    }
}
