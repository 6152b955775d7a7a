//! Lays out one finding: what is wrong, how we know and what to run, and only then the background.

use regex::regex;

use super::audience::Audience;
use super::document::{Block, Line, Tone};
use super::{chain, excerpt, script, steps};
use crate::repair::quote;
use crate::report::{Confidence, Evidence, Finding, OperatorName, OperatorState};
use crate::rules::Actor;
use crate::words;

/// What comes before the fix must leave its first command on the first screen: about four lines.
const MAX_LEAD_CHARS: usize = 380;
const MAX_FURTHER_EVIDENCE: usize = 4;

/// `home` is the namespace that the headline has named, and `chains` are the operators to draw under the finding.
pub fn section(finding: &Finding, home: Option<&str>, chains: &[&OperatorState], audience: &Audience) -> Block {
    let is_whole = audience.wants_details;
    let (lead, rest) = split_explanation(finding, if is_whole { usize::MAX } else { MAX_LEAD_CHARS });
    let (first, further) = finding.evidence.split_at(finding.evidence.len().min(if is_whole { usize::MAX } else { 1 }));
    let mut body = vec![Block::Prose(standing(finding, home))];
    body.extend((!lead.is_empty()).then(|| Block::prose(lead)));
    body.extend(Block::section("Evidence", first.iter().map(|it| evidence(it, is_whole))));
    body.extend(remedy(finding, audience));
    body.extend(Block::section("Why it happened", finding.causes.iter().flat_map(cause)));
    body.extend(Block::section("Also explains", finding.symptoms.iter().flat_map(symptom)));
    let hidden = further.len().checked_sub(MAX_FURTHER_EVIDENCE).filter(|count| *count > 0);
    let hidden = hidden.map(|count| Block::bullet(format!("and {count} more, with --details"), Vec::new()));
    body.extend(Block::section(
        "More evidence",
        further.iter().take(MAX_FURTHER_EVIDENCE).map(|it| evidence(it, false)).chain(hidden),
    ));
    let has_other = !is_whole && !finding.alternatives.is_empty();
    let notes = [
        Some(rest),
        finding.url.as_ref().map(|url| format!("Read more: {url}")),
        has_other.then(|| "There is another way to fix it, which --details shows.".to_owned()),
    ];
    body.extend(Block::section(
        "Good to know",
        notes.into_iter().flatten().filter(|it| !it.is_empty()).map(Block::prose),
    ));
    if is_whole {
        body.extend(Block::section(
            "Where it stands",
            chains.iter().map(|operator| Block::Figure(chain::tree(&operator.chain))),
        ));
        body.extend(finding.alternatives.iter().filter_map(|it| steps::alternative(it, &finding.fix.steps)));
    }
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

/// Its first sentences, at least one, and the others. The impact has a line of its own.
pub fn split_explanation(finding: &Finding, most_chars: usize) -> (String, String) {
    let (mut lead, mut rest, impact) = (Vec::new(), Vec::new(), finding.impact.as_deref());
    let (of_cause, of_fix) = finding
        .explanation
        .strip_suffix(&finding.about_fix)
        .map_or((&*finding.explanation, ""), |it| (it, &finding.about_fix));
    for sentence in
        regex!(r"(?s).+?(?:\.\s+|$)").find_iter(of_cause).map(|it| it.as_str().trim()).filter(|it| Some(*it) != impact)
    {
        let repeats_impact = impact.is_some_and(|it| sentence.starts_with(it.trim_end_matches('.')));
        let fits = lead.is_empty()
            || (rest.is_empty() && !repeats_impact && lead.join(" ").len() + sentence.len() < most_chars);
        if fits { &mut lead } else { &mut rest }.push(sentence);
    }
    rest.push(of_fix);
    (lead.join(" "), rest.join(" ").trim().to_owned())
}

fn remedy(finding: &Finding, audience: &Audience) -> Vec<Block> {
    let (steps, namespace) = (&finding.fix.steps, finding.namespace.as_deref());
    let is_denied = audience.is_live && !finding.user_may_not.is_empty();
    let has_script = namespace.is_some() && script::would_run(finding);
    let opening = match &finding.confirm[..] {
        _ if is_denied => Some(note_to_forward(finding, audience)),
        [] if has_script || steps::begins_with_command(steps) => None,
        [] => Block::section("See it", finding.look.iter().cloned().map(Block::Command)),
        confirm => Block::section("Confirm it first", confirm.iter().cloned().map(Block::Command)),
    };
    let fix = match has_script && !is_denied {
        true => steps::fix_with_script(steps, audience.script(namespace), audience.wants_details),
        false => steps::fix(steps),
    };
    opening.into_iter().chain(fix).collect()
}

fn note_to_forward(finding: &Finding, audience: &Audience) -> Block {
    let operator = finding.operator.as_deref().unwrap_or("An operator");
    let note = format!(
        "{operator} needs a fix ({}) for which I may not {}. This shows the cause and the fix, and changes nothing:",
        finding.rule,
        words::list(&finding.user_may_not)
    );
    // Whoever gets it has a kubeconfig of their own.
    let command = format!(
        "{} upgrade-doctor {}",
        audience.client.program,
        finding.namespace.as_deref().map_or("-A".into(), quote)
    );
    Block::Section(
        Line::new(Tone::Caution, "You may not run this fix. Forward this to a cluster admin:"),
        vec![Block::Quote(note), Block::Command(command)],
    )
}

/// Where it is, what it costs, how sure it is, and who must act.
fn standing(finding: &Finding, home: Option<&str>) -> Line {
    let place = match (&finding.namespace, finding.affected.as_slice()) {
        (_, several @ [_, _, ..]) => {
            format!(" Holds up {} operators: {}.", several.len(), words::list(several.iter().map(|it| name(it, home))))
        }
        (Some(namespace), _) if home != Some(namespace) => format!(" In {namespace}."),
        _ => String::new(),
    };
    let cost = steps::cost(&finding.fix.steps).map(|cost| format!("{cost}."));
    let line = Line::from(String::from_iter(finding.impact.iter().chain(&cost).map(|it| format!("{it} "))));
    let line = match finding.confidence {
        Confidence::Confirmed => line.and(Tone::Faint, "Confirmed."),
        Confidence::Likely => line.and(Tone::Caution, "Likely, not confirmed."),
    };
    let next = if finding.in_progress {
        " In progress: waiting may be enough.".to_owned()
    } else {
        format!(" Who acts: {}.", who_acts(finding.acts))
    };
    line.and(Tone::Faint, next + &place)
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

fn evidence(evidence: &Evidence, is_whole: bool) -> Block {
    Block::bullet(
        source(evidence),
        vec![Block::Quote(if is_whole { evidence.text.clone() } else { excerpt::of(evidence) })],
    )
}

pub fn source(evidence: &Evidence) -> String {
    let times = (evidence.count > 1).then(|| format!("{} times", evidence.count));
    let last = evidence.last_seen.map(|time| time.strftime("last seen %F %T UTC").to_string());
    let details: Vec<String> = times.into_iter().chain(last).collect();
    if details.is_empty() { evidence.source.clone() } else { format!("{} ({})", evidence.source, details.join(", ")) }
}

/// A cause often has the real reason in its message, so that is quoted.
fn cause(finding: &Finding) -> Vec<Block> {
    let quote = finding.evidence.first().map(|evidence| Block::Quote(excerpt::of(evidence)));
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
