//! Bad input and a full disk: each gives a clear error and loses nothing.

use std::process::{Command, Stdio};

use crate::support::{DAILY_FILE, Outcome, Project};

const BEFORE: [&str; 1] = ["1|ann|5"];

fn after_one_day() -> Project {
    let project = Project::new();
    project.write("ddl.sql", "create table dw.t (id int, name string, amount int);");
    project.table("dw.t", &format!("load: {{strategy: zipper, key: [id], {DAILY_FILE}}}"));
    project.deliver("2024-03-01", "id,name,amount\n1,ann,5\n").load("2024-03-01");
    project
}

fn rows(project: &Project) -> Vec<String> {
    project.rows("select id, name, amount from dw.t")
}

#[test]
fn a_missing_file_is_named() {
    let project = after_one_day();
    let run = project.run("2024-03-02").exits(1).says(&["in/2024-03-02.csv"]);
    assert_eq!(run.statuses(), ["dw.t|failed"]);
    assert_eq!(rows(&project), BEFORE);
}

#[test]
fn a_missing_file_stops_even_a_load_that_may_be_empty() {
    let project = Project::new();
    project.table("dw.t", "load: {strategy: increment, from: {file: 'in/${date}/*.csv'}}");
    project.run("2024-03-01").exits(1).says(&["in/2024-03-01/*.csv"]);
}

#[test]
fn a_value_of_the_wrong_type_is_shown_with_its_file_line_and_column() {
    let project = after_one_day();
    for value in ["五", "2147483648", "1.5"] {
        project.deliver("2024-03-02", &format!("id,name,amount\n1,ann,6\n2,bob,{value}\n"));
        project.run("2024-03-02").exits(1).says(&["in/2024-03-02.csv:3", "amount", value]);
    }
    assert_eq!(rows(&project), BEFORE);
}

#[test]
fn a_value_of_the_wrong_type_from_a_query_does_not_become_null() {
    let project = after_one_day();
    project.table("dw.t", "load: {strategy: zipper, key: [id], from: {sql: \"select 1 id, 'ann' name, '五' amount\"}}");
    project.run("2024-03-02").exits(1).says(&["amount", "五"]);
    assert_eq!(rows(&project), BEFORE);
}

#[test]
fn a_mistake_in_a_definition_stops_before_any_work() {
    let project = after_one_day();
    project.table("dw.t", &format!("load: {{stratgy: zipper, key: [id], {DAILY_FILE}}}"));
    project.run("2024-03-02").exits(2).says(&["tables/dw.t.yaml:2", "stratgy", "strategy"]);
}

const BIG_DAY_ROWS: usize = 4000;

/// Text that does not compress, so that the day needs about 200 kB.
fn deliver_big_day(project: &Project) {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = String::from("id,name,amount\n");
    for id in 1..=BIG_DAY_ROWS {
        text += &format!("{id},{},0\n", (0..48).map(|_| rng.alphanumeric()).collect::<String>());
    }
    project.deliver("2024-03-02", &text);
}

/// Runs the second day as `"$@"` in a shell script that starts in the project's folder.
fn run_within(mut shell: Command, script: &str, project: &Project) -> Outcome {
    let run = project.run_command("2024-03-02");
    shell.args(["-c", script, "sh"]).arg(run.get_program()).args(run.get_args());
    Outcome::of(
        shell.current_dir(project.root()).env_remove("TERRACE_STATE").stdout(Stdio::piped()).stderr(Stdio::piped()),
    )
}

fn assert_big_day_loads(project: &Project) {
    project.load("2024-03-02");
    assert_eq!(project.rows("select count(*) from dw.t"), [(BIG_DAY_ROWS + 1).to_string()]);
}

#[test]
fn a_write_that_the_system_refuses_loses_nothing() {
    let project = after_one_day();
    deliver_big_day(&project);
    // In blocks of 512 bytes: the first limit stops any write, and the second only the table's.
    for blocks in [0, 256] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\"");
        run_within(Command::new("sh"), &script, &project).fails().says(&["error", ".terrace"]);
        assert_eq!(rows(&project), BEFORE);
    }
    assert_big_day_loads(&project);
}

/// The disk is a tmpfs in a mount namespace of the test's own. Where the system allows none, the test above remains.
#[test]
fn a_full_disk_loses_nothing() {
    let private_shell = || {
        let mut shell = Command::new("unshare");
        shell.args(["--map-root-user", "--mount", "sh"]);
        shell
    };
    let project = after_one_day();
    let mount = "mkdir -p .disk && mount -t tmpfs -o size=4m tmpfs .disk";
    if !private_shell().args(["-c", mount]).current_dir(project.root()).output().is_ok_and(|done| done.status.success())
    {
        eprintln!("this system does not let a test mount a tmpfs, so a full disk was not tried");
        return;
    }
    deliver_big_day(&project);
    for free_kb in [0, 40, 120] {
        let script = format!(
            "{mount} && cp -a .terrace .disk/state || exit 99
             cat /dev/zero >.disk/filler 2>/dev/null; truncate --size=-{free_kb}K .disk/filler
             TERRACE_STATE=$PWD/.disk/state \"$@\"; code=$?
             rm -r .terrace && cp -a .disk/state .terrace && exit $code"
        );
        let run = run_within(private_shell(), &script, &project).fails();
        assert!(["No space left", "disk is full"].iter().any(|cause| run.stderr.contains(cause)), "{run}");
        assert_eq!(rows(&project), BEFORE, "with {free_kb} kB free");
    }
    assert_big_day_loads(&project);
}
