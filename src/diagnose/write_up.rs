//! Turns trees of suspects into the findings of a report, each with its words and its complete fix.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::case::Case;
use super::link::{Tree, is_pod_trouble};
use super::merge::add_repair;
use super::suspect::{Site, Suspect};
use crate::fix::{Remedy, Repair, Workshop};
use crate::report::{Confidence, Finding, OperatorName};
use crate::rules::{Retry, Severity, TableStep, template};
use crate::snapshot::objects::{OperatorGroup, PlanPhase, Subscription};
use crate::snapshot::operator::Operator;

/// A symptom goes with its cause, and acting on it alone tends to do harm, so it gets no fix.
#[derive(Clone, Copy)]
enum Role<'t, 'a> {
    Root { peers: &'t [Tree<'a>] },
    Cause,
    Symptom,
}

pub fn findings<'a>(case: &Case<'a>, trees: &[Tree<'a>]) -> Vec<Finding> {
    let mut findings: Vec<_> = trees.iter().map(|tree| finding(case, tree, Role::Root { peers: trees })).collect();
    findings.sort_by_key(|it| (Reverse((it.severity, it.affected.len(), it.confidence)), it.namespace.clone()));
    findings
}

fn finding<'a>(case: &Case<'a>, tree: &Tree<'a>, role: Role<'_, 'a>) -> Finding {
    let suspect = &tree.suspect;
    let workshop = Workshop { snapshot: case.snapshot, operators: case.operators, client: case.options.client };
    let remedy = match role {
        Role::Root { peers } => workshop.remedy(suspect.operator, &complete_fix(case, tree, peers)),
        Role::Cause => workshop.remedy(suspect.operator, &own_repairs(case, tree)),
        Role::Symptom => Remedy::default(),
    };
    let branches = |trees: &[Tree<'a>], role| {
        let shown = trees.iter().filter(|tree| !case.options.ignored.contains(&tree.suspect.rule.id));
        shown.map(|tree| finding(case, tree, role)).collect()
    };
    let explanation = [suspect.explanation.clone().unwrap_or_else(|| suspect.rule.explanation.clone())];
    let sentences =
        explanation.into_iter().chain(suspect.notes.clone()).chain(situation(case, suspect)).chain(remedy.notes);
    let known = |fact: &str| suspect.facts.get(fact).map(str::to_owned);
    let affected = suspect.affected.iter().filter(|id| !id.package.is_empty());
    Finding {
        rule: suspect.rule.id.clone(),
        severity: suspect.severity,
        confidence: suspect.confidence,
        in_progress: suspect.in_progress,
        namespace: known("namespace"),
        operator: known("operator"),
        affected: affected
            .map(|id| OperatorName { namespace: id.namespace.clone(), package: id.package.clone() })
            .collect(),
        subject: suspect.subject(),
        summary: summary(suspect),
        explanation: sentences.collect::<Vec<_>>().join(" "),
        acts: suspect.rule.acts,
        evidence: suspect.evidence.clone(),
        confirm: confirming_commands(case, suspect),
        fix: remedy.fix,
        alternatives: remedy.alternatives,
        causes: branches(&tree.causes, Role::Cause),
        symptoms: branches(&tree.symptoms, Role::Symptom),
    }
}

fn summary(suspect: &Suspect) -> String {
    let from_table = |template: &String| {
        let text = template::prose(template, &suspect.facts);
        (!template::has_gaps(template, &suspect.facts)).then_some(text)
    };
    let summary = suspect.summary.clone().or_else(|| suspect.rule.summary.as_ref().and_then(from_table));
    summary.unwrap_or_else(|| suspect.rule.title.clone())
}

/// What the admin should know of the operator, whatever the failure.
fn situation(case: &Case, suspect: &Suspect) -> Vec<String> {
    let Some(operator) = suspect.operator.filter(|it| !it.is_settled() && suspect.severity == Severity::Error) else {
        return Vec::new();
    };
    let old = operator.running_csv().filter(|running| Some(running.metadata.name.as_str()) != operator.wanted());
    let mut groups = case.snapshot.within::<OperatorGroup>(&operator.id.namespace);
    let fails_forward = groups.any(|group| group.spec.upgrade_strategy.contains("UnsafeFailForward"));
    let warning = "The OperatorGroup has UnsafeFailForward set, so OLM may skip this version and its migrations.";
    let misleads = operator.subscription().is_some_and(|it| it.status.state == "AtLatestKnown");
    let despite = if misleads { ", although the Subscription says AtLatestKnown" } else { "" };
    let running = old.map(|csv| format!("{} is still running{despite}.", csv.version()));
    running.into_iter().chain(fails_forward.then(|| warning.to_owned())).collect()
}

