//! TLS that accepts what Go's does, where rustls is stricter.

use std::sync::Arc;

use kube::client::ConfigExt;
use kube::config::Cluster;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::credentials::Identity;
use super::error::SettingsError;
use super::flags::given;
use super::kubeconfig::content;
use crate::sources::tls::provider;

const AUTHORITY: &str = "certificate authority";

pub fn client_config(cluster: &Cluster, identity: Option<&Identity>) -> Result<ClientConfig, SettingsError> {
    let provider = provider();
    let is_insecure = cluster.insecure_skip_tls_verify == Some(true);
    let is_plain = given(&cluster.server).is_some_and(|server| server.starts_with("http://"));
    let authority =
        content(AUTHORITY, given(&cluster.certificate_authority_data), given(&cluster.certificate_authority))?;

    let mut base = kube::Config::new(http::Uri::default());
    base.accept_invalid_certs = is_insecure;
    // With no list of roots kube loads the system's, which is slow, and fails where there are none.
    base.root_cert = (authority.is_some() || is_insecure || is_plain).then(Vec::new);
    let mut config = base.rustls_client_config().map_err(|_| SettingsError::NoTrustStore)?;
    if let Some(authority) = authority.filter(|_| !is_insecure) {
        let verifier = PrivateAuthority::new(&authority, provider).ok_or(SettingsError::Invalid(AUTHORITY))?;
        config.dangerous().set_certificate_verifier(Arc::new(verifier));
    }
    if let Some(identity) = identity {
        let key = certified_key(identity).ok_or(SettingsError::Invalid("client certificate or its key"))?;
        config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(key));
    }
    Ok(config)
}

/// The certificate is left unparsed: rustls refuses X.509 version 1, which `openssl x509 -req` has long written.
fn certified_key(identity: &Identity) -> Option<CertifiedKey> {
    let key = rustls::crypto::ring::sign::any_supported_type(&PrivateKeyDer::from_pem_slice(&identity.key).ok()?);
    Some(CertifiedKey::new(certificates(&identity.certificate)?, key.ok()?))
}

fn certificates(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().ok().filter(|found| !found.is_empty())
}

/// Trusts what the kubeconfig's authorities signed, and also a server that presents one of those very certificates.
#[derive(Debug)]
struct PrivateAuthority {
    certificates: Vec<CertificateDer<'static>>,
    standard: Arc<WebPkiServerVerifier>,
}

impl PrivateAuthority {
    fn new(pem: &[u8], provider: CryptoProvider) -> Option<Self> {
        let certificates = certificates(pem)?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.clone());
        let standard = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.into()).build().ok()?;
        Some(PrivateAuthority { certificates, standard })
    }
}

impl ServerCertVerifier for PrivateAuthority {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.standard.verify_server_cert(leaf, intermediates, name, ocsp_response, now) {
            // Its issuer is not listed, or it is its own. Its dates were checked before either.
            Err(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::Other(_)))
                if self.certificates.contains(leaf) =>
            {
                verify_server_name(&leaf.try_into()?, name).map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.standard.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.standard.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, Certificate, CertificateParams, IsCa, KeyPair};

    use super::*;

    fn self_signed(last_year: i32) -> Certificate {
        let mut parameters = CertificateParams::new(["api.example.com".to_owned()]).unwrap();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        parameters.self_signed(&KeyPair::generate().unwrap()).unwrap()
    }

    fn accepts(trusted: &Certificate, presented: &Certificate, name: &str) -> bool {
        let verifier = PrivateAuthority::new(trusted.pem().as_bytes(), provider()).unwrap();
        verifier.verify_server_cert(presented.der(), &[], &name.try_into().unwrap(), &[], UnixTime::now()).is_ok()
    }

    #[test]
    fn a_certificate_that_is_its_own_authority_must_still_be_current_and_name_the_server() {
        let (current, expired) = (self_signed(3000), self_signed(2000));
        assert!(accepts(&current, &current, "api.example.com"));
        assert!(!accepts(&current, &current, "other.example.com"));
        assert!(!accepts(&current, &self_signed(3000), "api.example.com"));
        assert!(!accepts(&expired, &expired, "api.example.com"));
    }
}
