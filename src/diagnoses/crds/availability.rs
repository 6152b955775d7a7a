//! Whether the CRDs that an operator needs exist and are served.

use crate::diagnoses::platform::apis::{crd_in_message, judge_by_discovery};
use crate::diagnoses::prelude::*;

/// OpenShift's own API server serves these, so no CRD would help.
const OPENSHIFT_ONLY_GROUPS: [&str; 8] = [
    "apps.openshift.io",
    "build.openshift.io",
    "image.openshift.io",
    "route.openshift.io",
    "project.openshift.io",
    "template.openshift.io",
    "user.openshift.io",
    "oauth.openshift.io",
];

pub fn missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Site::Requirement(csv, Requirement { name, .. }) = seen.site else { return kind_missing(cx, seen) };
    let mut found = Assessment::default();
    found.may_pass_if(cx.is_under_way(seen.operator));
    let presence = cx.find::<Crd>("", name);
    if let Presence::Found(crd) = presence {
        return if crd.metadata.deletion_timestamp.is_some() {
            Verdict::instead(rule::CRD_TERMINATING)
        } else {
            Verdict::Over
        };
    }
    if csv.owns_crd(name) && seen.operator.is_some_and(|operator| operator.subscription().is_some()) {
        found.note("The CSV owns it, so reinstalling creates it again.");
        found.repair([Repair::Reinstall(seen.operator_id())]);
    } else if csv.spec.customresourcedefinitions.required.iter().any(|required| required.name == *name) {
        found.repair([Repair::by_hand(
            Risk::Safe,
            format!("Install the operator that provides {name}; the CSV then goes on by itself"),
        )]);
    }
    found.confirmed_if(matches!(presence, Presence::Missing))
}

/// A client's error names a kind, not a CRD.
fn kind_missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let (version, kind) = (seen.fact(Fact::Version), seen.fact(Fact::Kind));
    let mut found = Assessment::default();
    if let Some(crd) = crd_in_message(cx, seen) {
        found.learn(Fact::Crd, crd.name());
        return if version.is_empty() || crd.serves(version) {
            Verdict::Over
        } else {
            found.instead(rule::CRD_VERSION_NOT_SERVED)
        };
    }
    if OPENSHIFT_ONLY_GROUPS.contains(&seen.fact(Fact::Group)) {
        return found.instead(rule::REQUIRED_API_MISSING);
    }
    if !seen.has(Fact::Group) && !kind.is_empty() && !version.is_empty() {
        let operator = seen.facts.get(Fact::Operator).unwrap_or("The operator");
        found.summarize(format!("{operator} watches {version} {kind}, which is not served"));
    }
    judge_by_discovery(cx, seen, found)
}

pub fn version_not_served<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    found.may_pass_if(cx.is_under_way(seen.operator));
    let Some(crd) = cx.whole_crd(seen.fact(Fact::Crd)) else { return found.likely() };
    let wanted: Vec<&str> = match seen.site {
        Site::Requirement(csv, _) => {
            csv.described_crds().filter(|it| it.name == crd.name()).map(|it| &*it.version).collect()
        }
        _ => seen.facts.get(Fact::Version).into_iter().collect(),
    };
    let Some(lacking) = wanted.iter().find(|version| !crd.serves(version)) else {
        return if wanted.is_empty() { found.likely() } else { Verdict::Over };
    };
    found.learn(Fact::Version, lacking);
    found.show(crd.reference(), format!("serves {}", words::list(crd.served_versions().map(|it| &it.name))));
    found.confirmed_if(!seen.has_stopped)
}

/// The plan can end Complete, and the CSV's requirements can be stale, but the CRD's own condition is always there.
pub fn detect_refused_names<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let of_operator = |operator: &'a Operator<'a>| {
        let refused =
            cx.crds_of(operator).into_iter().filter(|crd| crd.status.conditions.if_false("NamesAccepted").is_some());
        let site = operator
            .plan
            .filter(|plan| plan.status.phase != PlanPhase::Complete)
            .map_or(Site::Elsewhere, |it| Site::Plan(Some(it)));
        refused.map(move |crd| {
            Sighting::about(cx, rule::CRD_NOT_ESTABLISHED, operator, site).with(Fact::Crd, crd.name()).into()
        })
    };
    cx.chosen().filter(|operator| !operator.is_settled()).flat_map(of_operator).collect()
}

pub fn not_established<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(crd) = cx.whole_crd(seen.fact(Fact::Crd)) else { return Verdict::likely() };
    let mut found = Assessment::default();
    match crd.status.conditions.if_false("NamesAccepted") {
        Some(clash) => found.show(format!("{}, {}", crd.reference(), clash.reason), &clash.message),
        None if crd.status.conditions.if_true("Established").is_some() => return Verdict::Over,
        None => found.may_pass_if(cx.is_young(crd.metadata.creation_timestamp)),
    }
    let others = cx
        .crds_in_group(&crd.spec.group)
        .into_iter()
        .filter(|it| it.status.conditions.if_false("NamesAccepted").is_none());
    others.into_iter().find(|other| name_clash(cx, &mut found, crd, other));
    found.confirmed()
}

/// If `holder` has one of the CRD's names, says so and what it would take to retire it.
pub fn name_clash(cx: &Context, found: &mut Assessment, crd: &Crd, holder: &Crd) -> bool {
    let Some(name) = crd.spec.names.clash(&holder.spec.names).filter(|_| holder.name() != crd.name()) else {
        return false;
    };
    found.learn(Fact::Holder, holder.name());
    found.show(holder.reference(), format!("has the name {name}, which {} asks for too", crd.name()));
    let cost = match cx.census(holder.name()) {
        Some(Census::Counted(0)) => "It has no objects".to_owned(),
        Some(Census::Counted(count)) => {
            format!("That deletes its {}, so back them up first", words::count(*count, "object"))
        }
        _ => "That deletes any objects that it has, so back them up first".to_owned(),
    };
    let deletion = format!("{} delete {}", cx.oc(), Target::of(holder));
    found.repair([Repair::by_hand(
        Risk::DataLoss,
        format!("If nothing needs {}, delete it: `{deletion}`. {cost}", holder.name()),
    )]);
    true
}
