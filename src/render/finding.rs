//! Lays out one finding: what is wrong, how we know and what to run, and only then the background.

use super::document::{Block, Line, Tone};
use super::{chain, steps};
use crate::report::{Confidence, Evidence, Finding, OperatorName, OperatorState};
use crate::rules::Actor;

/// `home` is the namespace that the headline has named, and `chains` are the operators to draw under the finding.
pub fn section(finding: &Finding, home: Option<&str>, chains: &[&OperatorState]) -> Block {
    let mut body = vec![Block::Prose(standing(finding, home))];
    body.extend((!finding.explanation.is_empty()).then(|| Block::prose(&finding.explanation)));
    body.extend(Block::section("Evidence", finding.evidence.iter().map(evidence)));
    body.extend(Block::section("Why it happened", finding.causes.iter().flat_map(in_brief)));
    if finding.confidence == Confidence::Likely {
        body.extend(Block::section("Confirm it first", finding.confirm.iter().cloned().map(Block::Command)));
    }
    body.extend(steps::fix(&finding.fix.steps));
    body.extend(Block::section("Also explains", finding.symptoms.iter().flat_map(in_brief)));
    let trees = chains.iter().map(|operator| Block::Figure(chain::tree(&operator.chain)));
    body.extend(Block::section("Where it stands", trees));
    body.extend(finding.alternatives.iter().filter_map(|it| steps::alternative(it, &finding.fix.steps)));
    Block::Section(heading(finding), body)
}

pub fn heading(finding: &Finding) -> Line {
    Line::new(finding.severity.into(), format!("{}[{}]:", finding.severity, finding.rule))
        .and(Tone::Strong, format!(" {}", finding.summary))
}

pub fn who_acts(actor: Actor) -> &'static str {
    match actor {
        Actor::Admin => "the cluster's admin",
        Actor::Owner => "the objects' owner",
        Actor::Vendor => "the vendor",
    }
}

/// Where it is, how sure it is, and who must act.
fn standing(finding: &Finding, home: Option<&str>) -> Line {
    let place = match (&finding.namespace, finding.affected.as_slice()) {
        (_, several @ [_, _, ..]) => {
            let names: Vec<String> = several.iter().map(|it| name(it, home)).collect();
            format!("Holds up {} operators: {}. ", names.len(), names.join(", "))
        }
        (Some(namespace), _) if home != Some(namespace) => format!("In {namespace}. "),
        _ => String::new(),
    };
    let line = Line::new(Tone::Faint, place);
    let line = match finding.confidence {
        Confidence::Confirmed => line.and(Tone::Faint, "Confirmed against the objects."),
        Confidence::Likely => line.and(Tone::Caution, "Likely, not confirmed."),
    };
    if finding.in_progress {
        line.and(Tone::Faint, " In progress: waiting may be enough.")
    } else {
        line.and(Tone::Faint, format!(" Who acts: {}.", who_acts(finding.acts)))
    }
}

/// The package, and its namespace unless that goes without saying.
fn name(operator: &OperatorName, home: Option<&str>) -> String {
    let package = if operator.package.is_empty() { "an operator" } else { &operator.package };
    if operator.namespace.is_empty() || Some(operator.namespace.as_str()) == home {
        package.to_owned()
    } else {
        format!("{package} in {}", operator.namespace)
    }
}

fn evidence(evidence: &Evidence) -> Block {
    Block::bullet(source(evidence), vec![Block::Quote(evidence.text.clone())])
}

fn source(evidence: &Evidence) -> String {
    let times = (evidence.count > 1).then(|| format!("{} times", evidence.count));
    let last = evidence.last_seen.map(|time| time.strftime("last seen %F %T UTC").to_string());
    let details: Vec<String> = times.into_iter().chain(last).collect();
    if details.is_empty() { evidence.source.clone() } else { format!("{} ({})", evidence.source, details.join(", ")) }
}

/// A cause or a symptom in one sentence, followed by those that it has in turn.
fn in_brief(finding: &Finding) -> Vec<Block> {
    let doubt = if finding.confidence == Confidence::Likely { ", likely" } else { "" };
    let repeated = finding.evidence.iter().map(|evidence| evidence.count).max().filter(|count| *count > 1);
    let times = repeated.map(|count| format!(", seen {count} times")).unwrap_or_default();
    let line = Line::from(&finding.summary).and(Tone::Faint, format!(" ({}{times}{doubt})", finding.rule));
    let further = finding.causes.iter().chain(&finding.symptoms).flat_map(in_brief);
    [Block::bullet(line, Vec::new())].into_iter().chain(further).collect()
}
