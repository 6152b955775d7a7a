//! The addresses of servers and proxies.

use std::net::IpAddr;

use http::Uri;

pub fn shown(address: &Uri) -> String {
    address.to_string().trim_end_matches('/').to_owned()
}

pub fn is_plain(server: &Uri) -> bool {
    server.scheme_str() == Some("http")
}

pub fn is_loopback(server: &Uri) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A URL without its `user:password@`, and that part. It need not be a valid URL.
pub fn split_login(url: &str) -> (String, Option<&str>) {
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |start| start + "://".len()));
    match rest.rsplit_once('@') {
        Some((login, host)) => (format!("{scheme}{host}"), Some(login)),
        None => (url.to_owned(), None),
    }
}

pub fn without_login(url: &str) -> String {
    split_login(url).0
}
