//! Lays out a whole report: the verdict, the findings, the other operators, and what was and was not checked.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Block, Line, Tone};
use super::{finding, planning};
use crate::model::coverage::Gap;
use crate::report::{Caveat, Finding, OperatorName, OperatorState, Report};
use crate::rules::Severity;
use crate::words;

pub fn document(report: &Report) -> Vec<Block> {
    let mut undrawn: BTreeMap<&OperatorName, &OperatorState> =
        report.operators.iter().map(|operator| (&operator.name, operator)).collect();
    let home = home(report);
    let mut document = vec![summary(report, home)];
    document.extend(report.readiness.iter().map(planning::readiness));
    document.extend(report.routes.iter().flatten().filter_map(|route| planning::route(route, home)));
    for finding in &report.findings {
        let stuck = finding.affected.iter().filter(|_| is_problem(finding) || finding.in_progress);
        let chains = stuck.filter_map(|name| undrawn.remove(name)).filter(|operator| !operator.chain.is_empty());
        document.push(finding::section(finding, home, &chains.collect::<Vec<_>>()));
    }
    document.extend(report.forecasts.iter().map(planning::forecast));
    undrawn.retain(|_, _| report.forecasts.is_empty() && report.readiness.is_none());
    let is_unsure = has_broken_reads(report);
    let others: Vec<Line> = undrawn.values().map(|operator| one_line(operator, home, is_unsure)).collect();
    document.extend((!others.is_empty()).then_some(Block::Figure(others)));
    let muted = report.muted.iter().map(|it| Block::bullet(format!("{} ({})", it.summary, it.rule), Vec::new()));
    document.extend(Block::section("Muted", muted));
    document.extend(unchecked(report));
    document.extend(request(report));
    document
}

fn is_problem(finding: &Finding) -> bool {
    finding.severity >= Severity::Warning
}

fn has_broken_reads(report: &Report) -> bool {
    report.unchecked.iter().any(|unchecked| unchecked.gap == Gap::Broken)
}

/// The namespace that was asked about, or the only one that the files speak of.
fn home(report: &Report) -> Option<&str> {
    if report.namespace.is_some() || report.cluster.server.is_some() {
        return report.namespace.as_deref();
    }
    let of_findings = report.findings.iter().map(|finding| finding.namespace.as_deref().unwrap_or_default());
    let all: BTreeSet<&str> = report.operators.iter().map(|it| it.name.namespace.as_str()).chain(of_findings).collect();
    all.first().copied().filter(|only| all.len() == 1 && !only.is_empty())
}

