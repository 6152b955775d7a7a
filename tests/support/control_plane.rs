//! Starts etcd and kube-apiserver, and sees to it that they end with the test process.

use std::fs;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::programs;

pub const ADMIN_TOKEN: &str = "admin-token-of-the-test-cluster";

/// A shared server is never dropped, and a test may be killed. So a shell outlives the test process just long enough
/// to clean up: its `read` returns when the pipe from that process closes.
const SUPERVISOR: &str = r#"
etcd --data-dir=etcd --listen-client-urls="$ETCD" --advertise-client-urls="$ETCD" --listen-peer-urls="$PEER" \
    >etcd.log 2>&1 &
etcd=$!
kube-apiserver --etcd-servers="$ETCD" --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port="$PORT" \
    --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16 \
    --tls-cert-file=tls.crt --tls-private-key-file=tls.key --client-ca-file=ca.crt --token-auth-file=tokens.csv \
    --authorization-mode=RBAC --enable-priority-and-fairness=false --disable-admission-plugins=ServiceAccount \
    --service-account-issuer=https://kubernetes.default.svc \
    --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key \
    --kubelet-preferred-address-types=InternalIP \
    --audit-policy-file=audit.yaml --audit-log-path=audit.log --audit-log-maxsize=0 >kube-apiserver.log 2>&1 &
apiserver=$!
read -r _
kill -KILL "$apiserver" "$etcd"
wait
rm -rf "$DIRECTORY"
"#;

/// Requests are logged on arrival, so the log is complete by the time a client has its answers.
const AUDIT_POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - {level: None, userGroups: ['system:masters']}
  - {level: Metadata}
";

pub struct ControlPlane {
    pub directory: PathBuf,
    pub port: u16,
    supervisor: Child,
}

impl ControlPlane {
    pub fn start() -> ControlPlane {
        let directory = tempfile::Builder::new().prefix("upgrade-doctor-").tempdir().expect("a directory").keep();
        write_certificates(&directory).expect("certificates");
        write(&directory, "tokens.csv", &format!("{ADMIN_TOKEN},admin,admin,system:masters\n"));
        write(&directory, "audit.yaml", AUDIT_POLICY);
        let [etcd, peer, port] = free_ports();
        let supervisor = Command::new("sh")
            .args(["-c", SUPERVISOR])
            .current_dir(&directory)
            .env_clear()
            .env("PATH", programs::search_path())
            .env("DIRECTORY", &directory)
            .env("ETCD", format!("http://127.0.0.1:{etcd}"))
            .env("PEER", format!("http://127.0.0.1:{peer}"))
            .env("PORT", port.to_string())
            .env("GOGC", "400")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("a shell");
        ControlPlane { directory, port, supervisor }
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.directory.join(file)).unwrap_or_default()
    }
}

impl Drop for ControlPlane {
    fn drop(&mut self) {
        // Waiting closes the shell's standard input first.
        let _ = self.supervisor.wait();
    }
}

/// From below the range that the system hands out, so that no other test is given one before the server binds it.
fn free_ports<const N: usize>() -> [u16; N] {
    let mut listeners =
        std::iter::repeat_with(|| TcpListener::bind(("127.0.0.1", fastrand::u16(12_000..32_000)))).flatten();
    let listeners = [(); N].map(|()| listeners.next().expect("an endless supply"));
    listeners.map(|listener| listener.local_addr().expect("its address").port())
}

fn write(directory: &Path, file: &str, content: &str) {
    fs::write(directory.join(file), content).expect("a writable directory");
}

/// Writes a private CA (`ca`), and the server's (`tls`) and an admin's (`client`) certificates from it.
pub fn write_certificates(directory: &Path) -> Result<(), rcgen::Error> {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

    // rcgen's default is P-384, which clusters seldom use, and whose handshakes would outweigh all else in the benchmark.
    let new_key = || KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256);
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, new_key()?)?;
    write(directory, "ca.crt", &authority.pem());
    for name in ["tls", "client"] {
        let key = new_key()?;
        let mut leaf = CertificateParams::new(["127.0.0.1".to_owned(), "api.cluster.test".to_owned()])?;
        leaf.distinguished_name.push(DnType::CommonName, name);
        leaf.distinguished_name.push(DnType::OrganizationName, "system:masters");
        write(directory, &format!("{name}.crt"), &leaf.signed_by(&key, &authority)?.pem());
        write(directory, &format!("{name}.key"), &key.serialize_pem().replace("\r\n", "\n"));
    }
    Ok(())
}
