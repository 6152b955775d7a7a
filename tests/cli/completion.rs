//! Tab completion, asked for directly and through each host.

use crate::support::{Cluster, objects, programs};
use crate::{Outcome, RULES, run};

#[test]
fn flags_and_their_values_are_completed() {
    let cases: [(&[&str], &str); 9] = [
        (&["--fa"], "--fail-on\n:4\n"),
        (&["shop", "--kubec"], "--kubeconfig\n:4\n"),
        (&["-o", "m"], "markdown\n:4\n"),
        (&["--fail-on=w"], "warning\n:4\n"),
        (&["--explain", "crd-stored-version-r"], "crd-stored-version-removed\n:4\n"),
        (&["--rules", RULES, "--ignore", "ledger-v"], "ledger-volume-full\n:4\n"),
        (&["--kubeconfig", ""], ":0\n"),
        (&["-f", "must"], ":0\n"),
        (&["-f", "dump.yaml", ""], ":4\n"),
    ];
    for (words, expected) in cases {
        let answer = run(&[&["__complete"], words].concat());
        assert_eq!((answer.status, answer.stdout.as_str(), answer.stderr.as_str()), (0, expected, ""), "{words:?}");
    }
}

#[test]
fn both_hosts_complete_namespaces_flags_and_rules() {
    let Some(cluster) = Cluster::shared().filter(|_| programs::available(&["oc"])) else { return };
    cluster.api.create(&objects::namespace("completed"));
    let mut path = programs::search_path();
    path.push(concat!(":", env!("CARGO_MANIFEST_DIR"), "/completion"));
    let cases: [(&[&str], &str); 4] = [
        (&["compl"], "completed"),
        (&["-n", "compl"], "completed"),
        (&["--anon"], "--anonymize"),
        (&["--explain", "pod-unsch"], "pod-unschedulable"),
    ];
    for (host, (words, expected)) in ["oc", "kubectl"].into_iter().flat_map(|host| cases.map(|case| (host, case))) {
        let asked =
            cluster.command(host).env("PATH", &path).args(["__complete", "upgrade-doctor"]).args(words).output();
        assert_eq!(Outcome::from(asked.unwrap()).stdout, format!("{expected}\n:4\n"), "{host} {words:?}");
    }
}

#[test]
fn a_link_with_a_hooks_name_completes_too() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("oc_complete-upgrade_doctor");
    std::os::unix::fs::symlink(programs::PLUGIN, &link).unwrap();
    assert_eq!(std::process::Command::new(link).arg("--anon").output().unwrap().stdout, b"--anonymize\n:4\n");
}
