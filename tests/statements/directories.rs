use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use serde_json::Value;

use super::{refused, with_table};
use crate::support::{HeldRun, Project, python, wait_until};

fn exported(project: &Project, folder: &str) -> String {
    fs::read_to_string(project.root().join(folder).join("000000_0")).unwrap()
}

#[test]
fn rows_are_written_in_hives_text_and_replace_the_earlier_ones() {
    let project = with_table();
    project.execute("insert overwrite directory 'out/t' select id, name, array(1, 2) from t order by id");
    assert_eq!(exported(&project, "out/t"), "1\x01ann\x011\x022\n2\x01\\N\x011\x022\n3\x01张三\x011\x022\n");
    project.execute(
        "insert overwrite local directory 'out/t' row format delimited fields terminated by ',' escaped by '\\\\'
         map keys terminated by ':' null defined as '' select 'a,b', name, map('k', 1.50) from t where id = 2",
    );
    assert_eq!(exported(&project, "out/t"), "a\\,b,,k:1.50\n");
    project.text(&["query", "insert overwrite directory 'new' select 1"]).exits(2).says(&["--write"]);
}

#[test]
fn a_script_loads_what_it_has_exported() {
    for format in ["textfile", "parquet"] {
        let project = with_table();
        project.execute(&format!(
            "from t insert overwrite directory 'out' stored as {format} select id, name where id > 1;
             create table u (id int, name string) stored as {format}; load data inpath 'out' into table u"
        ));
        project.execute("load data inpath 'out' into table u");
        assert_eq!(project.rows("select * from u"), ["2|NULL", "2|NULL", "3|张三", "3|张三"]);
    }
}

#[test]
fn no_folder_that_holds_anything_else_is_touched() {
    let project = with_table();
    project.write("mine/000000_0", "kept").execute("insert overwrite directory 'out' select 1");
    project.write("out/notes.txt", "kept");
    symlink(project.root().join(".terrace/warehouse"), project.root().join("link")).unwrap();
    for path in
        ["", ".", "mine/..", ".terrace/new", "link/new", "new/../mine", "mine", "out", "terrace.yaml", "hdfs:///x"]
    {
        refused(&project, &format!("insert overwrite directory '{path}' select 2"), &["cannot be overwritten"]);
    }
    assert_eq!([exported(&project, "mine"), exported(&project, "out")], ["kept", "1\n"]);
    assert_eq!(project.rows("select count(*) from t"), ["3"]);
}

#[test]
fn a_folder_orders_the_tasks_that_write_and_read_it() {
    let project = Project::new();
    project.write("z.sql", "insert overwrite directory 'out/${date}' select '${date}'");
    project.write("a.sql", "create table t (day string); load data inpath './out/${date}/*' overwrite into table t");
    project.load("2024-03-01 --jobs 1");
    assert_eq!(project.rows("select * from t"), ["2024-03-01"]);
    project.write("y.sql", "insert overwrite directory 'out/${date}/' select 1");
    project.run("2024-03-02").exits(2).says(&["y.sql and z.sql both overwrite the folder"]);
}

#[test]
fn the_next_command_delivers_what_a_crash_after_the_publish_kept_back() {
    let project = Project::new();
    project.write("job.sql", "create table t (n int); load data inpath 'rows' into table t; insert overwrite directory 'out' select * from t");
    let held = HeldRun::start(&project, "2024-03-01", "rows");
    // While another program holds the run log, the run cannot forget its receipt.
    let mut holder = python("run_log.py");
    let mut holder =
        holder.arg(project.path(".terrace/terrace.db")).arg("begin immediate").stdin(Stdio::piped()).spawn().unwrap();
    BufReader::new(holder.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let delivered = project.root().join("out/000000_0");
    let mut run = wait_until(held.feed("7\n"), "it published", || delivered.exists());
    for process in [&mut run, &mut holder] {
        process.kill().unwrap();
        process.wait().unwrap();
    }

    // As it was a moment earlier.
    let receipt = fs::read_dir(project.path(".terrace/publishing")).unwrap().next().unwrap().unwrap().path();
    let intent: Value = serde_json::from_slice(&fs::read(receipt.join("intent.json")).unwrap()).unwrap();
    let record: Value = serde_json::from_str(intent["record"].as_str().unwrap()).unwrap();
    let waiting = record["folders"][0]["file"].as_str().unwrap();
    fs::rename(delivered, project.path(&format!(".terrace/exports/{waiting}"))).unwrap();
    fs::remove_dir_all(project.path("out")).unwrap();
    assert_eq!(project.rows("select * from t"), ["7"]);
    assert_eq!(exported(&project, "out"), "7\n");
}
