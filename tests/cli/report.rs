//! What a report looks like, and what it never holds.

use crate::support::objects::Installation;
use crate::{AN_ERROR, diagnose, outcome, pasting};

#[test]
fn a_finding_as_text() {
    let report = diagnose(AN_ERROR, &[]).stdout;
    insta::assert_snapshot!(report, @r#"
    books: 1 problem

    error[ledger-migration-refused]: Ledger main cannot migrate to schema 7: the table is locked
      2 steps, with an outage. Likely, not confirmed. Who acts: the cluster's admin.
      The operator migrates each ledger's database when it starts, and serves nothing until that has
      worked. A lock that an interrupted migration left behind makes every later attempt fail.

      Evidence
        - standard input
          │ migration of ledger "books/main" to schema 7 was refused: the table is locked

      Confirm it first
        kubectl get ledgers.ledger.example.com main -n books -o yaml

      Fix (risk: outage)
        1. Back up the ledger
           kubectl get ledgers.ledger.example.com main -n books -o yaml > main-before-the-migration.yaml
        2. [outage] Restart the operator, which drops the lock
           kubectl rollout restart deployment/ledger-operator -n books

    Next: the fix above, on the cluster. Then collect anew and diagnose again.
    "#);
}

#[test]
fn a_finding_as_markdown() {
    let page = diagnose(AN_ERROR, &["-o", "markdown"]).stdout;
    assert!(page.starts_with("# books: 1 problem"), "{page}");
    assert!(page.contains(&format!("```text\n{AN_ERROR}```\n")), "{page}");
    assert!(page.contains("```sh\nkubectl rollout restart deployment/ledger-operator -n books\n```\n"), "{page}");
}

#[test]
fn every_command_stands_whole_on_a_line_of_its_own() {
    let report = diagnose(AN_ERROR, &["-o", "json"]).json();
    let command = report["findings"][0]["fix"][0]["command"].as_str().unwrap();
    assert!(command.len() > 90);
    for format in ["text", "markdown"] {
        assert!(diagnose(AN_ERROR, &["-o", format]).stdout.lines().any(|line| line.trim_start() == command));
    }
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let text = |settings: &[(&str, &str)]| outcome(pasting(AN_ERROR).envs(settings.iter().copied())).stdout;
    let (piped, coloured) = (text(&[]), text(&[("CLICOLOR_FORCE", "1")]));
    assert!(!piped.contains('\u{1b}') && coloured.contains('\u{1b}'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), piped);
    assert_eq!(text(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), piped);
}

#[test]
fn no_format_shows_a_credential_or_a_control_character() {
    let forged = format!("{} for password=hunter2222 \u{1b}]0;title\u{7} \u{9b}2J\n", AN_ERROR.trim_end());
    for format in ["text", "markdown", "json", "script"] {
        let page = diagnose(&forged, &["-o", format]).stdout;
        assert!(page.contains("the table is locked") && !page.contains("hunter2222"), "{page}");
        assert!(!page.contains(|it: char| it.is_control() && it != '\n') && !page.contains("\\u00"), "{page:?}");
    }
}

#[test]
fn an_all_clear_says_what_was_checked() {
    let objects = Installation::healthy("ledger").objects().map(|object| object.to_string());
    let report = diagnose(&objects.join("\n---\n"), &["ledger"]);
    assert_eq!(report.status, 0);
    for words in ["ledger: no problems found", "Checked 1 Subscription", "\nok: ledger 1.0.0\n"] {
        assert!(report.stdout.contains(words), "{}", report.stdout);
    }
}

#[test]
fn text_in_which_nothing_is_recognised_gets_a_request_to_forward() {
    let report = diagnose("Hello, our operator is stuck. Can you help?\n", &[]);
    assert_eq!(report.status, 0);
    for words in ["no known failure recognised", "Please run these commands", "kubectl get "] {
        assert!(report.stdout.contains(words), "{}", report.stdout);
    }
}
