//! Turns trees of problems into the findings of a report, each with its words and its complete fix.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::context::Context;
use super::link::Tree;
use super::problem::Problem;
use super::sighting::Sighting;
use super::{impact, retry};
use crate::model::objects::{CatalogSource, ObjectRef, OperatorGroup};
use crate::model::{Kind, Stored};
use crate::repair::{self, Remedy, Repair, Target};
use crate::report::{Confidence, Finding};
use crate::rules::{Actor, Changes, Fact, Risk, Severity, TableStep, template};

/// A summary names this many of the values that a fact has added up to.
const MAX_TALLIED: usize = 3;

pub fn findings<'a>(cx: &Context<'a>, trees: &[Tree<'a>]) -> Vec<Finding> {
    let mut stopping: BTreeMap<ObjectRef, Vec<&Tree>> = BTreeMap::new();
    for tree in trees.iter().filter(|tree| tree.problem.seen.severity > Severity::Info) {
        tree.problem.seen.plan().into_iter().for_each(|plan| stopping.entry(plan.reference()).or_default().push(tree));
    }
    let root = |tree: &Tree<'a>| {
        let peers = tree.problem.seen.plan().and_then(|plan| stopping.get(&plan.reference()));
        finding(cx, tree, Some(complete_fix(cx, tree, peers.map_or(&[], Vec::as_slice))))
    };
    let mut findings: Vec<_> = trees.iter().map(root).collect();
    findings.sort_by_key(|it| (Reverse((it.severity, it.affected.len(), it.confidence)), it.namespace.clone()));
    findings
}

/// A symptom goes with its cause, and acting on it alone tends to do harm, so it gets no `repairs`.
fn finding<'a>(cx: &Context<'a>, tree: &Tree<'a>, repairs: Option<Vec<Repair>>) -> Finding {
    let Problem { seen, confidence, in_progress, wording, .. } = &tree.problem;
    let write = |repairs: Vec<_>| repair::remedy(cx.view, cx.operators, cx.options.client, seen.operator, &repairs);
    let Remedy { mut fix, alternatives, notes } = repairs.map(write).unwrap_or_default();
    if fix.landmarks.is_empty() {
        fix.settle_placeholders(&seen.facts, &cx.oc());
    }
    let is_shown = |tree: &&Tree| !tree.problem.seen.is_muted(cx);
    let rule = seen.rule;
    let explanation = [wording
        .explanation
        .clone()
        .unwrap_or_else(|| fitting(seen, &rule.explanation, &rule.under_v1.explanation).clone())];
    let sentences =
        explanation.into_iter().chain(wording.notes.clone()).chain(impact::situation(cx, seen)).chain(notes.clone());
    let confirm = fitting(seen, &rule.confirm, &rule.under_v1.confirm)
        .iter()
        .map(|it| template::command(it, &seen.facts, &cx.oc()));
    let confirm: Vec<_> =
        confirm.filter(|it| !cx.is_imagined() && (it.is_runnable || cx.is_paste())).map(|it| it.text).collect();
    let denied = fix.rights().into_iter().filter(|right| cx.denies_user(right));
    let denied: BTreeSet<_> = denied.map(|right| format!("{} {}", right.verb, right.qualified_resource())).collect();
    Finding {
        rule: seen.rule.id.clone(),
        severity: seen.severity,
        confidence: *confidence,
        in_progress: *in_progress,
        namespace: seen.facts.get(Fact::Namespace).map(str::to_owned),
        operator: seen.facts.get(Fact::Operator).map(str::to_owned),
        affected: seen.affected.iter().filter(|id| !id.package.is_empty()).map(Into::into).collect(),
        subject: seen.subject(),
        summary: summary(&tree.problem),
        explanation: sentences.collect::<Vec<_>>().join(" "),
        acts: if cx.is_imagined() { Actor::Vendor } else { seen.rule.acts },
        blocks: seen.rule.blocks,
        evidence: seen.evidence.clone(),
        look: confirm.first().cloned().or_else(|| description_of(cx, seen)),
        confirm: if *confidence == Confidence::Likely { confirm } else { Vec::new() },
        impact: impact::in_brief(seen),
        url: rule.url.clone(),
        is_in_house: !rule.is_built_in,
        about_fix: notes.join(" "),
        user_may_not: denied.into_iter().collect(),
        fix,
        alternatives,
        causes: tree.causes.iter().filter(is_shown).map(|it| finding(cx, it, Some(own_repairs(cx, it)))).collect(),
        symptoms: tree.symptoms.iter().filter(is_shown).map(|it| finding(cx, it, None)).collect(),
    }
}

