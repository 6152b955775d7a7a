//! Reaches the API server wherever kubectl would, from the same files, variables and flags.

mod address;
mod credentials;
mod dial;
mod error;
mod flags;
mod kubeconfig;
mod proxy;
mod tls;

use std::sync::{Arc, Mutex, PoisonError};

use futures::FutureExt;
use http::header::{PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Uri};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::rt::TokioExecutor;
use kube::client::ConfigExt;
use kube::config::AuthInfo;
use secrecy::SecretString;
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use address::{is_loopback, is_plain, shown, without_login};
use credentials::{Credentials, Prompt};
pub use error::SettingsError;
pub use flags::ConnectionFlags;
use flags::given;
use kubeconfig::Settings;
use proxy::Proxy;

const AGENT: &str = concat!("oc-upgrade-doctor/", env!("CARGO_PKG_VERSION"));

/// An API server, the way to it, and who the user is there.
pub struct Endpoint {
    settings: Settings,
    server: Uri,
    proxy: Option<Proxy>,
    credentials: Mutex<Credentials>,
}

/// A client, and the token that it sends, which no message may repeat.
pub struct Link {
    pub client: kube::Client,
    pub token: Option<SecretString>,
}

impl Endpoint {
    pub fn find(flags: &ConnectionFlags) -> Result<Endpoint, SettingsError> {
        let settings = Settings::load(flags)?;
        let address = without_login(given(&settings.cluster.server).unwrap_or_default().trim());
        let address = if address.contains("://") { address } else { format!("https://{address}") };
        let server = address.parse::<Uri>().ok().filter(|it| matches!(it.scheme_str(), Some("http" | "https")));
        let server = server.ok_or(SettingsError::Invalid("server's address"))?;
        let proxy = Proxy::choose(&server, given(&settings.cluster.proxy_url), |name| std::env::var(name).ok())?;
        let credentials = Credentials::obtain(&settings, Prompt::Allowed)?.into();
        Ok(Endpoint { settings, server, proxy, credentials })
    }

    pub fn namespace(&self) -> &str {
        &self.settings.namespace
    }

    pub fn server(&self) -> String {
        shown(&self.server)
    }

    /// The server, with the proxy if there is one.
    pub fn route(&self) -> String {
        let through = self.proxy.as_ref().map(|proxy| format!(" through the proxy {}", shown(&proxy.address)));
        self.server() + &through.unwrap_or_default()
    }

    /// Must be called in a runtime. kube's own client would bring kube's rules for TLS and proxies.
    pub fn link(&self) -> Result<Link, SettingsError> {
        let Credentials { token, identity, .. } = self.current_credentials()?;
        let cluster = &self.settings.cluster;
        let tls = tls::client_config(cluster, identity.as_ref())?;
        let mut https = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http();
        if let Some(name) = given(&cluster.tls_server_name) {
            let name = name.to_owned().try_into().map_err(|_| SettingsError::Invalid("TLS server name"))?;
            https = https.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        let (proxy, tls) = (self.proxy.clone(), Arc::new(tls));
        let dialler = tower::service_fn(move |server| dial::dial(server, proxy.clone(), Arc::clone(&tls)).boxed());
        let connector = https.enable_http1().wrap_connector(dialler);

        let config = self.request_config(token.clone());
        let service = ServiceBuilder::new()
            .layer(config.base_uri_layer())
            .layer(DecompressionLayer::new().gzip(cluster.disable_compression != Some(true)))
            .option_layer(config.auth_layer().map_err(|_| SettingsError::Invalid("user's auth-provider"))?)
            .layer(config.extra_headers_layer().map_err(|_| SettingsError::Invalid("name to impersonate"))?)
            .map_err(BoxError::from)
            .service(hyper_util::client::legacy::Client::builder(TokioExecutor::new()).build(connector));
        Ok(Link { client: kube::Client::new(service, self.namespace()), token })
    }

    fn current_credentials(&self) -> Result<Credentials, SettingsError> {
        let mut credentials = self.credentials.lock().unwrap_or_else(PoisonError::into_inner);
        credentials.renew_if_due(&self.settings)?;
        Ok(credentials.clone())
    }

    /// The headers of every request.
    fn request_config(&self, token: Option<SecretString>) -> kube::Config {
        let mut config = kube::Config::new(self.server.clone());
        // A login never crosses a network in the clear.
        if !is_plain(&self.server) || (is_loopback(&self.server) && self.proxy.is_none()) {
            config.auth_info = AuthInfo { token, token_file: None, exec: None, ..self.settings.user.clone() };
            config.auth_info.username.take_if(|name| name.is_empty());
        }
        config.headers.push((USER_AGENT, HeaderValue::from_static(AGENT)));
        let forwarder = self.proxy.as_ref().filter(|proxy| proxy.forwards_to(&self.server));
        config.headers.extend(forwarder.and_then(Proxy::authorization).map(|value| (PROXY_AUTHORIZATION, value)));
        config
    }
}
