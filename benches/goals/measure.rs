//! Times commands, and checks what the plugin diagnosed.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use serde::Deserialize;

use crate::scene::PLANTED_RULE;
use crate::support::programs::PLUGIN;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

/// A command under GNU time, which reports its processor time and peak memory.
pub struct Timed {
    command: Command,
    /// For the plugin: how many findings it must report, all of the planted failure.
    failures: Option<usize>,
    may_leave_gaps: bool,
}

#[derive(Deserialize)]
struct Report {
    findings: Vec<Finding>,
    unchecked: Vec<serde_json::Value>,
}

#[derive(Debug, Deserialize)]
struct Finding {
    rule: String,
    severity: String,
}

impl Timed {
    /// `time` is a command for that program, in the environment that the run needs.
    pub fn baseline(mut time: Command, words: &[&str]) -> Timed {
        time.args(["--quiet", "--format", "\n%U %S %M"]).args(words).stdout(Stdio::null());
        Timed { command: time, failures: None, may_leave_gaps: false }
    }

    pub fn plugin(time: Command, words: &[&str], failures: usize) -> Timed {
        let mut command = Timed::baseline(time, words).command;
        command.args(["-o", "json"]).stdout(Stdio::piped());
        Timed { command, failures: Some(failures), may_leave_gaps: false }
    }

    pub fn plugin_on_file(path: &Path, failures: usize) -> Timed {
        Timed::plugin(Command::new("time"), &[PLUGIN, "-f", &path.to_string_lossy()], failures)
    }

    /// A forecast from files cannot know every object.
    pub fn leaving_gaps(self) -> Timed {
        Timed { may_leave_gaps: true, ..self }
    }

    pub fn run(&mut self) -> Cost {
        let start = Instant::now();
        let output = self.command.output().expect("GNU time on PATH");
        let seconds = start.elapsed().as_secs_f64();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(self.failures.is_some().into()), "{:?}: {stderr}", self.command);
        if let Some(failures) = self.failures {
            check_diagnosis(&output, failures, self.may_leave_gaps);
        }
        let figures: Vec<f64> = stderr.lines().last().unwrap_or_default().split(' ').flat_map(str::parse).collect();
        let [user, system, kibibytes] = figures[..] else { panic!("expected GNU time's figures, found {stderr}") };
        Cost { seconds, cpu_seconds: user + system, peak_megabytes: kibibytes * 1024.0 / 1e6 }
    }
}

/// A fast run counts only if it found every planted failure, raised nothing else, and skipped nothing.
fn check_diagnosis(output: &Output, failures: usize, may_leave_gaps: bool) {
    let report: Report = serde_json::from_slice(&output.stdout).expect("a JSON report");
    let problems: Vec<&Finding> = report.findings.iter().filter(|finding| finding.severity != "info").collect();
    let is_right = problems.len() == failures && problems.iter().all(|finding| finding.rule == PLANTED_RULE);
    assert!(is_right, "expected {failures} of {PLANTED_RULE}, found {problems:?}");
    assert!(may_leave_gaps || report.unchecked.is_empty(), "expected everything to be read: {:?}", report.unchecked);
}

/// Runs the commands in turn, so that a busy moment hits them alike.
pub fn side_by_side<const N: usize>(runs: usize, mut commands: [Timed; N]) -> [Cost; N] {
    let rounds: Vec<[Cost; N]> = (0..runs).map(|_| commands.each_mut().map(Timed::run)).collect();
    std::array::from_fn(|index| typical(rounds.iter().map(|round| round[index]).collect()))
}

/// The median times, and the highest peak.
fn typical(costs: Vec<Cost>) -> Cost {
    let sorted = |figure: fn(&Cost) -> f64| {
        let mut figures: Vec<f64> = costs.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures
    };
    Cost {
        seconds: sorted(|cost| cost.seconds)[costs.len() / 2],
        cpu_seconds: sorted(|cost| cost.cpu_seconds)[costs.len() / 2],
        peak_megabytes: sorted(|cost| cost.peak_megabytes)[costs.len() - 1],
    }
}

pub fn announce(step: &str) {
    let _ = writeln!(io::stderr(), "{step}");
}
