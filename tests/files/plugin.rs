//! Runs the plugin offline, and reads its report.

use std::path::Path;
use std::time::Duration;

use assert_cmd::Command;
use serde_json::Value;

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn on_stdin(input: impl Into<Vec<u8>>, arguments: &[&str]) -> Run {
    finish(plugin(arguments).args(["-f", "-"]).write_stdin(input))
}

pub fn on_path(path: &Path, arguments: &[&str]) -> Run {
    finish(plugin(arguments).arg("-f").arg(path))
}

fn plugin(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubectl-upgrade_doctor"));
    command.args(arguments).args(["--cli", "oc"]).timeout(Duration::from_secs(600));
    if !arguments.contains(&"-o") {
        command.args(["-o", "json"]);
    }
    command
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().expect("the plugin to start");
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).expect("UTF-8 output"));
    Run { status: output.status.code(), stdout, stderr }
}

impl Run {
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no report, but {:?}: {}", self.status, self.stderr))
    }

    pub fn findings(&self) -> Value {
        self.report()["findings"].take()
    }

    /// The rules of the top-level findings.
    pub fn rules(&self) -> Vec<String> {
        self.each("findings", |finding| text(&finding["rule"]))
    }

    /// Each entry as `what: why`.
    pub fn unchecked(&self) -> Vec<String> {
        self.each("unchecked", |entry| format!("{}: {}", text(&entry["what"]), text(&entry["why"])))
    }

    fn each(&self, list: &str, show: impl Fn(&Value) -> String) -> Vec<String> {
        self.report()[list].as_array().expect("a list").iter().map(show).collect()
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        assert_eq!(self.status, Some(2), "{}", self.stdout);
        assert!(self.stderr.contains(words), "{}", self.stderr);
    }

    #[track_caller]
    pub fn assert_unchecked(&self, words: &str) {
        assert!(self.unchecked().iter().any(|entry| entry.contains(words)), "{:?}", self.unchecked());
    }
}

fn text(value: &Value) -> String {
    value.as_str().expect("a string").to_owned()
}
