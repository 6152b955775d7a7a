//! Decides which fixes a script runs, in what order, and which of them depend on each other.

use std::collections::BTreeSet;

use crate::model::Scope;
use crate::repair::shell::has_placeholder;
use crate::repair::{Action, ActionKind, Stage, Target};
use crate::report::{Confidence, Finding, Report};
use crate::rules::{Blocks, Risk, Severity};

/// One finding's place in the script.
pub struct Item<'r> {
    /// From 1, in the report's order.
    pub number: usize,
    pub finding: &'r Finding,
    /// The steps that the script would run. The finding's others are comments.
    pub steps: Vec<&'r Action>,
    pub decision: Decision,
    /// The items that keep this one's operator from recovering.
    pub obstacles: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// It runs if `ALLOW` has these risks: its own, and those of the fixes that it depends on.
    Run(BTreeSet<Risk>),
    /// It is skipped, for these reasons.
    Skip(Vec<String>),
    /// Nothing is failing, so it is only described.
    Mention,
}

pub fn of<'r>(report: &'r Report, scope: &Scope) -> Vec<Item<'r>> {
    let item = |(finding, number)| {
        let steps = scripted_steps(finding, scope);
        Item { number, finding, decision: own_decision(finding, &steps), steps, obstacles: Vec::new() }
    };
    let mut items: Vec<_> = report.findings.iter().zip(1..).map(item).collect();
    for index in 0..items.len() {
        let in_the_way = items.iter().filter(|other| other.is_in_the_way_of(&items[index]));
        items[index].obstacles = in_the_way.map(|other| other.number).collect();
    }
    while let Some((index, decision)) = (0..items.len()).find_map(|index| Some((index, inherited(&items, index)?))) {
        items[index].decision = decision;
    }
    items
}

/// Across the whole cluster, an upgrade that someone holds back on purpose is approved only if it is asked for by name.
pub fn scripted_steps<'r>(finding: &'r Finding, scope: &Scope) -> Vec<&'r Action> {
    let is_named = |package: &String| scope.operators.contains(package);
    let packages = finding.operator.iter().chain(finding.affected.iter().map(|it| &it.package));
    let may_approve = scope.namespace.is_some() || packages.into_iter().any(is_named);
    let steps = &finding.fix.steps;
    let approval = steps.iter().position(|step| step.kind == ActionKind::Approve);
    let end = match approval {
        None if finding.severity == Severity::Info => 0,
        // Steps after an approval need the upgrade, so the ones before it must not run alone.
        Some(index) if !may_approve && (finding.severity == Severity::Info || index + 1 < steps.len()) => 0,
        Some(index) if !may_approve => index,
        _ => steps.len(),
    };
    steps[..end].iter().filter(|step| step.kind != ActionKind::Look).collect()
}

pub fn own_decision(finding: &Finding, steps: &[&Action]) -> Decision {
    let skip = |reason: &str| Decision::Skip(vec![reason.to_owned()]);
    let is_by_hand = |step: &&&Action| step.command.as_deref().is_none_or(has_placeholder);
    let for_a_person =
        |steps: Vec<&&Action>| steps.iter().map(|step| format!("A person must: {}", step.title)).collect();
    let reads = |step: &&&Action| step.kind == ActionKind::Reading;
    let repairs = |step: &&Action| !reads(&step) && step.kind != ActionKind::Nudge;
    let is_likely = finding.confidence == Confidence::Likely;
    if finding.severity == Severity::Info && (steps.is_empty() || is_likely) {
        Decision::Mention
    } else if is_likely {
        skip("It is only likely. A person must confirm it first.")
    } else if steps.is_empty() {
        skip("Name the operator with --operator to have its upgrade approved.")
    } else if steps.iter().any(|step| is_by_hand(&step)) {
        Decision::Skip(for_a_person(steps.iter().filter(is_by_hand).collect()))
    } else if steps.iter().any(|step| reads(&step)) && !steps.iter().any(repairs) {
        Decision::Skip(for_a_person(steps.iter().filter(reads).collect()))
    } else if finding.fix.landmarks.is_empty() || steps.iter().any(|step| step.deletes_unseen()) {
        skip("The input has no UIDs by which to recognise the objects. Diagnose the live cluster.")
    } else {
        Decision::Run(steps.iter().map(|step| step.risk).filter(|risk| *risk != Risk::Safe).collect())
    }
}

/// A fix that drives OLM takes on the conditions of those in its way. `None` once it has them all.
fn inherited(items: &[Item], index: usize) -> Option<Decision> {
    let item = &items[index];
    let Decision::Run(risks) = &item.decision else { return None };
    item.dependencies().iter().find_map(|number| match &items[number - 1].decision {
        Decision::Run(more) => (!more.is_subset(risks)).then(|| Decision::Run(risks | more)),
        Decision::Skip(_) => Some(Decision::Skip(vec![format!("It depends on fix {number}, which is skipped.")])),
        Decision::Mention => None,
    })
}

impl Item<'_> {
    pub fn stage(&self) -> Stage {
        self.steps.iter().map(|step| step.stage()).max().unwrap_or(Stage::Repair)
    }

    /// The items without which this one must not run.
    pub fn dependencies(&self) -> &[usize] {
        if matches!(self.stage(), Stage::Repair | Stage::Restore) { &[] } else { &self.obstacles }
    }

    pub fn shares_plan_with(&self, other: &Item) -> bool {
        self.number != other.number && self.plans().any(|plan| other.plans().any(|it| it == plan))
    }

    pub fn shares_operator_with(&self, other: &Item) -> bool {
        let (own, other) = (self.finding, other.finding);
        let is_same = own.operator.is_some() && (&own.namespace, &own.operator) == (&other.namespace, &other.operator);
        let is_affected = other
            .affected
            .iter()
            .any(|it| Some(&it.namespace) == own.namespace.as_ref() && Some(&it.package) == own.operator.as_ref());
        is_same || is_affected
    }

    fn plans(&self) -> impl Iterator<Item = &Target> {
        self.finding.fix.steps.iter().filter_map(|step| step.plan())
    }

    fn is_in_the_way_of(&self, other: &Item) -> bool {
        let finding = self.finding;
        // A doubt is enough to hold back a reinstall, but a plan that fails again costs nothing.
        let is_credible = finding.confidence == Confidence::Confirmed || other.stage() == Stage::Resolve;
        let holds_olm = is_credible && finding.severity == Severity::Error && finding.blocks != Blocks::Nothing;
        let holds_resolver = finding.namespace == other.finding.namespace
            && finding.symptoms.iter().any(|symptom| symptom.blocks == Blocks::Resolver);
        let holds_it =
            (holds_olm && other.shares_operator_with(self)) || (holds_resolver && other.stage() == Stage::Resolve);
        self.number != other.number && (holds_it || self.shares_plan_with(other))
    }
}
