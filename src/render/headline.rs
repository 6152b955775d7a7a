//! The first lines of a report: where, the verdict, and what it rests on.

use std::collections::BTreeSet;

use super::document::{Block, Line, Tone};
use crate::report::{Caveat, Finding, Report};
use crate::words;

/// The namespace that was asked about, or the only one that the files speak of.
pub fn home(report: &Report) -> Option<&str> {
    if report.namespace.is_some() || report.cluster.server.is_some() {
        return report.namespace.as_deref();
    }
    let of_findings = report.findings.iter().map(|finding| finding.namespace.as_deref().unwrap_or_default());
    let all: BTreeSet<&str> = report.operators.iter().map(|it| it.name.namespace.as_str()).chain(of_findings).collect();
    all.first().copied().filter(|only| all.len() == 1 && !only.is_empty())
}

pub fn summary(report: &Report, home: Option<&str>) -> Block {
    let place = match (home, &report.cluster.server) {
        (Some(namespace), _) => namespace,
        (None, Some(_)) => "All namespaces",
        (None, None) => report.forecasts.first().map_or("Input", |forecast| &forecast.operator),
    };
    let (tone, verdict) = verdict(report);
    let mut headline = Line::new(Tone::Strong, format!("{place}: ")).and(tone, verdict);
    if !report.muted.is_empty() {
        headline = headline.and(Tone::Caution, format!(", {} muted", report.muted.len()));
    }
    if !report.unchecked.is_empty() || report.operators.iter().any(|it| it.caveat == Some(Caveat::NotChecked)) {
        headline = headline.and(Tone::Caution, ", partly checked");
    }
    let setting = setting(report);
    if !setting.is_empty() {
        headline = headline.and(Tone::Faint, format!(" ({})", setting.join(", ")));
    }
    let is_clear = !report.findings.iter().any(Finding::is_problem) && !report.checked.is_empty();
    let body = Vec::from_iter(is_clear.then(|| Block::prose(format!("Checked {}.", report.checked.join(", ")))));
    Block::Section(headline, body)
}

/// Only a run that saw operators, and in which no read broke, gives an all-clear.
fn verdict(report: &Report) -> (Tone, String) {
    let problems = report.findings.iter().filter(|finding| finding.is_problem()).count();
    let notes = report.findings.len() - problems;
    let (tone, verdict) = match report.findings.iter().map(|finding| finding.severity).max() {
        Some(worst) if problems > 0 => (worst.into(), words::count(problems, "problem")),
        _ if report.has_broken_reads() => (Tone::Bad, "no verdict, because some reads failed".to_owned()),
        None if report.operators.is_empty() && !report.collect.is_empty() => {
            (Tone::Caution, "no known failure recognised".to_owned())
        }
        None if report.operators.is_empty() && report.forecasts.is_empty() => {
            (Tone::Caution, "no operators found".to_owned())
        }
        _ => (Tone::Good, "no problems found".to_owned()),
    };
    (tone, if notes == 0 { verdict } else { format!("{verdict}, {}", words::count(notes, "note")) })
}

fn setting(report: &Report) -> Vec<String> {
    let cluster = &report.cluster;
    let openshift = cluster.openshift.as_ref().map(|version| format!("OpenShift {version}"));
    let release = openshift.or_else(|| cluster.kubernetes.as_ref().map(|version| format!("Kubernetes {version}")));
    let operators =
        (!report.operators.is_empty()).then(|| words::count(report.operators.len(), "operator") + " checked");
    [cluster.server.clone(), release, operators].into_iter().flatten().collect()
}
