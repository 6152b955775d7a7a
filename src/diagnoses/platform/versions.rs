//! The oldest Kubernetes and the newest OpenShift that a release supports.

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
        found.repair([Repair::by_hand(Risk::Upgrade, "Upgrade the cluster first, and approve the plan after that")]);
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
    match cx.find::<Csv>(seen.namespace(), name) {
        Presence::Found(csv) => found.confirmed_if(ceiling_reached(cx, csv).is_some()),
        Presence::Missing if !seen.has(Fact::Extension) => Verdict::Over,
        _ => found.likely(),
    }
}

/// The CSV's highest OpenShift version, if the cluster's next minor is beyond it.
fn ceiling_reached(cx: &Context, csv: &Csv) -> Option<Minor> {
    let next = cx.openshift_minor()?.on_openshift_4_scale().next();
    Minor::parse(csv.max_openshift_version()?).filter(|ceiling| ceiling.on_openshift_4_scale() < next)
}

pub fn detect_ceilings<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |(operator, csv): (&'a Operator<'a>, &&Csv)| {
        let ceiling = ceiling_reached(cx, csv)?;
        let seen = Sighting::about(cx, rule::MAX_OPENSHIFT_VERSION, operator, Site::Elsewhere);
        let seen = seen.with(Fact::Csv, csv.name()).with(Fact::Maximum, ceiling);
        Some(seen.showing(csv.reference(), format!("olm.maxOpenShiftVersion is {ceiling}")).into())
    };
    let operators = cx.chosen().filter(|_| cx.namespace.is_none());
    operators.flat_map(|operator| operator.csvs.iter().map(move |csv| (operator, csv))).filter_map(detect).collect()
}
