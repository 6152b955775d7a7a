//! An operator's own attempt to migrate its stored objects.

use super::stored_versions::show_crd;
use crate::diagnoses::permissions::denials::Denial;
use crate::diagnoses::prelude::*;
use crate::model::access::Access;

pub fn forbidden<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let (mut found, denial) = Denial::read(seen);
    let Some(denial) = denial else { return found.likely() };
    if weigh(cx, seen, &mut found).is_empty() && seen.operator.is_some_and(|it| !cx.crds_of(it).is_empty()) {
        found.repair([Repair::by_hand(
            Risk::Safe,
            "Grant nothing now, and ask the vendor for a release that has the right",
        )]);
        let review = cx.allows(&denial.access);
        return if review == Some(true) {
            Verdict::Over
        } else {
            found.confirmed_if(review.is_some() && !seen.has_stopped)
        };
    }
    // An operator that reads its CRD for a migration goes on to prune storedVersions.
    let pruning = |verb: &str| Access {
        verb: verb.into(),
        resource: format!("{}/status", Kind::Crd.plural()),
        ..denial.access.clone()
    };
    let to_follow =
        ["patch", "update"].into_iter().filter(|_| denial.access.plural() == Kind::Crd.plural()).map(pruning);
    denial.judge_logged(cx, found, to_follow)
}

pub fn protobuf<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    let unmigrated = weigh(cx, seen, &mut found);
    if !unmigrated.is_empty() {
        found.repair(unmigrated.iter().map(|crd| Repair::MigrateStorage { crd: crd.name().to_owned() }));
    }
    found.confirmed_if(!unmigrated.is_empty())
}

/// Shows the CRDs that the failing migration leaves undone, and returns them.
fn weigh<'a>(cx: &Context<'a>, seen: &Sighting, found: &mut Assessment) -> Vec<&'a Crd> {
    let owned = seen.operator.map(|operator| cx.crds_of(operator)).unwrap_or_default();
    let unmigrated: Vec<_> = owned.iter().copied().filter(|crd| !crd.unmigrated_versions().is_empty()).collect();
    if !owned.is_empty() && unmigrated.is_empty() {
        found.rate(Severity::Info);
        found.note("None of its CRDs has an old stored version left, so nothing is at stake now.");
    }
    unmigrated.iter().for_each(|crd| show_crd(cx, found, crd));
    unmigrated
}
