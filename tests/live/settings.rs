//! Whatever settings work for the real client work for the plugin, and those that it refuses are refused.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::fault_proxy::{Fault, FaultProxy};
use crate::run::Run;
use crate::scenes;
use crate::support::{Cluster, programs};

/// A user's files, variables and flags.
pub struct Setup {
    cluster: &'static Cluster,
    directory: tempfile::TempDir,
    variables: Vec<(&'static str, String)>,
    flags: Vec<String>,
}

impl Setup {
    pub fn new(cluster: &'static Cluster) -> Setup {
        Setup { cluster, directory: tempfile::tempdir().expect("a directory"), variables: vec![], flags: vec![] }
    }

    /// With a kubeconfig of its own: the admin's, with these fields of the cluster changed and this user.
    pub fn with(cluster: &'static Cluster, changes: Value, user: Value) -> Setup {
        let mut entry = json!({"server": cluster.server(), "certificate-authority": cluster.file("ca.crt")});
        changes.as_object().into_iter().flatten().for_each(|(field, value)| entry[field] = value.clone());
        let kubeconfig = json!({
            "current-context": "own",
            "clusters": [{"name": "own", "cluster": entry}],
            "users": [{"name": "own", "user": user}],
            "contexts": [{"name": "own", "context": {"cluster": "own", "user": "own"}}],
        });
        let setup = Setup::new(cluster);
        let path = setup.write("config", &kubeconfig.to_string());
        setup.variable("KUBECONFIG", &path.display().to_string())
    }

    pub fn variable(mut self, name: &'static str, value: &str) -> Setup {
        self.variables.push((name, value.to_owned()));
        self
    }

    fn flags(mut self, flags: &str) -> Setup {
        self.flags.extend(flags.split(' ').map(str::to_owned));
        self
    }

    fn write(&self, name: &str, content: &str) -> PathBuf {
        let path = self.directory.path().join(name);
        std::fs::write(&path, content).expect("a writable directory");
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).expect("a file of our own");
        path
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = self.cluster.command(program);
        command.args(arguments).args(&self.flags).envs(self.variables.clone());
        command
    }

    pub fn plugin(&self) -> Run {
        Run::of(&mut self.command(programs::PLUGIN, &[]))
    }

    #[track_caller]
    fn assert_kubectl(&self, succeeds: bool) {
        let output = self.command("kubectl", &["get", "csv"]).output().expect("kubectl to run");
        assert_eq!(output.status.success(), succeeds, "kubectl: {}", String::from_utf8_lossy(&output.stderr));
    }

    #[track_caller]
    pub fn assert_both_work(&self) -> Run {
        self.assert_kubectl(true);
        let run = self.plugin();
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        run
    }

    #[track_caller]
    pub fn assert_both_fail(&self, phrases: &[&str]) -> Run {
        self.assert_kubectl(false);
        let run = self.plugin();
        run.assert_refused(phrases);
        run
    }
}

pub fn admin(cluster: &Cluster) -> Value {
    json!({"token": cluster.admin_token()})
}

fn text_of(cluster: &Cluster, file: &str) -> String {
    std::fs::read_to_string(cluster.file(file)).expect("one of the cluster's files")
}

#[test]
fn kubeconfig_files_are_merged_past_missing_and_empty_ones() {
    let Some(cluster) = Cluster::shared() else { return };
    let setup = Setup::new(cluster);
    let context = "current-context: ''\ncontexts: [{name: test, context: {cluster: test, user: test, namespace: olm}}]";
    let files = ["/nonexistent".into(), setup.write("empty", ""), setup.write("first", context), cluster.kubeconfig()];
    let list = format!(":{}", std::env::join_paths(files).unwrap().display());
    assert_eq!(setup.variable("KUBECONFIG", &list).assert_both_work().evidence["focus"], "olm");
}

#[test]
fn flags_choose_among_the_entries_and_beat_them() {
    let Some(cluster) = Cluster::shared() else { return };
    let wrong = || Setup::with(cluster, json!({"certificate-authority": "absent.crt"}), json!({"token": "wrong"}));
    let (authority, token) = (cluster.file("ca.crt"), cluster.admin_token());
    wrong().assert_both_fail(&["certificate authority", "absent.crt"]);
    wrong().flags(&format!("--kubeconfig {} --context test", cluster.kubeconfig().display())).assert_both_work();
    wrong().flags(&format!("--certificate-authority {} --token {token}", authority.display())).assert_both_work();
    wrong().flags(&format!("--insecure-skip-tls-verify=true --token={token} --disable-compression")).assert_both_work();
    wrong().flags("--cluster nowhere").assert_both_fail(&["no cluster \"nowhere\""]);

    let merged = wrong();
    let list = format!("{}:{}", merged.variables[0].1, cluster.kubeconfig().display());
    merged.variable("KUBECONFIG", &list).flags("--cluster test --user test --request-timeout 90").assert_both_work();
    let only_flags = format!("-s {} --certificate-authority {} --token {token}", cluster.server(), authority.display());
    Setup::new(cluster).variable("KUBECONFIG", "/nonexistent").flags(&only_flags).assert_both_work();
}

