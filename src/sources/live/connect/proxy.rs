//! Chooses a proxy by the rules of Go's `httpproxy` package, which kubectl follows and kube does not.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Uri};
use ipnet::IpNet;
use percent_encoding::percent_decode_str;

use super::address::{is_loopback, is_plain, split_login};
use super::error::SettingsError;

#[derive(Clone)]
pub struct Proxy {
    /// Without the login, so that it can be shown.
    pub address: Uri,
    /// A user name and a password.
    pub login: Option<(String, String)>,
}

impl Proxy {
    /// The proxy for `server`: the kubeconfig's `proxy-url`, which has no exemptions, or else the environment's.
    pub fn choose(
        server: &Uri,
        configured: Option<&str>,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Proxy>, SettingsError> {
        let set = |name: &str| environment(name).filter(|value| !value.is_empty());
        let variable = |name: &str| set(name).or_else(|| set(&name.to_lowercase()));
        let is_exempt = is_loopback(server)
            || variable("NO_PROXY").is_some_and(|list| list.split(',').any(|entry| exempts(entry, server)));
        let inherited = variable(if is_plain(server) { "HTTP_PROXY" } else { "HTTPS_PROXY" }).filter(|_| !is_exempt);
        let url = configured.or(inherited.as_deref());
        url.map(|url| Proxy::parse(url).ok_or(SettingsError::Invalid("proxy's address"))).transpose()
    }

    fn parse(url: &str) -> Option<Proxy> {
        let (address, login) = split_login(url.trim());
        let (scheme, rest) = address.split_once("://").unwrap_or(("http", &address));
        let host: http::uri::Authority = rest.split('/').next()?.parse().ok()?;
        let address = match scheme.to_lowercase().as_str() {
            "socks5" | "socks5h" => format!("socks5://{}:{}", host.host(), host.port_u16().unwrap_or(1080)),
            scheme @ ("http" | "https") => format!("{scheme}://{host}"),
            _ => return None,
        };
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = login.map(|login| login.split_once(':').unwrap_or((login, "")));
        Some(Proxy { address: address.parse().ok()?, login: login.map(|(user, word)| (decode(user), decode(word))) })
    }

    pub fn is_socks(&self) -> bool {
        self.address.scheme_str() == Some("socks5")
    }

    /// Whether it is handed each request for `server`, as opposed to opening a tunnel.
    pub fn forwards_to(&self, server: &Uri) -> bool {
        is_plain(server) && !self.is_socks()
    }

    pub fn authorization(&self) -> Option<HeaderValue> {
        let (user, password) = self.login.as_ref()?;
        format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))).try_into().ok()
    }
}

/// Whether one entry of `NO_PROXY` covers the server.
fn exempts(entry: &str, server: &Uri) -> bool {
    let entry = entry.trim().to_lowercase();
    let host = server.host().unwrap_or_default().to_lowercase();
    let ip = |text: &str| text.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    if let Ok(network) = entry.parse::<IpNet>() {
        return ip(&host).is_some_and(|address| network.contains(&address));
    }
    let (name, port) = entry.rsplit_once(':').filter(|_| ip(&entry).is_none()).unwrap_or((&entry, ""));
    let server_port = server.port_u16().unwrap_or(if is_plain(server) { 80 } else { 443 });
    let covers_host = match (ip(&host), name.strip_prefix("*.").or_else(|| name.strip_prefix('.'))) {
        (Some(address), _) => ip(name) == Some(address),
        (None, Some(parent)) => host.ends_with(&format!(".{parent}")),
        (None, None) => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
    };
    entry == "*" || (covers_host && (port.is_empty() || port.parse() == Ok(server_port)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(server: &str, configured: Option<&str>, variables: &[(&str, &str)]) -> Option<String> {
        let environment = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        Proxy::choose(&server.parse().unwrap(), configured, environment).unwrap().map(|it| it.address.to_string())
    }

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (server, list, is_exempt) in [
            ("https://api.example.com", "example.com", true),
            ("https://example.com", "other.org, EXAMPLE.com,", true),
            ("https://api.example.com", "*.example.com", true),
            ("https://example.com", ".example.com", false),
            ("https://notexample.com", "example.com", false),
            ("https://api.example.com:6443", "example.com:6443", true),
            ("https://api.example.com", "example.com:6443", false),
            ("https://10.1.2.3:6443", "10.0.0.0/8", true),
            ("https://10.1.2.3:6443", "2.3", false),
            ("https://[fd00::1]:6443", "fd00::1", true),
            ("https://[fd00::1]:6443", "[fd00::1]:6443", true),
            ("https://api.example.com", "a,*", true),
            ("https://api.example.com", ",", false),
            ("https://127.0.0.2", "", true),
            ("https://localhost:6443", "", true),
        ] {
            let proxy = chosen(server, None, &[("HTTPS_PROXY", "proxy:3128"), ("no_proxy", list)]);
            assert_eq!(proxy.is_none(), is_exempt, "{server} under {list}");
        }
    }

    #[test]
    fn the_servers_scheme_picks_the_variable_and_the_kubeconfig_beats_both() {
        let variables = [("https_proxy", "secure:1"), ("HTTP_PROXY", "socks5h://plain"), ("NO_PROXY", "exempt")];
        assert_eq!(chosen("https://api", None, &variables).unwrap(), "http://secure:1/");
        assert_eq!(chosen("http://api", None, &variables).unwrap(), "socks5://plain:1080/");
        assert_eq!(chosen("https://exempt", Some("https://own:2"), &variables).unwrap(), "https://own:2/");
    }

    #[test]
    fn a_login_is_decoded_and_kept_out_of_the_address() {
        let proxy = Proxy::parse("http://corp%5Cann:p%40ss@word@proxy:3128/").unwrap();
        assert_eq!(proxy.address, "http://proxy:3128/");
        assert_eq!(proxy.login, Some(("corp\\ann".to_owned(), "p@ss@word".to_owned())));
    }
}
