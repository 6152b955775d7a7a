//! Writes a finding's fix, and its alternatives, from the repairs that it needs.

use super::action::ActionKind;
use super::call::{Call, call};
use super::draft::{Draft, Route};
use super::fix::{Alternative, Fix};
use super::guards::{Goal, Premise};
use super::procedures;
use super::request::Repair;
use super::shell::{Client, Name};
use super::target::Target;
use crate::model::View;
use crate::model::objects::{CatalogSource, Namespace, OperatorGroup, Resource};
use crate::model::operator::Operator;

/// How many objects a script may recognise the cluster by.
const LANDMARKS: usize = 3;

#[derive(Debug, Default)]
pub struct Remedy {
    pub fix: Fix,
    pub alternatives: Vec<Alternative>,
    /// Sentences for the finding's explanation.
    pub notes: Vec<String>,
}

/// `operator` is the one that must be healthy afterwards.
pub fn remedy<'a>(
    view: &'a View<'a>,
    operators: &'a [Operator<'a>],
    client: &Client,
    operator: Option<&'a Operator<'a>>,
    repairs: &[Repair],
) -> Remedy {
    let oc = &client.prefix();
    let by = |route| {
        let (fix, notes, other_routes, closing) = <_>::default();
        let mut draft = Draft { view, operators, operator, client, oc, route, fix, notes, other_routes, closing };
        repairs.iter().for_each(|repair| procedures::apply(&mut draft, repair));
        finish(&mut draft);
        (draft.fix, draft.notes, draft.other_routes)
    };
    let (fix, notes, other_routes) = by(Route::Preferred);
    let alternatives =
        other_routes.into_iter().map(|route| Alternative { title: title(route).to_owned(), fix: by(route).0 });
    Remedy { fix, alternatives: alternatives.collect(), notes }
}

fn title(route: Route) -> &'static str {
    match route {
        Route::Preferred => "The preferred route",
        Route::Reinstall => "Reinstall, the route that Red Hat documents; the operator is down meanwhile",
        Route::KeepCrd => "Migrate in place; objects keep their UIDs and status, but lose the dropped fields",
    }
}

fn finish(draft: &mut Draft) {
    std::mem::take(&mut draft.closing).into_iter().for_each(|action| draft.add(action));
    if let Some(operator) = draft.operator {
        aim_at_health(draft, operator);
        rest_on_surviving_groups(draft, operator);
        draft.fix.witnesses = witnesses(operator);
        draft.fix.neighbourhood.extend(Name::known(&operator.id.namespace));
    }
    // A second run must get past the absence of what the first has deleted.
    let mut premises = std::mem::take(&mut draft.fix.premises);
    premises.retain(|it| !matches!(it, Premise::Same(object) if draft.has(ActionKind::Delete, object)));
    draft.fix.premises = premises;
    draft.fix.landmarks = landmarks(draft);
}

fn aim_at_health(draft: &mut Draft, operator: &Operator) {
    match operator.extension {
        Some(extension) => draft.aim_at(Goal::ExtensionInstalled(Name::new(extension.name(), "name"))),
        None if draft.has(ActionKind::Delete, &Target::subscription_of(operator)) => return,
        None => draft.aim_at_installed(operator, operator.approved_csv()),
    }
    if operator.extension.is_none() && operator.pods.iter().any(|pod| !pod.is_ready()) {
        operator.deployments.iter().for_each(|deployment| draft.aim_at(Goal::RolledOut(Target::of(*deployment))));
    }
}

fn witnesses(operator: &Operator) -> Vec<Call> {
    let fields = [
        (operator.subscription().map(Target::of), "{.status.installPlanRef.name}"),
        (operator.plan.map(Target::of), "{.spec.approved}{.status.phase}"),
        (operator.extension.map(Target::of), "{.status.install.bundle.version}"),
    ];
    fields.into_iter().filter_map(|(object, path)| Some(call("witness").object(&object?).text(path))).collect()
}

/// If someone has meanwhile deleted the group that was to stay, deleting the others would leave none.
fn rest_on_surviving_groups(draft: &mut Draft, operator: &Operator) {
    let groups = draft.view.within::<OperatorGroup>(&operator.id.namespace).map(Target::of);
    let (deleted, kept): (Vec<_>, Vec<_>) = groups.partition(|group| draft.has(ActionKind::Delete, group));
    kept.iter().filter(|_| !deleted.is_empty()).for_each(|group| draft.rest_on_same(group));
}

/// A few objects with UIDs, the longest-lived first. The user may be unable to read some of them.
fn landmarks(draft: &Draft) -> Vec<Target> {
    let (view, operator) = (draft.view, draft.operator);
    let namespace = operator.map_or("", |operator| &operator.id.namespace);
    let rested_on = draft.fix.premises.iter().flat_map(|premise| match premise {
        Premise::Same(object) => std::slice::from_ref(object),
        Premise::Replaceable(crds) => crds,
        _ => &[],
    });
    (view.get::<Namespace>("", namespace).map(Target::of).into_iter())
        .chain(view.within::<OperatorGroup>(namespace).map(Target::of))
        .chain(operator.and_then(Operator::subscription).map(Target::of))
        .chain(operator.and_then(|operator| operator.extension).map(Target::of))
        .chain(operator.into_iter().flat_map(|operator| &operator.csvs).map(|csv| Target::of(*csv)))
        .chain(rested_on.cloned())
        .chain(view.in_view::<Namespace>().take(LANDMARKS).map(Target::of))
        .chain(view.in_view::<CatalogSource>().take(LANDMARKS).map(Target::of))
        .chain(view.in_view::<OperatorGroup>().take(LANDMARKS).map(Target::of))
        .filter(|object| object.uid.is_some() && object.is_known())
        .take(LANDMARKS)
        .collect()
}