#[test]
fn the_server_is_verified_as_go_verifies_it() {
    let Some(cluster) = Cluster::shared() else { return };
    let trusting = |changes| Setup::with(cluster, changes, admin(cluster));
    let inline = BASE64_STANDARD.encode(text_of(cluster, "ca.crt"));
    trusting(json!({"certificate-authority": "", "certificate-authority-data": inline})).assert_both_work();
    trusting(json!({"certificate-authority": cluster.file("tls.crt")})).assert_both_work();
    let authority = cluster.file("ca.crt").display().to_string();
    trusting(json!({"certificate-authority": null})).variable("SSL_CERT_FILE", &authority).assert_both_work();
    trusting(json!({"tls-server-name": "api.cluster.test"})).assert_both_work();
    trusting(json!({})).flags("--tls-server-name other.test").assert_both_fail(&["certificate", "other.test"]);
    trusting(json!({"certificate-authority": cluster.file("client.crt")}))
        .assert_both_fail(&["--certificate-authority"]);
}

#[test]
fn a_login_may_be_a_certificate_or_a_token_file() {
    let Some(cluster) = Cluster::shared() else { return };
    let inline = |file| BASE64_STANDARD.encode(text_of(cluster, file));
    let user =
        json!({"token": "", "client-certificate-data": inline("client.crt"), "client-key-data": inline("client.key")});
    Setup::with(cluster, json!({}), user).assert_both_work();
    let (certificate, key) = (cluster.file("client.crt"), cluster.file("client.key"));
    let flags = format!("--client-certificate {} --client-key {}", certificate.display(), key.display());
    Setup::with(cluster, json!({}), json!({})).flags(&flags).assert_both_work();
    let blanks = json!({"token": cluster.admin_token(), "client-certificate": "", "client-key": "", "as": ""});
    Setup::with(cluster, json!({}), blanks).assert_both_work();

    let setup = Setup::with(cluster, json!({}), json!({"tokenFile": "token"}));
    setup.write("token", &format!("{}\n", cluster.admin_token()));
    setup.assert_both_work();
}

/// A user whose credentials come from `script`, beside the kubeconfig.
fn with_exec_plugin(cluster: &'static Cluster, script: &str) -> Setup {
    let exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": "./login",
        "args": ["argument"],
        "env": [{"name": "VARIABLE", "value": "value"}],
        "interactiveMode": "IfAvailable",
        "provideClusterInfo": true,
    });
    let setup = Setup::with(cluster, json!({}), json!({"exec": exec}));
    setup.write("login", &format!("#!/bin/sh\n{script}\n"));
    setup
}

fn print_credential(status: Value) -> String {
    let credential =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    format!("printf %s '{credential}'")
}

#[test]
fn an_exec_plugin_runs_once_and_may_give_a_token_or_a_certificate() {
    let Some(cluster) = Cluster::shared() else { return };
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(30);
    for status in [
        json!({"token": cluster.admin_token(), "expirationTimestamp": soon}),
        json!({"clientCertificateData": text_of(cluster, "client.crt"), "clientKeyData": text_of(cluster, "client.key")}),
    ] {
        let record = r#"echo "$1 $VARIABLE $KUBERNETES_EXEC_INFO" >>"$0.calls""#;
        let setup = with_exec_plugin(cluster, &format!("{record}\n{}", print_credential(status)));
        setup.assert_both_work();
        let record = setup.write("login.calls", "");
        setup.plugin();
        let calls = std::fs::read_to_string(record).unwrap();
        assert_eq!(calls.lines().count(), 1);
        assert!(calls.starts_with("argument value {") && calls.contains(&cluster.server()), "{calls}");
    }
}

#[test]
fn a_credential_that_expires_while_waiting_is_renewed() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "awaited");
    let status = json!({"token": cluster.admin_token(), "expirationTimestamp": jiff::Timestamp::now()});
    let setup = with_exec_plugin(cluster, &format!("echo called >&2\n{}", print_credential(status)));
    let port = FaultProxy::start(cluster, |request, earlier| {
        if earlier == 0 && request.path() == "/version" { Fault::Status(400, "") } else { Fault::None }
    })
    .port;
    let run = setup.flags(&format!("awaited --wait 5m --server http://127.0.0.1:{port}")).plugin();
    assert_eq!((run.status, run.stderr.matches("called").count()), (Some(0), 2), "{}", run.stderr);
}

#[test]
fn a_failing_exec_plugin_is_named_and_its_output_is_not_shown() {
    let Some(cluster) = Cluster::shared() else { return };
    for script in ["echo hunter2", "echo hunter2; exit 3"] {
        let run = with_exec_plugin(cluster, script).assert_both_fail(&["credential plugin", "login"]);
        assert!(!run.stderr.contains("hunter2"));
    }
}

#[test]
fn impersonation_changes_whose_rights_count() {
    let Some(cluster) = Cluster::shared() else { return };
    Setup::new(cluster).flags("--as ann").assert_both_fail(&["forbidden"]);
    Setup::new(cluster).flags("--as ann --as-uid 7 --as-group staff --as-group system:masters").assert_both_work();
    Setup::with(cluster, json!({}), json!({"token": cluster.admin_token(), "as": "ann"}))
        .assert_both_fail(&["forbidden"]);
    let impostor = json!({"token": cluster.user("impostor").token});
    Setup::with(cluster, json!({}), impostor).flags("--as ann").assert_both_fail(&["cannot impersonate", "--as"]);
}
