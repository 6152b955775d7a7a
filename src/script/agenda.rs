//! Decides which fixes a script runs, in what order, and which of them depend on each other.

use std::collections::BTreeSet;

use crate::fix::shell::{has_placeholder, may_write};
use crate::fix::{Action, Step, Target};
use crate::report::{Confidence, Finding, Report};
use crate::rules::{Risk, Severity};
use crate::scope::Scope;

/// Failures of an operator that is running. OLM can upgrade it all the same, which is often the cure.
const LEAVE_OLM_FREE: [&str; 7] = [
    "api-removed",
    "crd-schema-outdated",
    "kueue-management-state",
    "operand-not-ready",
    "rbac-forbidden",
    "storage-migration-forbidden",
    "storage-migration-protobuf",
];

/// One finding's place in the script.
pub struct Item<'r> {
    /// From 1, in the report's order.
    pub number: usize,
    pub finding: &'r Finding,
    /// The steps that the script would run. The finding's others are comments.
    pub steps: Vec<&'r Step>,
    pub verdict: Verdict,
    /// The items that keep this one's operator from recovering.
    pub obstacles: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It runs if `ALLOW` has these risks: its own, and those of the fixes that it depends on.
    Run(BTreeSet<Risk>),
    /// It is skipped, for these reasons.
    Skip(Vec<String>),
    /// Nothing is failing, so it is only described.
    Mention,
}

/// When a step can work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Repair,
    /// It runs a plan, which fails again if any cause is left.
    RunPlan,
    /// It needs a new plan, and OLM makes none while any upgrade in the namespace is stuck.
    Resolve,
}

pub fn agenda<'r>(report: &'r Report, scope: &Scope) -> Vec<Item<'r>> {
    let item = |(finding, number)| {
        let steps = scripted_steps(finding, scope);
        Item { number, finding, verdict: own_verdict(finding, &steps), steps, obstacles: Vec::new() }
    };
    let mut items: Vec<_> = report.findings.iter().zip(1..).map(item).collect();
    for index in 0..items.len() {
        let in_the_way = items.iter().filter(|other| other.is_in_the_way_of(&items[index]));
        items[index].obstacles = in_the_way.map(|other| other.number).collect();
    }
    while let Some((index, verdict)) = (0..items.len()).find_map(|index| Some((index, inherited(&items, index)?))) {
        items[index].verdict = verdict;
    }
    items
}

/// Across the whole cluster, an upgrade that someone holds back on purpose is approved only if it is asked for by name.
fn scripted_steps<'r>(finding: &'r Finding, scope: &Scope) -> Vec<&'r Step> {
    let is_named = |package: &String| scope.operators.contains(package);
    let packages = finding.operator.iter().chain(finding.affected.iter().map(|it| &it.package));
    let may_approve = scope.namespace.is_some() || packages.into_iter().any(is_named);
    let steps = &finding.fix.steps;
    let approval = steps.iter().position(|step| matches!(step.action, Action::Approve(_)));
    let end = match approval {
        None if finding.severity == Severity::Info => 0,
        // Steps after an approval need the upgrade, so the ones before it must not run alone.
        Some(index) if !may_approve && (finding.severity == Severity::Info || index + 1 < steps.len()) => 0,
        Some(index) if !may_approve => index,
        _ => steps.len(),
    };
    steps[..end].iter().filter(|step| step.action != Action::Look).collect()
}

fn own_verdict(finding: &Finding, steps: &[&Step]) -> Verdict {
    let skip = |reason: &str| Verdict::Skip(vec![reason.to_owned()]);
    let is_by_hand = |step: &&&Step| step.command.as_deref().is_none_or(has_placeholder);
    let for_a_person = |steps: Vec<&&Step>| steps.iter().map(|step| format!("A person must: {}", step.title)).collect();
    let reads = |step: &&&Step| step.action == Action::Advice && !step.command.as_deref().is_some_and(may_write);
    let repairs = |step: &&Step| !reads(&step) && !matches!(step.action, Action::Nudge(_));
    let is_likely = finding.confidence == Confidence::Likely;
    if finding.severity == Severity::Info && (steps.is_empty() || is_likely) {
        Verdict::Mention
    } else if is_likely {
        skip("It is only likely. A person must confirm it, or diagnose the live cluster.")
    } else if steps.is_empty() {
        skip("Name the operator with --operator to have its upgrade approved.")
    } else if steps.iter().any(|step| is_by_hand(&step)) {
        Verdict::Skip(for_a_person(steps.iter().filter(is_by_hand).collect()))
    } else if steps.iter().any(|step| reads(&step)) && !steps.iter().any(repairs) {
        Verdict::Skip(for_a_person(steps.iter().filter(reads).collect()))
    } else if finding.fix.landmarks.is_empty() || steps.iter().any(|step| step.action.deletes_unseen()) {
        skip("The input has no UIDs by which to recognise the objects. Diagnose the live cluster.")
    } else {
        Verdict::Run(steps.iter().map(|step| step.risk).filter(|risk| *risk != Risk::Safe).collect())
    }
}

/// A fix that drives OLM takes on the conditions of those in its way. `None` once it has them all.
fn inherited(items: &[Item], index: usize) -> Option<Verdict> {
    let item = &items[index];
    let Verdict::Run(risks) = &item.verdict else { return None };
    item.dependencies().iter().find_map(|number| match &items[number - 1].verdict {
        Verdict::Run(more) => (!more.is_subset(risks)).then(|| Verdict::Run(risks | more)),
        Verdict::Skip(_) => Some(Verdict::Skip(vec![format!("It depends on fix {number}, which is skipped.")])),
        Verdict::Mention => None,
    })
}

impl Item<'_> {
    pub fn stage(&self) -> Stage {
        self.steps.iter().map(|step| stage_of(step)).max().unwrap_or(Stage::Repair)
    }

    /// The items without which this one must not run.
    pub fn dependencies(&self) -> &[usize] {
        if self.stage() == Stage::Repair { &[] } else { &self.obstacles }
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
        self.finding.fix.steps.iter().filter_map(|step| step.action.plan())
    }

    fn is_in_the_way_of(&self, other: &Item) -> bool {
        let finding = self.finding;
        // A doubt is enough to hold back a reinstall, but a plan that fails again costs nothing.
        let is_credible = finding.confidence == Confidence::Confirmed || other.stage() == Stage::Resolve;
        let holds_olm =
            is_credible && finding.severity == Severity::Error && !LEAVE_OLM_FREE.contains(&finding.rule.as_str());
        let holds_resolver = finding.namespace == other.finding.namespace
            && finding.symptoms.iter().any(|symptom| symptom.rule == "csv-orphaned");
        let holds_it =
            (holds_olm && other.shares_operator_with(self)) || (holds_resolver && other.stage() == Stage::Resolve);
        self.number != other.number && (holds_it || self.shares_plan_with(other))
    }
}

pub fn stage_of(step: &Step) -> Stage {
    match &step.action {
        Action::Resume(_) | Action::Approve(_) => Stage::RunPlan,
        Action::Rewind { .. } | Action::Resubscribe { .. } => Stage::Resolve,
        Action::Delete(object) if ["csv", "installplan"].contains(&object.resource.as_str()) => Stage::Resolve,
        _ => Stage::Repair,
    }
}
