use std::net::TcpListener;

use super::{GOOD, NULL_ID, TOO_LARGE, alerts_to, at, events, warehouse, webhook};
use crate::support::{HeldRun, Outcome, Receiver, wait_until};

#[test]
fn fault_20_the_same_failure_is_announced_once_and_so_is_its_end() {
    let hook = webhook();
    let project = warehouse(&alerts_to(&hook));
    project.deliver("2024-03-01", NULL_ID).deliver("2024-03-02", NULL_ID);
    project.run("2024-03-01").exits(1);
    let posts = hook.take();
    assert_eq!(events(&posts), ["opened fail ods.orders not_null.id"]);
    let text = posts[0].json()["text"].to_string();
    for part in
        ["FAILED ods.orders", "2024-03-01", "1 bad row of 2", "blocks 2 tasks: ads.total, dwd.orders", "owner intake"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }

    project.run("2024-03-01").exits(1);
    project.run("2024-03-02").exits(1);
    project.deliver("2024-03-02", GOOD).load("2024-03-02");
    assert!(hook.take().is_empty(), "a blocked date keeps it open, and nothing is new");

    project.deliver("2024-03-01", GOOD).load("2024-03-01");
    project.load("2024-03-02");
    assert_eq!(events(&hook.take()), ["closed fail ods.orders not_null.id"]);
}

#[test]
fn a_run_of_many_dates_sends_one_message_with_the_worst_first() {
    let hook = webhook();
    let project = warehouse(&alerts_to(&hook));
    project.table("ods.absent", "load: {strategy: snapshot, from: {file: absent.csv}}");
    project.deliver("2024-03-01", TOO_LARGE).deliver("2024-03-02", "id,amount\n,70007\n1,1\n");
    project.run("2024-03-01 --to 2024-03-02").exits(1);
    let posts = hook.take();
    let expected = "opened fail ods.orders not_null.id; opened fail ods.absent; opened warn ods.orders range.amount";
    assert_eq!(events(&posts), [expected]);
    assert!(!posts[0].body.contains("70007"), "it holds a row: {}", posts[0].body);
}

#[test]
fn routes_choose_by_owner_severity_and_table_and_a_rise_reaches_those_for_failures() {
    let hook = webhook();
    let names = ["all", "failures", "models", "upstream"];
    let channels = names.map(|name| format!("{name}: {{webhook: '{}'}}", hook.url(&format!("/{name}")))).join(", ");
    let routes = "{to: all}, {owner: intake, to: all}, {severity: fail, to: failures}, {owner: models, to: models}, \
                  {tables: 'dwd.orders+', to: models}, {tables: +dwd.orders, to: upstream}";
    let project = warehouse(&format!("alerts: {{channels: {{{channels}}}, routes: [{routes}]}}"));
    let heard = || {
        let mut posts = hook.take();
        posts.sort_by_key(|post| post.target.clone());
        posts
            .iter()
            .zip(events(&posts))
            .map(|(post, event)| format!("{} {}", post.target, &event[..4]))
            .collect::<Vec<_>>()
    };
    project.deliver("2024-03-01", TOO_LARGE).load("2024-03-01");
    assert_eq!(heard(), ["/all open", "/upstream open"]);

    let yaml = std::fs::read_to_string(project.path("tables/ods.orders.yaml")).unwrap();
    project.write("tables/ods.orders.yaml", yaml.replace("severity: warn", "severity: fail"));
    project.json(&["quality"]).exits(1);
    assert_eq!(heard(), ["/all rose", "/failures open", "/upstream rose"]);

    project.deliver("2024-03-01", GOOD).load("2024-03-01");
    assert_eq!(heard(), ["/all clos", "/failures clos", "/upstream clos"]);
}

#[test]
fn reminders_come_until_the_incident_is_muted_or_acknowledged() {
    let hook = webhook();
    let project = warehouse(&format!("{}  remind: 2h", alerts_to(&hook)));
    let sent = |time: &str, words: &str| {
        Outcome::of(&mut at(&project, time, words)).exits(0);
        events(&hook.take()).join("").split(' ').next().unwrap().to_owned()
    };
    project.deliver("2024-03-01", TOO_LARGE);
    assert_eq!(sent("03-02T01:00", "run --date 2024-03-01"), "opened");
    assert_eq!(sent("03-02T02:59", "alerts send"), "");
    assert_eq!(sent("03-02T03:00", "quality"), "reminder");
    assert_eq!(sent("03-02T04:59", "alerts send"), "");
    sent("03-02T04:59", "incidents mute 1 --until 2024-03-03 --by li");
    assert_eq!(sent("03-03T23:59", "alerts send"), "");
    assert_eq!(sent("03-04T00:00", "alerts send"), "reminder");
    sent("03-04T00:01", "incidents acknowledge 1 --by li");
    assert_eq!(sent("03-09T00:00", "alerts send"), "");
}

