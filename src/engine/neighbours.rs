//! A list of problems that finds the few which one may have to do with, so that a thousand are not compared in pairs.

use std::collections::{BTreeMap, BTreeSet};

use super::problem::Problem;
use super::sighting::Sighting;
use crate::model::Kind;
use crate::model::objects::ObjectRef;
use crate::model::operator::Operator;

#[derive(Default)]
pub struct Problems<'a> {
    pub(super) list: Vec<Problem<'a>>,
    /// Positions in the list, by the namespaces and objects that they touch.
    by_place: BTreeMap<ObjectRef, Vec<usize>>,
    /// Those that nothing places, and that may be about anything.
    unplaced: Vec<usize>,
}

impl<'a> Problems<'a> {
    pub(super) fn push(&mut self, problem: Problem<'a>) {
        let index = self.list.len();
        match places(&problem.seen) {
            Some(places) => places.into_iter().for_each(|place| self.by_place.entry(place).or_default().push(index)),
            None => self.unplaced.push(index),
        }
        self.list.push(problem);
    }

    pub(super) fn into_list(self) -> Vec<Problem<'a>> {
        self.list
    }

    pub(super) fn near(&self, seen: &Sighting) -> BTreeSet<usize> {
        places(seen).map_or_else(|| (0..self.list.len()).collect(), |places| self.at(places))
    }

    pub fn all(&self) -> impl Iterator<Item = &Sighting<'a>> {
        self.list.iter().map(|problem| &problem.seen)
    }

    /// A symptom of the operator's own upgrade explains nothing, but one of a neighbour's does explain why it waits.
    pub fn bearing_on(&self, operator: &Operator) -> Vec<&Sighting<'a>> {
        let bears_on_it = |seen: &&Sighting| {
            let is_a_neighbours = seen.operator.is_some_and(|other| other.id != operator.id);
            (seen.is_loose || seen.affected.contains(&operator.id)) && (!seen.ties.is_secondary || is_a_neighbours)
        };
        let near = self.at([namespace(&operator.id.namespace)]).into_iter();
        near.map(|index| &self.list[index].seen).filter(bears_on_it).collect()
    }

    fn at(&self, places: impl IntoIterator<Item = ObjectRef>) -> BTreeSet<usize> {
        let placed = places.into_iter().filter_map(|place| self.by_place.get(&place)).flatten();
        placed.chain(&self.unplaced).copied().collect()
    }
}

fn places(seen: &Sighting) -> Option<BTreeSet<ObjectRef>> {
    if seen.is_loose || seen.namespace().is_empty() {
        return None;
    }
    let namespaces = seen.affected.iter().map(|id| id.namespace.as_str()).chain([seen.namespace()]);
    let objects = seen.ties.anchors.iter().chain(&seen.ties.depends_on).cloned().chain(seen.subject());
    Some(namespaces.map(namespace).chain(objects).collect())
}

fn namespace(name: &str) -> ObjectRef {
    ObjectRef::new(Kind::Namespace.name(), "", name)
}
