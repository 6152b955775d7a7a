//! A proxy in front of the API server that makes chosen requests go wrong.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Cluster;
use crate::support::http::{self, Request};

#[derive(Clone, Debug)]
pub enum Fault {
    None,
    /// This status and message, with `Retry-After: 1` on a 429.
    Status(u16, &'static str),
    /// This document, with status 200.
    Reply(Value),
    /// The real reply, a little later.
    Slow,
    /// No reply.
    Hang,
    /// Half of the real reply, then nothing more.
    Stall,
    /// Half of the real reply, then the connection closes.
    Cut,
}

#[derive(Default)]
struct Traffic {
    targets: Vec<String>,
    in_flight: usize,
    most_in_flight: usize,
}

pub struct FaultProxy {
    cluster: &'static Cluster,
    pub port: u16,
    traffic: Arc<Mutex<Traffic>>,
}

impl FaultProxy {
    /// `choose` is given each request, and how many for the same path came before it.
    pub fn start(cluster: &'static Cluster, choose: impl Fn(&Request, usize) -> Fault + Send + Sync + 'static) -> Self {
        let traffic = Arc::<Mutex<Traffic>>::default();
        let shared = Arc::clone(&traffic);
        let port = http::serve(move |mut stream| {
            let request = Request::read(&mut stream)?;
            let earlier = shared.lock().expect("no panic").arrive(&request);
            let fault = choose(&request, earlier);
            let reply = reply(cluster, &request, &fault);
            shared.lock().expect("no panic").in_flight -= 1;
            deliver(stream, &reply, &fault)
        });
        FaultProxy { cluster, port, traffic }
    }

    /// Applies one fault to every request whose path ends in `suffix`.
    pub fn on(cluster: &'static Cluster, suffix: &'static str, fault: Fault) -> Self {
        Self::start(
            cluster,
            move |request, _| if request.path().ends_with(suffix) { fault.clone() } else { Fault::None },
        )
    }

    pub fn plugin(&self, namespace: &str) -> Command {
        let mut command = self.cluster.plugin();
        command.args([namespace, "--server", &format!("http://127.0.0.1:{}", self.port)]);
        command
    }

    /// How many requests had this in their path or query.
    pub fn count(&self, part: &str) -> usize {
        self.traffic.lock().expect("no panic").targets.iter().filter(|target| target.contains(part)).count()
    }

    pub fn most_in_flight(&self) -> usize {
        self.traffic.lock().expect("no panic").most_in_flight
    }
}

impl Traffic {
    fn arrive(&mut self, request: &Request) -> usize {
        let earlier = self.targets.iter().filter(|it| it.split('?').next() == Some(request.path())).count();
        self.targets.push(request.target.clone());
        self.in_flight += 1;
        self.most_in_flight = self.most_in_flight.max(self.in_flight);
        earlier
    }
}

fn reply(cluster: &Cluster, request: &Request, fault: &Fault) -> Vec<u8> {
    match fault {
        Fault::Status(code, message) => {
            let status = json!({"kind": "Status", "code": code, "message": message}).to_string();
            return http::response(*code, if *code == 429 { "retry-after: 1\r\n" } else { "" }, status.as_bytes());
        }
        Fault::Reply(document) => return http::response(200, "", document.to_string().as_bytes()),
        Fault::Slow => std::thread::sleep(Duration::from_millis(100)),
        _ => {}
    }
    let mut forwarded = ::http::Request::builder().method(request.method.as_str()).uri(&request.target);
    for name in ["accept", "content-type"] {
        forwarded = request.header(name).into_iter().fold(forwarded, |it, value| it.header(name, value));
    }
    let answer = cluster.api.send(forwarded.body(request.body.clone()).expect("a valid request"));
    let (status, body) = answer.expect("the API server to answer");
    http::response(status, "", &body)
}

fn deliver(mut stream: TcpStream, reply: &[u8], fault: &Fault) -> io::Result<()> {
    let head = memchr::memmem::find(reply, b"\r\n\r\n").map_or(0, |end| end + 4);
    let sent = match fault {
        Fault::Hang => 0,
        Fault::Stall | Fault::Cut => head.midpoint(reply.len()),
        _ => reply.len(),
    };
    stream.write_all(&reply[..sent])?;
    if matches!(fault, Fault::Hang | Fault::Stall) {
        stream.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}
