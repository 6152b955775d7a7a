//! One failure shows in many places: a plan and its Subscription, each replica's log, each line of a paste.

use std::cmp::Reverse;

use super::neighbours::Problems;
use super::problem::Problem;
use super::sighting::Sighting;
use crate::model::Kind;
use crate::model::objects::{ObjectRef, may_agree};
use crate::rules::Fact;

/// Folds the sightings of one failure into the gravest and surest of them.
pub fn merge(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.sort_by_cached_key(|it| {
        Reverse((it.seen.severity, it.confidence, it.seen.subject().is_some(), it.seen.stops_plan()))
    });
    let mut merged = Problems::default();
    // A subject is filled in from a template, which costs too much to do for each pair.
    let mut subjects: Vec<Option<ObjectRef>> = Vec::new();
    for problem in problems {
        let subject = problem.seen.subject();
        let is_same = |&index: &usize| are_one((&merged.list[index].seen, &subjects[index]), (&problem.seen, &subject));
        match merged.near(&problem.seen).into_iter().find(is_same) {
            Some(index) => {
                absorb(&mut merged.list[index], problem);
                subjects[index] = merged.list[index].seen.subject();
            }
            None => {
                merged.push(problem);
                subjects.push(subject);
            }
        }
    }
    merged.into_list()
}

type WithSubject<'s> = (&'s Sighting<'s>, &'s Option<ObjectRef>);

fn are_one((one, ones_subject): WithSubject, (other, others_subject): WithSubject) -> bool {
    if one.rule.id != other.rule.id {
        return false;
    }
    let agree_on = |fact: Fact| may_agree(one.fact(fact), other.fact(fact));
    let same_operator = || [Fact::Namespace, Fact::Operator, Fact::Extension].into_iter().all(agree_on);
    match (ones_subject, others_subject) {
        (Some(a), Some(b)) if a.kind == Kind::Pod.name() && one.operator.is_some() && other.operator.is_some() => {
            b.kind == a.kind && same_operator()
        }
        (Some(a), Some(b)) => a.kind == b.kind && a.name == b.name && may_agree(&a.namespace, &b.namespace),
        _ => {
            same_operator()
                && [Fact::Kind, Fact::Webhook, Fact::Image, Fact::Csv, Fact::Package].into_iter().all(agree_on)
        }
    }
}

fn absorb<'a>(problem: &mut Problem<'a>, Problem { seen: other, confidence, wording, cure, .. }: Problem<'a>) {
    let seen = &mut problem.seen;
    seen.facts.fill_from(&other.facts);
    if other.stops_plan() && !seen.stops_plan() {
        seen.site = other.site;
    }
    seen.operator = seen.operator.or(other.operator);
    seen.affected.extend(other.affected);
    seen.ties.is_secondary &= other.ties.is_secondary;
    seen.ties.may_pass &= other.ties.may_pass;
    seen.ties.anchors.extend(other.ties.anchors);
    seen.ties.depends_on.extend(other.ties.depends_on);
    for evidence in other.evidence {
        match seen.evidence.iter_mut().find(|known| known.text == evidence.text) {
            Some(known) => known.count = known.count.max(evidence.count),
            None => seen.evidence.push(evidence),
        }
    }
    // A doubtful sighting must not add steps to a fix that will be run.
    if (other.severity, confidence) != (seen.severity, problem.confidence) {
        return;
    }
    if let Some((fact, more)) = wording.tally {
        let (_, values) = problem.wording.tally.get_or_insert((fact, Vec::new()));
        let new: Vec<_> = more.into_iter().filter(|value| !values.contains(value)).collect();
        values.extend(new);
    }
    wording.notes.into_iter().for_each(|note| problem.wording.note(note));
    if let (Some(own), Some(more)) = (&mut problem.cure.repairs, cure.repairs) {
        more.into_iter().for_each(|repair| repair.add_to(own));
    }
}
