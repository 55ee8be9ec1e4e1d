//! Notices are stored in a real database, and sent to a server on loopback.

mod delivery;
#[path = "../../../../tests/support/receiver.rs"]
mod receiver;
mod services;
mod text;

use std::time::Duration;

use chrono::{DateTime, TimeDelta};
use tempfile::TempDir;
use terrace_catalog::Project;
use terrace_messages::Language;
use terrace_store::{Clock, Notice, Posting, Store};

use self::receiver::{Post, Receiver, Reply};
use crate::{Letter, Line, Notifier};

const TOKEN: &str = "t0ken-of-the-robot";
const CHATS: [&str; 4] = ["dingtalk", "feishu", "wecom", "slack"];

/// A project with one channel, `ops`, whose service is `receiver`.
struct Setup {
    receiver: Receiver,
    project: Project,
    store: Store,
    clock: Clock,
    _folder: TempDir,
}

impl Setup {
    /// `options` are further keys of the channel.
    async fn new(service: &str, options: &str, answer: impl FnMut(&Post) -> Reply + Send + 'static) -> Self {
        let (receiver, folder) = (Receiver::start(answer), TempDir::new().unwrap());
        let url = receiver.url(&format!("/send?access_token={TOKEN}"));
        let settings = format!("name: 银行\nalerts:\n  channels:\n    ops: {{{service}: \" {url}\\n\", {options}}}");
        std::fs::write(folder.path().join("terrace.yaml"), settings).unwrap();
        let clock = Clock::stopped_at(DateTime::from_timestamp(1_709_510_406, 0).unwrap());
        let store = Store::open(folder.path().join("terrace.db"), clock.clone()).await.unwrap();
        Self { receiver, project: Project::open(folder.path()).unwrap(), store, clock, _folder: folder }
    }

    fn notifier(&self) -> Notifier<'_> {
        Notifier { wall_clock: self.clock.clone(), ..Notifier::new(&self.project, &self.store, Language::English) }
    }

    async fn post(&self, title: &str, lines: Vec<Line>) {
        let notices = vec![Letter::new(&self.project, Language::English, title, lines).notice("ops")];
        self.store.post(Posting { notices, ..Posting::default() }).await.unwrap();
    }

    /// Moves the clock, and sends what is ready then.
    async fn after(&self, seconds: i64) -> Vec<Notice> {
        self.clock.set(self.clock.now() + TimeDelta::seconds(seconds));
        self.notifier().deliver(Duration::ZERO).await.unwrap()
    }

    /// The one request that a letter gives, a minute from now.
    async fn send(&self, title: &str, lines: Vec<Line>) -> Post {
        self.post(title, lines).await;
        self.after(60).await;
        let [post] = self.receiver.take().try_into().unwrap();
        post
    }
}

/// What every service answers to a message that it takes.
fn accept(_: &Post) -> Reply {
    (200, &[], r#"{"errcode": 0, "code": 0}"#.to_owned())
}

/// The text that a chat shows.
fn shown(post: &Post) -> String {
    let places = ["/markdown/text", "/markdown/content", "/content/text", "/text"];
    places.iter().find_map(|place| Some(post.json().pointer(place)?.as_str()?.to_owned())).unwrap()
}
