//! Any URL that takes JSON.

use serde_json::json;

use super::http::post;
use super::{Endpoint, Failure};
use crate::Letter;

pub(super) async fn send(endpoint: &Endpoint<'_>, letter: &Letter) -> Result<(), Failure> {
    let body = json!({
        "project": letter.project,
        "incidents": letter.incidents,
        "id": letter.id,
        "title": endpoint.with_keyword(&letter.title),
        "text": letter.plain_text(),
    });
    let answer = post(endpoint.url.clone(), &body).await?;
    if answer.status.is_success() { Ok(()) } else { Err(answer.refusal()) }
}
