//! `terrace check` in real git repositories.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::support::{Outcome, Project, python, terrace};

const DDL: &str = "create table ods.订单 (id bigint, amt int, note string comment '备注');\n";
const JOB: &str = "-- 每日任务\ninsert into dw.t\nselect id, amt from ods.订单;\n";

/// Untouched by the settings of whoever runs the tests.
fn isolated(mut command: Command, folder: &Path) -> Command {
    env::vars().filter(|(name, _)| name.starts_with("GIT_")).for_each(|(name, _)| _ = command.env_remove(name));
    command.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    command.env("TERRACE_LANG", "en").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[track_caller]
fn git(folder: &Path, words: &str) -> String {
    Outcome::of(isolated(Command::new("git"), folder).args(words.split(' '))).exits(0).stdout
}

fn commit(folder: &Path) {
    git(folder, "add -A");
    git(folder, "commit -qm change");
}

fn check(folder: &Path, words: &str) -> Outcome {
    Outcome::of(isolated(terrace(), folder).arg("check").args(words.split_whitespace()))
}

#[track_caller]
fn introduced(folder: &Path, base: &str) -> Vec<String> {
    check(folder, &format!("--base {base} --format json")).fields("findings", &["rule", "file"])
}

/// A repository whose project is in the folder `dw`, with one old finding.
fn repository() -> Project {
    let project = Project::bare();
    project.write("dw/terrace.yaml", "name: dw\n").write("dw/ddl.sql", DDL).write("dw/job.sql", JOB);
    git(project.root(), "init -qb main");
    commit(project.root());
    project
}

fn drop_amount(project: &Project) {
    project.write("dw/ddl.sql", DDL.replace("amt int, ", ""));
}

#[test]
fn the_base_is_where_the_branch_left_and_nothing_is_written() {
    let project = repository();
    let (root, dw) = (project.root(), &project.root().join("dw"));
    git(root, "checkout -qb topic");
    git(root, "checkout -q main");
    project.remove("dw/job.sql");
    commit(root);
    git(root, "checkout -q topic");
    git(root, "mv dw/job.sql dw/移动.sql");
    commit(root);
    assert!(introduced(dw, "main").is_empty());

    drop_amount(&project);
    project.write("dw/new.sql", "select a, from b").write("outside.sql", "select (");
    project.write(".gitignore", "built/\n").write("dw/built/x.sql", "select (").write("dw/terrace.yaml", "name: dw\n");
    let index = fs::read(root.join(".git/index")).unwrap();
    assert_eq!(introduced(dw, "main"), ["column-dropped|移动.sql", "syntax-error|new.sql"]);
    check(dw, "--base main --format github").exits(1).says(&["::error file=dw/移动.sql,line=3,"]);
    assert!(fs::read(root.join(".git/index")).unwrap() == index && !dw.join(".terrace").exists());
}

#[test]
fn encodings_and_line_ends_introduce_nothing() {
    let project = repository();
    let (root, dw) = (project.root(), &project.root().join("dw"));
    let gbk = |text: &str| encoding_rs::GBK.encode(&text.replace('\n', "\r\n")).0.into_owned();
    git(root, "config core.autocrlf true");
    project.write("dw/ddl.sql", gbk(DDL)).write("dw/job.sql", gbk(JOB));
    assert!(introduced(dw, "HEAD").is_empty());
    commit(root);
    project.write("dw/ddl.sql", gbk(&DDL.replace("amt", "paid")));
    check(dw, "--base HEAD --lang zh").exits(1).says(&["错误[column-renamed]", "`ods.订单.amt`", "变更前已有的 1 个"]);
}

#[test]
fn the_locale_chooses_the_language_unless_it_is_given() {
    let project = repository();
    let under = |locale: &str, words: &[&str]| {
        let mut command = isolated(terrace(), project.root());
        command.env_remove("TERRACE_LANG").env_remove("LANGUAGE").env("LC_ALL", locale);
        Outcome::of(command.arg("check").args(words))
    };
    under("zh_CN.GBK", &[]).says(&["警告["]);
    under("zh_CN.UTF-8", &["--lang", "en"]).says(&["warning["]);
    under("fr_FR.UTF-8", &[]).says(&["warning["]);
}

#[test]
fn links_submodules_and_files_out_of_the_index_are_compared_too() {
    let (project, shared) = (repository(), Project::bare());
    let (root, dw) = (project.root(), &project.root().join("dw"));
    shared.write("ddl.sql", DDL);
    git(shared.root(), "init -q");
    commit(shared.root());
    git(root, &format!("-c protocol.file.allow=always submodule -q add {} dw/shared", shared.root().display()));
    project.remove("dw/ddl.sql").remove("dw/job.sql").write("kept.txt", JOB);
    std::os::unix::fs::symlink("../kept.txt", dw.join("job.sql")).unwrap();
    commit(root);
    git(root, "rm -q --cached dw/job.sql");
    assert!(introduced(dw, "HEAD").is_empty());
    project.write("dw/shared/ddl.sql", DDL.replace("amt int, ", ""));
    assert_eq!(introduced(dw, "HEAD"), ["column-dropped|job.sql"]);
}

#[test]
fn a_shallow_clone_is_told_the_command_that_mends_it() {
    let (project, clone) = (repository(), Project::bare());
    git(project.root(), "checkout -qb topic");
    drop_amount(&project);
    commit(project.root());
    git(clone.root(), &format!("clone -q --depth 1 file://{} .", project.root().display()));
    let dw = &clone.root().join("dw");
    let fetch = "fetch --unshallow origin main:refs/remotes/origin/main";
    check(dw, "--base origin/main").exits(2).says(&["no commit `origin/main`", fetch]);
    git(dw, &fetch.replace("--unshallow", "--depth 1"));
    check(dw, "--base origin/main").exits(2).says(&["too shallow", fetch]);
    git(dw, fetch);
    assert_eq!(introduced(dw, "origin/main"), ["column-dropped|job.sql"]);
}

#[test]
fn without_history_everything_is_new_and_without_git_a_baseline_serves() {
    let project = Project::bare();
    let root = project.write("job.sql", JOB).root();
    check(root, "--base HEAD").exits(2).says(&["git cannot give the base"]);
    project.write("terrace.baseline", check(root, "--format baseline").exits(0).stdout);
    check(root, "").exits(0).says(&["0 warnings", "1 in the baseline"]);
    check(root, "--all").exits(0).says(&["hidden[insert-not-idempotent]"]);

    project.remove("terrace.baseline");
    git(root, "init -q");
    assert_eq!(introduced(root, "HEAD"), ["insert-not-idempotent|job.sql"]);
}

#[test]
fn the_hook_stops_a_commit_under_pre_commit() {
    let (project, hooks, home) = (repository(), Project::bare(), Project::bare());
    hooks.write(".pre-commit-hooks.yaml", include_str!("../.pre-commit-hooks.yaml"));
    git(hooks.root(), "init -q");
    commit(hooks.root());
    let (address, revision) = (hooks.root().display(), git(hooks.root(), "rev-parse HEAD"));
    let hook = "{id: terrace-check, args: [-C, dw, --base, HEAD]}";
    let settings = format!("repos: [{{repo: '{address}', rev: '{}', hooks: [{hook}]}}]", revision.trim());
    project.write(".pre-commit-config.yaml", settings);

    let binaries = Path::new(env!("CARGO_BIN_EXE_terrace")).parent().unwrap().display();
    let path = format!("{binaries}:{}", env::var("PATH").unwrap());
    let run = |command, words: &str| {
        let mut command = isolated(command, project.root());
        Outcome::of(command.env("PATH", &path).env("PRE_COMMIT_HOME", home.root()).args(words.split(' ')))
    };
    run(Command::new(python("").get_program()), "-m pre_commit install").exits(0);
    git(project.root(), "add -A");
    run(Command::new("git"), "commit -m adopt").exits(0).says(&["terrace check", "Passed"]);
    git(project.root(), "rm -q dw/ddl.sql");
    run(Command::new("git"), "commit -m drop").exits(1).says(&["Failed", "error[table-dropped]"]);
}
