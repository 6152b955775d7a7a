//! `--wait`: diagnoses again until all is well, and tells what changes on the way.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use semver::Version;

use super::doctor::Examination;
use super::error::Error;
use super::terminal;
use crate::model::coverage::{Gap, Unchecked};
use crate::model::version;
use crate::redact::mask_credentials;
use crate::report::{Finding, Report};
use crate::words;

const MIN_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(15);

/// What is still being waited for: a line to show for each, by an identity that outlasts changes in its wording.
type Outstanding = BTreeMap<String, String>;

/// Whether nothing is failing or in progress, every read that could have shown otherwise worked, and the goal runs.
pub fn is_settled(report: &Report, goal: Option<&Version>) -> bool {
    !report.findings.iter().any(is_outstanding)
        && broken_reads(report).next().is_none()
        && unreached(report, goal).is_none()
}

/// What runs instead of the goal. Of several operators any may be the one that is meant.
fn unreached(report: &Report, goal: Option<&Version>) -> Option<String> {
    let (goal, running) =
        (goal?, report.operators.iter().filter_map(|it| Some((&it.name.package, it.running.as_ref()?))));
    let list = words::list(running.clone().map(|(package, version)| format!("{package} {version}")));
    let is_reached = running.into_iter().any(|(_, it)| version::parse(it).as_ref() == Some(goal));
    (!is_reached)
        .then(|| format!("version {goal} does not run yet; {} does", if list.is_empty() { "none" } else { &list }))
}

/// The first diagnosis that is settled, or the last one when `patience` runs out.
pub fn until_settled(
    patience: Duration,
    goal: Option<&Version>,
    mut examine: impl FnMut() -> Result<Examination, Error>,
) -> Result<Examination, Error> {
    let start = Instant::now();
    let tell = |line: &str| terminal::note(&format!("[{:>4}s] {line}", start.elapsed().as_secs()));
    let pause = || {
        let left = patience.saturating_sub(start.elapsed());
        // The longer it has taken, the less a second matters, and a sick API server is spared.
        thread::sleep((start.elapsed() / 10).clamp(MIN_PAUSE, MAX_PAUSE).min(left));
    };
    let mut latest = loop {
        match examine() {
            Err(Error::Live(error)) if error.may_pass() && start.elapsed() < patience => {
                tell(&mask_credentials(&format!("trying again: {error}")));
                pause();
            }
            first => break first?,
        }
    };
    let mut shown = Outstanding::new();
    loop {
        let now = outstanding(&latest, goal);
        changes(&shown, &now).for_each(|line| tell(&line));
        shown = now;
        if is_settled(&latest.report, goal) {
            return Ok(latest);
        }
        if start.elapsed() >= patience {
            tell("the time ran out");
            return Ok(latest);
        }
        pause();
        match examine() {
            Ok(diagnosis) => latest = diagnosis,
            Err(error) => mark_stale(&mut latest.report, &error),
        }
    }
}

fn is_outstanding(finding: &Finding) -> bool {
    finding.is_problem() || finding.in_progress
}

fn broken_reads(report: &Report) -> impl Iterator<Item = &Unchecked> {
    report.unchecked.iter().filter(|unchecked| unchecked.gap == Gap::Broken)
}

/// An API server that restarts in mid-upgrade must not end the wait, nor may an old report pass for a new one.
fn mark_stale(report: &mut Report, error: &Error) {
    let what = "the present state (this report is from an earlier read)";
    report.unchecked.retain(|unchecked| unchecked.what != what);
    report.unchecked.push(Unchecked { what: what.to_owned(), why: error.to_string(), gap: Gap::Broken });
}

fn outstanding(Examination { report, redactor, .. }: &Examination, goal: Option<&Version>) -> Outstanding {
    let findings = report.findings.iter().filter(|finding| is_outstanding(finding)).map(|finding| {
        let Finding { severity, rule, namespace, operator, subject, summary, .. } = finding;
        (format!("{rule} {namespace:?} {operator:?} {subject:?}"), format!("{severity}[{rule}]: {summary}"))
    });
    let reads = broken_reads(report).map(|it| (it.what.clone(), format!("could not read {}: {}", it.what, it.why)));
    findings
        .chain(reads)
        .chain(unreached(report, goal).map(|line| ("the goal".to_owned(), line)))
        .map(|(identity, line)| (identity, redactor.text(&line).replace('\n', " ")))
        .collect()
}

fn changes<'a>(before: &'a Outstanding, now: &'a Outstanding) -> impl Iterator<Item = String> + 'a {
    let gone = before.iter().filter(|(identity, _)| !now.contains_key(*identity));
    let new = now.iter().filter(|(identity, line)| before.get(*identity) != Some(line));
    gone.map(|(_, line)| format!("cleared: {line}")).chain(new.map(|(_, line)| format!("waiting: {line}")))
}
