//! A DingTalk group's custom robot.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;

use super::chat::{Layout, MARKDOWN, plain, size_in_json};
use super::http::{Codes, post};
use super::{Endpoint, Failure, Rate, signature};
use crate::Letter;

/// One more, and the robot is silenced for ten minutes.
pub(super) const RATES: &[Rate] = &[Rate { messages: 20, within: TimeDelta::minutes(1) }];
const MAX_REQUEST_BYTES: usize = 20_000;
const CODES: Codes = Codes {
    code: "errcode",
    message: "errmsg",
    retry: &[-1, 130_101, 410_100],
    advice: &[(310_000, "check `secret`, `keyword`, the robot's list of IP addresses and this machine's clock")],
};

pub(super) async fn send(endpoint: &Endpoint<'_>, letter: &Letter, now: DateTime<Utc>) -> Result<(), Failure> {
    let title = endpoint.with_keyword(&plain(&letter.title));
    let body = |text: &str| json!({"msgtype": "markdown", "markdown": {"title": title, "text": text}});
    let room = MAX_REQUEST_BYTES - body("").to_string().len();
    let text = Layout { size: size_in_json, ..MARKDOWN }.write(&title, letter, room);

    let mut url = endpoint.url.clone();
    if let Some(secret) = &endpoint.secret {
        let time = now.timestamp_millis().to_string();
        let sign = signature(secret, &format!("{time}\n{secret}"));
        url.query_pairs_mut().append_pair("timestamp", &time).append_pair("sign", &sign);
    }
    post(url, &body(&text)).await?.verdict(&CODES)
}
