//! The files in `tests/slt`, whose rows are Spark's, and what they cannot express.

mod database;

use std::path::{Path, PathBuf};

use sqllogictest::Runner;

use self::database::Database;

fn slt_files() -> Vec<PathBuf> {
    let folder = std::env::var_os("TERRACE_SLT").map_or_else(|| tests_folder().join("slt"), PathBuf::from);
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

#[test]
fn queries_give_the_rows_in_the_slt_files() {
    let mut runner = Runner::new(|| async { Ok(Database::new()) });
    runner.with_normalizer(String::clone);
    runner.run_file(tests_folder().join("tables.slt")).unwrap();
    let records = slt_files().into_iter().flat_map(|file| sqllogictest::parse_file(file).unwrap());
    let failures: Vec<_> =
        records.filter_map(|record| Some(runner.run(record).err()?.display(false).to_string())).collect();
    assert!(failures.is_empty(), "{}\n{} queries failed", failures.join("\n"), failures.len());
}
