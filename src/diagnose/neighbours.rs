//! Finds the few suspects that one may have to do with, so that a thousand failures are not compared pair by pair.

use std::collections::{BTreeMap, BTreeSet};

use super::suspect::Suspect;
use crate::snapshot::objects::ObjectRef;

/// The positions of suspects in a list, by the namespaces and objects that they touch.
#[derive(Default)]
pub struct Neighbours {
    by_place: BTreeMap<ObjectRef, Vec<usize>>,
    /// Those that nothing places, and that may be about anything.
    unplaced: Vec<usize>,
    total: usize,
}

impl Neighbours {
    pub fn among(suspects: &[Suspect]) -> Neighbours {
        let mut neighbours = Neighbours::default();
        suspects.iter().enumerate().for_each(|(index, suspect)| neighbours.add(index, suspect));
        neighbours
    }

    pub fn add(&mut self, index: usize, suspect: &Suspect) {
        self.total = self.total.max(index + 1);
        match places(suspect) {
            Some(places) => places.into_iter().for_each(|place| self.by_place.entry(place).or_default().push(index)),
            None => self.unplaced.push(index),
        }
    }

    pub fn of(&self, suspect: &Suspect) -> BTreeSet<usize> {
        places(suspect).map_or_else(|| (0..self.total).collect(), |places| self.at(places))
    }

    pub fn in_namespace(&self, name: &str) -> BTreeSet<usize> {
        self.at([namespace(name)])
    }

    fn at(&self, places: impl IntoIterator<Item = ObjectRef>) -> BTreeSet<usize> {
        let placed = places.into_iter().filter_map(|place| self.by_place.get(&place)).flatten();
        placed.chain(&self.unplaced).copied().collect()
    }
}

fn places(suspect: &Suspect) -> Option<BTreeSet<ObjectRef>> {
    if suspect.is_loose || suspect.namespace().is_empty() {
        return None;
    }
    let namespaces = suspect.affected.iter().map(|id| id.namespace.as_str()).chain([suspect.namespace()]);
    let objects = suspect.anchors.iter().chain(&suspect.depends_on).cloned().chain(suspect.subject());
    Some(namespaces.map(namespace).chain(objects).collect())
}

fn namespace(name: &str) -> ObjectRef {
    ObjectRef::new("Namespace", "", name)
}
