//! Writes the reply to a ticket: plain text that needs no editing, for someone who has no plugin.

use std::collections::BTreeSet;

use anstream::adapter::strip_str;

use super::document::Block;
use super::{commands, excerpt, finding, overview, steps, text};
use crate::repair::Action;
use crate::repair::shell::has_placeholder;
use crate::report::{Confidence, Finding, Report};
use crate::rules::{Risk, Severity};
use crate::words;

const WIDTH: usize = 100;
/// For each finding, with the blank line that follows it.
const MAX_LINES: usize = 24;

pub fn write(report: &Report) -> String {
    let has_problems = report.findings.iter().any(Finding::is_problem);
    let is_told = overview::is_to_be_told(report);
    let told = report.findings.iter().filter(|it| is_told(it) || (!has_problems && it.in_progress));
    let replies: Vec<_> = told.map(|finding| reply(finding, report)).collect();
    if replies.is_empty() { plain(&all_clear(report)) } else { replies.join("\n") }
}

fn plain(blocks: &[Block]) -> String {
    strip_str(&text::write(blocks, WIDTH)).to_string().replace("│ ", "> ")
}

/// The first of the ways to go on that fits.
fn reply(finding: &Finding, report: &Report) -> String {
    let opening = plain(&diagnosis(finding, report));
    let mut replies = ways_on(finding, report).into_iter().map(|way| format!("{opening}\n{}", plain(&way)));
    let shortest = replies.next_back().unwrap_or_default();
    replies.find(|reply| reply.lines().count() <= MAX_LINES).unwrap_or(shortest)
}

fn diagnosis(finding: &Finding, report: &Report) -> Vec<Block> {
    let lead = match finding.confidence {
        _ if !finding.is_problem() => "We see no failure, only this",
        _ if report.looks_ahead() && finding.severity < Severity::Error => "Mind this before the upgrade",
        _ if report.looks_ahead() => "This stands in the way of the upgrade",
        _ if only_reads(finding) => "What we see so far",
        Confidence::Confirmed => "We found the cause",
        Confidence::Likely => "The likely cause",
    };
    let place = finding.namespace.as_ref().map(|it| format!(" (namespace {it})")).unwrap_or_default();
    let cause = format!("{lead}{place}: {}.", finding.summary.trim_end_matches('.'));
    let origin = finding.causes.first().map(|cause| format!("Behind it: {}.", cause.summary.trim_end_matches('.')));
    let why = origin.unwrap_or_else(|| finding::split_explanation(finding, 0).0);
    let prose = [cause, why].into_iter().chain(finding.impact.clone()).collect::<Vec<_>>().join(" ");
    let shown = finding
        .evidence
        .first()
        .map(|it| Block::Section(format!("From {}:", finding::source(it)).into(), vec![Block::Quote(excerpt::of(it))]));
    [Block::prose(prose)].into_iter().chain(shown).collect()
}

/// The fullest first. Only steps that change nothing are sent without those that must follow them.
fn ways_on(finding: &Finding, report: &Report) -> Vec<Vec<Block>> {
    let section = |heading: String, body: Vec<Block>| vec![Block::Section(heading.into(), body)];
    let ask = |commands: &[String]| {
        let purpose = if only_reads(finding) { "To find the cause" } else { "To be sure before anything is changed" };
        let request = format!("{purpose}, please run this, which only reads, and send us the output:");
        let hint = commands.iter().any(|it| has_placeholder(it)).then(|| Block::prose(overview::PLACEHOLDER_HINT));
        section(request, commands.iter().cloned().map(Block::Command).collect()).into_iter().chain(hint).collect()
    };
    let steps = &finding.fix.steps;
    let cost = steps::cost(steps).unwrap_or_default();
    let wanted: Vec<_> = match finding.confidence {
        _ if only_reads(finding) => steps.iter().filter_map(|step| step.command.clone()).collect(),
        Confidence::Likely if finding.confirm.is_empty() && !finding.is_in_house => report.collect.clone(),
        _ => finding.confirm.clone(),
    };
    if !wanted.is_empty() {
        return vec![ask(&wanted), ask(&wanted[..1])];
    }
    let whole = section(
        format!("The fix ({cost}):"),
        steps.iter().zip(1..).map(|(step, number)| steps::step(step, number, false)).collect(),
    );
    let is_readable = steps.iter().filter_map(|step| step.command.as_deref()).all(commands::is_readable);
    let first = steps.first().filter(|step| step.only_reads()).map(|step| steps::step(step, 1, false));
    let start = first.or(finding.look.clone().map(Block::Command));
    let mut risks = BTreeSet::from_iter(steps.iter().map(|step| step.risk).filter(|risk| *risk != Risk::Safe));
    // The cost has named the worst, if that is an outage or a loss.
    if risks.last() >= Some(&Risk::Outage) {
        risks.pop_last();
    }
    let risks = words::list(risks);
    let risks = if risks.is_empty() { risks } else { format!("; risk: {risks}") };
    let part = section(
        format!("The fix has {cost}{risks}. Please begin with this, and we will send the rest:"),
        Vec::from_iter(start),
    );
    is_readable.then_some(whole).into_iter().chain([part]).collect()
}

/// A fix that only reads is a search for the cause.
fn only_reads(finding: &Finding) -> bool {
    !finding.fix.steps.is_empty() && finding.fix.steps.iter().all(Action::only_reads)
}

fn all_clear(report: &Report) -> Vec<Block> {
    let verdict = match &report.operators[..] {
        _ if report.has_broken_reads() => {
            "We cannot tell yet, since some of the evidence could not be read.".to_owned()
        }
        _ if report.muted.iter().any(|it| it.severity > Severity::Info) => {
            "We found no failure besides what we have set aside.".to_owned()
        }
        [] if report.forecasts.is_empty() => "What we have shows no failure that we know.".to_owned(),
        _ if !report.forecasts.is_empty() => "We found nothing in this upgrade that OLM would refuse.".to_owned(),
        operators => {
            let packages = BTreeSet::from_iter(operators.iter().map(|it| &it.name.package));
            format!("We found no failure of {}.", words::list(packages))
        }
    };
    let gaps =
        report.unchecked.iter().map(|it| it.what.as_str()).chain(report.muted.iter().map(|it| it.summary.as_str()));
    let gaps = Some(words::list(gaps))
        .filter(|gaps| !gaps.is_empty())
        .map(|gaps| Block::prose(format!("That leaves out: {gaps}.")));
    [Block::prose(verdict)].into_iter().chain(gaps).chain(overview::request(report)).collect()
}
