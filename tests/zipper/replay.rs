//! `--replay`: a corrected earlier date, and every date loaded after it.

use super::{Zipper, date};
use crate::support::{DAILY_FILE, Project};

#[test]
fn a_day_that_was_skipped_can_be_filled_in_and_others_stay_skipped() {
    let zipper = Zipper::new("", "id,name");
    zipper.load(1, "1,a").load(4, "1,c").deliver(2, "1,b").replay(2).exits(0);
    assert_eq!(zipper.rows(), ["1|a|20240301|20240302|I", "1|b|20240302|20240304|I", "1|c|20240304|29991231|I"]);
}

#[test]
fn a_later_day_that_fails_leaves_the_whole_history_as_it_was() {
    let zipper = Zipper::new("", "id,name");
    let before = zipper.load_days(&["1,a", "1,b", "1,c"]).rows();
    zipper.deliver(1, "1,z").deliver(3, "1,c 1,d").replay(1).exits(1);
    assert_eq!(zipper.rows(), before);
}

#[test]
fn a_range_can_be_replayed() {
    let zipper = Zipper::new("", "id,name");
    zipper.load_days(&["1,a", "1,b", "1,c", "1,d"]).deliver(2, "1,a").deliver(3, "1,d");
    zipper.project.load(&format!("{} --to {} --replay", date(2), date(3)));
    assert_eq!(zipper.rows(), ["1|a|20240301|20240303|I", "1|d|20240303|29991231|I"]);
}

fn behind_a_snapshot() -> Project {
    let project = Project::new();
    project.table("ods.t", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}"));
    project.table("dim.t", "load: {strategy: zipper, key: [id], from: {table: ods.t}}");
    for (date, name) in [("2024-03-01", "a"), ("2024-03-02", "b"), ("2024-03-03", "c")] {
        project.deliver(date, &format!("id,name\n1,{name}\n"));
    }
    project.load("2024-03-01 --to 2024-03-03");
    project
}

#[test]
fn a_correction_flows_through_the_layer_below() {
    let project = behind_a_snapshot();
    project.deliver("2024-03-02", "id,name\n1,a\n").load("2024-03-02 --replay");
    assert_eq!(project.rows("select * from dim.t"), ["1|a|2024-03-01|2024-03-03|I", "1|c|2024-03-03|2999-12-31|I"]);
}

#[test]
fn nothing_is_rewound_when_a_later_source_partition_is_gone() {
    let project = behind_a_snapshot();
    let before = project.rows("select * from dim.t");
    project.execute("alter table ods.t drop partition (dt = '2024-03-03')");
    project.run("2024-03-02 --replay --select dim.t").exits(1).says(&["2024-03-03"]);
    assert_eq!(project.rows("select * from dim.t"), before);
}

#[test]
fn later_batches_built_on_the_zipper_are_redone() {
    let project = behind_a_snapshot();
    let versions = "select count(*) as versions from dim.t where start_date <= '${date}'";
    project.table("ads.daily", &format!("load: {{strategy: snapshot, from: {{sql: \"{versions}\"}}}}"));
    project.table("ads.latest", "load: {strategy: overwrite, from: {table: ads.daily}}");
    project.load("2024-03-01 --to 2024-03-03 --select ads.*");
    project.deliver("2024-03-02", "id,name\n1,a\n").load("2024-03-02 --replay");
    assert_eq!(project.rows("select * from ads.daily"), ["1|2024-03-01", "1|2024-03-02", "2|2024-03-03"]);
    assert_eq!(project.rows("select * from ads.latest"), ["2"]);
}

#[test]
fn a_failed_day_in_a_range_holds_back_the_later_days_so_that_no_replay_is_needed() {
    let zipper = Zipper::new("", "id,name");
    zipper.deliver(1, "1,a").deliver(2, "1,b 1,c").deliver(3, "1,d");
    let run = zipper.project.run("20240301 --to 20240303").exits(1);
    assert_eq!(run.fields("tasks", &["date", "status"]), ["2024-03-01|ok", "2024-03-02|failed", "2024-03-03|blocked"]);
    zipper.deliver(2, "1,b").project.load("20240302 --to 20240303");
    assert_eq!(zipper.project.rows("select name from dim.t"), ["a", "b", "d"]);
}
