//! The cryptography that every TLS connection uses.

use rustls::crypto::CryptoProvider;

/// It also becomes the process's default, which kube and the registry client build on.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but it is the provider that kube is built with")]
pub fn provider() -> CryptoProvider {
    let provider = rustls::crypto::ring::default_provider();
    let _ = provider.clone().install_default();
    provider
}
