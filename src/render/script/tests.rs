//! Which fixes a script runs, and in what order. `tests/script` runs scripts.

use super::*;
use crate::repair::Repair;
use crate::repair::tests::{CRD, Stuck, client, drop_version, grant, ledger};
use crate::report::Finding;
use crate::rules::{Blocks, Risk, Severity};

fn finding(rule: &str, repairs: &[Repair]) -> Finding {
    Finding {
        rule: rule.into(),
        confidence: Confidence::Confirmed,
        namespace: Some("books".into()),
        operator: Some("ledger".into()),
        fix: Stuck::new().remedy(repairs).fix,
        ..Finding::default()
    }
}

fn advice(command: Option<&str>, risk: Risk) -> Finding {
    finding(
        "other",
        &[Repair::Advice { title: "Mend it".into(), command: command.map(Into::into), risk, changes: Vec::new() }],
    )
}

fn retry() -> Finding {
    finding("install-plan-needs-retry", &[Repair::RetryPlan(ledger())])
}

fn books() -> Scope {
    Scope { namespace: Some("books".into()), ..Scope::default() }
}

fn script(findings: &[Finding], scope: &Scope) -> String {
    render(&Report { findings: findings.to_vec(), ..Report::default() }, scope, &client())
}

/// The script without its runtime.
fn fixes(findings: &[Finding], scope: &Scope) -> String {
    script(findings, scope).split("# ---- What the steps above call").next().unwrap().to_owned()
}

fn main_of(findings: &[Finding]) -> String {
    script(findings, &books()).split("\nmain() {").nth(1).unwrap().split("\n}").next().unwrap().to_owned()
}

fn code(script: &str) -> String {
    script.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let places: Vec<_> = parts.iter().map(|part| text.find(part)).collect();
    assert!(places[0].is_some() && places.is_sorted(), "{text}");
}

#[test]
fn a_retry_comes_after_what_is_in_its_way_and_needs_its_risks() {
    let main = main_of(&[retry(), advice(Some("oc delete operatorgroup extra"), Risk::Outage)]);
    assert_in_order(&main, &["choose 1 '' outage", "check_1", "check_2", "depend 1 2", "fix_2", "fix_1", "verify_1"]);
}

#[test]
fn a_retry_is_skipped_with_what_is_in_its_way_but_not_with_a_grant() {
    assert!(main_of(&[retry(), advice(None, Risk::Safe)]).contains("skip 1 '' 'It depends on fix 2"));
    let denial = Finding { blocks: Blocks::Nothing, ..finding("rbac-forbidden", &[grant("get", "secrets")]) };
    let main = main_of(&[retry(), denial]);
    assert_in_order(&main, &["choose 1 ''\n", "skip 2 '' 'A person must", "fix_1"]);
}

#[test]
fn a_shared_plan_runs_after_every_repair() {
    let fix = |crd| finding("crd-stored-version-removed", &[drop_version(crd, true), Repair::RetryPlan(ledger())]);
    let other = Finding { operator: Some("other".into()), ..fix("others.example.com") };
    assert_in_order(&main_of(&[fix(CRD), other]), &["fix_1", "fix_2", "retry_1", "retry_2"]);
}

#[test]
fn a_fix_that_only_reads_is_not_called_done() {
    assert!(main_of(&[advice(Some("oc logs ledger-0"), Risk::Safe)]).contains("skip 1 '' 'A person must: Mend it'"));
}

#[test]
fn a_likely_finding_gets_only_its_confirmation() {
    let likely = Finding { confidence: Confidence::Likely, confirm: vec!["oc get crd a.b".into()], ..retry() };
    let script = fixes(&[likely], &books());
    assert!(script.contains("\n  oc get crd a.b || true\n") && script.contains("skip 1") && !script.contains("patch"));
}

#[test]
fn info_is_a_comment_except_for_an_approval_that_is_in_scope() {
    let info = |repair| [Finding { severity: Severity::Info, ..finding("info", &[repair]) }];
    let migration = fixes(&info(Repair::MigrateStorage { crd: CRD.into() }), &books());
    assert!(
        migration.contains("storedVersions") && !code(&migration).contains("patch") && !migration.contains("skip 1")
    );

    let warning = [finding("will-fail", &[drop_version(CRD, true), Repair::Approve(ledger())])];
    let named = Scope { namespace: None, operators: vec!["ledger".into()], ..Scope::default() };
    for findings in [info(Repair::Approve(ledger())), warning] {
        let approves = |scope: &Scope| code(&fixes(&findings, scope)).contains(r#""approved":true"#);
        assert_eq!([&books(), &named, &Scope::default()].map(approves), [true, true, false]);
    }
}

#[test]
#[cfg(unix)]
fn text_from_the_cluster_is_printed_and_never_run() {
    let forged = "it's\n$(touch marker) `touch marker` '; touch marker; ' \\";
    let mut finding = Finding { summary: forged.into(), ..advice(None, Risk::Safe) };
    finding.fix.steps[0].title = forged.into();
    let folder = tempfile::tempdir().unwrap();
    let mut bash = std::process::Command::new("bash");
    let output = bash.args(["-c", &script(&[finding], &books())]).current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr).matches(&forged.replace('\n', " ")).count(), 2);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
