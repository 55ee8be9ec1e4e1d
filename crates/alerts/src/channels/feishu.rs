//! A Feishu or Lark group's custom bot.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;

use super::chat::{Layout, plain, size_in_json};
use super::http::{Codes, post};
use super::{Endpoint, Failure, Rate, signature};
use crate::Letter;

pub(super) const RATES: &[Rate] =
    &[Rate { messages: 5, within: TimeDelta::seconds(1) }, Rate { messages: 100, within: TimeDelta::minutes(1) }];
const MAX_REQUEST_BYTES: usize = 20_000;
/// Even a text message reads `<at>` as a mention.
const LAYOUT: Layout = Layout { separator: "\n", bold: "", plain, link: |_, link| link.to_owned(), size: size_in_json };
const CODES: Codes = Codes {
    code: "code",
    message: "msg",
    retry: &[11_232],
    advice: &[
        (19_021, "check `secret` and this machine's clock"),
        (19_022, "add this machine to the bot's list of IP addresses"),
        (19_024, "set `keyword` to one of the bot's"),
    ],
};

pub(super) async fn send(endpoint: &Endpoint<'_>, letter: &Letter, now: DateTime<Utc>) -> Result<(), Failure> {
    let mut body = json!({"msg_type": "text", "content": {"text": ""}});
    if let Some(secret) = &endpoint.secret {
        let time = now.timestamp().to_string();
        body["sign"] = signature(&format!("{time}\n{secret}"), "").into();
        body["timestamp"] = time.into();
    }
    let room = MAX_REQUEST_BYTES - body.to_string().len();
    body["content"]["text"] = LAYOUT.write(&endpoint.with_keyword(&plain(&letter.title)), letter, room).into();
    post(endpoint.url.clone(), &body).await?.verdict(&CODES)
}
