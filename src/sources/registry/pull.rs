//! One image, from its manifest to its layers.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::io::Write;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use futures::TryStreamExt;
use oci_client::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{self, ImageIndexEntry, OciDescriptor, OciImageManifest, OciManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::cache::Cache;
use super::credentials;
use super::flags::RegistryFlags;
use crate::sources::fault::Fault;
use crate::sources::progress::Progress;
use crate::sources::tls;

const MANIFEST_TYPES: [&str; 4] = [
    manifest::OCI_IMAGE_INDEX_MEDIA_TYPE,
    manifest::OCI_IMAGE_MEDIA_TYPE,
    manifest::IMAGE_MANIFEST_LIST_MEDIA_TYPE,
    manifest::IMAGE_MANIFEST_MEDIA_TYPE,
];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const READ_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_CONFIG_BYTES: i64 = 8 << 20;

type Outcome<T> = Result<T, Box<dyn Error>>;

pub struct Registry<'a> {
    flags: &'a RegistryFlags,
    progress: Progress<'a>,
    cache: OnceCell<Cache>,
}

pub struct Image {
    /// The lowest first.
    pub layers: Vec<PathBuf>,
    pub labels: BTreeMap<String, String>,
}

struct Pull<'p> {
    client: Client,
    auth: RegistryAuth,
    image: &'p Reference,
    cache: &'p Cache,
    progress: Progress<'p>,
}

impl<'a> Registry<'a> {
    pub fn new(flags: &'a RegistryFlags, progress: Progress<'a>) -> Self {
        Registry { flags, progress, cache: OnceCell::new() }
    }

    /// `most` is what its layers may add up to.
    pub fn pull(&self, reference: &str, most: u64) -> Result<Image, Fault> {
        let image: Reference =
            reference.parse().map_err(|_| Fault::Registry("that is not an image's reference".into()))?;
        let outcome = match self.pull_over(ClientProtocol::Https, &image, most) {
            // As with docker, only a registry on this machine may do without TLS.
            Err(error) if is_loopback(image.registry()) && is_of_connection(&*error) => self
                .pull_over(ClientProtocol::Http, &image, most)
                .map_err(|plain| if is_bad_request(&*plain) { error } else { plain }),
            outcome => outcome,
        };
        outcome.map_err(|error| Fault::Registry(explain(&*error)))
    }

