//! Lays out what is foreseen: a candidate's forecast, the routes, and the readiness for the cluster's upgrade.

use super::document::{Block, Line, Tone};
use crate::report::{Forecast, Hop, Olm, OperatorReadiness, Outcome, Readiness, Report, Route, Standing};
use crate::words;

/// A stretch of more hops than this, with nothing to say of any, is folded into one line.
const LONGEST_UNFOLDED: usize = 2;
const MAX_GAINS_SHOWN: usize = 12;

pub fn forecast(Forecast { namespace, operator, from, to, olm, outcome, gains }: &Forecast) -> Block {
    let olm = if *olm == Olm::V0 { "OLM" } else { "OLM v1" };
    let (tone, verdict) = match outcome {
        Outcome::Clear => (Tone::Good, format!("nothing found that {olm} would refuse")),
        Outcome::Risky => (Tone::Caution, format!("{olm} may refuse it")),
        Outcome::Fails | Outcome::Unchecked => (Tone::Bad, format!("it will fail under {olm}")),
    };
    let from = from.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    let place = namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
    let heading = Line::new(Tone::Strong, format!("Forecast for {operator}{from} to {to}{place}: ")).and(tone, verdict);
    let list = |(noun, all): (&str, &[String])| {
        let rest = all
            .len()
            .checked_sub(MAX_GAINS_SHOWN)
            .filter(|rest| *rest > 0)
            .map(|rest| format!("and {rest} more, which -o json lists"));
        let items = all.iter().take(MAX_GAINS_SHOWN).cloned().chain(rest);
        Block::section(&format!("New {noun}"), items.map(|item| Block::bullet(item, Vec::new())))
    };
    let limit = Block::Prose(Line::new(Tone::Faint, "How the new operator itself behaves cannot be foreseen."));
    Block::Section(
        heading,
        [limit].into_iter().chain(gains.iter().flat_map(|it| it.lists()).filter_map(list)).collect(),
    )
}

/// `None` if there is nothing to say of it.
pub fn route(route: &Route, home: Option<&str>) -> Option<Block> {
    let place = if home == Some(&route.namespace) { String::new() } else { format!(" in {}", route.namespace) };
    let extent = match route.hops.last() {
        Some(last) => format!("{} to {}, {}", route.version, last.version, words::count(route.hops.len(), "hop")),
        None if route.deprecations.is_empty() => return None,
        None => format!("no hop from {}", route.version),
    };
    let heading = Line::new(Tone::Strong, format!("Route of {}{place}: {extent}", route.operator));
    let heading = if route.reaches { heading } else { heading.and(Tone::Caution, ", short of the goal") };
    let (mut body, mut channels) = (Vec::new(), route.channels.clone());
    let is_alike = |one: &Hop, other: &Hop| {
        (&one.channel, one.forecast) == (&other.channel, other.forecast)
            && one.rules.is_empty()
            && other.before.is_empty()
    };
    for stretch in route.hops.chunk_by(is_alike) {
        if !channels.contains(&stretch[0].channel) {
            channels = vec![stretch[0].channel.clone()];
            body.push(Block::bullet(Line::new(Tone::Note, format!("Change to channel {}", channels[0])), Vec::new()));
        }
        body.extend(stretch.chunks(if stretch.len() > LONGEST_UNFOLDED { stretch.len() } else { 1 }).map(hops));
    }
    let notice = |what: &str, message: &str| {
        Block::bullet(
            Line::new(Tone::Caution, format!("The {what} is deprecated")),
            vec![Block::Quote(message.to_owned())],
        )
    };
    body.extend(route.deprecations.iter().map(|it| notice(&it.what, &it.message)));
    Some(Block::Section(heading, body))
}

/// One hop, or a stretch of which the same holds.
fn hops(hops: &[Hop]) -> Block {
    let (first, last) = (&hops[0], &hops[hops.len() - 1]);
    let versions = if hops.len() == 1 {
        first.version.clone()
    } else {
        format!("{} to {} ({} hops)", first.version, last.version, hops.len())
    };
    let (tone, word) = match first.forecast {
        Outcome::Clear => (Tone::Good, "clear"),
        Outcome::Risky => (Tone::Caution, "risky"),
        Outcome::Fails => (Tone::Bad, "fails"),
        Outcome::Unchecked => (Tone::Faint, "unchecked"),
    };
    let rules = if first.rules.is_empty() { String::new() } else { format!(" ({})", first.rules.join(", ")) };
    let before = first.before.iter().map(|step| Block::prose(format!("Before it: {step}.")));
    Block::bullet(Line::from(format!("{versions}: ")).and(tone, word).and(Tone::Faint, rules), before.collect())
}

pub fn readiness(report: &Report) -> Option<Block> {
    let Readiness { openshift, kubernetes, operators } = report.readiness.as_ref()?;
    let release = openshift
        .as_ref()
        .map_or(format!("Kubernetes {kubernetes}"), |it| format!("OpenShift {it} (Kubernetes {kubernetes})"));
    let ready = operators.iter().filter(|it| it.standing == Standing::Ready).count();
    let heading = Line::new(
        Tone::Strong,
        format!("Before {release}: {ready} of {} ready", words::count(operators.len(), "operator")),
    );
    let heading = if report.unchecked.is_empty() { heading } else { heading.and(Tone::Caution, ", partly checked") };
    let table =
        Block::Table(&["Namespace", "Operator", "Installed", "Standing", "Why"], operators.iter().map(row).collect());
    Some(Block::Section(heading, vec![table]))
}

fn row(OperatorReadiness { name, installed, standing, version, channel, rules }: &OperatorReadiness) -> Vec<Line> {
    let standing = match (standing, version.as_ref().zip(channel.as_ref())) {
        (Standing::Ready, _) => Line::new(Tone::Good, "ready"),
        (Standing::Unchecked, _) => Line::new(Tone::Caution, "not checked"),
        (Standing::Failing, _) => Line::new(Tone::Bad, "has an error"),
        (Standing::MustMove, Some((version, channel))) => {
            Line::new(Tone::Caution, format!("must move first, to {version} in {channel}"))
        }
        (Standing::MustMove, None) => Line::new(Tone::Caution, "must move first"),
        (Standing::NoWayForward, _) => Line::new(Tone::Bad, "no way forward"),
    };
    vec![
        (&name.namespace).into(),
        (&name.package).into(),
        installed.as_deref().unwrap_or("none").into(),
        standing,
        rules.join(", ").into(),
    ]
}
