//! What changes in a report when it is about a candidate: it is a forecast, and its fixes start no upgrade.

use super::assessment::Cure;
use super::context::Context;
use super::link::Tree;
use super::sighting::Site;
use crate::model::gains::Gains;
use crate::model::operator::Operator;
use crate::repair::Repair;
use crate::report::{Forecast, Olm, Outcome};
use crate::rules::{Risk, Severity};

/// A failure that the operator has already is named, since it stands in the way, but is repaired by itself.
pub fn set_aside_the_present(cx: &Context, trees: &mut Vec<Tree>) {
    if cx.options.candidate.is_none() {
        return;
    }
    let upgraded: Vec<_> = cx.upgraded_by_candidate().map(|operator| &operator.id).collect();
    trees.retain(|Tree { problem, .. }| {
        let is_in_the_way =
            problem.seen.severity == Severity::Error && upgraded.iter().any(|id| problem.seen.affected.contains(id));
        problem.seen.is_of_candidate() || is_in_the_way
    });
    for Tree { problem, causes, .. } in trees.iter_mut().filter(|tree| !tree.problem.seen.is_of_candidate()) {
        let first = Repair::by_hand(Risk::Safe, "It fails already. Diagnose it without --to, and repair that first");
        problem.cure = Cure { repairs: Some(vec![first]), ..Cure::default() };
        problem.seen.site = Site::Candidate;
        causes.clear();
    }
}

pub fn forecasts(cx: &Context, trees: &[Tree]) -> Vec<Forecast> {
    let Some((bundle, new)) = cx.options.candidate.and_then(|bundle| Some((bundle, bundle.csv()?))) else {
        return Vec::new();
    };
    let forecast = |operator: &Operator| {
        let own = trees.iter().map(|tree| &tree.problem.seen).filter(|seen| seen.affected.contains(&operator.id));
        let old = cx.imagined_from().and_then(|it| it.csv()).or(operator.installed_csv());
        // OLM v1 keeps no CSV to compare with.
        let is_comparable = old.is_some() || operator.extension.is_none();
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
