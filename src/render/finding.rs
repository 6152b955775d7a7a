//! Lays out one finding: what is wrong, how we know and what to run, and only then the background.

use super::document::{Block, Line, Tone};
use super::{chain, steps};
use crate::report::{Confidence, Evidence, Finding, OperatorName, OperatorState};
use crate::rules::Actor;

/// About two lines.
const MAX_EXCERPT_CHARS: usize = 170;

/// `home` is the namespace that the headline has named, and `chains` are the operators to draw under the finding.
pub fn section(finding: &Finding, home: Option<&str>, chains: &[&OperatorState]) -> Block {
    let mut body = vec![Block::Prose(standing(finding, home))];
    body.extend((!finding.explanation.is_empty()).then(|| Block::prose(&finding.explanation)));
    body.extend(Block::section("Evidence", finding.evidence.iter().map(evidence)));
    body.extend(Block::section("Why it happened", finding.causes.iter().flat_map(cause)));
    if finding.confidence == Confidence::Likely {
        body.extend(Block::section("Confirm it first", finding.confirm.iter().cloned().map(Block::Command)));
    }
    body.extend(steps::fix(&finding.fix.steps));
    body.extend(Block::section("Also explains", finding.symptoms.iter().flat_map(symptom)));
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

/// A cause often has the real reason in its message, so that is quoted.
fn cause(finding: &Finding) -> Vec<Block> {
    let quote = finding.evidence.first().map(|evidence| Block::Quote(excerpt(&evidence.text)));
    let further = finding.causes.iter().flat_map(cause).chain(finding.symptoms.iter().flat_map(symptom));
    [Block::bullet(in_brief(finding), quote.into_iter().collect())].into_iter().chain(further).collect()
}

fn symptom(finding: &Finding) -> Vec<Block> {
    let further = finding.causes.iter().chain(&finding.symptoms).flat_map(symptom);
    [Block::bullet(in_brief(finding), Vec::new())].into_iter().chain(further).collect()
}

fn in_brief(finding: &Finding) -> Line {
    let doubt = if finding.confidence == Confidence::Likely { ", likely" } else { "" };
    let repeated = finding.evidence.iter().map(|evidence| evidence.count).max().filter(|count| *count > 1);
    let times = repeated.map(|count| format!(", seen {count} times")).unwrap_or_default();
    Line::from(&finding.summary).and(Tone::Faint, format!(" ({}{times}{doubt})", finding.rule))
}

/// The last words of a message, where Go's wrapped errors have their reason.
fn excerpt(text: &str) -> String {
    let Some((cut, _)) = text.char_indices().nth_back(MAX_EXCERPT_CHARS) else { return text.to_owned() };
    format!("... {}", text[cut..].split_once(' ').map_or(&text[cut..], |(_, whole_words)| whole_words))
}
