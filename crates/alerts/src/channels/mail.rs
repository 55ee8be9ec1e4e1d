//! A letter as a MIME message.

use askama::Template;
use itertools::Itertools;
use lettre::Message;
use lettre::address::Envelope;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};
use terrace_catalog::Mail;
use terrace_messages::message;

use crate::Letter;

#[derive(Template)]
#[template(path = "mail.html")]
struct Html<'a> {
    title: &'a str,
    letter: &'a Letter,
    link_word: String,
}

pub(super) struct Addresses {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
}

impl Addresses {
    pub fn of(mail: &Mail) -> Result<Self, String> {
        let read = |text: &String| text.parse().map_err(|cause| format!("`{text}` is not a mail address: {cause}"));
        Ok(Self { from: read(&mail.from)?, to: mail.to.iter().map(read).collect::<Result<_, _>>()? })
    }
}

/// Its headers are encoded and its lines are short, whatever the text.
pub(super) fn compose(title: &str, addresses: &Addresses, letter: &Letter) -> Result<Vec<u8>, String> {
    let html = match &letter.html {
        Some(html) => html.clone(),
        None => {
            let link_word = message!("alert-link").text(letter.language());
            Html { title, letter, link_word }.render().map_err(|cause| cause.to_string())?
        }
    };
    let parts = MultiPart::alternative_plain_html(format!("{title}\n\n{}\n", letter.plain_text()), html);
    let header = |name, value| HeaderValue::new(HeaderName::new_from_ascii_str(name), value);
    let recipients = addresses.to.iter().map(|recipient| recipient.email.clone()).collect_vec();
    let message = Message::builder()
        .from(addresses.from.clone())
        // The builder's own `to` puts any number of addresses on one line.
        .raw_header(header("To", recipients.iter().join(", ")))
        .envelope(Envelope::new(None, recipients).map_err(|cause| cause.to_string())?)
        // A reader would decode text that only looks encoded.
        .subject(title.replace("=?", "=？"))
        .message_id(Some(format!("<{}@{}>", letter.id, addresses.from.email.domain())))
        // So that nobody's out-of-office reply comes back.
        .raw_header(header("Auto-Submitted", "auto-generated".to_owned()));
    Ok(message.multipart(parts).map_err(|cause| cause.to_string())?.formatted())
}
