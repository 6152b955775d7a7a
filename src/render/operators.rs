//! Lays out the operators: as a table, and in lines that the healthy ones share.

use std::collections::BTreeMap;

use super::document::{Block, Line, Tone};
use super::steps;
use crate::report::{Caveat, Finding, OperatorName, OperatorState, Report};
use crate::rules::Severity;
use crate::words;

const COLUMNS: &[&str] = &["Namespace", "Operator", "Running", "Wanted", "Channel", "State", "Rule", "Risk"];
/// Past this many on one line, their namespaces are left out.
const MAX_PLACED: usize = 6;
/// Past about ten lines, their versions too.
const MAX_LIST_CHARS: usize = 1_000;

/// The worst first, each with the worst finding that holds it up.
pub fn table(report: &Report, is_shown: impl Fn(&OperatorState) -> bool) -> Option<Block> {
    let mut worst: BTreeMap<&OperatorName, &Finding> = BTreeMap::new();
    for finding in report.findings.iter().rev() {
        worst.extend(finding.affected.iter().map(|name| (name, finding)));
    }
    let mut operators: Vec<_> = report.operators.iter().filter(|it| is_shown(it)).collect();
    operators.sort_by_key(|operator| std::cmp::Reverse(operator.severity));
    let rows: Vec<_> =
        operators.iter().map(|it| row(it, worst.get(&it.name).copied(), report.has_broken_reads())).collect();
    let unowned = report.findings.iter().filter(|it| it.affected.is_empty() && it.is_problem()).map(|finding| {
        let name = OperatorName {
            namespace: finding.namespace.clone().unwrap_or_default(),
            package: finding.operator.clone().unwrap_or_default(),
            extension: None,
        };
        row(&OperatorState { name, severity: Some(finding.severity), ..OperatorState::default() }, Some(finding), false)
    });
    Some(unowned.chain(rows).collect::<Vec<_>>())
        .filter(|rows| !rows.is_empty())
        .map(|rows| Block::Table(COLUMNS, rows))
}

fn row(operator: &OperatorState, finding: Option<&Finding>, is_unsure: bool) -> Vec<Line> {
    let cell = |text: Option<&str>| Line::from(text.filter(|it| !it.is_empty()).unwrap_or("-"));
    let state = match finding {
        Some(it) if it.severity == Severity::Error => Line::new(Tone::Bad, "failing"),
        Some(it) if it.severity == Severity::Warning => Line::new(Tone::Caution, "at-risk"),
        Some(it) if it.in_progress => Line::new(Tone::Note, "in-progress"),
        Some(it) if it.awaits_approval() => Line::new(Tone::Note, "waiting"),
        _ => {
            let (tone, word) = verdict(operator, is_unsure);
            Line::new(tone, word.replace(' ', "-"))
        }
    };
    let risk = finding.and_then(|it| it.fix.steps.iter().map(|step| step.risk).max());
    let OperatorState { name, running, wanted, channel, .. } = operator;
    let texts = [
        Some(&name.namespace),
        Some(&name.package),
        running.as_ref(),
        wanted.as_ref().or(running.as_ref()),
        channel.as_ref(),
    ];
    let rest = [
        state,
        cell(finding.map(|it| it.rule.as_str())),
        risk.map_or(cell(None), |it| Line::new(steps::tone(it), it.to_string())),
    ];
    texts.into_iter().map(|text| cell(text.map(String::as_str))).chain(rest).collect()
}

pub fn verdict(operator: &OperatorState, is_unsure: bool) -> (Tone, &'static str) {
    match operator.caveat {
        Some(Caveat::Muted) => (Tone::Caution, "muted"),
        Some(Caveat::NotChecked) => (Tone::Caution, "not checked"),
        Some(Caveat::FailingElsewhere) => (Tone::Caution, "failing elsewhere"),
        None if is_unsure || operator.running.is_none() => (Tone::Caution, "no failure seen"),
        None => (Tone::Good, "ok"),
    }
}

/// For those that have no error or warning. With `is_whole`, each has a line of its own.
pub fn lines(operators: &[&OperatorState], home: Option<&str>, is_unsure: bool, is_whole: bool) -> Vec<Block> {
    let mut groups: BTreeMap<_, (Tone, Vec<&OperatorState>)> = BTreeMap::new();
    for (index, operator) in operators.iter().enumerate() {
        let (tone, word) = verdict(operator, is_unsure);
        groups.entry((word, if is_whole { index } else { 0 })).or_insert((tone, Vec::new())).1.push(operator);
    }
    let line = |((word, _), (tone, group)): ((&str, usize), (Tone, Vec<&OperatorState>))| {
        let described: Vec<_> = group.iter().map(|it| describe(it, home, group.len() <= MAX_PLACED)).collect();
        let bare = || group.iter().map(|it| it.name.package.clone()).collect();
        let names = if described.concat().len() > MAX_LIST_CHARS { bare() } else { described };
        Block::Prose(Line::new(tone, format!("{word}:")).and(Tone::Plain, format!(" {}", names.join(", "))))
    };
    let newer = |it: &&OperatorState| {
        it.newer_channel
            .as_ref()
            .map(|newer| format!("{} (channel {} has {})", it.name.package, newer.name, newer.version))
    };
    let newer = Some(words::list(operators.iter().filter_map(newer))).filter(|list| !list.is_empty());
    groups
        .into_iter()
        .map(line)
        .chain(newer.map(|list| Block::Prose(Line::new(Tone::Faint, format!("Could go further: {list}")))))
        .collect()
}

fn describe(operator: &OperatorState, home: Option<&str>, is_placed: bool) -> String {
    let OperatorName { namespace, package, extension } = &operator.name;
    let alias =
        extension.iter().filter(|name| *name != package).map(|name| format!(" (as {name})")).collect::<String>();
    let is_elsewhere = is_placed && !namespace.is_empty() && home != Some(namespace);
    let place = if is_elsewhere { format!(" in {namespace}") } else { String::new() };
    format!("{package}{alias} {}{place}", operator.running.as_deref().unwrap_or("(not seen running)"))
}
