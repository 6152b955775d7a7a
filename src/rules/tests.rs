//! What must hold for the whole built-in table, and for a user's file.

use std::collections::BTreeSet;

use super::*;

#[test]
fn every_rule_fires_on_its_examples_and_not_on_its_near_misses() {
    let table = crate::diagnoses::table();
    let mistakes: Vec<_> = table.rules().iter().filter_map(|rule| table.validate(rule).err()).collect();
    assert!(mistakes.is_empty(), "{mistakes:#?}");
}

#[test]
fn every_rule_with_a_pattern_has_an_example_and_a_near_miss() {
    for rule in crate::diagnoses::table().rules().iter().filter(|rule| rule.patterns_for(Voice::Platform).count() > 0) {
        assert!(!rule.examples.is_empty() && !rule.near_misses.is_empty(), "{}", rule.id);
    }
}

#[test]
fn ids_are_unique() {
    let table = crate::diagnoses::table();
    assert_eq!(table.rules().iter().map(|rule| &rule.id).collect::<BTreeSet<_>>().len(), table.rules().len());
}

#[test]
fn an_operator_that_quotes_olm_is_not_taken_for_olm() {
    let table = crate::diagnoses::table();
    let line = "spoke cluster reports: csv in namespace with no operatorgroups";
    assert!(table.matches(line, Voice::Operator).is_empty());
    assert_eq!(table.matches(line, Voice::Platform)[0].rule.id, "operator-group-missing");
}

fn mistake_in(rule: &str) -> String {
    let head =
        "version: 1\nrules:\n  - id: licence\n    title: T\n    explanation: E\n    fix: [{title: F, risk: safe}]\n";
    crate::diagnoses::table().add_file(&format!("{head}    {rule}\n")).unwrap_err().to_string()
}

#[test]
fn a_mistake_in_a_file_comes_with_its_line_and_what_was_expected() {
    for rule in [
        "patterns: ['licence has {expired']",
        "patterns: ['licence has {state:(}']",
        "paterns: ['licence has expired']",
        "severity: fatal",
        "symptom_of: [rbac-forbiden]\n    patterns: ['licence has expired']",
        "examples: [licence is fine]\n    patterns: ['licence has expired']",
    ] {
        let mistake = mistake_in(rule);
        assert!(mistake.starts_with("line 7: ") && mistake.contains("expected"), "{mistake}");
    }
}

#[test]
fn a_pattern_that_is_too_large_is_refused() {
    assert!(mistake_in("patterns: ['licence has {state:(a{1000}){1000}}']").contains("too large"));
    assert!(mistake_in(&format!("patterns: ['{}']", "licence ".repeat(300))).contains("too large"));
}

#[test]
fn a_later_format_is_named_as_such() {
    let mistake = RuleTable::default().add_file("novelty: true\nversion: 2\n").unwrap_err();
    assert_eq!(mistake.to_string(), "line 2: this release reads format version 1, not 2");
}
