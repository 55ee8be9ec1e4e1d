use super::{GOOD, chain};
use crate::support::{DAILY_FILE, NO_ROWS, Outcome, Project};

const CORRECTED: &str = "id,n\n1,1000\n2,20\n";

fn load_four_days(project: &Project) {
    (1..=4).for_each(|day| _ = project.deliver(&format!("2024-03-0{day}"), GOOD));
    assert_eq!(stale(&project.load("2024-03-01 --to 2024-03-04")), NO_ROWS);
}

/// As `dw.a|2` for March 2.
fn batches(run: &Outcome, list: &str) -> Vec<String> {
    run.fields(list, &["task", "date"]).iter().map(|batch| batch.replace("2024-03-0", "")).collect()
}

fn stale(run: &Outcome) -> Vec<String> {
    batches(run, "stale")
}

fn correct_day_two(project: &Project) -> Outcome {
    project.deliver("2024-03-02", CORRECTED).load("2024-03-02 --select ods.o")
}

/// The batches that it ran.
#[track_caller]
fn refresh(project: &Project) -> Vec<String> {
    let run = project.json(&["run", "--stale"]).exits(0);
    assert_eq!(stale(&run), NO_ROWS, "{run}");
    batches(&run, "tasks")
}

#[test]
fn a_correction_names_all_that_is_built_on_it_and_just_that_is_reloaded() {
    let project = chain("");
    load_four_days(&project);
    let run = correct_day_two(&project).says(&["run --stale", "dw.b on 2024-03-02 (from dw.a of 2024-03-02)"]);
    assert_eq!(stale(&run), ["dw.a|2", "dw.b|2"]);
    assert_eq!(refresh(&project), ["dw.a|2", "dw.b|2"]);
    assert_eq!(project.rows("select dt from dw.b where n = 1000"), ["2024-03-02"]);
    project.text(&["run", "--stale"]).exits(0).says(&["No stale batch"]);
    assert_eq!(stale(&project.load("2024-03-03")), NO_ROWS);
}

#[test]
fn a_window_is_stale_on_each_date_that_covers_the_correction() {
    let project = chain("");
    project.write(
        "window.sql",
        "create table dw.w (n bigint) partitioned by (dt string);
         insert overwrite table dw.w partition (dt = '${date}')
         select sum(n) from dw.a where dt between date_add('${date}', -1) and '${date}';",
    );
    load_four_days(&project);
    let expected = ["dw.a|2", "dw.b|2", "window.sql|2", "window.sql|3"];
    assert_eq!(stale(&correct_day_two(&project)), expected);
    assert_eq!(refresh(&project), expected);
    assert_eq!(project.rows("select n from dw.w"), ["1050", "1050", "30", "60"]);
}

#[test]
fn a_date_that_was_missing_makes_stale_what_asked_for_it() {
    let project = chain("");
    project.write(
        "growth.sql",
        "create table dw.g (n bigint) partitioned by (dt string);
         insert overwrite table dw.g partition (dt = '${date}')
         select count(*) from ods.o where dt = '${date-1}' and n > 0;",
    );
    for date in ["2024-03-01", "2024-03-03", "2024-03-04"] {
        project.deliver(date, GOOD).load(date);
    }
    assert_eq!(stale(&project.deliver("2024-03-02", GOOD).load("2024-03-02")), ["growth.sql|3"]);
}

#[test]
fn a_chain_kept_by_hand_is_not_stale_by_its_own_days_and_is_not_rebuilt_on_its_present() {
    let project = chain("");
    project.write(
        "hand.sql",
        "create table dim.h (id bigint, n bigint) partitioned by (dt string);
         insert overwrite table dim.h partition (dt)
         select id, n, '9999-12-31' from ods.o where dt = '${date}'
         union all select id, n, '${date-1}' from dim.h where dt = '9999-12-31';",
    );
    project.table("dw.c", "load: {strategy: snapshot, from: {sql: \"select id from dim.h where dt = '9999-12-31'\"}}");
    load_four_days(&project);
    correct_day_two(&project);
    project.json(&["run", "--stale"]).exits(0).says(&["it would build on dim.h as that is now"]);
    assert_eq!(project.rows("select n from dim.h where dt = '9999-12-31'"), ["10", "20"]);
}

