//! Arranges suspects into trees: one root for each thing to fix, with its causes and its symptoms.

use std::cmp::Reverse;

use super::Suspects;
use super::case::Case;
use super::neighbours::Neighbours;
use super::suspect::{Site, Suspect};
use crate::rules::{ANY_FAILURE, ANY_PLAN_FAILURE, ANY_POD_FAILURE, Severity};
use crate::snapshot::operator::OperatorId;

pub struct Tree<'a> {
    pub suspect: Suspect<'a>,
    pub causes: Vec<Tree<'a>>,
    pub symptoms: Vec<Tree<'a>>,
}

/// How a suspect hangs under another. The better claims come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Symptom,
    Cause,
    /// Nothing names this parent, but the suspect says nothing that the parent does not explain.
    VagueSymptom,
}

pub fn into_trees<'a>(case: &Case<'a>, suspects: Suspects<'a>) -> Vec<Tree<'a>> {
    let mut parents: Vec<Option<(usize, Tie)>> = vec![None; suspects.len()];
    let mut order: Vec<usize> = (0..suspects.len()).collect();
    order.sort_by_key(|&index| (!suspects[index].needs_parent, !suspects[index].rule.fallback));
    let neighbours = Neighbours::among(&suspects);
    let mut children: Vec<Vec<(usize, Tie)>> = vec![Vec::new(); suspects.len()];
    for child in order {
        let is_below =
            |start: usize| std::iter::successors(Some(start), |&it| Some(parents[it]?.0)).any(|it| it == child);
        let claims = neighbours
            .of(&suspects[child])
            .into_iter()
            .filter_map(|index| Some((index, tie(&suspects[child], &suspects[index])?)));
        let best = claims.filter(|&(index, _)| !is_below(index)).min_by_key(|&(index, tie)| {
            let parent = &suspects[index];
            (
                tie,
                parent.needs_parent,
                parent.rule.fallback,
                !parent.stops_plan(),
                Reverse(parent.severity),
                rank(parent),
            )
        });
        parents[child] = best;
        if let Some((parent, tie)) = best {
            children[parent].push((child, tie));
        }
    }
    let mut suspects: Vec<_> = suspects.into_iter().map(Some).collect();
    let roots = (0..parents.len()).filter(|&index| parents[index].is_none());
    let mut trees: Vec<_> = roots.filter_map(|root| grow(root, &children, &mut suspects)).collect();
    // In a paste the parent may just not have been pasted.
    trees.retain(|tree| !tree.suspect.needs_parent || case.is_paste());
    for tree in trees.iter_mut().filter(|tree| tree.suspect.may_pass && tree.causes.is_empty()) {
        tree.suspect.set_in_progress();
        tree.symptoms.clear();
    }
    trees
}

fn grow<'a>(index: usize, children: &[Vec<(usize, Tie)>], suspects: &mut [Option<Suspect<'a>>]) -> Option<Tree<'a>> {
    let mut tree = Tree { suspect: suspects[index].take()?, causes: Vec::new(), symptoms: Vec::new() };
    for &(child, tie) in &children[index] {
        let Some(branch) = grow(child, children, suspects) else { continue };
        inherit(&mut tree.suspect, &branch.suspect, tie);
        if tie == Tie::Cause { &mut tree.causes } else { &mut tree.symptoms }.push(branch);
    }
    Some(tree)
}

/// A root answers for all that hangs under it.
fn inherit(parent: &mut Suspect, child: &Suspect, tie: Tie) {
    if tie != Tie::Cause {
        parent.affected.extend(child.affected.iter().cloned());
    }
    if child.needs_parent {
        return;
    }
    parent.needs_parent = false;
    if !child.may_pass && child.severity > Severity::Info {
        (parent.severity, parent.may_pass) = (parent.severity.max(child.severity), false);
    }
}

/// Among equal claims, a parent that is not itself a symptom of much is nearer the root.
fn rank(parent: &Suspect) -> usize {
    parent.rule.symptom_of.len()
}

fn tie(child: &Suspect, parent: &Suspect) -> Option<Tie> {
    let names = |ids: &[String], other: &Suspect| ids.iter().any(|id| is_one_of(other, id));
    // Nothing that matters may hide under a mere note.
    let is_hidden = parent.severity == Severity::Info && child.severity > Severity::Info && !child.needs_parent;
    if child.rule.id == parent.rule.id || is_hidden {
        return None;
    }
    if names(&parent.rule.caused_by, child) && can_explain(child, parent) {
        return Some(Tie::Cause);
    }
    if names(&child.rule.symptom_of, parent) && can_explain(parent, child) {
        return Some(Tie::Symptom);
    }
    let takes_any = child.rule.symptom_of.iter().any(|id| id == ANY_FAILURE) && parent.severity >= child.severity;
    let is_its_own = parent.is_loose || parent.stops_plan() || is_same(&parent.operator_id(), &child.operator_id());
    let is_vague = takes_any || (child.needs_parent && child.operator.is_some());
    let is_a_failure = parent.severity > Severity::Info && (child.may_pass || child.needs_parent || !parent.may_pass);
    (is_vague && is_its_own && is_a_failure && !parent.needs_parent && can_explain(parent, child))
        .then_some(Tie::VagueSymptom)
}

fn is_one_of(suspect: &Suspect, id: &str) -> bool {
    match id {
        ANY_PLAN_FAILURE => suspect.stops_plan() && suspect.severity > Severity::Info,
        ANY_POD_FAILURE => is_pod_trouble(suspect),
        _ => suspect.rule.id == id,
    }
}

pub fn is_pod_trouble(suspect: &Suspect) -> bool {
    matches!(suspect.site, Site::Pod)
}

/// Whether the two share the objects through which one could lead to the other.
fn can_explain(cause: &Suspect, effect: &Suspect) -> bool {
    if is_pod_trouble(cause) && !effect.depends_on.is_empty() && !cause.is_loose {
        return !effect.depends_on.is_disjoint(&cause.anchors);
    }
    let are_apart = |kind: &&str| {
        let has = |suspect: &Suspect| suspect.anchors.iter().any(|anchor| anchor.kind == *kind);
        has(cause) && has(effect) && !cause.anchors.intersection(&effect.anchors).any(|anchor| anchor.kind == *kind)
    };
    if ["Pod", "CustomResourceDefinition"].iter().any(are_apart) {
        return false;
    }
    let victim = effect.operator_id();
    cause.affected.iter().any(|id| effect.operator.is_some() && is_same(id, &victim))
        || !cause.anchors.is_disjoint(&effect.anchors)
        || ((cause.is_loose || effect.is_loose) && is_same(&cause.operator_id(), &victim))
}

/// What a paste does not tell cannot tell two operators apart.
fn is_same(a: &OperatorId, b: &OperatorId) -> bool {
    let agree = |a: &str, b: &str| a == b || a.is_empty() || b.is_empty();
    agree(&a.namespace, &b.namespace) && agree(&a.package, &b.package)
}
