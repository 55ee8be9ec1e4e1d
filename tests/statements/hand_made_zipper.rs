//! A zipper written as teams write it, with scratch tables and a TRUNCATE, against `strategy: zipper`.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use crate::support::{DAILY_FILE, Project};

const DDL: &str = "
create table raw.member (member_id string, tier string, city string) partitioned by (dt string);
create table dim.by_hand (member_id string, tier string, city string, start_date string, end_date string, mark string);
";

const SCRIPT: &str = "
use dim;
-- The versions that held on the eve of the date, and those that had ended before it.
create table if not exists living stored as orc as select * from by_hand where false;
create table if not exists past like by_hand;
from by_hand
insert into living select * where start_date < '${hiveconf:day}' and '${hiveconf:day}' <= end_date
insert into past select * where end_date < '${hiveconf:day}';

-- Members that came, went or changed.
drop table if exists events;
create table events as
select coalesce(now.member_id, was.member_id) as member_id, now.tier, now.city, now.member_id is null as has_left
from living was full join (select * from raw.member where dt = '${hiveconf:day}') now on was.member_id = now.member_id
where was.member_id is null or now.member_id is null or was.tier <> now.tier or was.city <> now.city;

-- What becomes of the living versions.
drop table if exists carried;
create table carried like by_hand;
insert into carried
select was.member_id, was.tier, was.city, was.start_date, if(e.member_id is null, '2999-12-31', '${hiveconf:day}'),
       case when e.has_left then 'D' else 'I' end
from living was left join events e on was.member_id = e.member_id;

truncate table by_hand;
insert into table by_hand
select * from past union all select * from carried
union all select member_id, tier, city, '${hiveconf:day}', '2999-12-31', 'I' from events where not has_left;

drop table living; drop table past; drop table events; drop table carried;
";

type Members = BTreeMap<u8, [&'static str; 2]>;

/// No NULL or empty value, and no key twice: a script like this one gets those wrong.
fn next_day(before: &Members, rng: &mut Rng) -> Members {
    let member = |id| {
        let fresh = [["gold", "basic"][rng.usize(..2)], ["北京", "上海", "Oslo"][rng.usize(..3)]];
        match rng.u8(..10) {
            0 | 1 if id > 0 => None,
            2..5 => Some((id, fresh)),
            _ => Some((id, before.get(&id).copied().unwrap_or(fresh))),
        }
    };
    (0..16).filter_map(member).collect()
}

#[test]
fn it_gives_the_rows_of_the_strategy_after_every_day_and_rerun() {
    for seed in 0..2 {
        let (mut rng, project) = (Rng::with_seed(seed), Project::with_settings("variables: {day: '${date}'}"));
        project.write("ddl.sql", DDL).write("member_history.hql", SCRIPT);
        project.table("raw.member", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}"));
        let strategy = "load: {strategy: zipper, from: {table: raw.member}, key: member_id, max_deleted: 100%}";
        project.table("dim.by_strategy", strategy);
        let mut members = Members::new();
        for day in 1..=5 {
            let date = format!("2024-03-{day:02}");
            for _ in 0..rng.u8(1..=2) {
                members = next_day(&members, &mut rng);
                let lines = members.iter().map(|(id, [tier, city])| format!("m{id},{tier},{city}\n")).join("");
                project.deliver(&date, &format!("member_id,tier,city\n{lines}")).load(&date);
                let rows = project.rows("select * from dim.by_hand");
                assert!(rows.len() >= members.len());
                assert_eq!(rows, project.rows("select * from dim.by_strategy"), "seed {seed}, {date}");
            }
        }
        assert_eq!(project.rows("show tables in dim"), ["by_hand", "by_strategy"]);
    }
}
