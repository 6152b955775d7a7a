//! A real registry on loopback, filled through its storage.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::bundles::tar_of;
use crate::release::Release;
use crate::run::Desk;
use crate::support::{eventually, programs, write_certificates};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
/// The password is `open-sesame`.
const HTPASSWD: &str = "doctor:$2b$04$mkdNjsHaf9Mhc3.iWnmutO4QovutPas1bTaVJJI9WQTuNxReraKmu\n";

/// It has the one repository `atlas`. Its desk holds the bundle `1.0.0`.
pub struct Registry {
    pub desk: Desk,
    pub host: String,
    pub process: Child,
}

impl Registry {
    /// With a login, it also has TLS from a private CA.
    pub fn start(has_login: bool) -> Option<Registry> {
        let program = programs::available(&["docker-registry"]).then(|| programs::find("docker-registry"))??;
        let desk = Desk::new();
        let host = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr()).expect("a free port").to_string();
        let mut settings =
            json!({"version": "0.1", "storage": {"filesystem": {"rootdirectory": "store"}}, "http": {"addr": host}});
        if has_login {
            write_certificates(desk.path()).expect("certificates");
            settings["http"]["tls"] = json!({"certificate": "tls.crt", "key": "tls.key"});
            settings["auth"] = json!({"htpasswd": {"realm": "test", "path": desk.put("htpasswd", HTPASSWD)}});
        }
        let mut command = Command::new(program);
        command.arg("serve").arg(desk.put("registry.yaml", settings.to_string())).env_clear().current_dir(desk.path());
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the registry to start");
        Release::new("1.0.0").write(desk.path());
        let registry = Registry { desk, host, process };
        eventually("the registry to listen", || TcpStream::connect(&registry.host).ok());
        Some(registry)
    }

    pub fn blob_path(digest: &str) -> String {
        format!("store/docker/registry/v2/blobs/sha256/{}/{}/data", &digest[7..9], &digest[7..])
    }

    fn link(&self, place: &str, digest: &str) {
        self.desk.put(&format!("store/docker/registry/v2/repositories/atlas/{place}/link"), digest);
    }

    /// Returns its descriptor.
    fn store(&self, media_type: &str, content: &[u8]) -> Value {
        let hash: String = Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect();
        let digest = format!("sha256:{hash}");
        self.desk.put(&Registry::blob_path(&digest), content);
        ["_layers", "_manifests/revisions"]
            .iter()
            .for_each(|place| self.link(&format!("{place}/sha256/{hash}"), &digest));
        json!({"mediaType": media_type, "digest": digest, "size": content.len()})
    }

    pub fn tag(&self, tag: &str, manifest: &Value) -> Value {
        let descriptor = self.store(manifest["mediaType"].as_str().expect("a type"), manifest.to_string().as_bytes());
        self.link(&format!("_manifests/tags/{tag}/current"), descriptor["digest"].as_str().expect("a digest"));
        descriptor
    }

    pub fn layer(&self, files: &[(String, String)]) -> Value {
        self.store("application/vnd.oci.image.layer.v1.tar+gzip", &tar_of(files))
    }

    pub fn push(&self, tag: &str, layers: &[Value]) -> Value {
        let labels = json!({"config": {"Labels": {"operators.operatorframework.io.index.configs.v1": "/index"}}});
        let config = self.store("application/vnd.oci.image.config.v1+json", labels.to_string().as_bytes());
        self.tag(tag, &json!({"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": layers}))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