#[test]
fn a_zipper_is_replayed_and_so_is_what_reads_it() {
    let project = Project::new();
    project.table("ods.o", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}"));
    project.table("dim.z", "load: {strategy: zipper, key: [id], from: {table: ods.o}}");
    project.write(
        "versions.sql",
        "create table dw.v (n bigint) partitioned by (dt string);
         insert overwrite table dw.v partition (dt = '${date}') select count(*) from dim.z where start_date <= '${date}';",
    );
    load_four_days(&project);
    let expected = ["dim.z|2", "dim.z|3", "dim.z|4", "versions.sql|2", "versions.sql|3", "versions.sql|4"];
    assert_eq!(stale(&correct_day_two(&project)), expected);
    assert_eq!(refresh(&project), ["dim.z|2", "versions.sql|2", "versions.sql|3", "versions.sql|4"]);
    assert_eq!(project.rows("select n from dw.v"), ["2", "3", "4", "4"]);
}

#[test]
fn a_running_total_is_carried_forward() {
    let project = chain("");
    project.write(
        "total.sql",
        "create table dw.total (n bigint) partitioned by (dt string);
         insert overwrite table dw.total partition (dt = '${date}')
         select sum(n) from (select n from dw.total where dt = '${date-1}' union all select n from ods.o where dt = '${date}') t;",
    );
    load_four_days(&project);
    assert_eq!(stale(&correct_day_two(&project)), refresh(&project));
    assert_eq!(project.rows("select n from dw.total"), ["1050", "1080", "1110", "30"]);
}

#[test]
fn a_table_of_one_batch_ends_up_with_the_newest() {
    let project = chain("");
    project.table("dw.a", "load: {strategy: overwrite, from: {table: ods.o}}");
    project.table("ads.leaf", "load: {strategy: overwrite, from: {table: ods.o}}");
    load_four_days(&project);
    let expected = ["dw.a|2", "dw.a|4", "dw.b|2", "dw.b|4"];
    assert_eq!(stale(&correct_day_two(&project)), expected);
    assert_eq!(refresh(&project), expected);
    assert_eq!(project.rows("select dt from dw.b where n = 1000"), ["2024-03-02"]);
    assert_eq!(project.rows("select n from dw.a"), ["10", "20"]);
}

#[test]
fn a_change_by_hand_and_a_restore_count_as_corrections() {
    let project = chain("");
    load_four_days(&project);
    project.execute("insert into ods.o partition (dt = '2024-03-03') select 3, 30");
    assert_eq!(refresh(&project), ["dw.a|3", "dw.b|3"]);
    project.json(&["restore", "ods.o", "--to", "3"]).exits(0);
    assert_eq!(refresh(&project), ["dw.a|3", "dw.b|3"]);
    assert_eq!(project.rows("select count(*) from dw.b"), ["8"]);
}

#[test]
fn late_events_make_their_own_date_stale() {
    let project = Project::new();
    project.table("ods.o", &format!("load: {{strategy: increment, {DAILY_FILE}}}"));
    project.table("dw.b", "load: {strategy: increment, from: {table: dw.e}}");
    project.write(
        "events.sql",
        "create table dw.e (id bigint) partitioned by (dt string);
         insert into table dw.e partition (dt) select id, cast(day as string) from ods.o where dt = '${date}';",
    );
    project
        .deliver("2024-03-01", "id,day\n1,2024-03-01\n")
        .deliver("2024-03-02", "id,day\n2,2024-03-01\n3,2024-03-02\n");
    assert_eq!(stale(&project.load("2024-03-01 --to 2024-03-02")), ["dw.b|1"]);
    assert_eq!(refresh(&project), ["dw.b|1"]);
    assert_eq!(project.rows("select count(*) from dw.b"), ["3"]);
}

#[test]
fn what_cannot_be_reloaded_stays_stale_unless_its_task_is_gone() {
    let project = chain("");
    load_four_days(&project);
    correct_day_two(&project);
    project.table("dw.a", "load: {strategy: increment, from: {table: ods.o}}\nrules: [range: {column: n, max: 99}]");
    assert_eq!(stale(&project.json(&["run", "--stale"]).exits(1)), ["dw.a|2", "dw.b|2"]);
    project.remove("tables/dw.a.yaml").remove("tables/dw.b.yaml");
    assert_eq!(refresh(&project), NO_ROWS);
}