fn description_of(cx: &Context, seen: &Sighting) -> Option<String> {
    let named = seen.subject().and_then(|it| Some(Target::named(Kind::of(None, &it.kind)?, &it.namespace, &it.name)));
    let own = seen.operator.map(|it| it.extension.map_or_else(|| Target::subscription_of(it), Target::of));
    let target = named.into_iter().chain(own).find(|it| it.is_known() && !cx.is_imagined())?;
    Some(format!("{} describe {target}", cx.oc()))
}

/// The rule's words for the OLM in use.
fn fitting<'r, T>(seen: &Sighting, general: &'r T, under_v1: &'r Option<T>) -> &'r T {
    under_v1.as_ref().filter(|_| seen.is_under_v1()).unwrap_or(general)
}

pub fn summary(Problem { seen, wording, .. }: &Problem) -> String {
    let mut facts = seen.facts.clone();
    if let Some((fact, values)) = &wording.tally {
        facts.set(*fact, values[..values.len().min(MAX_TALLIED)].join(" or "));
    }
    let fillable = seen.rule.summary.as_ref().filter(|it| !template::has_gaps(it, &facts));
    let summary = wording.summary.clone().or_else(|| fillable.map(|it| template::prose(it, &facts)));
    summary.unwrap_or_else(|| seen.rule.title.clone())
}

/// Removing a cause does not restart OLM, and a plan goes through only once its `peers`, which stop it too, are gone.
fn complete_fix(cx: &Context, tree: &Tree, peers: &[&Tree]) -> Vec<Repair> {
    let (mut repairs, retries) = (own_repairs(cx, tree), retry::after(cx, &tree.problem));
    let others = peers.iter().filter(|peer| !std::ptr::eq(**peer, tree) && !retries.is_empty());
    let of_peers: Vec<_> = others.flat_map(|peer| own_repairs(cx, peer)).collect();
    of_peers.into_iter().chain(retries).for_each(|repair| repair.add_to(&mut repairs));
    repairs
}

/// Where a pod's trouble is the cause, curing the pod takes the place of a built-in rule's general advice.
fn own_repairs(cx: &Context, tree: &Tree) -> Vec<Repair> {
    let Problem { seen, cure, .. } = &tree.problem;
    let pods = tree.causes.iter().filter(|cause| seen.rule.is_built_in && cause.problem.seen.is_pod_trouble());
    if cx.is_imagined() {
        return vec![Repair::by_hand(
            Risk::Safe,
            template::prose(seen.rule.for_vendor.as_deref().unwrap_or_default(), &seen.facts),
        )];
    }
    let mut repairs = Vec::new();
    pods.flat_map(|cause| own_repairs(cx, cause)).for_each(|repair| repair.add_to(&mut repairs));
    match &cure.repairs {
        Some(own) => repairs.extend(own.iter().cloned()),
        None if repairs.is_empty() => repairs
            .extend(fitting(seen, &seen.rule.fix, &seen.rule.under_v1.fix).iter().map(|step| advice(cx, seen, step))),
        None => {}
    }
    repairs.extend(cure.follow_up.iter().cloned());
    repairs
}

fn advice(cx: &Context, seen: &Sighting, step: &TableStep) -> Repair {
    let (oc, mut facts) = (cx.oc(), seen.facts.clone());
    facts.set(Fact::Oc, &oc);
    let title = template::prose(&step.title, &facts);
    let (title, command) = match step.command.as_ref().map(|command| template::command(command, &facts, &oc)) {
        Some(form) if !form.is_runnable && !cx.is_paste() => (format!("{title}, in the form: `{}`", form.text), None),
        command => (title, command.map(|command| command.text)),
    };
    let operator = seen.operator.into_iter();
    let changes = match step.changes {
        Some(Changes::Subscription) => {
            operator.map(|it| it.extension.map_or_else(|| Target::subscription_of(it), Target::of)).collect()
        }
        Some(Changes::OperatorGroup) => cx.within::<OperatorGroup>(seen.namespace()).map(Target::of).collect(),
        Some(Changes::Catalog) => {
            let catalog = cx.get::<CatalogSource>(seen.fact(Fact::CatalogNamespace), seen.fact(Fact::Catalog));
            catalog.into_iter().map(Target::of).collect()
        }
        None => Vec::new(),
    };
    Repair::Advice { title, command, risk: step.risk, changes }
}
