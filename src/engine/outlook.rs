//! What changes in a report when it is about a candidate: it is a forecast, and its fixes start no upgrade.

use super::assessment::Cure;
use super::context::Context;
use super::link::Tree;
use super::problem::Problem;
use super::sighting::Site;
use crate::model::gains::Gains;
use crate::model::operator::Operator;
use crate::repair::Repair;
use crate::report::{Forecast, Olm, Outcome};
use crate::rules::{Blocks, Risk, Severity};

/// A failure that the operator has already is named, but is repaired by itself.
pub fn set_aside_the_present(cx: &Context, trees: &mut Vec<Tree>) {
    if cx.options.candidate.is_none() {
        return;
    }
    let upgraded: Vec<_> = cx.upgraded_by_candidate().map(|operator| &operator.id).collect();
    trees.retain(|Tree { problem, .. }| {
        let is_failing =
            problem.seen.severity == Severity::Error && upgraded.iter().any(|id| problem.seen.affected.contains(id));
        problem.seen.is_of_candidate() || is_failing
    });
    for Tree { problem, causes, .. } in trees.iter_mut().filter(|tree| !tree.problem.seen.is_of_candidate()) {
        // OLM upgrades an operator whatever it logs, and that is often the cure.
        let is_in_the_way = problem.seen.rule.blocks != Blocks::Nothing
            && !matches!(problem.seen.site, Site::Log(_) | Site::Operand(_));
        let advice = if is_in_the_way {
            "It fails already. Diagnose it without --to, and repair that first"
        } else {
            "Diagnose it without --to; this does not stop the upgrade"
        };
        let first = Repair::by_hand(Risk::Safe, advice);
        problem.seen.severity = if is_in_the_way { Severity::Error } else { Severity::Info };
        problem.cure = Cure { repairs: Some(vec![first]), ..Cure::default() };
        problem.seen.site = Site::Candidate;
        causes.clear();
    }
}

pub fn forecasts(cx: &Context, problems: &[&Problem]) -> Vec<Forecast> {
    let Some((bundle, new)) = cx.options.candidate.and_then(|bundle| Some((bundle, bundle.csv()?))) else {
        return Vec::new();
    };
    let forecast = |operator: &Operator| {
        let own = problems.iter().map(|problem| &problem.seen).filter(|seen| seen.affected.contains(&operator.id));
        let old = cx.imagined_from().and_then(|it| it.csv()).or(operator.installed_csv());
        // OLM v1 keeps no CSV to compare with, and a paste may have only its name.
        let is_comparable = old.map_or(operator.extension.is_none(), |it| !it.spec.install.spec.deployments.is_empty());
        Forecast {
            namespace: Some(operator.id.namespace.clone()).filter(|it| !it.is_empty()),
            operator: operator.id.package.clone(),
            from: operator.installed_version().map(str::to_owned),
            to: new.version().to_owned(),
            olm: Olm::of(operator),
            outcome: Outcome::of(own.map(|seen| seen.severity).max()),
            gains: is_comparable.then(|| Gains::between(old, cx.imagined_from(), new, bundle)),
        }
    };
    cx.upgraded_by_candidate().map(forecast).collect()
}
