use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;
use tiny_http::{Header, Response, Server};

/// An HTTP server on loopback that keeps what is posted to it.
pub struct Receiver {
    server: Arc<Server>,
    posts: Arc<Mutex<Vec<Post>>>,
}

#[derive(Clone, Debug)]
pub struct Post {
    /// The path and the query.
    pub target: String,
    pub body: String,
}

/// A status, headers such as `Retry-After: 3`, and a body.
pub type Reply = (u16, &'static [&'static str], String);

impl Post {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

impl Receiver {
    pub fn start(mut answer: impl FnMut(&Post) -> Reply + Send + 'static) -> Self {
        let receiver = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), posts: Arc::default() };
        let (server, posts) = (receiver.server.clone(), receiver.posts.clone());
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let mut post = Post { target: request.url().to_owned(), body: String::new() };
                request.as_reader().read_to_string(&mut post.body).unwrap();
                posts.lock().unwrap().push(post.clone());
                let (status, headers, body) = answer(&post);
                let mut response = Response::from_string(body).with_status_code(status);
                headers.iter().for_each(|header| response.add_header(header.parse::<Header>().unwrap()));
                // The sender may have been killed.
                _ = request.respond(response);
            }
        });
        receiver
    }

    pub fn url(&self, target: &str) -> String {
        format!("http://{}{target}", self.server.server_addr())
    }

    /// Those that came since the last call.
    pub fn take(&self) -> Vec<Post> {
        std::mem::take(&mut self.posts.lock().unwrap())
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
