//! Runs every family over the snapshot, and each sighting past its rule's check.

use std::collections::BTreeSet;

use super::assessment::Verdict;
use super::context::Context;
use super::family::Family;
use super::logged;
use super::neighbours::Problems;
use super::problem::Problem;
use super::sighting::Sighting;
use crate::report::Confidence;
use crate::rules::Severity;

/// Two rules may each defer to the other, so a sighting changes hands only so often.
const MAX_HAND_OVERS: usize = 3;

pub fn problems<'a>(cx: &Context<'a>, families: &[Family]) -> Vec<Problem<'a>> {
    let present = || families.iter().filter(|_| !cx.options.only_foresees);
    let read = present().flat_map(|family| family.readers).flat_map(|reader| reader(cx));
    let matched = read.chain(logged::messages(cx)).flat_map(|message| message.sightings(cx)).map(Problem::from);
    let detectors =
        present().flat_map(|family| family.detectors).chain(families.iter().flat_map(|family| family.forecasters));
    let mut problems = Problems::default();
    let sighted = matched.chain(detectors.flat_map(|detector| detector(cx)));
    sighted.filter_map(|it| checked(cx, families, it)).for_each(|it| problems.push(it));
    for detector in present().flat_map(|family| family.second_pass) {
        let found = detector(cx, &problems);
        found.into_iter().filter_map(|it| checked(cx, families, it)).for_each(|it| problems.push(it));
    }
    // What befell a pod matters only if it is an operator's, or if some failure depends on it.
    let wanted: BTreeSet<_> = problems.all().flat_map(|seen| seen.ties.depends_on.clone()).collect();
    let is_bystander =
        |seen: &Sighting| seen.ties.is_secondary && seen.is_pod_trouble() && seen.ties.anchors.is_disjoint(&wanted);
    problems.into_list().into_iter().filter(|problem| !is_bystander(&problem.seen)).collect()
}

fn checked<'a>(cx: &Context<'a>, families: &[Family], mut problem: Problem<'a>) -> Option<Problem<'a>> {
    for _ in 0..MAX_HAND_OVERS {
        let mut checks = families.iter().flat_map(|family| family.checks);
        let Some((_, check)) = checks.find(|(id, _)| problem.seen.rule.is(*id) && !problem.is_final) else { break };
        let seen = &mut problem.seen;
        let other = match check(cx, seen) {
            Verdict::Stands(assessment) => return Some(weighed(Problem::new(problem.seen, *assessment))),
            Verdict::Over => return None,
            Verdict::Mistaken => seen.fallback.take().filter(|fallback| !seen.rule.is(*fallback))?,
            Verdict::Instead(other, facts) => {
                seen.facts.overlay(facts);
                other
            }
        };
        seen.rule = cx.rule(other);
        seen.severity = seen.severity.min(seen.rule.severity);
    }
    Some(weighed(problem))
}

/// An error that a log no longer repeats counts only as far as the objects bear it out.
fn weighed(mut problem: Problem) -> Problem {
    if problem.seen.has_stopped {
        let at_most = if problem.confidence == Confidence::Confirmed { Severity::Warning } else { Severity::Info };
        problem.seen.severity = problem.seen.severity.min(at_most);
        problem.wording.note("The error has not come back in the log for a good while.");
    }
    problem
}
