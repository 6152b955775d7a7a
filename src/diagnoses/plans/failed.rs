//! Plans that have stopped at a step.

use crate::diagnoses::platform::apis;
use crate::diagnoses::prelude::*;

pub fn statuses<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    cx.unfinished_plans().flat_map(|(operator, plan)| status(cx, operator, plan)).collect()
}

fn status<'a>(cx: &Context<'a>, operator: &'a Operator<'a>, plan: &'a InstallPlan) -> Vec<Message<'a>> {
    let said = |field: &str, text: &str| {
        let message = Message::new(format!("{}, {field}", plan.reference()), text, Site::Plan(Some(plan)));
        message.about(cx.sharing(plan)).with(Fact::Csv, operator.wanted().unwrap_or_default())
    };
    let mut all = Vec::new();
    for lookup in &plan.status.bundle_lookups {
        for condition in lookup.conditions.iter().filter(|condition| condition.is_true()) {
            let message = said(&condition.kind, &condition.message).with(Fact::Image, &lookup.path);
            let message = message.with(Fact::CatalogNamespace, &lookup.catalog_source_ref.namespace);
            all.push(match condition.kind.as_str() {
                "BundleLookupFailed" => {
                    message.with(Fact::Reason, &condition.reason).or_else(rule::BUNDLE_UNPACK_FAILED)
                }
                _ => message,
            });
        }
    }
    let fallback = all.iter().all(|message| message.fallback.is_none()).then_some(rule::INSTALL_PLAN_STEP_FAILED);
    match plan.error() {
        Some(error) => all.push(said("status.message", error).or_else(fallback)),
        None if plan.status.phase == PlanPhase::Failed => {
            all.push(said("status.phase", "Failed, with no message").or_else(fallback))
        }
        None => {}
    }
    all
}

pub fn step_failed<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(plan) = seen.plan() else { return Verdict::likely() };
    let mut found = Assessment::default();
    if let Some(PlanStep { resource, .. }) = plan.first_unfinished_step() {
        // Before 0.19 OLM passes on the API server's bare 404.
        let is_bare_404 =
            plan.error().is_some_and(|it| it.ends_with("the server could not find the requested resource"));
        if is_bare_404 && !seen.has(Fact::Kind) {
            return Verdict::Instead(rule::API_REMOVED, apis::facts_of(resource));
        }
        found.show(plan.reference(), format!("the first step that has not run is {} {}", resource.kind, resource.name));
    }
    let has_failed = plan.status.phase == PlanPhase::Failed;
    let started = plan.status.conditions.iter().filter_map(|it| it.last_transition_time).max();
    found.may_pass_if(
        !has_failed && (cx.is_under_way(seen.operator) || cx.is_young(started.or(plan.metadata.creation_timestamp))),
    );
    if has_failed && cx.sharing(plan).iter().all(|operator| operator.is_settled()) {
        found.rate(Severity::Info);
        found.note("Its CSV has succeeded all the same.");
    }
    found.likely()
}

/// Every failed plan raises a problem, so one that has none left has had its error disproved.
pub fn detect_cured<'a>(cx: &Context<'a>, known: &Problems<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let plan = operator.plan.filter(|plan| plan.status.phase == PlanPhase::Failed && !operator.is_settled())?;
        if known.bearing_on(operator).iter().any(|seen| seen.stops_plan())
            || !cx.sharing(plan).iter().any(|it| it.id == operator.id)
        {
            return None;
        }
        let (error, mut found) = (plan.error().unwrap_or_default(), Assessment::default());
        found.show(format!("{}, no longer true", plan.reference()), error);
        for crd in cx.crds_of(operator).into_iter().filter(|crd| mentions(error, crd.name())) {
            found.show(crd.reference(), format!("storedVersions [{}]", crd.status.stored_versions.join(", ")));
        }
        found.note("The repair has come as far as the retry, which is all that is left.");
        found.repair([Repair::RetryPlan(operator.id.clone())]);
        let seen = Sighting::about(cx, rule::INSTALL_PLAN_NEEDS_RETRY, operator, Site::Plan(Some(plan)));
        Some(Problem::new(seen, found.with_confidence(true)))
    };
    cx.examined().filter_map(detect).collect()
}
