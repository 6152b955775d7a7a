//! A stand-in for the one thing that the API server needs a kubelet for: containers' logs.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::http::{self, Request};
use super::objects::NODE;

/// By `namespace/pod/container`, and whether it is the previous run's.
type Logs = Mutex<HashMap<(String, bool), String>>;

pub struct Kubelet {
    port: u16,
    logs: Arc<Logs>,
}

impl Kubelet {
    pub(super) fn start(directory: &Path) -> Kubelet {
        let certificate = CertificateDer::from_pem_file(directory.join("tls.crt")).expect("a certificate");
        let key = PrivateKeyDer::from_pem_file(directory.join("tls.key")).expect("a key");
        #[expect(deprecated, reason = "ring is the provider that kube is built with")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(vec![certificate], key));
        let tls = Arc::new(tls.expect("a matching key"));
        let logs = Arc::<Logs>::default();
        let served = Arc::clone(&logs);
        let port = http::serve(move |socket| {
            let connection = ServerConnection::new(Arc::clone(&tls)).map_err(io::Error::other)?;
            let mut stream = StreamOwned::new(connection, socket);
            let request = Request::read(&mut stream)?;
            stream.write_all(&answer(&served, &request))?;
            stream.flush()
        });
        Kubelet { port, logs }
    }

    pub(super) fn node(&self) -> Value {
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": NODE}, "status": {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self.port}},
        }})
    }

    /// Sets the log of `namespace/pod/container`, which is empty until then. Every line is stamped as written now.
    pub fn set_log(&self, container: &str, text: &str) {
        self.logs.lock().expect("no panic").insert((container.to_owned(), false), text.to_owned());
    }

    pub fn set_previous_log(&self, container: &str, text: &str) {
        self.logs.lock().expect("no panic").insert((container.to_owned(), true), text.to_owned());
    }
}

fn answer(logs: &Logs, request: &Request) -> Vec<u8> {
    let container = request.path().trim_start_matches("/containerLogs/").to_owned();
    let key = (container, request.query("previous") == Some("true"));
    let text = logs.lock().expect("no panic").get(&key).cloned().unwrap_or_default();
    let number = |name| request.query(name).and_then(|it| it.parse().ok()).unwrap_or(usize::MAX);
    let stamp = request.query("timestamps").map(|_| format!("{} ", jiff::Timestamp::now())).unwrap_or_default();
    let older = text.lines().count().saturating_sub(number("tailLines"));
    let mut body = text.lines().skip(older).flat_map(|line| [&stamp, line, "\n"]).collect::<String>().into_bytes();
    body.truncate(number("limitBytes"));
    http::response(200, "", &body)
}
