use std::time::Duration;

use itertools::Itertools;
use terrace_store::NoticeStatus::{Delivered, Refused, Waiting};

use super::{Setup, accept, shown};

#[tokio::test]
async fn retries_wait_ever_longer_are_signed_anew_and_keep_the_order() {
    let mut failures = 0..4;
    let answer = move |post: &_| failures.next().map_or(accept(post), |_| (503, &[], String::new()));
    let setup = Setup::new("dingtalk", "secret: SECterrace", answer).await;
    setup.post("opened", Vec::new()).await;
    setup.post("closed", Vec::new()).await;
    let mut times = Vec::new();
    for second in 0..20 {
        times.extend(setup.after(1).await.iter().map(|_| second));
    }
    assert_eq!(times, [0, 1, 3, 7, 15, 15]);
    let posts = setup.receiver.take();
    assert_eq!(posts.iter().map(shown).dedup().collect_vec(), ["**opened**", "**closed**"]);
    assert!(posts[..5].iter().map(|post| post.target.split_once("sign=").unwrap().1).all_unique());
}

#[tokio::test]
async fn retry_after_is_obeyed() {
    let setup = Setup::new("slack", "", |_| (429, &["Retry-After: 30"], String::new())).await;
    setup.post("a title", Vec::new()).await;
    assert_eq!([setup.after(0).await.len(), setup.after(29).await.len(), setup.after(1).await.len()], [1, 0, 1]);
}

#[tokio::test]
async fn a_backlog_goes_out_at_each_services_rate() {
    for (service, in_the_first_second, in_the_first_minute) in
        [("dingtalk", 20, 20), ("wecom", 20, 20), ("feishu", 5, 100), ("slack", 1, 60)]
    {
        let setup = Setup::new(service, "", accept).await;
        for _ in 0..=in_the_first_minute {
            setup.post("a title", Vec::new()).await;
        }
        let mut sent = 0;
        // A round is cut off on a slow machine.
        while let more @ 1.. = setup.after(0).await.len() {
            sent += more;
        }
        assert_eq!(sent, in_the_first_second, "{service}");
        for _ in 1..60 {
            sent += setup.after(1).await.len();
        }
        assert_eq!((sent, setup.after(1).await.len()), (in_the_first_minute, 1), "{service}");
    }
}

#[tokio::test]
async fn two_senders_never_both_send_a_notice() {
    let setup = Setup::new("webhook", "", accept).await;
    for number in 0..5 {
        setup.post(&number.to_string(), Vec::new()).await;
    }
    let (one, other, patience) = (setup.notifier(), setup.notifier(), Duration::from_secs(60));
    let (first, second) = tokio::join!(one.deliver(patience), other.deliver(patience));
    assert_eq!(first.unwrap().len() + second.unwrap().len(), 5);
    assert_eq!(
        setup.receiver.take().iter().map(|post| post.json()["title"].to_string()).join(""),
        r#""0""1""2""3""4""#
    );
}

#[tokio::test]
async fn a_notice_that_never_gets_through_is_given_up_and_can_be_sent_again() {
    let mut failures = 0..150;
    let answer = move |post: &_| failures.next().map_or(accept(post), |_| (500, &[], String::new()));
    let setup = Setup::new("webhook", "", answer).await;
    setup.post("a title", Vec::new()).await;
    for _ in 1..150 {
        assert_eq!(setup.after(600).await[0].status, Waiting);
    }
    assert_eq!(setup.after(600).await[0].status, Refused);
    setup.store.restore_refused_notices().await.unwrap();
    assert_eq!(setup.after(0).await[0].status, Delivered);
}

#[tokio::test]
async fn a_notice_waits_three_days_for_its_secret_and_nothing_goes_out_unsigned() {
    let setup = Setup::new("feishu", "secret: '${env:TERRACE_NEVER_SET}'", accept).await;
    setup.post("a title", Vec::new()).await;
    let notice = setup.after(0).await.remove(0);
    assert!(notice.status == Waiting && notice.error.unwrap().contains("TERRACE_NEVER_SET"));
    assert_eq!(setup.after(3 * 86_400).await, []);
    assert_eq!(setup.after(1).await[0].status, Refused);
    assert!(setup.receiver.take().is_empty());
}
