//! A scripted stand-in for an OpenAI-compatible server, on loopback. The subcommand's unit tests use it too.

// Each of the two suites uses a part.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head).ok()? > "\r\n".len() {}
        let length = head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        Some(Self { head, body: serde_json::from_reader(reader.take(length?)).ok()? })
    }

    /// The system's message, then the user's.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().unwrap().iter();
        messages.map(|message| message["content"].as_str().unwrap()).collect::<Vec<_>>().join("\n\n")
    }
}

#[derive(Clone)]
pub enum Reply {
    /// Sent as it is, and then the connection closes.
    Raw(String),
    /// Sent as it is, and then nothing more until the client leaves.
    Stalled(String),
}

impl Reply {
    /// A model's complete answer.
    pub fn text(text: &str) -> Self {
        Self::finished(text, "stop")
    }

    pub fn finished(text: &str, reason: &str) -> Self {
        let choice = json!({ "message": { "role": "assistant", "content": text }, "finish_reason": reason });
        Self::status(200, "", &json!({ "choices": [choice] }).to_string())
    }

    /// Each of `headers` ends in CRLF.
    pub fn status(status: u16, headers: &str, body: &str) -> Self {
        let length = body.len();
        Self::Raw(format!("HTTP/1.1 {status} \r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"))
    }
}

pub struct Server {
    /// For `--model-url`.
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// Serves until the tests end.
    pub fn answering(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = Request::read(&stream) else { continue };
                requests.lock().unwrap().push(request.clone());
                let reply = answer(&request);
                let (Reply::Raw(text) | Reply::Stalled(text)) = &reply;
                // The client may refuse the rest of a reply.
                if stream.write_all(text.as_bytes()).is_ok() && matches!(reply, Reply::Stalled(_)) {
                    let _ = stream.read_to_end(&mut Vec::new());
                }
            }
        });
        server
    }

    /// Gives the replies in turn, and the last one from then on.
    pub fn replying(replies: impl Into<Vec<Reply>>) -> Self {
        let mut replies = replies.into();
        Self::answering(move |_| if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
