//! A Slack incoming webhook.

use chrono::TimeDelta;
use reqwest::StatusCode;
use serde_json::json;

use super::chat::{Layout, without_marks};
use super::http::post;
use super::{Endpoint, Failure, Rate};
use crate::Letter;

pub(super) const RATES: &[Rate] = &[Rate { messages: 1, within: TimeDelta::seconds(1) }];
/// Slack splits longer text into several messages, wherever it likes.
const MAX_CHARS: usize = 4_000;
const LAYOUT: Layout = Layout {
    separator: "\n",
    bold: "*",
    plain: |text| escaped(&without_marks(text)),
    link: |word, link| format!("<{}|{word}>", escaped(link)),
    size: |text| text.encode_utf16().count(),
};

pub(super) async fn send(endpoint: &Endpoint<'_>, letter: &Letter) -> Result<(), Failure> {
    let title = escaped(&endpoint.with_keyword(&without_marks(&letter.title)));
    let answer = post(endpoint.url.clone(), &json!({"text": LAYOUT.write(&title, letter, MAX_CHARS)})).await?;
    if answer.status == StatusCode::OK { Ok(()) } else { Err(answer.refusal()) }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
