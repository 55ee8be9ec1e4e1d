//! `terrace schema`, held against a real validator and against Terrace's own reader.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::{Outcome, Project, python};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// A line for each file, which ends in `|valid` if the schema of `kind` takes it.
fn validate(kind: &str, files: &[PathBuf]) -> Vec<String> {
    let project = Project::bare();
    project.write("schema.json", project.text(&["schema", kind]).exits(0).stdout);
    let mut validator = python("validate_yaml.py");
    validator.arg(project.path("schema.json")).args(files).stdout(Stdio::piped()).stderr(Stdio::piped());
    let lines: Vec<String> = Outcome::of(&mut validator).exits(0).stdout.lines().map(str::to_owned).collect();
    assert!(lines.len() == files.len() && !lines.is_empty());
    lines
}

#[track_caller]
fn assert_valid(kind: &str, files: &[PathBuf]) {
    let invalid: Vec<String> = validate(kind, files).into_iter().filter(|line| !line.ends_with("|valid")).collect();
    assert!(invalid.is_empty(), "{invalid:#?}");
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(REPOSITORY).join(folder)).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_demo_the_presets_and_what_init_writes_are_valid() {
    let project = Project::bare();
    project.text(&["init"]).exits(0);
    assert_valid(
        "project",
        &[Path::new(REPOSITORY).join("crates/cli/demo/terrace.yaml"), project.path("terrace.yaml")],
    );
    assert_valid("table", &files_in("crates/cli/demo/tables"));
    assert_valid("standards", &[files_in("rules"), files_in("crates/cli/demo/standards")].concat());
}

#[test]
fn the_examples_of_the_manual_are_valid() {
    let project = Project::bare();
    let pages = files_in("docs").into_iter().filter_map(|page| Some((fs::read_to_string(&page).ok()?, page)));
    let mut examples: Vec<(&str, PathBuf)> = Vec::new();
    for (text, page) in pages {
        for block in text.split("```yaml\n").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0)) {
            let has = |key: &str| block.lines().any(|line| line.starts_with(key));
            let kind = match () {
                () if has("table:") => "table",
                () if has("name:") && has("preset:") => "project",
                () if has("layers:") || has("roots:") || has("fields:") => "standards",
                () => continue,
            };
            let name = format!("{}-{}.yaml", page.file_stem().unwrap().display(), examples.len());
            examples.push((kind, project.write(&name, block).path(&name)));
        }
    }
    for kind in ["project", "table", "standards"] {
        assert_valid(kind, &examples.iter().filter(|it| it.0 == kind).map(|it| it.1.clone()).collect::<Vec<_>>());
    }
}

/// Each text is right or wrong for both.
#[track_caller]
fn assert_agreement(kind: &str, path: &str, right: &[&str], wrong: &[&str]) {
    let cases: Vec<_> = right.iter().map(|text| (text, true)).chain(wrong.iter().map(|text| (text, false))).collect();
    let projects: Vec<Project> = cases.iter().map(|_| Project::new()).collect();
    let files: Vec<_> = cases.iter().zip(&projects).map(|((text, _), it)| it.write(path, text).path(path)).collect();
    for (((text, is_right), project), verdict) in cases.into_iter().zip(&projects).zip(validate(kind, &files)) {
        assert_eq!(verdict.ends_with("|valid"), is_right, "{text}\n{verdict}");
        let read = project.text(if kind == "standards" { &["check"] } else { &["query", "select 1"] });
        assert_eq!(read.code, Some(if is_right { 0 } else { 2 }), "{text}\n{read}");
    }
}

#[test]
fn the_schema_of_terrace_yaml_agrees_with_the_reader() {
    let right =
        ["name: 007\npreset: Inc_Full_Zip\nexclude: old\nvariables:\nevery: HOUR", "name: a\nvariables: {a: 1}"];
    let wrong =
        ["preset: bank", "name: a\npreset: banc", "name: a\nexclud: []", "name: [a]", "name: a\ntasks: [a.sql]"];
    assert_agreement("project", "terrace.yaml", &right, &wrong);
}

#[test]
fn the_schema_of_tables_agrees_with_the_reader() {
    let right = [
        "table: a.b\nretention: 7D\ncolumns: {phone: {sensitive: yes}, id: }\n---\n",
        "table: a.b_zip\nload: {from: {file: a.csv, header: false}, key: id,\n  \
         open_end: 9999-12-31, columns: {mark: null}}",
        "table: a.b\nrules:\n  - not_null: id\n  - {not_null: {columns: [a], blank: true}, severity: warn, samples: 5}",
    ];
    let wrong = [
        "owner: me",
        "table: a.b\nonwer: me",
        "table: a.b\nretention: 7 days",
        "table: a.b\ncolumns: {phone: {sensitive: maybe}}",
        "table: a.b\nload: {strategy: ziper, from: {table: a.c}}",
        "table: a.b_df\nload: {from: a.c}",
        "table: a.b\nrules: [{not_nul: [id]}]",
        "table: a.b\nrules: [{range: {column: a, minimum: 1}}]",
        "table: a.b\nrules: [{unique: id, samples: -1}]",
    ];
    assert_agreement("table", "tables/a.yaml", &right, &wrong);
}

#[test]
fn the_schema_of_standards_agrees_with_the_reader() {
    let right = [
        "layers: {dim: null, ads: {reads: ads, defaults: {owner: bi, load: {strategy: snapshot}}}}",
        "codes: {status: {1: 有效}}\nrules: {skips-layer: off, missing-owner: {except: 'old/**'}}",
    ];
    let wrong = [
        "layer: {}",
        "layers: [ods]",
        "layers: {ads: {defaults: {table: a.b}}}",
        "roots: {amt: money}",
        "rules: {skips-layers: off}",
        "rules: {skips-layer: fatal}",
    ];
    assert_agreement("standards", "standards/a.yaml", &right, &wrong);
}

#[test]
fn the_schema_of_indicators_takes_definitions_and_not_mistakes() {
    let project = Project::bare();
    let right = "dimensions: {store: {column: store_id}}\nindicators: [{name: a, table: a.b, measure: count(*)}]";
    project.write("right.yaml", right).write("wrong.yaml", right.replace("measure", "mesure"));
    let verdicts = validate("indicators", &["right.yaml", "wrong.yaml"].map(|name| project.path(name)));
    assert!(verdicts[0].ends_with("|valid") && verdicts[1].contains("|invalid|"), "{verdicts:?}");
}

#[test]
fn every_schema_is_written_to_a_folder_with_a_description_of_each_key() {
    fn assert_described(schema: &serde_json::Value) {
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            assert!(property["description"].as_str().is_some_and(|it| it.ends_with('.')), "{name}: {property}");
        }
        let items = schema.as_array().into_iter().flatten();
        items.chain(schema.as_object().into_iter().flat_map(|map| map.values())).for_each(assert_described);
    }
    let project = Project::bare();
    Outcome::of(project.command(&["schema", "--output"]).arg(project.root().join("a/b"))).exits(0);
    for kind in ["project", "table", "standards", "indicators"] {
        let text = fs::read_to_string(project.path(&format!("a/b/{kind}.json"))).unwrap();
        assert_described(&serde_json::from_str(&text).unwrap());
    }
    project.text(&["schema"]).exits(2).says(&["<KIND>"]);
}
