//! Unpacked bundles that cannot be found or used.

use crate::diagnoses::prelude::*;
use crate::model::bundle::BundleRef;

/// The first ConfigMap of a plan's bundles that is known to be gone.
pub fn lost(cx: &Context, plan: &InstallPlan) -> Option<BundleRef> {
    plan.bundle_refs().into_iter().find(|it| cx.is_missing::<ConfigMap>(&it.namespace, &it.name))
}

pub fn config_map_missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(plan) = seen.plan() else { return Verdict::likely() };
    let Some(BundleRef { namespace, name }) = lost(cx, plan) else {
        return if cx.bundle(plan).is_complete { Verdict::Over } else { Verdict::likely() };
    };
    let mut found = Assessment::default();
    found.show(plan.reference(), format!("its steps point to ConfigMap {namespace}/{name}, which does not exist"));
    // For a plan that has run, the retry is the whole fix.
    found.repair([]);
    if plan.awaits_approval() {
        found.summarize(format!("Approving {} will fail: its unpacked bundle is gone", seen.fact(Fact::Csv)));
        found.repair([Repair::DiscardPlan(seen.operator_id())]);
        found.voids_plan();
    }
    found.confirmed()
}

pub fn invalid<'a>(_: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    if seen.operator.is_some_and(Operator::is_stuck_on_its_csv) {
        found.follow_up(Repair::ReinstallOnChannel(seen.operator_id()));
    }
    found.likely()
}
