//! Runs the manual's examples as they are written, against a real API server and a real registry.

mod pages;
mod stage;

use std::collections::BTreeSet;

use pages::blocks;
use stage::{GATHERED, HEALTHY, STUCK, Stage};

/// Commands that need a network, a container engine, a kubelet, a terminal or a build of their own.
const NOT_RUN: [&str; 11] = [
    "cargo ",
    "scripts/",
    "pip ",
    "podman ",
    "kubectl krew ",
    "sha256sum ",
    "tar -xzf upgrade-doctor-",
    "install ",
    "oc logs ",
    "less ",
    "exit ",
];

/// A part of a command, the namespace that it meets, its exit status, and what it must print or write.
/// The first row that fits counts.
const EXPECTED: &[(&str, &str, i32, &str)] = &[
    ("--from \"$previous\"", HEALTHY, 0, "<failure"),
    ("--from previous.tar --to ./bundle -o markdown", HEALTHY, 0, "crd-stored-version-removed"),
    ("--from ", HEALTHY, 1, "crd-stored-version-removed"),
    ("git archive", HEALTHY, 0, "atlas.v1.1.0"),
    ("--to ./bundle -o script", HEALTHY, 1, "storedVersions"),
    ("--to ", HEALTHY, 1, "error[crd-stored-version-removed]"),
    ("--wait 10m", HEALTHY, 0, "ok: atlas 1.1.0"),
    ("--wait 15m", HEALTHY, 0, "evidence.tar.gz"),
    ("--to-openshift 4.20 --catalog", HEALTHY, 1, "must move first"),
    ("--to-openshift 4.20", HEALTHY, 1, "OpenShift 4.20"),
    ("--to-kubernetes 1.34", HEALTHY, 1, "Kubernetes 1.34"),
    ("--pull", HEALTHY, 1, "2.0.0: fails"),
    ("--catalog ./catalog", HEALTHY, 0, "2.0.0: fails"),
    ("--catalog", HEALTHY, 1, "2.0.0: fails"),
    ("--ignore sandbox/", STUCK, 1, "<skipped message=\"muted"),
    ("-f operator.log", GATHERED, 1, "books.example.com"),
    ("xclip", STUCK, 1, "## `error[crd-missing]`"),
    ("-o brief", GATHERED, 1, "We found the cause"),
    ("-f must-gather.tar.gz", GATHERED, 1, "error[crd-stored-version-removed]"),
    ("| jq", STUCK, 0, "error\tsandbox\tsandbox\toperator-crash-loop"),
    ("upgrade-doctor -A", STUCK, 1, "error[operator-crash-loop]"),
    ("--save", STUCK, 1, "evidence.tar.gz"),
    ("-o script", STUCK, 1, "storedVersions"),
    ("upgrade-doctor my-namespace", STUCK, 1, "error[crd-stored-version-removed]"),
    ("fix.sh --dry-run", STUCK, 0, "every check passed, and nothing was changed"),
    ("fix.sh --restore", STUCK, 0, "Restored."),
    ("bash fix.sh", STUCK, 0, "Done"),
    ("oc adm inspect", STUCK, 0, "Wrote inspect data"),
    ("oc apply", STUCK, 0, "clusterrole.rbac.authorization.k8s.io/upgrade-doctor"),
    ("oc create", STUCK, 0, "created"),
    ("ln -s", STUCK, 0, "_complete-upgrade_doctor"),
];

#[test]
fn every_command_does_what_its_page_says() {
    let Some(stage) = Stage::set() else { return };
    let (mut faults, mut used) = (Vec::new(), BTreeSet::new());
    for mut block in blocks() {
        block.commands.retain(|command| !NOT_RUN.iter().any(|start| pages::runs(command, start)));
        if block.commands.is_empty() {
            continue;
        }
        let desk = stage.desk();
        for command in &block.commands {
            let expected = EXPECTED.iter().find(|(part, ..)| command.contains(part));
            let (part, namespace, status, words) = expected.unwrap_or_else(|| panic!("no row for: {command}"));
            let outcome = stage.run(&desk, &format!("{}\n{command}", block.variables), namespace);
            if outcome.status != *status || !outcome.shown.contains(words) {
                faults.push(format!("{command}\nexit {}, and expected {words}\n{}", outcome.status, outcome.shown));
            }
            used.insert(part);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert_eq!(Vec::from_iter(EXPECTED.iter().filter(|(part, ..)| !used.contains(part))), [&EXPECTED[0]; 0]);
}

#[test]
fn every_rule_that_is_shown_loads_and_finds_its_own_example() {
    let desk = crate::run::Desk::new();
    let excerpt = pages::fenced("docs/adding-a-rule.md", "yaml").concat().replace("id: crd-terminating", "id: own");
    for (file, message, id) in [
        (
            pages::fenced("docs/rule-format.md", "yaml").concat(),
            "migration of ledger \"main\" to schema 7 was refused: the table is locked".to_owned(),
            "ledger-migration-refused",
        ),
        (format!("version: 1\nrules:\n{excerpt}"), pages::fenced("docs/adding-a-rule.md", "text").concat(), "own"),
    ] {
        desk.put("new.yaml", file);
        desk.put("ticket.log", message);
        assert_eq!(desk.diagnose("--rules new.yaml -f ticket.log").failures(), [id]);
    }
}