    fn pull_over(&self, protocol: ClientProtocol, image: &Reference, most: u64) -> Outcome<Image> {
        if self.cache.get().is_none() {
            self.cache.set(Cache::open()?).ok();
        }
        tls::provider();
        let config = ClientConfig {
            protocol,
            extra_root_certificates: self.authorities(image)?,
            connect_timeout: Some(CONNECT_TIMEOUT),
            read_timeout: Some(READ_TIMEOUT),
            ..ClientConfig::default()
        };
        let (cache, auth) = (self.cache.get().ok_or("no cache")?, credentials::find(self.flags, image)?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(async {
            Pull { client: Client::try_from(config)?, auth, image, cache, progress: self.progress }.run(most).await
        });
        runtime.shutdown_background();
        outcome
    }

    fn authorities(&self, image: &Reference) -> Outcome<Vec<Certificate>> {
        let mut all = Vec::new();
        for path in self.flags.authorities(image.registry()) {
            let found: Vec<_> = CertificateDer::pem_file_iter(&path).into_iter().flatten().flatten().collect();
            if found.is_empty() {
                return Err(format!("{} has no certificate in PEM", path.display()).into());
            }
            all.extend(found.iter().map(|der| Certificate { encoding: CertificateEncoding::Der, data: der.to_vec() }));
        }
        Ok(all)
    }
}

impl Pull<'_> {
    async fn run(&self, most: u64) -> Outcome<Image> {
        (self.progress)(&format!("pulling {}", self.image));
        self.client.store_auth_if_needed(self.image.resolve_registry(), &self.auth).await;
        let OciImageManifest { config, layers, .. } = match self.manifest(self.image).await? {
            OciManifest::Image(manifest) => manifest,
            OciManifest::ImageIndex(index) => {
                let entry = index.manifests.iter().min_by_key(|it| preference(it)).ok_or("its index is empty")?;
                let OciManifest::Image(manifest) =
                    self.manifest(&self.image.clone_with_digest(entry.digest.clone())).await?
                else {
                    return Err("its index leads to another index".into());
                };
                manifest
            }
        };
        let total = layers.iter().fold(0_u64, |total, layer| total.saturating_add(layer.size.unsigned_abs()));
        if total > most || config.size > MAX_CONFIG_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", most >> 20).into());
        }
        let config: serde_json::Value = serde_json::from_slice(&fs::read(self.blob(&config).await?)?)?;
        let mut image = Image {
            layers: Vec::new(),
            labels: serde_json::from_value(config["config"]["Labels"].clone()).unwrap_or_default(),
        };
        for layer in &layers {
            image.layers.push(self.blob(layer).await?);
        }
        Ok(image)
    }

    async fn manifest(&self, image: &Reference) -> Outcome<OciManifest> {
        if let Some(path) = image.digest().and_then(|digest| self.cache.get(digest)) {
            return Ok(serde_json::from_slice(&fs::read(path)?)?);
        }
        let (bytes, digest) = self.client.pull_manifest_raw(image, &self.auth, &MANIFEST_TYPES).await?;
        let mut draft = self.cache.draft()?;
        draft.write_all(&bytes)?;
        self.cache.keep(draft, image.digest().unwrap_or(&digest))?;
        serde_json::from_slice(&bytes).map_err(|_| "its manifest is not an OCI or Docker v2 one".into())
    }

    async fn blob(&self, blob: &OciDescriptor) -> Outcome<PathBuf> {
        if let Some(path) = self.cache.get(&blob.digest) {
            return Ok(path);
        }
        let (mut draft, mut received, size) = (self.cache.draft()?, 0, blob.size.unsigned_abs());
        let mut stream = self.client.pull_blob_stream(self.image, blob).await?;
        while let Some(chunk) = stream.try_next().await? {
            received += chunk.len() as u64;
            if received > size {
                return Err("a layer is larger than its manifest says".into());
            }
            draft.write_all(&chunk)?;
            (self.progress)(&format!(
                "pulling {}: {} of {} MiB of a layer",
                self.image.repository(),
                received >> 20,
                size >> 20
            ));
        }
        Ok(self.cache.keep(draft, &blob.digest)?)
    }
}

/// The manifests are the same for every platform, but an index also lists attestations, whose platform is unknown.
fn preference(entry: &ImageIndexEntry) -> u8 {
    match entry.platform.as_ref().map(|it| (it.os.to_string(), it.architecture.to_string())) {
        Some((os, architecture)) if os == "linux" => u8::from(architecture != "amd64"),
        None => 2,
        Some(_) => 3,
    }
}

fn is_loopback(registry: &str) -> bool {
    let host = registry.rsplit_once(':').map_or(registry, |(host, _)| host).trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn is_of_connection(error: &(dyn Error + 'static)) -> bool {
    matches!(error.downcast_ref(), Some(OciDistributionError::RequestError(error)) if error.is_connect())
}

/// What a server that wants TLS says to a request without it.
fn is_bad_request(error: &(dyn Error + 'static)) -> bool {
    matches!(
        error.downcast_ref(),
        Some(OciDistributionError::ServerError { code: 400, .. } | OciDistributionError::RequestError(_))
    )
}

fn explain(error: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |it| (*it).source()).last().unwrap_or(error);
    match error.downcast_ref() {
        Some(OciDistributionError::UnauthorizedError { .. } | OciDistributionError::AuthenticationFailure(_)) => {
            "the registry refuses access; log in with podman or docker, or give --registry-config".to_owned()
        }
        Some(OciDistributionError::RegistryError { envelope, .. }) => {
            format!("the registry says: {}", crate::words::list(envelope.errors.iter().map(|it| &it.message)))
        }
        Some(OciDistributionError::RequestError(_)) => {
            format!("the registry cannot be reached or trusted ({cause}); a private CA takes --registry-ca")
        }
        _ => cause.to_string(),
    }
}
