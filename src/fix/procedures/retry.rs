//! Retry: get OLM moving again once the cause is gone. It never retries a failed plan by itself.

use std::collections::BTreeSet;

use serde_json::json;

use super::reinstall::Version;
use super::some_of;
use crate::fix::shell::{Name, quote, until_it_succeeds};
use crate::fix::{Action, Draft, Premise, Route, Step, Target};
use crate::rules::Risk;
use crate::snapshot::Kind;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::{ConfigMap, Csv, CsvPhase, InstallPlan, PlanPhase, PlanStep, Resource, Subscription};
use crate::snapshot::operator::Operator;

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

impl Draft<'_> {
    pub(super) fn retry(&mut self, operator: &Operator) {
        match self.choose_retry(operator) {
            Retry::Needless => {}
            Retry::Nudge => self.nudge(operator),
            Retry::Reinstall => self.reinstall(operator, Version::Wanted),
            _ if self.route == Route::Reinstall => self.reinstall(operator, Version::Wanted),
            Retry::Replan => self.replan(operator),
            Retry::Resume => self.resume(operator),
            Retry::Rewind(old) => self.rewind(operator, old),
        }
    }

    fn choose_retry<'o>(&self, operator: &Operator<'o>) -> Retry<'o> {
        let succeeded = operator.wanted_csv().is_some_and(|csv| csv.status.phase == CsvPhase::Succeeded);
        let running = operator.old_csv().filter(|old| operator.running_csv() == Some(old));
        let start_over = running.filter(|_| operator.subscription().is_some()).map_or(Retry::Reinstall, Retry::Rewind);
        let Some(plan) = operator.plan else {
            let name = operator.subscription().map(Subscription::plan_name);
            let is_gone =
                |name| matches!(self.snapshot.find::<InstallPlan>(&operator.id.namespace, name), Presence::Missing);
            return match name {
                _ if operator.extension.is_some() => Retry::Needless,
                Some(Some(name)) if is_gone(name) && !succeeded => start_over,
                Some(Some(name)) if is_gone(name) => Retry::Nudge,
                Some(None) if operator.subscription().is_some_and(Resource::is_whole) => Retry::Nudge,
                _ => Retry::Resume,
            };
        };
        let has_begun = operator.wanted_csv().is_some() || plan.status.plan.iter().any(PlanStep::is_done);
        let lost_its_csv = operator.wanted().is_some_and(|csv| has_created(plan, csv) && self.is_gone(operator, csv));
        match plan.status.phase {
            _ if plan.awaits_approval() => Retry::Needless,
            PlanPhase::Complete if operator.wanted_csv().is_some() => Retry::Needless,
            PlanPhase::Complete => Retry::Reinstall,
            PlanPhase::Failed if !has_begun && plan.is_whole() => Retry::Replan,
            _ if lost_its_csv => start_over,
            _ if self.has_lost_its_bundle(plan) && !has_begun => Retry::Replan,
            _ if self.has_lost_its_bundle(plan) => start_over,
            _ => Retry::Resume,
        }
    }

    fn is_gone(&self, operator: &Operator, csv: &str) -> bool {
        matches!(self.snapshot.find::<Csv>(&operator.id.namespace, csv), Presence::Missing)
    }

    fn has_lost_its_bundle(&self, plan: &InstallPlan) -> bool {
        let mut bundles = plan.bundle_refs().into_iter();
        bundles.any(|it| matches!(self.snapshot.find::<ConfigMap>(&it.namespace, &it.name), Presence::Missing))
            || plan.error().is_some_and(|error| error.contains("unpacked bundle") || error.contains("unpacked step"))
    }

    fn resume(&mut self, operator: &Operator) {
        let plan = self.current_plan(operator);
        for bundle in operator.plan.map(InstallPlan::bundle_refs).unwrap_or_default() {
            self.rest_on(Premise::Exists(Target::named(Kind::ConfigMap, &bundle.namespace, &bundle.name)));
        }
        let is_retrying = operator.plan.is_some_and(|plan| plan.status.phase == PlanPhase::Installing);
        let title =
            if is_retrying { "Resume the plan, in case it has given up by now" } else { "Resume the failed plan" };
        let patch = quote(&json!({"status": {"phase": "Installing"}}).to_string());
        let command = format!("{} patch {plan} --subresource=status --type=merge -p {patch}", self.oc);
        self.add(upgrading(Step::run(Risk::Safe, title, command, Action::Resume(plan)), operator));
        self.other_routes.insert(Route::Reinstall);
        self.note(
            "OLM never retries a failed plan. Resuming it needs no outage; IBM documents that step, but OLM and Red \
             Hat document only reinstalling.",
        );
    }

    fn replan(&mut self, operator: &Operator) {
        let plan = plan_of(operator);
        self.save("the failed plan", &plan);
        let command = format!("{} delete {plan}", self.oc);
        let title = "Delete the failed plan, so that OLM makes a new one";
        self.add(upgrading(Step::run(Risk::Safe, title, command, Action::Delete(plan)), operator));
        self.approve_next(operator, operator.wanted());
    }

    fn rewind(&mut self, operator: &Operator, old: &Csv) {
        let subscription = self.wanting_subscription(operator, Some(old));
        self.rest_on_same(&subscription);
        self.unless_recovered(operator, operator.wanted());
        self.save("the Subscription", &subscription);
        if let Some(new) = operator.wanted_csv().map(Target::of) {
            self.save("the new CSV", &new);
            let title = format!("Delete the new CSV, which never started; {} keeps running", old.name());
            self.add(Step::run(Risk::Outage, title, format!("{} delete {new}", self.oc), Action::Delete(new)));
        }
        let old = Name::new(old.name(), "csv");
        let status = json!({"installedCSV": old.as_str(), "currentCSV": old.as_str(), "installPlanRef": null, "installplan": null});
        let patch = json!({"status": status}).to_string();
        let command =
            format!("{} patch {subscription} --subresource=status --type=merge -p {}", self.oc, quote(&patch));
        let title = format!("Point the Subscription back at {}, so that OLM makes a new plan", old.as_str());
        let action = Action::Rewind { subscription, plan: plan_of(operator).name, patch };
        self.add(upgrading(Step::run(Risk::Safe, title, command, action), operator));
        self.approve_next(operator, operator.wanted());
        self.other_routes.insert(Route::Reinstall);
        self.note(
            "The plan cannot be resumed. Rewinding the Subscription keeps the operator running, but no vendor \
             documents it; reinstalling is the documented route.",
        );
    }

    pub(super) fn nudge(&mut self, operator: &Operator) {
        if operator.extension.is_some() {
            return;
        }
        let subscription = subscription_of(operator);
        let command = format!("{} annotate {subscription} upgrade-doctor/nudge=\"$(date +%s)\" --overwrite", self.oc);
        let title = "Make OLM resolve again now, rather than within 15 minutes";
        self.add(Step::run(Risk::Safe, title, command, Action::Nudge(subscription)));
    }

    pub(super) fn approve(&mut self, operator: &Operator) {
        let plan = self.current_plan(operator);
        let csvs: BTreeSet<_> = operator.plan.into_iter().flat_map(InstallPlan::csv_names).collect();
        let title = match Vec::from_iter(csvs) {
            csvs if csvs.is_empty() => "Approve the plan".to_owned(),
            csvs => format!("Approve the plan, which installs {}", some_of(&csvs)),
        };
        let command = format!("{} patch {plan} {APPROVAL}", self.oc);
        self.add(upgrading(Step::run(Risk::Upgrade, title, command, Action::Approve(plan)), operator));
        self.aim_at_installed(operator, operator.wanted());
    }

    /// One Manual Subscription makes every new plan in its namespace wait.
    pub(super) fn approve_next(&mut self, operator: &Operator, csv: Option<&str>) {
        let namespace = &operator.id.namespace;
        if !self.snapshot.within::<Subscription>(namespace).any(Subscription::is_manual) {
            return;
        }
        let neighbours = self.operators.iter().filter(|it| it.id.namespace == *namespace && it.id != operator.id);
        let is_shared = neighbours.filter_map(|it| it.plan).any(InstallPlan::awaits_approval);
        let Some(csv) = csv.filter(|_| !is_shared).map(|csv| Name::new(csv, "csv")) else {
            let title = "Review the new plan, which may upgrade other operators too, and approve it";
            return self.add(Step::by_hand(Risk::Upgrade, title));
        };
        let (oc, subscription) = (&self.oc, subscription_of(operator));
        let (scope, only) = (subscription.scope(), quote(&format!("[\"{}\"]", csv.as_str())));
        let approve = format!(
            "plan=$({oc} get {subscription} -o jsonpath='{{.status.installPlanRef.name}}') && \
             test \"$({oc} get installplan \"$plan\"{scope} -o jsonpath='{{.spec.approved}}{{.spec.clusterServiceVersionNames}}')\" = false{only} && \
             {oc} patch installplan \"$plan\"{scope} {APPROVAL}"
        );
        let title = format!("Wait for the new plan and approve it, if it installs only {}", csv.as_str());
        let step =
            Step::run(Risk::Upgrade, title, until_it_succeeds(&approve), Action::ApproveNext { subscription, csv });
        self.add(step.shows("patched"));
    }

    /// The operator's plan, with the fix resting on it still being the current one.
    fn current_plan(&mut self, operator: &Operator) -> Target {
        let plan = plan_of(operator);
        self.rest_on_same(&plan);
        if let Some(subscription) = operator.subscription() {
            self.rest_on(Premise::PlanIsCurrent { plan: plan.clone(), subscription: Target::of(subscription) });
        }
        plan
    }
}

const APPROVAL: &str = r#"--type=merge -p '{"spec":{"approved":true}}'"#;

pub fn subscription_of(operator: &Operator) -> Target {
    operator.subscription().map_or_else(|| Target::named(Kind::Subscription, &operator.id.namespace, ""), Target::of)
}

pub fn plan_of(operator: &Operator) -> Target {
    let name = operator.subscription().and_then(Subscription::plan_name).unwrap_or_default();
    operator.plan.map_or_else(|| Target::named(Kind::InstallPlan, &operator.id.namespace, name), Target::of)
}

fn has_created(plan: &InstallPlan, csv: &str) -> bool {
    plan.status.plan.iter().any(|step| step.resource.name == csv && step.is_done())
}

/// Describes a step after which the upgrade goes ahead.
fn upgrading(step: Step, operator: &Operator) -> Step {
    let csv = operator.wanted().filter(|name| !name.is_empty()).unwrap_or("the new CSV");
    step.shows(format!("{csv} reaches Succeeded within a few minutes")).undone_by("not possible: OLM has no rollback")
}
