//! Lays out a whole report: the verdict, the findings, the other operators, what was not checked, and the next step.

use std::collections::{BTreeMap, BTreeSet};

use super::audience::Audience;
use super::document::{Block, Line, Tone};
use super::{finding, headline, operators, planning};
use crate::report::{Finding, OperatorState, Report};
use crate::rules::Severity;
use crate::words;

pub const PLACEHOLDER_HINT: &str = "Put the real name in place of each word in angle brackets.";

/// With more operators than this, the opening table has only those that need attention.
const MAX_TABLE_ROWS: usize = 8;
/// More notes of one rule than this share a line.
const MAX_NOTES_OF_A_RULE: usize = 2;

pub fn document(report: &Report, audience: &Audience) -> Vec<Block> {
    let (home, is_whole) = (headline::home(report), audience.wants_details);
    let is_about_upgrade = report.readiness.is_some() || !report.forecasts.is_empty();
    let has_table = !is_about_upgrade && (audience.asked_for_all || (home.is_none() && report.operators.len() > 1));
    let is_listed = |it: &OperatorState| {
        has_table && (is_whole || report.operators.len() <= MAX_TABLE_ROWS || it.severity > Some(Severity::Info))
    };
    let mut routes: Vec<_> = report.routes.iter().flatten().filter_map(|route| planning::route(route, home)).collect();
    let is_told = is_to_be_told(report);
    let is_in_full = |it: &&Finding| is_whole || it.is_problem() || (is_told(it) && !has_table);
    let (in_full, notes): (Vec<_>, Vec<_>) = report.findings.iter().partition(is_in_full);

    let mut document = vec![headline::summary(report, home)];
    document.extend(operators::table(report, is_listed).filter(|_| has_table));
    document.extend(planning::readiness(report));
    // One route is the answer to the question. Many would bury what must be done.
    document.extend(if routes.len() == 1 && !is_about_upgrade { routes.pop() } else { None });
    document.extend(sections(report, &in_full, home, audience));
    document.extend(report.forecasts.iter().map(planning::forecast).chain(routes));
    document.extend(one_line_each(&notes, home));
    let well = report
        .operators
        .iter()
        .filter(|it| it.severity <= Some(Severity::Info) && !is_about_upgrade && (is_whole || !is_listed(it)));
    document.extend(operators::lines(&well.collect::<Vec<_>>(), home, report.has_broken_reads(), is_whole));
    let muted = report.muted.iter().map(|it| Block::bullet(format!("{} ({})", it.summary, it.rule), Vec::new()));
    document.extend(Block::section("Muted", muted));
    document.extend(unchecked(report));
    document
        .extend(elsewhere(report, audience).or_else(|| request(report)).or_else(|| next_step(report, home, audience)));
    document
}

/// Tells the problems, and the notes that are all that there is to act on.
pub fn is_to_be_told(report: &Report) -> impl Fn(&Finding) -> bool {
    let has_problems = report.findings.iter().any(Finding::is_problem);
    let has_nothing_else = report.operators.is_empty() && report.forecasts.is_empty();
    move |it| it.is_problem() || (!has_problems && (it.awaits_approval() || has_nothing_else))
}

/// Each operator's objects are drawn once, under the first finding that holds it up.
fn sections(report: &Report, findings: &[&Finding], home: Option<&str>, audience: &Audience) -> Vec<Block> {
    let mut undrawn: BTreeMap<_, _> =
        report.operators.iter().filter(|it| !it.chain.is_empty()).map(|it| (&it.name, it)).collect();
    let section = |finding: &&Finding| {
        let stuck = finding.affected.iter().filter(|_| finding.is_problem() || finding.in_progress);
        finding::section(finding, home, &stuck.filter_map(|name| undrawn.remove(name)).collect::<Vec<_>>(), audience)
    };
    findings.iter().map(section).collect()
}

