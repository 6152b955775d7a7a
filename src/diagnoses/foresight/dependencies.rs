//! What the new release needs other operators to provide. A plan exists only if OLM has found all of it.

use super::proposal::{Proposal, Stage, advising};
use crate::diagnoses::prelude::*;
use crate::model::bundle::{Api, Dependency};
use crate::model::catalog::SkipRange;
use crate::model::version;

pub fn foresee<'a>(proposal: &Proposal<'_, 'a>) -> Vec<Problem<'a>> {
    if proposal.plan.is_some() || proposal.is_under_v1() {
        return Vec::new();
    }
    let before = proposal.cx.imagined_from().map(Bundle::dependencies).unwrap_or_default();
    let new =
        proposal.bundle.dependencies().into_iter().filter(|it| !before.contains(it) && !is_installed(proposal, it));
    let (unknowable, lacking): (Vec<_>, Vec<_>) = new.partition(|it| matches!(it, Dependency::Other(_)));
    unknowable.iter().for_each(|it| proposal.cannot_judge(format!("whether any catalog has {it}")));
    Vec::from_iter(unprovided(proposal, lacking))
}

/// Only a CSV in the same namespace counts, and not a bare CRD or a copy.
fn is_installed(proposal: &Proposal, dependency: &Dependency) -> bool {
    let mut others = proposal.cx.operators_in(proposal.namespace()).iter().filter(|it| it.id != proposal.operator.id);
    match dependency {
        Dependency::Api(api) => {
            let csvs = others.flat_map(|it| it.csvs.iter().copied()).chain(proposal.bundle.csvs());
            csvs.flat_map(Api::provided_by).any(|provided| provided == *api)
        }
        Dependency::Package { name, range } => {
            let fits = |version: &str| {
                version::parse(version).zip(SkipRange::parse(range)).is_some_and(|(it, range)| range.holds(&it))
            };
            others.any(|it| it.id.package == *name && it.installed_version().is_some_and(fits))
        }
        Dependency::Other(_) => false,
    }
}

fn unprovided<'a>(proposal: &Proposal<'_, 'a>, mut lacking: Vec<Dependency>) -> Option<Problem<'a>> {
    let catalogs = proposal.cx.options.catalogs;
    lacking.retain(|dependency| !catalogs.provide(dependency));
    let needs = Some(words::list(&lacking)).filter(|needs| !needs.is_empty())?;
    let seen = proposal.sight(rule::DEPENDENCY_MISSING, Stage::Plan, "").with(Fact::Needs, &needs);
    let seen = seen.showing(proposal.source(), format!("requires {needs}"));
    let mut found = advising(Risk::Upgrade, format!("Add a catalog that offers {needs}"));
    found.explain("OLM then stays on the installed release and says AtLatestKnown, with no plan and no condition.");
    Some(match catalogs.is_empty() {
        true => proposal.may_fail(
            seen,
            &format!("it now needs {needs}"),
            "whether a catalog that the namespace can see offers that",
            found,
        ),
        false => proposal.fails(seen, &format!("it needs {needs}, which no catalog in view offers"), found),
    })
}