fn confirming_commands(case: &Case, suspect: &Suspect) -> Vec<String> {
    let commands = suspect.rule.confirm.iter().map(|it| template::command(it, &suspect.facts, &case.client()));
    let usable = commands.filter(|command| command.is_runnable || case.is_paste());
    usable.filter(|_| suspect.confidence == Confidence::Likely).map(|command| command.text).collect()
}

/// Removing a cause does not restart OLM, and a plan goes through only once all that stops it is gone.
fn complete_fix(case: &Case, tree: &Tree, peers: &[Tree]) -> Vec<Repair> {
    let suspect = &tree.suspect;
    let mut repairs = own_repairs(case, tree);
    let retries = retries(case, suspect);
    if let Some(plan) = suspect.plan().filter(|_| !retries.is_empty()) {
        let also_stops_it = |peer: &&Tree| peer.suspect.plan().is_some_and(|other| std::ptr::eq(other, plan));
        let blockers = peers.iter().filter(also_stops_it).filter(|peer| peer.suspect.severity > Severity::Info);
        for peer in blockers.filter(|peer| !std::ptr::eq(*peer, tree)) {
            own_repairs(case, peer).into_iter().for_each(|repair| add_repair(&mut repairs, repair));
        }
    }
    retries.into_iter().for_each(|retry| add_repair(&mut repairs, retry));
    repairs
}

/// Where a pod's trouble is the cause, curing the pod takes the place of the rule's general advice.
fn own_repairs(case: &Case, tree: &Tree) -> Vec<Repair> {
    let suspect = &tree.suspect;
    let pods = tree.causes.iter().filter(|cause| is_pod_trouble(&cause.suspect));
    let mut repairs = Vec::new();
    pods.flat_map(|cause| own_repairs(case, cause)).for_each(|repair| add_repair(&mut repairs, repair));
    match &suspect.repairs {
        Some(own) => repairs.extend(own.iter().cloned()),
        None if repairs.is_empty() => repairs.extend(suspect.rule.fix.iter().map(|step| advice(case, suspect, step))),
        None => {}
    }
    repairs.extend(suspect.follow_up.iter().cloned());
    repairs
}

fn advice(case: &Case, suspect: &Suspect, step: &TableStep) -> Repair {
    let client = case.client();
    let mut facts = suspect.facts.clone();
    facts.set("oc", &client);
    let title = template::prose(&step.title, &facts);
    match step.command.as_ref().map(|command| template::command(command, &facts, &client)) {
        Some(command) if !command.is_runnable && !case.is_paste() => Repair::Advice {
            title: format!("{title}, in the form: `{}`", command.text),
            command: None,
            risk: step.risk,
        },
        command => Repair::Advice { title, command: command.map(|command| command.text), risk: step.risk },
    }
}

/// OLM v1 tries again by itself; v0 must be made to.
fn retries(case: &Case, suspect: &Suspect) -> Vec<Repair> {
    let is_v1 = matches!(suspect.site, Site::Extension) || suspect.operator.is_some_and(|it| it.extension.is_some());
    let has_failed = suspect.plan().is_some_and(|plan| plan.status.phase == PlanPhase::Failed);
    match suspect.rule.retry {
        _ if is_v1 || suspect.severity == Severity::Info => Vec::new(),
        Some(Retry::Plan) if suspect.plan().is_some_and(|plan| plan.awaits_approval()) => {
            vec![Repair::Approve(suspect.operator_id())]
        }
        Some(Retry::Plan) if suspect.stops_plan() => vec![Repair::RetryPlan(suspect.operator_id())],
        Some(Retry::Plan) => Vec::new(),
        Some(Retry::Nudge) if has_failed => vec![Repair::RetryPlan(suspect.operator_id())],
        Some(Retry::Nudge) => nudges(case, suspect),
        None => Vec::new(),
    }
}

/// One for each namespace that is held up. The culprit's Subscription may be the one that the fix deletes.
fn nudges(case: &Case, suspect: &Suspect) -> Vec<Repair> {
    let mut namespaces = BTreeSet::new();
    let subscribed =
        suspect.affected.iter().filter_map(|id| case.operator(id)).filter(|it| it.subscription().is_some());
    let has_a_fault =
        |it: &&Subscription| it.status.conditions.iter().any(|it| it.is_true() && it.kind.ends_with("Failed"));
    let is_waiting = |it: &&Operator| !it.is_settled() || it.subscriptions.iter().any(has_a_fault);
    let mut operators: Vec<_> = subscribed.filter(is_waiting).collect();
    operators.sort_by_key(|operator| operator.csvs.is_empty());
    operators
        .retain(|operator| case.covers_namespace(&operator.id.namespace) && namespaces.insert(&operator.id.namespace));
    match (&operators[..], case.is_paste()) {
        ([], true) => vec![Repair::Nudge(suspect.operator_id())],
        _ => operators.iter().map(|operator| Repair::Nudge(operator.id.clone())).collect(),
    }
}
