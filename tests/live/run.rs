//! Runs the plugin, and reads what it printed and saved.

use std::fs::File;
use std::process::Command;

use serde_json::Value;

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The snapshot, as `--save` writes it. Null if there was none.
    pub evidence: Value,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let directory = tempfile::tempdir().expect("a directory");
        let archive = directory.path().join("evidence.tar.gz");
        let output = command.args(["-o", "json", "--save"]).arg(&archive).output().expect("the plugin to start");
        let evidence = File::open(archive).ok().and_then(|file| {
            let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(file));
            serde_json::from_reader(std::io::BufReader::new(archive.entries().ok()?.next()?.ok()?)).ok()
        });
        Run {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            evidence: evidence.unwrap_or_default(),
        }
    }

    /// Each top-level finding, as `rule confidence`.
    pub fn findings(&self) -> Vec<String> {
        self.entries("findings", ["rule", "confidence"], " ")
    }

    /// Each entry, as `what: why`.
    pub fn unchecked(&self) -> Vec<String> {
        self.entries("unchecked", ["what", "why"], ": ")
    }

    /// The names of the objects of one kind that were collected.
    pub fn collected(&self, kind: &str) -> Vec<&str> {
        let objects = self.evidence["objects"].as_array().into_iter().flatten();
        objects.filter(|it| it["kind"] == kind).filter_map(|it| it["metadata"]["name"].as_str()).collect()
    }

    #[track_caller]
    pub fn assert_all_clear(&self) {
        assert_eq!((self.status, self.findings(), self.unchecked()), (Some(0), vec![], vec![]), "{}", self.stderr);
    }

    /// It exited 2 with no report, and with one line that has each of the phrases.
    #[track_caller]
    pub fn assert_refused(&self, phrases: &[&str]) {
        let is_as_told = self.stderr.lines().count() == 1 && phrases.iter().all(|it| self.stderr.contains(it));
        assert!(self.status == Some(2) && self.stdout.is_empty() && is_as_told, "{:?}: {}", self.status, self.stderr);
    }

    #[track_caller]
    fn entries(&self, list: &str, fields: [&str; 2], separator: &str) -> Vec<String> {
        let report: Value = serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no report: {}", self.stderr));
        let line = |entry: &Value| fields.map(|field| entry[field].as_str().unwrap_or_default()).join(separator);
        report[list].as_array().into_iter().flatten().map(line).collect()
    }
}
