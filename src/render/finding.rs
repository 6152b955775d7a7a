//! Lays out one finding: what is wrong, how we know and what to run, and only then the background.

use super::chain;
use super::document::{Block, Line, Marker, Tone};
use crate::fix::Step;
use crate::report::{Confidence, Evidence, Finding, OperatorName, OperatorState};
use crate::rules::{Actor, Risk};

/// `chains` are the operators to draw under it.
pub fn section(finding: &Finding, chains: &[&OperatorState]) -> Block {
    let mut body = vec![Block::Prose(standing(finding))];
    body.extend((!finding.explanation.is_empty()).then(|| Block::prose(&finding.explanation)));
    body.extend(Block::section("Evidence", finding.evidence.iter().map(evidence)));
    body.extend(Block::section("Why it happened", finding.causes.iter().flat_map(in_brief)));
    if finding.confidence == Confidence::Likely {
        body.extend(Block::section("Confirm it first", finding.confirm.iter().cloned().map(Block::Command)));
    }
    body.extend(fix("Fix", &finding.fix.steps));
    body.extend(Block::section("Also explains", finding.symptoms.iter().flat_map(in_brief)));
    let trees = chains.iter().map(|operator| Block::Figure(chain::tree(&operator.chain)));
    body.extend(Block::section("Where it stands", trees));
    body.extend(finding.alternatives.iter().filter_map(|it| fix(&format!("Alternative: {}", it.title), &it.fix.steps)));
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
fn standing(finding: &Finding) -> Line {
    let place = match (&finding.namespace, finding.affected.as_slice()) {
        (_, several @ [_, _, ..]) => {
            let names: Vec<String> = several.iter().map(|it| name(it, finding.namespace.as_deref())).collect();
            format!("Holds up {} operators: {}. ", names.len(), names.join(", "))
        }
        (Some(namespace), _) => format!("In {namespace}. "),
        (None, _) => String::new(),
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
pub fn name(operator: &OperatorName, home: Option<&str>) -> String {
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
    let line = Line::from(&finding.summary).and(Tone::Faint, format!(" ({}{doubt})", finding.rule));
    let further = finding.causes.iter().chain(&finding.symptoms).flat_map(in_brief);
    [Block::bullet(line, Vec::new())].into_iter().chain(further).collect()
}

/// The heading names every risk, so that nobody finds one out halfway through.
pub fn fix(title: &str, steps: &[Step]) -> Option<Block> {
    let mut risks: Vec<Risk> = steps.iter().map(|step| step.risk).collect();
    risks.sort_by(|a, b| b.cmp(a));
    risks.dedup();
    let worst = *risks.first()?;
    risks.retain(|risk| *risk != Risk::Safe || worst == Risk::Safe);
    let names: Vec<String> = risks.iter().map(Risk::to_string).collect();
    let heading = Line::new(Tone::Strong, title).and(tone(worst), format!(" (risk: {})", names.join(", ")));
    Some(Block::Section(heading, steps.iter().zip(1..).map(|(it, number)| step(it, number)).collect()))
}

fn step(step: &Step, number: usize) -> Block {
    let label = if step.risk == Risk::Safe { String::new() } else { format!("[{}] ", step.risk) };
    let title = Line::new(tone(step.risk), label).and(Tone::Plain, &step.title);
    let remark = |label: &str, text: &String| Block::Prose(Line::new(Tone::Faint, format!("{label}: {text}")));
    let mut body: Vec<Block> = step.command.iter().cloned().map(Block::Command).collect();
    body.extend(step.expect.iter().map(|text| remark("Expect", text)));
    body.extend(step.undo.iter().map(|text| remark("Undo", text)));
    Block::Item(Marker::Number(number), title, body)
}

fn tone(risk: Risk) -> Tone {
    match risk {
        Risk::Safe => Tone::Good,
        Risk::Upgrade | Risk::Privilege | Risk::Outage => Tone::Caution,
        Risk::DataLoss => Tone::Bad,
    }
}
