//! The command line as a user meets it. Most cases use the rules in `fixtures/`, whose wording never changes.

mod completion;
mod first_screen;
mod in_house;
mod release;
mod report;
mod rules;
#[path = "../support/mod.rs"]
mod support;
mod usage;
mod wait;

use std::process::Output;

use assert_cmd::Command;

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures/rules-v1.yaml");
const AN_ERROR: &str = "migration of ledger \"books/main\" to schema 7 was refused: the table is locked\n";
const A_WARNING: &str = "no space left on the ledger volume \"journal-0\"\n";

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Outcome {
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        let status = output.status.code().expect("an exit status");
        Outcome { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    fn assert_refused(&self, words: &str) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        assert!(self.stderr.starts_with("error: ") && self.stderr.contains(words), "{}", self.stderr);
    }
}

/// The plugin with no kubeconfig, no `oc` and no colour settings.
fn plugin() -> Command {
    let mut command = Command::new(support::programs::PLUGIN);
    command.env_clear();
    command
}

fn outcome(command: &mut Command) -> Outcome {
    command.output().expect("the plugin to start").into()
}

fn run(arguments: &[&str]) -> Outcome {
    outcome(plugin().args(arguments))
}

fn pasting(text: &str) -> Command {
    let mut command = plugin();
    command.args(["--rules", RULES, "-f", "-"]).write_stdin(text);
    command
}

fn diagnose(text: &str, arguments: &[&str]) -> Outcome {
    outcome(pasting(text).args(arguments))
}
