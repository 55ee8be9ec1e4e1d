use serde_json::json;
use terrace_store::NoticeStatus::{Delivered, Refused, Waiting};

use super::{Setup, TOKEN, accept};
use crate::Line;

#[tokio::test]
async fn each_service_gets_its_own_form_with_the_keyword_and_the_signature() {
    let signed = "keyword: 数仓, secret: SECterrace";
    let markdown = "**数仓 a title**\n\n**FAILED** a <= b [details](https://t.example/?a&b)";
    let line = "FAILED a <= b https://t.example/?a&b";
    for (service, options, query, body) in [
        (
            "dingtalk",
            signed,
            "&timestamp=1709510406000&sign=XqR8ga2%2BtHPKWM249rcIH6iwUkze8tzJyR%2FZcVITOnE%3D",
            json!({"msgtype": "markdown", "markdown": {"title": "数仓 a title", "text": markdown}}),
        ),
        (
            "feishu",
            signed,
            "",
            json!({
                "msg_type": "text",
                "content": {"text": format!("数仓 a title\n{line}")},
                "timestamp": "1709510406",
                "sign": "CMTYCI+wZTuM0Y/eeEvA4xeb9SkevwBiEDz445nMp0s=",
            }),
        ),
        ("wecom", "keyword: 数仓", "", json!({"msgtype": "markdown", "markdown": {"content": markdown}})),
        (
            "slack",
            "keyword: 数仓",
            "",
            json!({"text": "*数仓 a title*\n*FAILED* a &lt;= b <https://t.example/?a&amp;b|details>"}),
        ),
        (
            "webhook",
            "keyword: 数仓",
            "",
            json!({"project": "银行", "incidents": [], "title": "数仓 a title", "text": line}),
        ),
    ] {
        let setup = Setup::new(service, options, accept).await;
        let (label, link) = (Some("FAILED".to_owned()), Some("https://t.example/?a&b".to_owned()));
        setup.post("a title", vec![Line { label, text: "a <= b".to_owned(), link }]).await;
        assert_eq!(setup.after(0).await[0].status, Delivered, "{service}");
        let [post] = setup.receiver.take().try_into().unwrap();
        let mut sent = post.json();
        assert_eq!(sent.as_object_mut().unwrap().remove("id").is_some(), service == "webhook");
        assert_eq!((post.target, sent), (format!("/send?access_token={TOKEN}{query}"), body));
    }
}

#[tokio::test]
async fn each_answer_is_a_delivery_a_retry_or_a_refusal() {
    let errcode = |code: i32| (200, json!({"errcode": code, "errmsg": "why"}).to_string());
    let code = |code: i32| (200, json!({"code": code, "msg": "why", "StatusCode": 0}).to_string());
    let http = |status: u16| (status, "words".to_owned());
    for (service, expected, answers) in [
        ("dingtalk", Delivered, vec![errcode(0)]),
        ("dingtalk", Waiting, vec![errcode(-1), errcode(130_101), errcode(410_100), http(502)]),
        ("dingtalk", Refused, vec![errcode(310_000), errcode(460_101), errcode(7), http(200), http(404)]),
        ("feishu", Delivered, vec![code(0)]),
        ("feishu", Waiting, vec![code(11_232), (400, code(11_232).1), http(500)]),
        ("feishu", Refused, vec![code(19_021), code(19_022), code(19_024), (400, code(9_499).1)]),
        ("feishu", Refused, vec![(200, json!({"StatusCode": 0}).to_string())]),
        ("wecom", Delivered, vec![errcode(0)]),
        ("wecom", Waiting, vec![errcode(45_009)]),
        ("wecom", Refused, vec![errcode(40_058), errcode(93_000)]),
        ("slack", Delivered, vec![http(200)]),
        ("slack", Waiting, vec![http(429), http(503)]),
        ("slack", Refused, vec![http(400), http(403), http(404), http(410)]),
        ("webhook", Delivered, vec![http(200), http(202)]),
        ("webhook", Waiting, vec![http(429), http(500)]),
        ("webhook", Refused, vec![http(401), http(302)]),
    ] {
        for answer in answers {
            let (status, body) = answer.clone();
            let setup = Setup::new(service, "", move |_| (status, &["Location: /elsewhere"], body.clone())).await;
            setup.post("a title", Vec::new()).await;
            let notice = setup.after(0).await.remove(0);
            assert_eq!(
                (notice.status, notice.error.is_none()),
                (expected, expected == Delivered),
                "{service} {answer:?}"
            );
            setup.after(3_600).await;
            assert_eq!(setup.receiver.take().len(), if expected == Waiting { 2 } else { 1 }, "{service} {answer:?}");
        }
    }
}

#[tokio::test]
async fn an_answer_that_repeats_the_url_or_the_secret_is_stored_without_them() {
    let echo = |post: &super::Post| (404, &[][..], format!("no {} for SECterrace\n", post.target));
    let setup = Setup::new("dingtalk", "secret: SECterrace", echo).await;
    setup.post("a title", Vec::new()).await;
    let error = setup.after(0).await.remove(0).error.unwrap();
    assert!(error.contains("404") && !error.contains(TOKEN) && !error.contains("SECterrace"), "{error}");
}
