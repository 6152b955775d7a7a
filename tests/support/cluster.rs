//! A running API server with OLM's kinds, and the commands that reach it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde_json::json;

use super::control_plane::{ADMIN_TOKEN, ControlPlane};
use super::kubelet::Kubelet;
use super::{Api, objects, programs};

pub struct Cluster {
    pub api: Api,
    /// Serves the logs of the pods on [`objects::NODE`].
    pub kubelet: Kubelet,
    pub(super) control_plane: ControlPlane,
}

impl Cluster {
    /// The test binary's one cluster, with both OLMs' kinds. `None`, with a notice, if it cannot be started here.
    pub fn shared() -> Option<&'static Cluster> {
        static SHARED: OnceLock<Cluster> = OnceLock::new();
        Self::can_start().then(|| {
            SHARED.get_or_init(|| {
                let cluster = Cluster::start();
                cluster.install_olm_v0();
                cluster.install_olm_v1();
                cluster
            })
        })
    }

    /// A cluster of the caller's own, with no OLM. It takes seconds to start, and stops when dropped.
    pub fn bare() -> Option<Cluster> {
        Self::can_start().then(Cluster::start)
    }

    fn can_start() -> bool {
        programs::available(&["etcd", "kube-apiserver", "kubectl"])
    }

    fn start() -> Cluster {
        let control_plane = ControlPlane::start();
        let api = Api::new(&format!("https://127.0.0.1:{}", control_plane.port));
        eventually("the API server", || {
            let log = control_plane.read("kube-apiserver.log");
            assert!(!log.contains("command failed"), "{}\n{log}", control_plane.read("etcd.log"));
            api.get("/readyz").and(api.get("/api/v1/namespaces/default"))
        });
        let kubelet = Kubelet::start(&control_plane.directory);
        api.create(&kubelet.node());
        let cluster = Cluster { api, kubelet, control_plane };
        cluster.write_kubeconfig("kubeconfig", ADMIN_TOKEN);
        cluster
    }

    pub fn install_olm_v0(&self) {
        self.api.create(&objects::namespace(objects::GLOBAL_NAMESPACE));
        objects::olm_v0_crds().iter().for_each(|crd| drop(self.api.create(crd)));
    }

    pub fn install_olm_v1(&self) {
        objects::olm_v1_crds().iter().for_each(|crd| drop(self.api.create(crd)));
    }

    pub fn server(&self) -> String {
        format!("https://127.0.0.1:{}", self.control_plane.port)
    }

    /// A file in the cluster's directory: `ca.crt`, the server's `tls.crt`, an admin's `client.crt` and `client.key`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.control_plane.directory.join(name)
    }

    /// The admin's kubeconfig, whose context is `test`.
    pub fn kubeconfig(&self) -> PathBuf {
        self.file("kubeconfig")
    }

    pub fn admin_token(&self) -> &'static str {
        ADMIN_TOKEN
    }

    /// Runs as the admin, with `kubectl`, `oc` and the plugin on `PATH`, and nothing else of the caller's settings.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("PATH", programs::search_path()).env("KUBECONFIG", self.kubeconfig());
        command.env("HOME", &self.control_plane.directory).stdin(Stdio::null());
        command
    }

    pub fn plugin(&self) -> Command {
        self.command(programs::PLUGIN)
    }

    /// The output of a `kubectl` command that must succeed.
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        let output = self.command("kubectl").args(arguments).output().expect("kubectl to run");
        assert!(output.status.success(), "kubectl {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub(super) fn write_kubeconfig(&self, name: &str, token: &str) -> PathBuf {
        let cluster = json!({"server": self.server(), "certificate-authority": self.file("ca.crt")});
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        });
        let path = self.file(name);
        std::fs::File::create(&path).and_then(|mut file| write!(file, "{kubeconfig}")).expect("a writable directory");
        path
    }
}

/// Waits for the server to catch up with something, however slow the machine.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(240);
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
