//! `--list-rules`, `--explain`, `--rules` and `--ignore`.

use std::fs;

use crate::{AN_ERROR, Outcome, RULES, diagnose, run};

fn explain_from(content: impl AsRef<[u8]>) -> Outcome {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("team.yaml");
    fs::write(&path, content).expect("a writable folder");
    run(&["--rules", &path.to_string_lossy(), "--explain", "ledger-migration-refused"])
}

fn fixture() -> String {
    fs::read_to_string(RULES).expect("the fixture")
}

#[test]
fn every_format_lists_the_same_rules() {
    let list = |format| run(&["--rules", RULES, "--list-rules", "-o", format]);
    let (rules, text, markdown) = (list("json").json(), list("text").stdout, list("markdown").stdout);
    let ids: Vec<&str> = rules.as_array().unwrap().iter().map(|rule| rule["id"].as_str().unwrap()).collect();
    assert!(ids.contains(&"crd-stored-version-removed") && ids.contains(&"ledger-failed"));
    for id in ids {
        assert!(text.contains(&format!("  {id}  ")) && markdown.contains(&format!("### {id}\n")), "{id}");
    }
}

#[test]
fn a_rule_is_explained() {
    insta::assert_snapshot!(explain_from(fixture()).stdout, @r#"
    ledger-migration-refused
      The ledger's database refuses a migration
      The operator migrates each ledger's database when it starts, and serves nothing until that has
      worked. A lock that an interrupted migration left behind makes every later attempt fail.
      - Severity: error. Who acts: the cluster's admin.
      - Check: Nothing beyond the message.
      - Can be caused by ledger-volume-full.

      Messages
        │ migration of ledger "books/main" to schema 7 was refused: the table is locked

      To confirm
        kubectl get ledgers.ledger.example.com '<ledger>' -n '<namespace>' -o yaml

      Fix (risk: outage)
        1. Back up the ledger
           kubectl get ledgers.ledger.example.com '<ledger>' -n '<namespace>' -o yaml > '<ledger>'-before-the-migration.yaml
        2. [outage] Restart the operator, which drops the lock
           kubectl rollout restart deployment/ledger-operator -n '<namespace>'
    "#);
    let json = run(&["--rules", RULES, "--explain", "ledger-volume-full", "-o", "json"]).json();
    assert_eq!((&json["severity"], &json["fix"][0]["risk"]), (&"warning".into(), &"safe".into()));
}

#[test]
fn a_mistyped_id_gets_the_nearest_one() {
    for flag in ["--explain", "--ignore"] {
        run(&[flag, "crd-stored-verison-removed"]).assert_refused("did you mean crd-stored-version-removed?");
    }
}

#[test]
fn a_version_1_file_adds_rules_that_can_be_muted() {
    assert_eq!(diagnose(AN_ERROR, &["-o", "json"]).json()["findings"][0]["rule"], "ledger-migration-refused");
    let muted = diagnose(AN_ERROR, &["-o", "json", "--ignore", "ledger-migration-refused"]);
    assert_eq!((muted.status, &muted.json()["findings"]), (0, &serde_json::json!([])));
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let text = format!("\u{feff}{}", fixture().replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [text.into_bytes(), utf16] {
        assert_eq!(explain_from(content).stdout, explain_from(fixture()).stdout);
    }
}

#[test]
fn a_mistake_is_reported_with_its_file_and_line() {
    let mistakes = [
        ("version: 1", "version: 2", "reads format version 1"),
        ("severity: warning", "severity: grave", "expected one of"),
        ("acts: vendor", "act: vendor", "unknown field"),
        ("[0-9]+}", "(?:[0-9]{900}){900}}", "too large"),
        ("caused_by: [ledger-volume-full]", "caused_by: [ledger-volume-ful]", "such as ledger-volume-full"),
        ("7 was refused: the table is locked", "7 went wrong", "to match the example"),
    ];
    for (right, wrong, words) in mistakes {
        let text = fixture().replace(right, wrong);
        let line = 1 + text.lines().position(|line| line.contains(wrong)).unwrap();
        let refusal = explain_from(text);
        refusal.assert_refused(&format!("team.yaml, line {line}: "));
        refusal.assert_refused(words);
    }
}

#[test]
fn a_file_that_holds_no_rules_is_refused() {
    explain_from("").assert_refused("team.yaml");
    explain_from([0, 159, 146, 150]).assert_refused("team.yaml");
    explain_from("# padding\n".repeat(300_000)).assert_refused("too large");
    run(&["--rules", "missing.yaml", "--list-rules"]).assert_refused("missing.yaml");
}