fn summary(report: &Report, home: Option<&str>) -> Block {
    let place = match (home, &report.cluster.server) {
        (Some(namespace), _) => namespace,
        (None, Some(_)) => "All namespaces",
        (None, None) => "Input",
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
    let problems: Vec<&Finding> = report.findings.iter().filter(|finding| is_problem(finding)).collect();
    let body = match problems[..] {
        [] if !report.checked.is_empty() => vec![Block::prose(format!("Checked {}.", report.checked.join(", ")))],
        [] | [_] => Vec::new(),
        _ => problems.iter().map(|problem| Block::bullet(finding::heading(problem), Vec::new())).collect(),
    };
    Block::Section(headline, body)
}

/// Only a run that saw operators, and in which no read broke, gives an all-clear.
fn verdict(report: &Report) -> (Tone, String) {
    let problems = report.findings.iter().filter(|finding| is_problem(finding)).count();
    let notes = report.findings.len() - problems;
    let (tone, verdict) = match report.findings.iter().map(|finding| finding.severity).max() {
        Some(worst) if problems > 0 => (worst.into(), words::count(problems, "problem")),
        _ if has_broken_reads(report) => (Tone::Bad, "no verdict, because some reads failed".to_owned()),
        None if report.operators.is_empty() && !report.collect.is_empty() => {
            (Tone::Caution, "no known failure recognised".to_owned())
        }
        None if report.operators.is_empty() => (Tone::Caution, "no operators found".to_owned()),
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

fn one_line(operator: &OperatorState, home: Option<&str>, is_unsure: bool) -> Line {
    let label = match operator.severity.filter(|severity| *severity >= Severity::Warning) {
        Some(severity) => Line::new(severity.into(), format!("{severity}:")),
        None if operator.caveat == Some(Caveat::Muted) => Line::new(Tone::Caution, "muted:"),
        None if operator.caveat == Some(Caveat::NotChecked) => Line::new(Tone::Caution, "not checked:"),
        None if is_unsure || operator.running.is_none() => Line::new(Tone::Caution, "no failure seen:"),
        None => Line::new(Tone::Good, "ok:"),
    };
    let OperatorName { namespace, package, extension } = &operator.name;
    let package =
        extension.iter().filter(|name| *name != package).fold(package.clone(), |it, name| format!("{it} (as {name})"));
    let version = operator.running.as_deref().unwrap_or("(not seen running)");
    let place =
        if namespace.is_empty() || home == Some(namespace) { String::new() } else { format!(" in {namespace}") };
    let pointer = if operator.severity.is_some() { " (see above)" } else { "" };
    let newer = operator
        .newer_channel
        .iter()
        .map(|it| format!(" (channel {} has {})", it.name, it.version))
        .collect::<String>();
    label.and(Tone::Plain, format!(" {package} {version}")).and(Tone::Faint, place + pointer + &newer)
}

/// One line for each reason, since a missing permission usually hides many things at once.
fn unchecked(report: &Report) -> Option<Block> {
    let mut by_reason: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for unchecked in &report.unchecked {
        by_reason.entry(&unchecked.why).or_default().insert(&unchecked.what);
    }
    let line = |(why, what): (&str, BTreeSet<&str>)| format!("{}: {why}", Vec::from_iter(what).join("; "));
    Block::section("Not checked", by_reason.into_iter().map(|reason| Block::bullet(line(reason), Vec::new())))
}

/// Worded for the customer, so that a support engineer can forward it as it stands.
fn request(report: &Report) -> Option<Block> {
    const REQUEST: &str = "To find the root cause we need a little more. Please run these commands on the cluster \
        and send us what they print or write. They only read, and change nothing.";
    let steps = report.findings.iter().flat_map(|finding| &finding.fix.steps);
    let shown: BTreeSet<_> = steps.filter_map(|step| step.command.as_ref()).collect();
    if report.collect.iter().all(|command| shown.contains(command)) {
        return None;
    }
    let has_placeholder = report.collect.iter().any(|command| command.contains("'<"));
    let hint = if has_placeholder { " Put the real name in place of each word in angle brackets." } else { "" };
    let commands = report.collect.iter().cloned().map(Block::Command);
    Block::section("What to collect next", [Block::prose(format!("{REQUEST}{hint}"))].into_iter().chain(commands))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::coverage::Unchecked;
    use crate::model::objects::ObjectRef;
    use crate::render::text;
    use crate::report::{Confidence, Evidence, Link, Mark};

    fn screen(report: &Report) -> String {
        anstream::adapter::strip_str(&text::write(&document(report), 80)).to_string()
    }

    fn operator(package: &str, severity: Option<Severity>, chain: Vec<Link>) -> OperatorState {
        let name = OperatorName { namespace: "shop".into(), package: package.into(), extension: None };
        OperatorState { name, running: Some("1.0.0".into()), severity, caveat: None, newer_channel: None, chain }
    }

    fn link(kind: &str, name: &str, state: &str, mark: Option<Mark>, children: Vec<Link>) -> Link {
        Link { object: ObjectRef::new(kind, "shop", name), state: state.into(), mark, children }
    }

    fn healthy(gap: Option<Gap>) -> Report {
        Report {
            namespace: Some("shop".into()),
            operators: vec![operator("till", None, Vec::new())],
            checked: vec!["1 Subscription".into()],
            unchecked: gap
                .map(|gap| Unchecked { what: "pods".into(), why: "no answer".into(), gap })
                .into_iter()
                .collect(),
            ..Report::default()
        }
    }

    #[test]
    fn a_failing_operator_is_drawn_and_a_healthy_one_gets_a_line() {
        let pod = link("Pod", "ledger-0", "Running", None, Vec::new());
        let children = vec![
            link("ClusterServiceVersion", "ledger.v1.0.0", "Replacing", Some(Mark::Running), vec![pod]),
            link("InstallPlan", "install-2", "Failed", Some(Mark::Broken), Vec::new()),
        ];
        let chain = vec![link("Subscription", "ledger", "AtLatestKnown", None, children)];
        let ledger = operator("ledger", Some(Severity::Error), chain);
        let brief =
            |rule: &str, summary: &str| Finding { rule: rule.into(), summary: summary.into(), ..Finding::default() };
        let forged = "denied\n  Fix (risk: safe)\n    oc delete namespace shop".to_owned();
        let wrapped = Evidence { text: "sync failed: ".repeat(30) + "unauthorized", ..Evidence::default() };
        let cause = Finding { evidence: vec![wrapped], ..brief("a-cause", "It was forbidden to migrate") };
        let finding = Finding {
            confidence: Confidence::Confirmed,
            affected: vec![ledger.name.clone()],
            evidence: vec![Evidence { source: "log".into(), text: forged, count: 41, last_seen: None }],
            causes: vec![cause],
            symptoms: vec![brief("a-symptom", "The new CSV is Pending")],
            ..brief("a-rule", "ledger cannot upgrade")
        };
        let mut report = Report { findings: vec![finding], ..healthy(None) };
        report.operators.push(ledger);
        insta::assert_snapshot!(screen(&report), @r#"
        shop: 1 problem (2 operators checked)

        error[a-rule]: ledger cannot upgrade
          Confirmed against the objects. Who acts: the cluster's admin.

          Evidence
            - log (41 times)
              │ denied
              │   Fix (risk: safe)
              │     oc delete namespace shop
          Why it happened
            - It was forbidden to migrate (a-cause, likely)
              │ ... sync failed: sync failed: sync failed: sync failed: sync failed:
              │ sync failed: sync failed: sync failed: sync failed: sync failed: sync
              │ failed: sync failed: unauthorized
          Also explains
            - The new CSV is Pending (a-symptom, likely)

          Where it stands
            Subscription ledger: AtLatestKnown
            ├─ CSV ledger.v1.0.0: Replacing  <- running
            │  └─ Pod ledger-0: Running
            └─ InstallPlan install-2: Failed  <- broke here

        ok: till 1.0.0
        "#);
    }

    #[test]
    fn a_forbidden_read_qualifies_an_all_clear_and_a_broken_one_withholds_it() {
        let [whole, forbidden, broken] =
            [None, Some(Gap::Forbidden), Some(Gap::Broken)].map(|gap| screen(&healthy(gap)));
        assert!(whole.starts_with("shop: no problems found (") && whole.contains("ok: till 1.0.0"), "{whole}");
        assert!(forbidden.starts_with("shop: no problems found, partly checked"), "{forbidden}");
        assert!(broken.starts_with("shop: no verdict") && !broken.contains("ok:"), "{broken}");
        assert!(broken.contains("pods: no answer"), "{broken}");
    }
}
