use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{NULL_ID, warehouse};
use crate::support::{DAILY_FILE, Outcome, Project, python};

const LOGIN: &str = "me%40example.com:p%40ss%2Fword";

/// tests/python/mail_server.py. It ends when this is dropped.
pub struct MailServer {
    child: Child,
    folder: TempDir,
    pub address: String,
}

impl MailServer {
    /// `tls` is `none`, `starttls` or `smtps`.
    pub fn start(tls: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let certify = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem -out certificate.pem \
                       -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        if tls != "none" {
            let made = Command::new("openssl").args(certify.split_whitespace()).current_dir(&folder).output().unwrap();
            assert!(made.status.success(), "{made:?}");
        }
        let mut command = python("mail_server.py");
        command.args(["mails", tls, "certificate.pem", "key.pem"]).current_dir(&folder);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let Some(port) = BufReader::new(child.stdout.take().unwrap()).lines().next() else {
            panic!("the mail server did not start: {}", Outcome::awaiting(child));
        };
        Self { child, folder, address: format!("127.0.0.1:{}", port.unwrap()) }
    }

    pub fn mails(&self) -> Vec<Value> {
        let lines = fs::read_to_string(self.folder.path().join("mails")).unwrap_or_default();
        // The last line may be half written.
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// `alerts`, with the one channel `mail`.
    pub fn alerts(&self, to: &str) -> String {
        let server = format!("smtp: 'smtp://{}', tls: none", self.address);
        format!("alerts:\n  channels:\n    mail: {{{server}, from: 数仓 <terrace@example.com>, to: [{to}]}}\n")
    }
}

impl Drop for MailServer {
    fn drop(&mut self) {
        // This closes its input first.
        _ = self.child.wait();
    }
}

#[test]
fn an_alert_arrives_as_text_and_html_and_users_text_stays_text() {
    let server = MailServer::start("none");
    let project = Project::bare();
    let name = format!("银行 =?utf-8?q?x?=\\r\\nBcc: thief@example.com {}", "长".repeat(500));
    let alerts = server.alerts("data@example.com");
    project.write("terrace.yaml", format!("name: \"{name}\"\npreset: none\n{alerts}  link: https://t.example/"));
    let rule = format!("{{not_null: [id], description: \"<script>a</script>\\n.\\n{}\"}}", "x".repeat(300));
    project
        .table("ods.orders", &format!("owner: <b>李</b>\nload: {{strategy: snapshot, {DAILY_FILE}}}\nrules: [{rule}]"));
    project.deliver("2024-03-01", NULL_ID).run("2024-03-01").exits(1);

    let [mail] = server.mails().try_into().unwrap();
    assert_eq!((&mail["recipients"], &mail["is_ascii"]), (&json!(["data@example.com"]), &json!(true)));
    assert_eq!(
        (&mail["headers"]["from"], &mail["headers"]["bcc"]),
        (&json!("数仓 <terrace@example.com>"), &Value::Null)
    );
    let subject = mail["headers"]["subject"].as_str().unwrap();
    assert!(subject.starts_with("银行 =？utf-8?q?x?= Bcc: thief@example.com 长长"), "{subject}");
    let (text, html) = (mail["plain"].as_str().unwrap(), mail["html"].as_str().unwrap());
    assert!(text.contains("<script>a</script>") && text.contains("owner <b>李</b>"), "{text}");
    assert!(html.contains("href=\"https://t.example/#incident-1\"") && html.contains("李"), "{html}");
    assert!(!html.contains("<script") && !html.contains("<b>李"), "{html}");
}

#[test]
fn each_recipient_gets_it_once_whoever_is_turned_away_and_however_many_they_are() {
    let server = MailServer::start("none");
    let many = (0..120).map(|number| format!("user{number}@example.com")).join(", ");
    let project = warehouse(&server.alerts(&format!("gone@example.com, grey@example.com, {many}")));
    project.deliver("2024-03-01", NULL_ID).run("2024-03-01").exits(1);
    project.text(&["alerts", "send"]).says(&["refused", "121 of 122 recipients have it", "gone@example.com", "550"]);

    let mails = server.mails();
    let recipients = mails.iter().flat_map(|mail| mail["recipients"].as_array().unwrap()).collect_vec();
    assert!(recipients.len() == 121 && recipients.iter().all_unique(), "{recipients:?}");
    assert!(mails.iter().map(|mail| &mail["headers"]["message-id"]).all_equal());
}

/// `alerts test` of a channel with this URL and these further keys.
fn try_out(url: &str, options: &str, trusted: Option<&MailServer>) -> Outcome {
    let channel = format!("smtp: '${{env:SMTP_URL}}', from: terrace@example.com, to: data@example.com, {options}");
    let project = Project::with_settings(&format!("alerts: {{channels: {{mail: {{{channel}}}}}}}"));
    let mut command = project.command(&["alerts", "test"]);
    command.env("SMTP_URL", url).envs(trusted.map(|it| ("SSL_CERT_FILE", it.folder.path().join("certificate.pem"))));
    let outcome = Outcome::of(&mut command);
    assert!(!outcome.to_string().contains("p%40ss") && !outcome.to_string().contains("p@ss"), "{outcome}");
    outcome
}

#[test]
fn mail_goes_over_either_kind_of_tls_to_a_trusted_server_with_the_right_password() {
    let stranger = MailServer::start("smtps");
    for (tls, scheme) in [("starttls", "smtp"), ("smtps", "smtps")] {
        let server = MailServer::start(tls);
        let url = format!("{scheme}://{LOGIN}@{}", server.address);
        try_out(&url, "", Some(&stranger)).exits(1).says(&["certificate"]);
        try_out(&url.replace("word", "wrong"), "", Some(&server)).exits(1).says(&["535"]);
        assert!(server.mails().is_empty());
        try_out(&url, "", Some(&server)).exits(0);
        assert_eq!(server.mails()[0]["headers"]["subject"], "test: a test of alerts");
    }
}

#[test]
fn nothing_goes_in_the_clear_unasked_and_a_password_never_does() {
    let server = MailServer::start("none");
    let url = format!("smtp://{LOGIN}@{}", server.address);
    try_out(&url, "", None).exits(1).says(&["no STARTTLS"]);
    try_out(&url, "tls: none", None).exits(1).says(&["password in the clear"]);
    assert!(server.mails().is_empty());
}
