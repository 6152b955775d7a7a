//! Input which shows that an install is stuck, and not why. The finding says how far it got, and what to read next.

mod installers;
mod stage;
mod tables;

use super::prelude::*;
use stage::Sign;

/// A paste has few findings.
const MAX_COMPARED: usize = 50;

pub const FAMILY: Family = Family { table: include_str!("rules.yaml"), second_pass: &[detect], ..Family::EMPTY };

/// A table and an installer's timeout in one paste are one finding.
fn detect<'a>(cx: &Context<'a>, known: &Problems<'a>) -> Vec<Problem<'a>> {
    let explains =
        |seen: &Sighting| (seen.severity > Severity::Info && !seen.has_stopped) || seen.rule.is(rule::APPROVAL_PENDING);
    let mut signs = Vec::from_iter(tables::csvs(cx, |operator| {
        let is_about_it = |seen: &Sighting| explains(seen) && seen.operator_id().may_be(&operator.id);
        known.bearing_on(operator).into_iter().any(explains)
            || (cx.is_paste() && known.all().take(MAX_COMPARED).any(is_about_it))
    }));
    if !known.all().any(explains) && cx.origin() != Origin::Live {
        signs.extend(tables::copies(cx).into_iter().chain(installers::gave_up(cx)).chain(tables::pods(cx)));
    }
    let mut signs = signs.into_iter();
    let Some(mut sign) = signs.next() else { return Vec::new() };
    for other in signs {
        sign.evidence.extend(other.evidence);
        sign.progress.fill_from(other.progress);
    }
    let Sign { summary, evidence, mut progress, operators } = sign;
    progress.namespace = progress.namespace.or(cx.namespace.map(str::to_owned));
    let mut found = Assessment::default();
    found.summarize(format!("{summary}, and the input does not show why"));
    found.quote(evidence);
    found.note(progress.account());
    found.repair(progress.next_reads(cx));
    let seen =
        Sighting::new(cx.rule(rule::STUCK_CAUSE_NOT_SHOWN), Site::Elsewhere).holding_up(operators.iter().copied());
    let seen = seen.with(Fact::Namespace, progress.namespace.unwrap_or_default());
    vec![Problem::new(if let [only] = operators[..] { seen.blaming(only) } else { seen }, found)]
}
