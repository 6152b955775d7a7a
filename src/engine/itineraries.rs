//! Sets each chosen operator on its way.

use std::collections::BTreeMap;

use super::assessment::Escape;
use super::context::Context;
use super::link::Tree;
use crate::model::catalog::{Goal, Itinerary, Traveller};
use crate::model::operator::{Operator, OperatorId};

/// A goal applies to the operators whose package has it. If none has, it applies to all, so that each says why not.
pub fn plan(cx: &Context) -> BTreeMap<OperatorId, Itinerary> {
    let (goal, chosen) =
        (cx.options.goal, cx.chosen().filter(|_| !cx.options.only_foresees && cx.options.candidate.is_none()));
    let start = |operator: &Operator| Some((operator.id.clone(), Traveller::of(operator, cx.package_of(operator)?)?));
    let travellers: Vec<_> = chosen.filter_map(start).collect();
    let is_offered = travellers.iter().any(|(_, traveller)| goal.is_offered_to(traveller));
    let set_out = |(id, traveller): (OperatorId, Traveller)| {
        let applies = !is_offered || goal.is_offered_to(&traveller);
        (id, Itinerary::new(traveller, if applies { goal.clone() } else { Goal::default() }))
    };
    travellers.into_iter().map(set_out).collect()
}

/// An operator that must leave its channel for the cluster's sake is shown that way instead.
pub fn divert(itineraries: &mut BTreeMap<OperatorId, Itinerary>, trees: &[Tree]) {
    for Tree { problem, .. } in trees {
        let Some(Escape::Through(hops)) = &problem.cure.escape else { continue };
        let Some(itinerary) = itineraries.get_mut(&problem.seen.operator_id()).filter(|it| !it.goal.is_named()) else {
            continue;
        };
        if hops.last().is_some_and(|last| itinerary.hops.iter().all(|hop| hop.release.name != last.release.name)) {
            (itinerary.hops, itinerary.obstacle) = (hops.clone(), None);
        }
    }
}
