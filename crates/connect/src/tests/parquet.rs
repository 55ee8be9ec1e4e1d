use ::parquet::arrow::ArrowWriter;
use ::parquet::data_type::{Int96, Int96Type};
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;
use arrow::array::*;
use arrow::datatypes::{Int32Type, Int64Type};
use terrace_engine::Extent;

use super::*;

/// Two rows to a row group.
fn written(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn column(array: impl Array + 'static) -> Input {
    input("in.parquet", written(vec![("v", Arc::new(array))]))
}

fn customers() -> Vec<u8> {
    written(vec![
        ("ID", Arc::new(Int64Array::from(vec![1, 2, 300]))),
        ("name", Arc::new(DictionaryArray::<Int32Type>::from_iter(["甲", "", "甲"]))),
        ("at", Arc::new(TimestampMillisecondArray::from(vec![Some(0), None, None]).with_timezone("UTC"))),
        ("tags", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>([Some([Some(7)]), None, None]))),
    ])
}

#[test]
fn types_come_from_the_file() {
    input("in.parquet", customers()).gives(
        "id bigint, name string, at timestamp, tags array<bigint>",
        &["1|甲|1970-01-01 08:00:00|[7]", "2||NULL|NULL", "300|甲|NULL|NULL"],
    );
}

#[test]
fn each_row_group_is_a_piece_that_gives_the_columns_asked_for() {
    let files = input("in.parquet", customers());
    let source = open(&files.files).unwrap();
    let read = |piece, projection: &[usize]| Rows {
        columns: Vec::new(),
        batches: source.read(piece, projection).unwrap().try_collect().unwrap(),
    };
    assert_eq!(source.pieces(), 2);
    assert_eq!(read(1, &[1, 0]).values(), [[Value::Text("甲".into()), Value::Integer(300)]]);
    assert_eq!(read(0, &[]).len(), 2);
}

#[test]
fn known_columns_are_checked() {
    input("in.parquet", customers()).declared("id tinyint").stops(&["in.parquet, row 3", "`id` is tinyint", "'300'"]);
    input("in.parquet", customers()).declared("names string").stops(&["`names` is missing", "`name`"]);
    column(Int64Array::from(vec![1])).stored("v int").gives("v bigint", &["1"]);
    column(Int32Array::from(vec![1])).stored("v bigint").gives("v bigint", &["1"]);
    column(Float64Array::from(vec![1.0])).stored("v bigint").gives("v bigint", &["1"]);
    column(Float64Array::from(vec![1.5])).stored("v bigint").stops(&["row 1", "'1.5'"]);
    column(StringArray::from(vec![None::<&str>])).stored("v bigint").gives("v bigint", &["NULL"]);
    column(StringArray::from(vec![None, None, Some("1")])).stored("v bigint").stops(&[
        "row 3",
        "here is string",
        "'1'",
    ]);
    column(BinaryArray::from(vec!["甲".as_bytes()])).declared("v string").gives("v string", &["甲"]);
}

#[test]
fn hives_timestamps_reach_the_year_9999() {
    let schema = Arc::new(parse_message_type("message m { required int96 v; }").unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut values = group.next_column().unwrap().unwrap();
    let julian_day = 5_373_484;
    values.typed::<Int96Type>().write_batch(&[Int96::from(vec![0, 0, julian_day])], None, None).unwrap();
    values.close().unwrap();
    group.close().unwrap();
    input("in.parquet", writer.into_inner().unwrap()).gives("v timestamp", &["9999-12-31 08:00:00"]);
}

#[test]
fn a_truncated_file_stops_the_read() {
    let whole = customers();
    for length in [0, 4, whole.len() / 2, whole.len() - 1] {
        input("in.parquet", &whole[..length]).stops(&["in.parquet", "cut short"]);
    }
}

#[test]
fn damage_anywhere_gives_rows_or_an_error_that_names_the_file() {
    let whole = written(vec![("v", Arc::new(StringArray::from(vec!["a", "b"])))]);
    for position in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[position] ^= 1;
        let message = input("in.parquet", bytes).read().err().map(|error| error.to_string());
        assert!(message.is_none_or(|message| message.starts_with("in.parquet")), "byte {position}");
    }
}

#[test]
fn statistics_and_folders_tell_of_a_piece_unless_its_values_must_be_converted() {
    let extents = |files: Input, piece| {
        let source = open(&files.files).unwrap();
        (0..source.columns().len()).map(|column| source.extent(piece, column)).collect_vec()
    };
    let files = || input("dt=20240301/in.parquet", customers()).at("dt=*");
    let between = |least: &str, greatest: &str| Extent::counted(2, Some(0), Some([least, greatest].map(String::from)));
    let (unknown, constant) = (Extent::default, |text: &str| Extent::constant(Some(text.into())));
    assert_eq!(extents(files(), 0), [between("1", "2"), between("", "甲"), unknown(), unknown(), constant("20240301")]);
    assert_eq!(
        extents(files().declared("id int, dt date"), 1)[..3],
        [unknown(), constant("2024-03-01"), constant("甲")]
    );
}
