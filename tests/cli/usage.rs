//! Help, mistakes on the command line, exit statuses, and ending early.

use std::process::Command;

use crate::support::objects::Installation;
use crate::support::programs::PLUGIN;
use crate::{A_WARNING, AN_ERROR, RULES, diagnose, outcome, pasting, run};

#[test]
fn the_short_help_fits_one_screen_and_has_examples() {
    let help = run(&["-h"]);
    assert_eq!((help.status, help.stderr.as_str()), (0, ""));
    assert!(help.stdout.lines().count() <= 24 && help.stdout.lines().all(|line| line.len() <= 80), "{}", help.stdout);
    for words in ["Usage: oc upgrade-doctor", "kubectl upgrade-doctor", "Examples:"] {
        assert!(help.stdout.contains(words), "{words}");
    }
}

#[test]
fn the_long_help_has_the_rest() {
    let help = run(&["--help"]).stdout;
    for words in ["--rules", "--ignore", "--cli", "--kubeconfig", "--request-timeout", "Exit status:"] {
        assert!(help.contains(words), "{words}");
    }
}

#[test]
fn what_makes_no_sense_is_refused() {
    let cases: [(&[&str], &str); 10] = [
        (&["one", "-A"], "cannot be used with"),
        (&["-n", "one", "-A"], "cannot be used with"),
        (&["one", "-n", "two"], "two namespaces"),
        (&["-o", "script", "--anonymize"], "real names"),
        (&["-o", "script", "--list-rules"], "needs a diagnosis"),
        (&["-o", "yaml"], "markdown"),
        (&["--wait", "1m", "-f", "-"], "cannot be used with"),
        (&["--wait", "soon"], "such as 90s"),
        (&["must-gather.tar.gz"], "use -f"),
        (&["--fail-on", "info"], "never"),
    ];
    for (arguments, words) in cases {
        run(arguments).assert_refused(words);
    }
}

#[test]
fn habits_from_kubectl_are_accepted() {
    for arguments in [&["-v=6"][..], &["-v", "6"], &["--v=6"], &["-o", "text", "-ojson"], &["-n", ""], &["-A"]] {
        assert_eq!(diagnose(AN_ERROR, arguments).status, 1, "{arguments:?}");
    }
}

#[test]
fn fail_on_sets_the_exit_status() {
    for (level, on_error, on_warning) in [("error", 1, 0), ("warning", 1, 1), ("never", 0, 0)] {
        assert_eq!(diagnose(AN_ERROR, &["--fail-on", level]).status, on_error, "{level}");
        assert_eq!(diagnose(A_WARNING, &["--fail-on", level]).status, on_warning, "{level}");
    }
}

#[test]
fn commands_are_written_for_oc_if_it_is_installed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("oc"), "").unwrap();
    let with_oc = |arguments: &[&str]| outcome(pasting(AN_ERROR).env("PATH", folder.path()).args(arguments)).stdout;
    assert!(with_oc(&[]).contains(" oc rollout restart"));
    assert!(with_oc(&["--cli", "kubectl"]).contains(" kubectl rollout restart"));
    assert!(diagnose(AN_ERROR, &[]).stdout.contains(" kubectl rollout restart"));
    assert!(diagnose(AN_ERROR, &["--cli", "oc"]).stdout.contains(" oc rollout restart"));
}

#[test]
fn a_mistyped_operator_is_not_an_all_clear() {
    let subscription = Installation::healthy("ledger").subscription.to_string();
    diagnose(&subscription, &["--operator", "legder"]).assert_refused("such as ledger");
    assert_eq!(diagnose(&subscription, &["--operator", "ledger"]).status, 0);
}

#[test]
fn errors_carry_no_control_characters() {
    for flag in ["-f", "--rules", "--explain", "-o"] {
        let refusal = run(&[flag, "a\u{1b}]0;title\u{7}\u{9b}2J\rb"]);
        assert_eq!(refusal.status, 2);
        assert!(!refusal.stderr.contains(|it: char| it.is_control() && it != '\n'), "{:?}", refusal.stderr);
    }
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_status_of_the_diagnosis() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let paste = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&paste, AN_ERROR).unwrap();
    let output = Command::new(PLUGIN).args(["--rules", RULES, "-f"]).arg(paste.path()).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(1), &b""[..]));
}
