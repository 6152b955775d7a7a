//! Holds a bundle against the cluster, and finds what would stop it. It has no rules of its own.
//!
//! One function serves a waiting plan, `--to`, and each hop of a route. For a plan that has failed it finds the
//! blockers beyond the first, which is all that OLM reports.

mod apis;
mod crds;
mod dependencies;
mod olm_v1;
mod packaging;
mod proposal;
pub mod review;
mod workloads;

use super::prelude::*;
use crate::model::version;
use proposal::Proposal;

pub const FAMILY: Family = Family { forecasters: &[of_plans, of_candidate], ..Family::EMPTY };

fn of_plans<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    cx.unfinished_plans().flat_map(|(first, plan)| foresee(&Proposal::of_plan(cx, first, plan))).collect()
}

fn of_candidate<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let proposals = cx.upgraded_by_candidate().filter_map(|operator| Proposal::of_candidate(cx, operator));
    proposals.inspect(remark_if_no_newer).flat_map(|proposal| foresee(&proposal)).collect()
}

fn foresee<'a>(proposal: &Proposal<'_, 'a>) -> Vec<Problem<'a>> {
    let stop_the_plan = [crds::foresee, apis::foresee, packaging::foresee, dependencies::foresee];
    let come_after_it = [workloads::foresee, olm_v1::foresee];
    // While a plan runs, its CSV soon speaks for itself.
    let is_running =
        proposal.plan.is_some_and(|plan| !plan.awaits_approval() && plan.status.phase != PlanPhase::Failed);
    let checks = stop_the_plan.into_iter().chain(come_after_it.into_iter().filter(|_| !is_running));
    checks.flat_map(|check| check(proposal)).collect()
}

fn remark_if_no_newer(Proposal { cx, bundle, operator, .. }: &Proposal) {
    let versions = operator
        .installed_version()
        .and_then(version::parse)
        .zip(bundle.csv().and_then(|it| version::parse(it.version())));
    if versions.is_some_and(|(installed, new)| new <= installed) && !cx.options.only_foresees {
        cx.cannot_judge("whether any catalog leads to this bundle", "it is no newer than the installed release");
    }
}
