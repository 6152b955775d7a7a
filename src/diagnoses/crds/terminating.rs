//! A CRD that was deleted, and cannot go while objects of its kind remain.

use jiff::SignedDuration;

use crate::diagnoses::prelude::*;

/// An ordinary deletion is over by then.
const PATIENCE: SignedDuration = SignedDuration::from_mins(1);
const MAX_OBJECTS_SHOWN: usize = 5;

/// Nothing says so until someone tries to create an object, and a plan that carries the CRD would make it worse.
pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let of_operator = |operator: &'a Operator<'a>| {
        let plan = operator.plan.filter(|plan| plan.status.phase != PlanPhase::Complete);
        let steps = plan.into_iter().flat_map(|plan| &plan.status.plan).filter(|step| !step.is_done());
        let planned = steps.filter(|step| step.resource.kind == Kind::Crd.name());
        let planned = planned.filter_map(move |step| Some((cx.crd(&step.resource.name)?, Site::Plan(plan))));
        let owned = cx.crds_of(operator).into_iter().map(|crd| (crd, Site::Elsewhere));
        let deleted = planned.chain(owned).filter(|(crd, _)| is_deleted(crd));
        deleted.map(move |(crd, site)| {
            Sighting::about(cx, rule::CRD_TERMINATING, operator, site).with(Fact::Crd, crd.name())
        })
    };
    // With no operator in view, the CRD is what the input is about.
    let alone = cx.in_view::<Crd>().filter(|crd| cx.operators.is_empty() && is_deleted(crd));
    let alone =
        alone.map(|crd| Sighting::new(cx.rule(rule::CRD_TERMINATING), Site::Elsewhere).with(Fact::Crd, crd.name()));
    cx.chosen().flat_map(of_operator).chain(alone).map(Problem::from).collect()
}

fn is_deleted(crd: &Crd) -> bool {
    crd.metadata.deletion_timestamp.is_some() || crd.status.conditions.if_true("Terminating").is_some()
}

pub fn check<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let crd = match cx.find::<Crd>("", seen.fact(Fact::Crd)) {
        Presence::Found(crd) if is_deleted(crd) => crd,
        Presence::Found(crd) if crd.is_whole() => return Verdict::Over,
        Presence::Missing => return Verdict::Over,
        _ => return Verdict::likely(),
    };
    let (since, mut found) = (crd.metadata.deletion_timestamp, Assessment::default());
    found.anchor_to(crd.reference());
    found.may_pass_if(!seen.stops_plan() && cx.age(since).is_some_and(|age| age < PATIENCE));
    found.show(crd.reference(), since.map_or("is Terminating".to_owned(), |it| format!("was deleted at {it}")));
    if let Some(state) = crd.status.conditions.if_true("Terminating") {
        found.show(format!("{}, {}", crd.reference(), state.reason), &state.message);
    }
    let remaining = cx.instances(crd, Depth::All);
    for object in remaining.iter().filter(|it| !it.metadata.finalizers.is_empty()).take(MAX_OBJECTS_SHOWN) {
        let name = qualified(object.namespace(), object.name());
        found
            .show(format!("{} {name}", object.kind), format!("waits for {}", words::list(&object.metadata.finalizers)));
    }
    if !remaining.is_empty() {
        found.note(format!("At stake: {}.", words::count(remaining.len(), "known object")));
    }
    found.repair(repairs(cx, crd, seen));
    found.confirmed_if(crd.is_whole())
}

/// The backup comes first and by itself, since the objects are lost whatever is done next.
fn repairs(cx: &Context, crd: &Crd, seen: &Sighting) -> Vec<Repair> {
    let finish = "Let the objects finish, with their operator running. Stripping their finalizers instead skips its \
        clean-up. Either way they are deleted";
    let wait = format!("{} wait {} --for=delete --timeout=300s", cx.oc(), Target::of(crd));
    let recreate = match seen.operator {
        Some(operator) if seen.awaits_approval() => Repair::Approve(operator.id.clone()),
        Some(operator) if seen.stops_plan() => Repair::RetryPlan(operator.id.clone()),
        Some(operator) if operator.subscription().is_some() => Repair::Reinstall(operator.id.clone()),
        Some(operator) if operator.extension.is_some() => {
            Repair::by_hand(Risk::Safe, "Wait for OLM to create it again")
        }
        _ => Repair::by_hand(Risk::Safe, "If the CRD is still wanted, install its operator again"),
    };
    vec![
        Repair::BackUp { crd: crd.name().to_owned() },
        Repair::by_hand(Risk::DataLoss, finish),
        Repair::reading("Wait until the CRD is gone", wait),
        recreate,
        Repair::by_hand(Risk::Safe, "Create the objects that are still wanted, from the backup"),
    ]
}
