//! Whether a quota that has refused something still would.

use crate::diagnoses::prelude::*;
use crate::model::quantity;

/// Shows the quota's usage, and tells whether the refused request would fit now. `None` if that is not in view.
pub fn has_room(cx: &Context, seen: &Sighting, found: &mut Assessment) -> Option<bool> {
    let live @ ResourceQuota { status, .. } = match cx.find(seen.namespace(), seen.facts.get(Fact::Quota)?) {
        Presence::Found(live) if Resource::is_whole(live) => live,
        Presence::Missing => return Some(true),
        _ => return None,
    };
    let used = |resource: &str| status.used.get(resource).map_or("0", String::as_str);
    let usage = status.hard.iter().map(|(resource, hard)| format!("{resource} {} of {hard}", used(resource)));
    found.show(live.reference(), format!("uses {}", words::list(usage)));
    let fits = |request: &str| {
        let (resource, amount) = request.split_once('=')?;
        let Some(hard) = status.hard.get(resource) else { return Some(true) };
        Some(quantity::parse(used(resource))? + quantity::parse(amount)? <= quantity::parse(hard)?)
    };
    let answers: Option<Vec<_>> = seen.facts.get(Fact::Requested)?.split_terminator(',').map(fits).collect();
    answers.map(|answers| !answers.contains(&false))
}

pub fn raise(cx: &Context, seen: &Sighting, purpose: &str) -> Repair {
    let place = seen.facts.get(Fact::Namespace).unwrap_or("NAMESPACE");
    let form = format!("{} edit resourcequota {} -n {place}", cx.oc(), seen.fact(Fact::Quota));
    Repair::by_hand(Risk::Safe, format!("Raise the quota so that {purpose}, in the form: `{form}`"))
}
