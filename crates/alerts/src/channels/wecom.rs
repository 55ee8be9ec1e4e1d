//! A WeCom group's robot.

use chrono::TimeDelta;
use serde_json::json;

use super::chat::{MARKDOWN, plain};
use super::http::{Codes, post};
use super::{Endpoint, Failure, Rate};
use crate::Letter;

pub(super) const RATES: &[Rate] = &[Rate { messages: 20, within: TimeDelta::minutes(1) }];
const MAX_CONTENT_BYTES: usize = 4_096;
const CODES: Codes = Codes {
    code: "errcode",
    message: "errmsg",
    // -1 is "the system is busy" throughout WeCom's API.
    retry: &[-1, 45_009],
    advice: &[(93_000, "copy the robot's URL again")],
};

pub(super) async fn send(endpoint: &Endpoint<'_>, letter: &Letter) -> Result<(), Failure> {
    let content = MARKDOWN.write(&endpoint.with_keyword(&plain(&letter.title)), letter, MAX_CONTENT_BYTES);
    post(endpoint.url.clone(), &json!({"msgtype": "markdown", "markdown": {"content": content}})).await?.verdict(&CODES)
}
