//! A team's own rules, beside the built-in ones.

use std::fs;

use serde_json::{Value, json};

use crate::support::objects::Installation;
use crate::{Outcome, run};

const RULE: &str = r#"
version: 1
rules:
  - id: licence-expired
    title: The licence has expired
    operator: ledger
    url: https://wiki.example.com/licence
    explanation: It refuses to start without one.
    patterns: ["the licence has expired"]
    fix:
      - {title: Renew it and restart, command: "{oc} rollout restart deployment/{deployment} -n {namespace}", risk: outage}
"#;

fn findings_for(package: &str) -> Value {
    on_crashing(package, "json").json()["findings"].take()
}

/// The report on an operator that crashes with the rule's words.
fn on_crashing(package: &str, format: &str) -> Outcome {
    let (folder, mut parts) = (tempfile::tempdir().expect("a folder"), Installation::healthy(package));
    parts.pod["status"]["containerStatuses"] =
        json!([{"name": "manager", "restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]);
    parts.csv["status"] = json!({"phase": "Failed", "reason": "InstallCheckFailed", "message": "install timeout"});
    for (path, text) in [
        ("rules/team/licence.yml".to_owned(), RULE.to_owned()),
        ("rules/..data/licence.yml".to_owned(), RULE.to_owned()),
        ("rules/README.md".to_owned(), "# Ours".to_owned()),
        ("gather/dump.json".to_owned(), json!({"kind": "List", "items": parts.objects()}).to_string()),
        (
            format!("gather/namespaces/{package}/pods/{package}-0/manager/manager/logs/current.log"),
            "fatal: the licence has expired\n".to_owned(),
        ),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| fs::write(path, text))
            .expect("a writable folder");
    }
    let [rules, gather] = ["rules", "gather"].map(|name| folder.path().join(name).display().to_string());
    run(&["--rules", &rules, "-f", &gather, "-o", format])
}

#[test]
fn one_that_explains_a_crash_loop_takes_its_place_with_its_own_fix() {
    let findings = findings_for("ledger");
    let [root] = findings.as_array().unwrap().as_slice() else { panic!("{findings:#}") };
    assert_eq!((&root["rule"], &root["url"]), (&json!("licence-expired"), &json!("https://wiki.example.com/licence")));
    assert_eq!(root["fix"][0]["command"], "kubectl rollout restart deployment/ledger -n ledger");
    assert!(root["symptoms"].to_string().contains("operator-crash-loop"));
}

#[test]
fn one_for_another_operator_does_not_apply() {
    assert_eq!(findings_for("till")[0]["rule"], "operator-crash-loop");
}

#[test]
fn with_nothing_to_confirm_it_by_the_brief_gives_its_fix() {
    let brief = on_crashing("ledger", "brief").stdout;
    assert!(brief.contains("rollout restart") && !brief.contains("send us"), "{brief}");
}
