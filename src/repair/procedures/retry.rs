//! Retry: get OLM moving again once the cause is gone. It never retries a failed plan by itself.

use super::reinstall::{self, Version};
use super::resolve::{self, upgrading};
use super::{backup, neighbours};
use crate::model::objects::{ConfigMap, Csv, CsvPhase, InstallPlan, PlanPhase, PlanStep, Resource, Subscription};
use crate::model::operator::Operator;
use crate::model::{Kind, View};
use crate::repair::actions::{objects, olm};
use crate::repair::draft::{Draft, Route};
use crate::repair::guards::Premise;
use crate::repair::shell::Name;
use crate::repair::target::Target;
use crate::words;

enum Retry<'a> {
    /// OLM will go on by itself.
    Needless,
    Nudge,
    Replan,
    Resume,
    /// To this CSV, which is still running.
    Rewind(&'a Csv),
    Reinstall,
}

pub fn plan(draft: &mut Draft, operator: &Operator) {
    match choose(draft.view, operator) {
        Retry::Needless => {}
        Retry::Nudge => resolve::nudge(draft, operator),
        Retry::Reinstall => reinstall::operator(draft, operator, Version::Wanted),
        _ if draft.route == Route::Reinstall => reinstall::operator(draft, operator, Version::Wanted),
        Retry::Replan => replan(draft, operator),
        Retry::Resume => resume(draft, operator),
        Retry::Rewind(old) => rewind(draft, operator, old),
    }
}

fn choose<'o>(view: &View, operator: &Operator<'o>) -> Retry<'o> {
    let namespace = &operator.id.namespace;
    let succeeded = operator.wanted_csv().is_some_and(|csv| csv.status.phase == CsvPhase::Succeeded);
    let running = operator.old_csv().filter(|old| operator.running_csv() == Some(old));
    let start_over = running.filter(|_| operator.subscription().is_some()).map_or(Retry::Reinstall, Retry::Rewind);
    let Some(plan) = operator.plan else {
        return match operator.subscription().map(Subscription::plan_name) {
            _ if operator.extension.is_some() => Retry::Needless,
            Some(Some(name)) if view.is_missing::<InstallPlan>(namespace, name) && !succeeded => start_over,
            Some(Some(name)) if view.is_missing::<InstallPlan>(namespace, name) => Retry::Nudge,
            Some(None) if operator.subscription().is_some_and(Resource::is_whole) => Retry::Nudge,
            _ => Retry::Resume,
        };
    };
    let has_begun = operator.wanted_csv().is_some() || plan.status.plan.iter().any(PlanStep::is_done);
    let has_created = |csv: &str| plan.status.plan.iter().any(|step| step.resource.name == csv && step.is_done());
    let lost_its_csv = operator.wanted().is_some_and(|csv| has_created(csv) && view.is_missing::<Csv>(namespace, csv));
    match plan.status.phase {
        _ if plan.awaits_approval() => Retry::Needless,
        PlanPhase::Complete if operator.wanted_csv().is_some() => Retry::Needless,
        PlanPhase::Complete => Retry::Reinstall,
        PlanPhase::Failed if !has_begun && plan.is_whole() => Retry::Replan,
        _ if lost_its_csv => start_over,
        _ if has_lost_its_bundle(view, plan) && !has_begun => Retry::Replan,
        _ if has_lost_its_bundle(view, plan) => start_over,
        _ => Retry::Resume,
    }
}

/// Where the ConfigMap is out of view, OLM's own error tells.
fn has_lost_its_bundle(view: &View, plan: &InstallPlan) -> bool {
    let says_so = |error: &str| error.contains("unpacked bundle configmap") || error.contains("find unpacked step");
    plan.bundle_refs().iter().any(|it| view.is_missing::<ConfigMap>(&it.namespace, &it.name))
        || plan.error().is_some_and(says_so)
}

fn resume(draft: &mut Draft, operator: &Operator) {
    let plan = resolve::current_plan(draft, operator);
    for bundle in operator.plan.map(InstallPlan::bundle_refs).unwrap_or_default() {
        draft.rest_on(Premise::Exists(Target::named(Kind::ConfigMap, &bundle.namespace, &bundle.name)));
    }
    let is_retrying = operator.plan.is_some_and(|plan| plan.status.phase == PlanPhase::Installing);
    let title = if is_retrying { "Resume the plan, in case it has given up by now" } else { "Resume the failed plan" };
    draft.add(upgrading(olm::resume(draft.oc, title, &plan), operator));
    let others = operator.plan.map(|plan| neighbours::waiting_on_plan(draft, operator, plan)).unwrap_or_default();
    if !others.is_empty() {
        draft.note(format!("The same plan installs {}.", words::list(others)));
    }
    draft.other_routes.insert(Route::Reinstall);
    draft.note(
        "OLM never retries a failed plan. Resuming it needs no outage; IBM documents that step, but OLM and Red \
         Hat document only reinstalling.",
    );
}

fn replan(draft: &mut Draft, operator: &Operator) {
    let plan = Target::plan_of(operator);
    backup::object(draft, "the failed plan", &plan);
    operator.plan.into_iter().for_each(|plan| resolve::forget_origins_in(draft, plan, None));
    let deletion = objects::delete(draft.oc, "Delete the failed plan, so that OLM makes a new one", &plan, None);
    draft.add(upgrading(deletion, operator));
    resolve::approve_next(draft, operator, operator.wanted());
}

pub fn discard_plan(draft: &mut Draft, operator: &Operator) {
    operator.plan.into_iter().for_each(|plan| resolve::forget_origins_in(draft, plan, None));
    let title = "Delete the waiting plan; OLM unpacks the bundle again and makes a new one to approve";
    draft.add(objects::delete(draft.oc, title, &Target::plan_of(operator), None));
}

fn rewind(draft: &mut Draft, operator: &Operator, old: &Csv) {
    let subscription = resolve::wanting_subscription(draft, operator, Some(old));
    draft.rest_on_same(&subscription);
    resolve::unless_recovered(draft, operator, operator.wanted());
    backup::object(draft, "the Subscription", &subscription);
    if operator.subscription().is_some_and(|it| it.generated_by().is_some()) {
        resolve::forget_origin(draft, &subscription);
    }
    if let Some(csv) = operator.wanted_csv() {
        let new = Target::of(csv);
        let saved = backup::object(draft, "the new CSV", &new);
        if csv.has_conversion_webhook() {
            draft.add(olm::disown_webhooks(draft.oc, &new));
        }
        let title = format!("Delete the new CSV, which never started; {} keeps running", old.name());
        draft.add(objects::delete(draft.oc, &title, &new, Some(&saved)));
    }
    let action = olm::rewind(draft.oc, &subscription, &Target::plan_of(operator).name, &Name::new(old.name(), "csv"));
    draft.add(upgrading(action, operator));
    resolve::approve_next(draft, operator, operator.wanted());
    draft.other_routes.insert(Route::Reinstall);
    draft.note(
        "The plan cannot be resumed. Rewinding the Subscription keeps the operator running, but no vendor \
         documents it; reinstalling is the documented route.",
    );
}
