//! A Subscription that was changed a moment ago. Its status has no generation, so it looks settled until OLM acts.

use jiff::SignedDuration;

use crate::diagnoses::prelude::*;
use crate::engine::GRACE;

/// If a change calls for nothing, OLM never says so. It is given this long to begin.
const REACTION_TIME: SignedDuration = SignedDuration::from_secs(30);

pub fn detect_unanswered<'a>(cx: &Context<'a>, known: &Problems<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let subscription = operator.subscription().filter(|_| operator.is_settled())?;
        let changed = subscription.last_edit().filter(|time| cx.is_young(Some(*time)))?;
        let installed = operator.wanted_csv()?;
        if installed.metadata.creation_timestamp >= Some(changed) {
            return None;
        }
        let head = cx.offer(subscription).and_then(|offer| offer.channel(&subscription.spec.channel));
        let patience = match head {
            Some(channel) if channel.current_csv == installed.name() => return None,
            Some(_) => GRACE,
            None => REACTION_TIME,
        };
        if cx.is_older(Some(changed), patience) {
            return None;
        }
        let mut found = Assessment::default();
        found.show(subscription.reference(), format!("was changed at {changed}, and still has {}", installed.name()));
        found.learn(Fact::Goal, "take up the change to its Subscription");
        found.may_pass_if(true);
        Some(Problem::new(Sighting::about(cx, rule::OLM_NOT_RUNNING, operator, Site::Elsewhere), found))
    };
    let is_failing = |it: &Operator| known.bearing_on(it).iter().any(|seen| seen.severity == Severity::Error);
    cx.chosen().filter(|operator| !is_failing(operator)).filter_map(detect).collect()
}