#[test]
fn a_block_in_a_long_run_does_not_wait_for_its_end_and_a_warning_does() {
    let hook = webhook();
    let project = warehouse(&alerts_to(&hook));
    project.deliver("2024-03-01", "id,amount\n,70007\n1,1\n");
    let command = at(&project, "03-03T01:00", "run --date 2024-03-01 --to 2024-03-02");
    let mut run = HeldRun::of(&project, command, "in/2024-03-02.csv");
    assert!(hook.take().is_empty());
    super::set_clock(&project, "03-03T01:04");
    let mut posts = Vec::new();
    run.child = wait_until(run.child, "it sent the block", || {
        posts.extend(hook.take());
        !posts.is_empty()
    });
    assert_eq!(events(&posts), ["opened fail ods.orders not_null.id"]);
    Outcome::awaiting(run.feed(TOO_LARGE)).exits(1);
    assert_eq!(events(&hook.take()), ["opened warn ods.orders range.amount"]);
}

#[test]
fn a_refusal_changes_no_exit_code_is_listed_and_can_be_sent_again() {
    let robot = Receiver::start(|post| {
        let code = if post.body.contains("数仓") { 0 } else { 310_000 };
        (200, &[], format!(r#"{{"errcode": {code}, "errmsg": "keywords not in content"}}"#))
    });
    let url = robot.url("/robot/send?access_token=0123456789abcdef");
    let settings =
        |keyword: &str| format!("alerts: {{language: zh, channels: {{ops: {{dingtalk: '{url}', {keyword}}}}}}}");
    let project = warehouse(&settings(""));
    project.deliver("2024-03-01", TOO_LARGE).load("2024-03-01").says(&["`ops` refused a message: errcode 310000"]);
    project.text(&["alerts", "test"]).exits(1).says(&["ops: not delivered", "keywords not in content"]);
    project.load("2024-03-01");
    assert_eq!(robot.take().len(), 2, "a refusal is not retried");
    assert_eq!(project.json(&["alerts"]).exits(0).fields("notices", &["channel", "status"]), ["ops|refused"]);

    project.write("terrace.yaml", format!("name: test\npreset: none\n{}", settings("keyword: 数仓")));
    project.text(&["alerts", "send", "--refused"]).exits(0).says(&["No message waits"]);
    let text = robot.take()[0].json()["markdown"]["text"].to_string();
    assert!(
        text.contains("**警告** ods.orders") && text.contains("负责人 intake") && !text.contains("found"),
        "{text}"
    );
    project.text(&["alerts", "test", "ops"]).exits(0).says(&["ops: delivered"]);
    project.text(&["alerts", "test", "opps"]).exits(2).says(&["there is no channel `opps`"]);
}

#[test]
fn a_message_waits_for_its_secret_and_its_server_and_no_output_holds_the_url() {
    let project = warehouse("alerts: {channels: {hook: {webhook: '${env:TERRACE_TEST_HOOK}'}}}");
    project.deliver("2024-03-01", TOO_LARGE).load("2024-03-01").says(&["is waiting", "TERRACE_TEST_HOOK"]);
    assert_eq!(project.rows("select count(*) from ads.total"), ["2"]);

    let hanging_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let dead = format!("http://{}/hook/s3cret-token", hanging_up.local_addr().unwrap());
    std::thread::spawn(move || hanging_up.incoming().for_each(drop));
    let failed = Outcome::of(project.run_command("2024-03-01").env("TERRACE_TEST_HOOK", dead)).exits(0);
    let listed = project.text(&["alerts", "list"]).exits(0).says(&["waiting", "error sending request"]);
    assert!(!format!("{failed}{listed}").contains("s3cret"), "{failed}{listed}");

    let hook = webhook();
    let mut send = project.command(&["alerts", "send"]);
    send.env("TERRACE_TEST_HOOK", hook.url("/hook\n"));
    let senders: Vec<_> = (0..3).map(|_| send.spawn().unwrap()).collect();
    senders.into_iter().for_each(|sender| drop(Outcome::awaiting(sender)));
    Outcome::of(&mut send).exits(0);
    assert_eq!(events(&hook.take()), ["opened warn ods.orders range.amount"]);
}
