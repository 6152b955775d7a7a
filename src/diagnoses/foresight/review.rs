//! What whoever approves a plan should know: what was checked, and what the new release gains.

use std::collections::BTreeSet;

use crate::diagnoses::prelude::*;
use crate::model::gains::Gains;
use crate::repair::worry_about;

/// Says which checks could be made on a waiting plan.
pub fn account(cx: &Context, plan: &InstallPlan) -> String {
    let bundle = cx.bundle(plan);
    if !bundle.is_complete {
        return "Its bundle could not be read, so nothing was checked ahead of the approval.".to_owned();
    }
    let existing: Vec<_> = bundle.crds().map(Resource::name).filter(|name| !cx.is_missing::<Crd>("", name)).collect();
    let saw_crds = existing.iter().all(|name| cx.whole_crd(name).is_some());
    let saw_objects = existing.iter().all(|name| matches!(cx.census(name), Some(Census::Counted(_))));
    let gaps = [
        (!saw_crds, "the live CRDs"),
        (saw_crds && !saw_objects, "objects that are not in view"),
        (cx.kubernetes_minor().is_none(), "the cluster's version"),
    ];
    match words::list(gaps.iter().filter(|(is_gap, _)| *is_gap).map(|(_, what)| what)) {
        gaps if gaps.is_empty() => "Its bundle was checked against the cluster.".to_owned(),
        gaps => format!("Its bundle was checked, but not against {gaps}."),
    }
}

/// Shows the gains, and makes a step of reading them where a right is one that a script would never grant.
pub fn show_gains(cx: &Context, plan: &InstallPlan, found: &mut Assessment) {
    let bundle = cx.bundle(plan);
    for new in bundle.csvs() {
        let old = cx.get::<Csv>(plan.namespace(), &new.spec.replaces);
        let old = old.or_else(|| cx.sharing(plan).iter().find(|it| it.wanted() == Some(new.name()))?.installed_csv());
        let gains = Gains::between(old, None, new, &bundle);
        gains
            .lists()
            .for_each(|(noun, list)| found.show(format!("{} gains these {noun}", new.name()), list.join("; ")));
        let worrying: BTreeSet<_> =
            gains.accesses.iter().filter(|it| worry_about(it).is_some()).map(|it| it.qualified_resource()).collect();
        if !worrying.is_empty() && old.is_some() {
            let resources = words::list(worrying);
            found.summarize(format!(
                "The InstallPlan {} is waiting for approval: {} gains rights on {resources}",
                plan.name(),
                new.name()
            ));
            found.repair([Repair::by_hand(
                Risk::Privilege,
                format!("Decide whether the operator should have its new rights on {resources}"),
            )]);
        }
    }
}