fn one_line_each(notes: &[&Finding], home: Option<&str>) -> Vec<Block> {
    let mut by_rule: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    notes.iter().for_each(|note| by_rule.entry(&note.rule).or_default().push(note));
    let single = |note: &&Finding| {
        let place = note.namespace.as_deref().filter(|it| Some(*it) != home).map(|it| format!(" (in {it})"));
        finding::heading(note).and(Tone::Faint, place.unwrap_or_default())
    };
    let lines = by_rule.into_iter().flat_map(|(rule, notes)| {
        if notes.len() <= MAX_NOTES_OF_A_RULE {
            return notes.iter().map(single).collect();
        }
        let names = words::list(BTreeSet::from_iter(
            notes.iter().filter_map(|it| it.operator.as_ref().or(it.namespace.as_ref())),
        ));
        vec![
            Line::new(Tone::Note, format!("info[{rule}]:"))
                .and(Tone::Plain, format!(" {} notes, with --details: {names}", notes.len())),
        ]
    });
    lines.map(Block::Headline).collect()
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
pub fn request(report: &Report) -> Option<Block> {
    const REQUEST: &str = "To find the root cause we need a little more. Please run these commands on the cluster \
        and send us what they print or write. They only read, and change nothing.";
    let steps = report.findings.iter().flat_map(|finding| &finding.fix.steps);
    let shown: BTreeSet<_> = steps.filter_map(|step| step.command.as_ref()).collect();
    if report.collect.iter().all(|command| shown.contains(command)) {
        return None;
    }
    let has_placeholder = report.collect.iter().any(|command| command.contains("'<"));
    let hint = if has_placeholder { format!(" {PLACEHOLDER_HINT}") } else { String::new() };
    let commands = report.collect.iter().cloned().map(Block::Command);
    Block::section("What to collect next", [Block::prose(format!("{REQUEST}{hint}"))].into_iter().chain(commands))
}

fn elsewhere(report: &Report, audience: &Audience) -> Option<Block> {
    let namespaces = |is_failing: bool| {
        let fitting = report.elsewhere.iter().filter(|it| !is_failing || it.severity > Some(Severity::Info));
        BTreeSet::from_iter(fitting.map(|it| it.name.namespace.as_str()))
    };
    let (all, failing) = (namespaces(false), namespaces(true));
    let meant = if failing.is_empty() { &all } else { &failing };
    let news = if failing.is_empty() { "There are operators" } else { "There are operators with problems" };
    let command = audience.plugin(meant.first().copied().filter(|_| meant.len() == 1));
    meant.first()?;
    Some(next(&format!("{news} in {}:", words::list(meant)), Some(command)))
}

fn next_step(report: &Report, home: Option<&str>, audience: &Audience) -> Option<Block> {
    let problems = report.findings.iter().filter(|finding| finding.is_problem()).count();
    let fix = if problems > 1 { "the fixes above, in order" } else { "the fix above" };
    let wait = || Some(format!("{} --wait 5m", audience.plugin(home)));
    Some(match problems {
        0 if audience.is_live && report.findings.iter().any(|it| it.in_progress) => {
            next("wait for OLM to finish:", wait())
        }
        0 => return None,
        _ if report.looks_ahead() => next(&format!("{fix}, and then ask again before upgrading."), None),
        _ if audience.is_live => next(&format!("{fix}, and then:"), wait()),
        _ => next(&format!("{fix}, on the cluster. Then collect anew and diagnose again."), None),
    })
}

fn next(words: &str, command: Option<String>) -> Block {
    Block::Section(
        Line::new(Tone::Strong, "Next:").and(Tone::Plain, format!(" {words}")),
        Vec::from_iter(command.map(Block::Command)),
    )
}

/// For a page that is kept, or sent on.
pub fn imprint(Report { plugin_version, generated_on, observed_at, .. }: &Report) -> Block {
    let observed = observed_at.map(|time| time.strftime(", from the cluster as it was at %F %T UTC").to_string());
    Block::prose(format!(
        "Written by upgrade-doctor {plugin_version} on {generated_on}{}.",
        observed.unwrap_or_default()
    ))
}
