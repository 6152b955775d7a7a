//! What every way of getting a new or waiting plan through has in common.

use std::collections::BTreeSet;

use super::neighbours;
use crate::model::objects::{CatalogSource, Csv, CsvPhase, InstallPlan, Resource, Subscription};
use crate::model::operator::{self, Operator};
use crate::repair::action::Action;
use crate::repair::actions::olm;
use crate::repair::draft::Draft;
use crate::repair::guards::Premise;
use crate::repair::shell::Name;
use crate::repair::target::Target;
use crate::rules::Risk;
use crate::words;

pub fn nudge(draft: &mut Draft, operator: &Operator) {
    draft.add(olm::nudge(draft.oc, &Target::subscription_of(operator)));
}

pub fn forget_origin(draft: &mut Draft, subscription: &Target) {
    draft.rest_on_same(subscription);
    draft.add(olm::forget_origin(draft.oc, subscription));
}

/// Before a plan is deleted. `spared` is a Subscription that goes with it.
pub fn forget_origins_in(draft: &mut Draft, plan: &InstallPlan, spared: Option<&Target>) {
    let dependencies = neighbours::dependencies_on_plan(draft, plan).into_iter().map(Target::of);
    dependencies.filter(|it| Some(it) != spared).for_each(|subscription| forget_origin(draft, &subscription));
}

pub fn approve(draft: &mut Draft, operator: &Operator) {
    let plan = current_plan(draft, operator);
    let csvs: BTreeSet<_> = operator.plan.into_iter().flat_map(InstallPlan::csv_names).collect();
    draft.add(upgrading(olm::approve(draft.oc, &plan, &words::list(csvs)), operator));
    draft.aim_at_installed(operator, operator.wanted());
}

/// One Manual Subscription makes every new plan in its namespace wait.
fn needs_approval(draft: &Draft, operator: &Operator) -> bool {
    draft.view.within::<Subscription>(&operator.id.namespace).any(Subscription::is_manual)
}

/// The CSV whose new plan the fix approves. It approves none that could upgrade a neighbour too.
pub fn to_approve(draft: &Draft, operator: &Operator, csv: Option<&str>) -> Option<Name> {
    let others =
        operator::in_namespace(draft.operators, &operator.id.namespace).iter().filter(|it| it.id != operator.id);
    let is_shared = others.filter_map(|it| it.plan).any(InstallPlan::awaits_approval);
    csv.filter(|_| needs_approval(draft, operator) && !is_shared).map(|csv| Name::new(csv, "csv"))
}

pub fn approve_next(draft: &mut Draft, operator: &Operator, csv: Option<&str>) {
    match to_approve(draft, operator, csv) {
        Some(csv) => draft.add(olm::approve_next(draft.oc, &Target::subscription_of(operator), &csv)),
        None if needs_approval(draft, operator) => {
            let title = "Review the new plan, which may upgrade other operators too, and approve it";
            draft.add(Action::by_hand(Risk::Upgrade, title));
        }
        None => {}
    }
}

/// The operator's plan, with the fix resting on it still being the current one.
pub fn current_plan(draft: &mut Draft, operator: &Operator) -> Target {
    let plan = Target::plan_of(operator);
    draft.rest_on_same(&plan);
    if let Some(subscription) = operator.subscription().map(Target::of) {
        draft.rest_on(Premise::PlanIsCurrent { plan: plan.clone(), subscription });
    }
    plan
}

/// The Subscription, with the fix resting on it wanting the same CSV, or `rewound`, from a catalog that works.
pub fn wanting_subscription(draft: &mut Draft, operator: &Operator, rewound: Option<&Csv>) -> Target {
    let subscription = Target::subscription_of(operator);
    let wanted = operator.subscription().map(|it| it.status.current_csv.as_str());
    let csvs = wanted.into_iter().chain(rewound.map(Csv::name)).filter_map(Name::known).collect();
    draft.rest_on(Premise::StillWants { subscription: subscription.clone(), csvs });
    rest_on_catalog(draft, operator);
    subscription
}

pub fn rest_on_catalog(draft: &mut Draft, operator: &Operator) {
    let spec = operator.subscription().map(|it| &it.spec);
    let catalog = spec.and_then(|it| draft.view.get::<CatalogSource>(&it.source_namespace, &it.source));
    if let Some(catalog) = catalog.filter(|it| !it.status.connection_state.last_observed_state.is_empty()) {
        draft.rest_on(Premise::CatalogReady(Target::of(catalog)));
    }
}

/// Makes the script pass over the fix once the operator runs `csv`.
pub fn unless_recovered(draft: &mut Draft, operator: &Operator, csv: Option<&str>) {
    let (Some(subscription), Some(csv)) = (operator.subscription(), csv) else { return };
    let succeeded = operator.csv(csv).is_some_and(|it| it.status.phase == CsvPhase::Succeeded);
    // A CSV can succeed while objects still wait to be restored, and then the fix is not done.
    if !(succeeded && subscription.status.installed_csv == csv) && draft.closing.is_empty() {
        draft.fix.needless_once = Name::known(csv).map(|csv| (Target::of(subscription), csv));
    }
}

/// Describes an action after which the upgrade goes ahead.
pub fn upgrading(action: Action, operator: &Operator) -> Action {
    let csv = operator.wanted().filter(|name| !name.is_empty()).unwrap_or("the new CSV");
    action.shows(format!("{csv} reaches Succeeded within a few minutes")).undone_by("not possible: OLM has no rollback")
}
