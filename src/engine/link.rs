//! Arranges problems into trees: one root for each thing to fix, with its causes and its symptoms.

use std::cmp::Reverse;

use super::context::Context;
use super::neighbours::Problems;
use super::problem::Problem;
use super::sighting::Sighting;
use crate::model::Kind;
use crate::report::Evidence;
use crate::rules::{ANY_FAILURE, ANY_IN_HOUSE, ANY_PLAN_FAILURE, ANY_POD_FAILURE, Severity};

pub struct Tree<'a> {
    pub problem: Problem<'a>,
    pub causes: Vec<Tree<'a>>,
    pub symptoms: Vec<Tree<'a>>,
}

/// How a problem hangs under another. The better claims come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Symptom,
    Cause,
    /// Nothing names this parent, but the problem says nothing that the parent does not explain.
    VagueSymptom,
}

pub fn into_trees<'a>(cx: &Context<'a>, list: Vec<Problem<'a>>) -> Vec<Tree<'a>> {
    let mut problems = Problems::default();
    list.into_iter().for_each(|problem| problems.push(problem));
    let all: Vec<_> = problems.all().collect();
    let mut parents: Vec<Option<usize>> = vec![None; all.len()];
    let mut children: Vec<Vec<(usize, Role)>> = vec![Vec::new(); all.len()];
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&index| (!all[index].ties.is_secondary, !all[index].rule.fallback));
    for child in order {
        let is_below = |start: usize| std::iter::successors(Some(start), |&it| parents[it]).any(|it| it == child);
        let claims =
            problems.near(all[child]).into_iter().filter_map(|index| Some((index, role(all[child], all[index])?)));
        let best = claims.filter(|&(index, _)| !is_below(index)).min_by_key(|&(index, role)| (role, rank(all[index])));
        if let Some((parent, role)) = best {
            parents[child] = Some(parent);
            children[parent].push((child, role));
        }
    }
    let mut problems: Vec<_> = problems.into_list().into_iter().map(Some).collect();
    let roots = (0..parents.len()).filter(|&index| parents[index].is_none());
    let mut trees: Vec<_> = roots.filter_map(|root| grow(root, &children, &mut problems)).collect();
    // In a paste the parent may just not have been pasted.
    trees.retain(|tree| !tree.problem.seen.ties.is_secondary || cx.is_paste());
    for tree in trees.iter_mut().filter(|tree| tree.problem.seen.ties.may_pass && tree.causes.is_empty()) {
        tree.problem.set_in_progress();
        tree.symptoms.clear();
    }
    trees
}

fn grow<'a>(index: usize, children: &[Vec<(usize, Role)>], problems: &mut [Option<Problem<'a>>]) -> Option<Tree<'a>> {
    let mut tree = Tree { problem: problems[index].take()?, causes: Vec::new(), symptoms: Vec::new() };
    for &(child, role) in &children[index] {
        let Some(branch) = grow(child, children, problems) else { continue };
        inherit(&mut tree.problem.seen, &branch.problem.seen, role);
        if role == Role::Cause { &mut tree.causes } else { &mut tree.symptoms }.push(branch);
    }
    Some(tree)
}

/// A root answers for all that hangs under it.
fn inherit(parent: &mut Sighting, child: &Sighting, role: Role) {
    if role != Role::Cause {
        parent.affected.extend(child.affected.iter().cloned());
    }
    if child.ties.is_secondary {
        return;
    }
    parent.ties.is_secondary = false;
    if !child.ties.may_pass && child.severity > Severity::Info {
        (parent.severity, parent.ties.may_pass) = (parent.severity.max(child.severity), false);
    }
}

/// Orders parents with equal claims, the best first. One that is not itself a symptom of much is nearer the root.
fn rank(parent: &Sighting) -> impl Ord + use<> {
    let rule = parent.rule;
    (parent.ties.is_secondary, rule.fallback, !parent.stops_plan(), Reverse(parent.severity), rule.symptom_of.len())
}

fn role(child: &Sighting, parent: &Sighting) -> Option<Role> {
    let names = |ids: &[String], other: &Sighting| ids.iter().any(|id| is_meant_by(id, other));
    // Nothing that matters may hide under a mere note.
    let is_hidden = parent.severity == Severity::Info && child.severity > Severity::Info && !child.ties.is_secondary;
    if child.rule.id == parent.rule.id || is_hidden {
        return None;
    }
    // Faults of one bundle stand side by side, and none is an echo of what fails now.
    if child.proposal.is_some() {
        return None;
    }
    if names(&parent.rule.caused_by, child) && can_explain(child, parent) {
        return Some(Role::Cause);
    }
    // An in-house rule knows better what the very same words mean, unless it says that it follows from the other.
    let outranks = |own: &Sighting, other: &Sighting| {
        let quotes =
            |it: &Evidence| other.evidence.iter().any(|same| (&same.source, &same.text) == (&it.source, &it.text));
        is_meant_by(ANY_IN_HOUSE, own)
            && !own.rule.fallback
            && other.rule.is_built_in
            && own.evidence.iter().any(quotes)
    };
    let defers = !parent.rule.is_built_in && names(&parent.rule.symptom_of, child);
    if (names(&child.rule.symptom_of, parent) || outranks(parent, child)) && !defers && can_explain(parent, child) {
        return Some(Role::Symptom);
    }
    let takes_any = child.rule.symptom_of.iter().any(|id| id == ANY_FAILURE) && parent.severity >= child.severity;
    let is_vague = takes_any || (child.ties.is_secondary && child.operator.is_some());
    let is_its_own = || parent.is_loose || parent.stops_plan() || parent.operator_id().may_be(&child.operator_id());
    let is_a_failure =
        parent.severity > Severity::Info && (child.ties.may_pass || child.ties.is_secondary || !parent.ties.may_pass);
    (is_vague && is_a_failure && !parent.ties.is_secondary && is_its_own() && can_explain(parent, child))
        .then_some(Role::VagueSymptom)
}

fn is_meant_by(id: &str, seen: &Sighting) -> bool {
    match id {
        ANY_PLAN_FAILURE => seen.stops_plan() && seen.severity > Severity::Info,
        ANY_IN_HOUSE => !seen.rule.is_built_in && seen.severity > Severity::Info,
        ANY_POD_FAILURE => seen.is_pod_trouble(),
        _ => seen.rule.id == id,
    }
}

/// Whether the two share the objects through which one could lead to the other.
fn can_explain(cause: &Sighting, effect: &Sighting) -> bool {
    let (anchors, effects_anchors) = (&cause.ties.anchors, &effect.ties.anchors);
    if cause.is_pod_trouble() && !effect.ties.depends_on.is_empty() && !cause.is_loose {
        return !effect.ties.depends_on.is_disjoint(anchors);
    }
    let are_apart = |kind: Kind| {
        let has = |seen: &Sighting| seen.ties.anchors.iter().any(|anchor| anchor.kind == kind.name());
        has(cause) && has(effect) && !anchors.intersection(effects_anchors).any(|anchor| anchor.kind == kind.name())
    };
    if are_apart(Kind::Pod) || are_apart(Kind::Crd) {
        return false;
    }
    let victim = effect.operator_id();
    cause.affected.iter().any(|id| effect.operator.is_some() && id.may_be(&victim))
        || !anchors.is_disjoint(effects_anchors)
        || ((cause.is_loose || effect.is_loose) && cause.operator_id().may_be(&victim))
}
