//! Mail. The conversation is held here and not by lettre's transport, because a recipient whom the server turns away
//! must neither keep the mail from the others nor go unreported.

use std::time::Duration;

use itertools::Itertools;
use lettre::Address;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{self, Data, Rcpt, Rset};
use lettre::transport::smtp::extension::ClientId;
use lettre::transport::smtp::{Error, SMTP_PORT, SUBMISSION_PORT, SUBMISSIONS_PORT};
use terrace_catalog::Mail;
use tokio::time::timeout;
use url::Url;

use super::http::TIMEOUT;
use super::mail::{Addresses, compose};
use super::{Endpoint, Failure, decoded};
use crate::Letter;

/// All that a server must take in one transaction.
const MAX_RECIPIENTS: usize = 100;
/// A report takes a while to upload, and a server may scan it before it answers.
const CONVERSATION_TIMEOUT: Duration = Duration::from_secs(30);
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn check(url: &Url, mail: &Mail) -> Result<(), String> {
    let has_more = url.path().len() > 1 || url.query().is_some() || url.fragment().is_some();
    let cause = match url.scheme() {
        _ if has_more => "its URL must end after the host and port; percent-encode any / ? # in the password",
        "smtp" | "smtps" if url.host().is_none() => "its URL names no host",
        "smtps" if !mail.needs_tls => "`tls: none` does not go with smtps://",
        "smtp" if !mail.needs_tls && url.password().is_some() => "`tls: none` would send the password in the clear",
        "smtp" | "smtps" => return Addresses::of(mail).map(drop),
        _ => "its URL must start with smtps:// or smtp://",
    };
    Err(cause.to_owned())
}

/// Notes in `letter` who has it, so that another attempt goes only to the rest.
pub(super) async fn send(endpoint: &Endpoint<'_>, mail: &Mail, letter: &mut Letter) -> Result<(), Failure> {
    let addresses = Addresses::of(mail).map_err(Failure::lasting)?;
    let message = compose(&endpoint.with_keyword(&letter.title), &addresses, letter).map_err(Failure::lasting)?;
    let mut server = within(TIMEOUT, connect(&endpoint.url, mail)).await?;
    let sent = within(CONVERSATION_TIMEOUT, hand_over(&mut server, &addresses, &message, &mut letter.reached)).await;
    _ = timeout(FAREWELL_TIMEOUT, server.quit()).await;
    sent
}

async fn within<T>(limit: Duration, step: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let late = |_| Err(Failure::passing(format!("the mail server did not answer in {} s", limit.as_secs())));
    timeout(limit, step).await.unwrap_or_else(late)
}

async fn connect(url: &Url, mail: &Mail) -> Result<AsyncSmtpConnection, Failure> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let tls = mail.needs_tls.then(|| TlsParameters::new(host.to_owned())).transpose()?;
    let (port, from_the_start, upgrade) = match tls {
        Some(_) if url.scheme() == "smtps" => (SUBMISSIONS_PORT, tls, None),
        Some(_) => (SUBMISSION_PORT, None, tls),
        None => (SMTP_PORT, None, None),
    };
    let (address, name) = ((host, url.port().unwrap_or(port)), ClientId::default());
    let mut server = AsyncSmtpConnection::connect_tokio1(address, None, &name, from_the_start, None).await?;
    if let Some(tls) = upgrade {
        if !server.can_starttls() {
            return Err(Failure::lasting(
                "the server offers no STARTTLS; for a relay without a password add `tls: none`",
            ));
        }
        server.starttls(tls, &name).await?;
    }
    if let Some(password) = url.password() {
        server.auth(DEFAULT_MECHANISMS, &Credentials::new(decoded(url.username()), decoded(password))).await?;
    }
    Ok(server)
}

async fn hand_over(
    server: &mut AsyncSmtpConnection,
    addresses: &Addresses,
    message: &[u8],
    reached: &mut Vec<String>,
) -> Result<(), Failure> {
    let recipients = addresses.to.iter().map(|mailbox| &mailbox.email).unique();
    let recipients: Vec<&Address> = recipients.filter(|address| !reached.contains(&address.to_string())).collect();
    let mut turned_away = Vec::new();
    for recipients in recipients.chunks(MAX_RECIPIENTS) {
        server.command(commands::Mail::new(Some(addresses.from.email.clone()), Vec::new())).await?;
        let mut accepted = Vec::new();
        for &recipient in recipients {
            match server.command(Rcpt::new(recipient.clone(), Vec::new())).await {
                Ok(_) => accepted.push(recipient.to_string()),
                Err(error) if error.status().is_some() => turned_away.push((recipient, error)),
                Err(error) => return Err(error.into()),
            }
        }
        if accepted.is_empty() {
            server.command(Rset).await?;
            continue;
        }
        server.command(Data).await?;
        let answer = server.message(message).await?;
        if !answer.has_code(250) {
            return Err(Failure::passing(format!("the mail server answered the data with {}", answer.code())));
        }
        reached.extend(accepted);
    }
    if turned_away.is_empty() {
        return Ok(());
    }
    let causes = turned_away.iter().map(|(recipient, error)| format!("{recipient}: {error}")).join("; ");
    let cause = format!("{} of {} recipients have it; {causes}", reached.len(), addresses.to.len());
    let may_pass = turned_away.iter().any(|(_, error)| error.is_transient());
    Err(if may_pass { Failure::passing(cause) } else { Failure::lasting(cause) })
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.is_permanent() || error.is_client() {
            true => Self::lasting(error.to_string()),
            false => Self::passing(error.to_string()),
        }
    }
}
