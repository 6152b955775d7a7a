//! Corporate proxies, beside the real client. Only these proxies know where `api.cluster.test` is.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::settings::{Setup, admin};
use crate::support::Cluster;
use crate::support::http::{self, Request};

const LOGIN_IN_URL: &str = "ann:hunter%402";
const LOGIN: &str = "ann:hunter@2";

/// An HTTP proxy that wants a login, and takes everything to the cluster. Returns its address and how often it was used.
fn http_proxy(cluster: &'static Cluster) -> (String, Arc<AtomicUsize>) {
    let uses = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&uses);
    let port = http::serve(move |mut client| {
        counter.fetch_add(1, Ordering::SeqCst);
        let request = Request::read(&mut client)?;
        if request.header("proxy-authorization") != Some(&format!("Basic {}", BASE64_STANDARD.encode(LOGIN))) {
            return client.write_all(&http::response(407, "", b""));
        }
        if request.method == "CONNECT" {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            return splice(client, cluster);
        }
        let path = request
            .target
            .strip_prefix("http://api.cluster.test")
            .filter(|_| request.header("authorization").is_none());
        let forwarded = ::http::Request::get(path.ok_or(io::ErrorKind::InvalidInput)?).body(Vec::new());
        let (status, body) = forwarded.ok().and_then(|it| cluster.api.send(it)).ok_or(io::ErrorKind::InvalidInput)?;
        client.write_all(&http::response(status, "content-type: application/json\r\n", &body))
    });
    (format!("127.0.0.1:{port}"), uses)
}

/// A SOCKS5 proxy that wants a login, and expects to be given a host's name.
fn socks_proxy(cluster: &'static Cluster) -> String {
    let port = http::serve(move |mut client| {
        let _methods = field(&mut client, 1)?;
        client.write_all(&[5, 2])?;
        let login = [field(&mut client, 1)?, field(&mut client, 0)?].join(&b':');
        client.write_all(&[1, u8::from(login != LOGIN.as_bytes())])?;
        let _host = field(&mut client, 4)?;
        client.read_exact(&mut [0; 2])?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        splice(client, cluster)
    });
    format!("127.0.0.1:{port}")
}

/// Skips some bytes, then reads a field that starts with its length.
fn field(stream: &mut TcpStream, skipped: usize) -> io::Result<Vec<u8>> {
    let mut head = vec![0; skipped + 1];
    stream.read_exact(&mut head)?;
    let mut field = vec![0; head[skipped].into()];
    stream.read_exact(&mut field).map(|()| field)
}

fn splice(client: TcpStream, cluster: &Cluster) -> io::Result<()> {
    let server = TcpStream::connect(cluster.server().trim_start_matches("https://"))?;
    let pump = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = io::copy(&mut from, &mut to);
        to.shutdown(Shutdown::Both)
    };
    std::thread::scope(|scope| {
        scope.spawn(|| pump(&client, &server));
        pump(&server, &client)
    })
}

fn remote(cluster: &'static Cluster, server: &str) -> Setup {
    Setup::with(cluster, json!({"server": server}), admin(cluster))
}

#[test]
fn the_environments_proxy_is_used_however_it_is_spelled() {
    let Some(cluster) = Cluster::shared() else { return };
    let proxy = format!("{LOGIN_IN_URL}@{}", http_proxy(cluster).0);
    let secure = || remote(cluster, "https://api.cluster.test:6443");
    secure().variable("HTTPS_PROXY", &format!("http://{proxy}")).assert_both_work();
    secure().variable("https_proxy", &proxy).variable("NO_PROXY", "example.com, ,").assert_both_work();
    secure().variable("HTTPS_PROXY", &format!("socks5://{LOGIN_IN_URL}@{}", socks_proxy(cluster))).assert_both_work();
    remote(cluster, "http://api.cluster.test").variable("HTTP_PROXY", &proxy).assert_both_work();
}

#[test]
fn loopback_is_exempt_from_the_environments_proxy_but_not_from_the_kubeconfigs() {
    let Some(cluster) = Cluster::shared() else { return };
    let (address, uses) = http_proxy(cluster);
    let proxy = format!("http://{LOGIN_IN_URL}@{address}");
    Setup::new(cluster).variable("HTTPS_PROXY", &proxy).assert_both_work();
    assert_eq!(uses.load(Ordering::SeqCst), 0);

    let setup = Setup::with(cluster, json!({"server": "https://api.cluster.test", "proxy-url": proxy}), admin(cluster));
    setup.variable("NO_PROXY", "*").assert_both_work();
}

#[test]
fn a_proxy_that_refuses_is_named_without_its_password() {
    let Some(cluster) = Cluster::shared() else { return };
    let (address, _) = http_proxy(cluster);
    let setup =
        remote(cluster, "https://api.cluster.test").variable("HTTPS_PROXY", &format!("http://ann:hunter3@{address}"));
    let run = setup.assert_both_fail(&[&format!("through the proxy http://{address}"), "authorization required"]);
    assert!(!run.stderr.contains("hunter3"));
}
