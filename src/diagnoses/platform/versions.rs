//! The oldest Kubernetes and the newest OpenShift that a release supports.

use super::next_release;
use crate::diagnoses::prelude::*;
use crate::model::version::{Minor, is_below_minimum};

/// OLM v0's and OLM v1's.
const CLUSTER_OPERATORS: [&str; 2] = ["operator-lifecycle-manager", "olm"];

/// What OLM tells OpenShift about the cluster's next upgrade. A pasted fragment may have no name.
pub fn cluster_operators<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    if cx.namespace.is_some() {
        return Vec::new();
    }

    let nameless = cx.in_view::<ClusterOperator>().filter(|it| it.name().is_empty());
    let messages = |it: &'a ClusterOperator| {
        let blocks = it.status.conditions.iter().filter(|it| it.kind.ends_with("Upgradeable") && it.is_false());
        blocks.map(move |block| {
            Message::new(format!("{}, {}", it.reference(), block.kind), &block.message, Site::Elsewhere)
        })
    };
    CLUSTER_OPERATORS.iter().filter_map(|name| cx.get("", name)).chain(nameless).flat_map(messages).collect()
}

pub fn min_kube_version<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let minimum = seen.fact(Fact::Minimum);
    let Some(is_too_old) = cx.server_version().and_then(|server| is_below_minimum(server, minimum)) else {
        let repeats_spec = |csv: &Csv| csv.is_whole() && !minimum.is_empty() && csv.spec.min_kube_version == minimum;
        return Verdict::confirmed_if(matches!(seen.site, Site::Requirement(csv, _) if repeats_spec(csv)));
    };
    let mut found = Assessment::default();
    if seen.awaits_approval() {
        found.summarize(format!("Approving {} will fail: it needs Kubernetes {minimum}", seen.fact(Fact::Csv)));
    }
    if seen.proposal.is_some() {
        found.repair([Repair::by_hand(Risk::Upgrade, "Upgrade the cluster first, and the operator after that")]);
    }
    if is_too_old { found.confirmed() } else { Verdict::Over }
}

pub fn max_openshift_version<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let name = seen.fact(Fact::Csv);
    let mut found = Assessment::default();
    if let Some(operator) = cx.operators_in(seen.namespace()).iter().find(|operator| operator.csv(name).is_some()) {
        found.blame(operator);
        found.learn(Fact::Csv, name);
        if operator.plan.is_some_and(InstallPlan::awaits_approval) {
            found.note("A newer release is waiting for approval.");
        }
    }
    let operator = cx.operators_in(seen.namespace()).iter().find(|it| it.csv(name).is_some()).or(seen.operator);
    next_release::blocks(cx, &Sighting { operator, ..seen.clone() }, &mut found);
    match cx.find::<Csv>(seen.namespace(), name) {
        Presence::Found(csv) => {
            found.confirmed_if(next_release::is_beyond(cx, csv.max_openshift_version().and_then(Minor::parse)))
        }
        Presence::Missing if !seen.has(Fact::Extension) => Verdict::Over,
        _ => found.confirmed_if(operator.is_some_and(|it| next_release::is_beyond(cx, ceiling_in_catalog(cx, it)))),
    }
}

/// OLM v1 keeps no CSV, so only its catalog tells.
fn ceiling_in_catalog(cx: &Context, operator: &Operator) -> Option<Minor> {
    cx.itineraries.get(&operator.id).filter(|_| operator.extension.is_some())?.traveller.installed.max_openshift
}

pub fn detect_ceilings<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let mut problems = Vec::new();
    for operator in cx.chosen().filter(|_| next_release::is_asked_about(cx)) {
        let of_csvs = operator
            .csvs
            .iter()
            .map(|csv| (csv.name(), csv.reference(), csv.max_openshift_version().and_then(Minor::parse)));
        let of_extension = operator
            .extension
            .map(|it| (it.status.install.bundle.name.as_str(), it.reference(), ceiling_in_catalog(cx, operator)));
        for (name, source, ceiling) in of_csvs.chain(of_extension) {
            let Some(ceiling) = ceiling.filter(|_| next_release::is_beyond(cx, ceiling)) else { continue };
            let seen = Sighting::about(cx, rule::MAX_OPENSHIFT_VERSION, operator, Site::Elsewhere);
            let seen = seen.with(Fact::Csv, name).with(Fact::Maximum, ceiling);
            problems.push(seen.showing(source, format!("olm.maxOpenShiftVersion is {ceiling}")).into());
        }
        if operator.extension.is_some()
            && cx.options.goal.platform.is_some()
            && !cx.itineraries.contains_key(&operator.id)
        {
            cx.cannot_judge(
                format!("the highest OpenShift version of {}", operator.id.package),
                "under OLM v1 only --catalog or --pull shows it",
            );
        }
    }
    problems
}
