//! How many objects are kept. A flood of one kind must not crowd out the few that tell the story.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::sources::documents::fields::{kind_of, text_at};
use crate::sources::limits::{CUSTOM_OBJECTS, OBJECTS};

/// Past the limit, a kind that has fewer than this still gets room, until the total is a quarter over.
const RESERVED_FOR_EACH_KIND: usize = 500;

#[derive(Default)]
pub struct Room {
    /// How many of each kind have been offered.
    offered: BTreeMap<String, Offered>,
    known: usize,
    custom: usize,
    /// OLM's own kinds, which have the same room again to themselves.
    olm: usize,
}

#[derive(Default)]
struct Offered {
    count: usize,
    was_refused: bool,
}

impl Room {
    /// Takes room for an object. The first refusal of each kind says what is left out.
    pub fn take(&mut self, document: &Value) -> Result<(), Option<String>> {
        let (total, limit) = match kind_of(document) {
            Some(kind) if kind.is_olms() => (&mut self.olm, OBJECTS),
            Some(_) => (&mut self.known, OBJECTS),
            None => (&mut self.custom, CUSTOM_OBJECTS),
        };
        let kind = text_at(document, "/kind");
        let offered = self.offered.entry(kind.to_owned()).or_default();
        offered.count += 1;
        if *total < limit || (offered.count <= RESERVED_FOR_EACH_KIND && *total < limit + limit / 4) {
            *total += 1;
            return Ok(());
        }
        let is_first = !std::mem::replace(&mut offered.was_refused, true);
        Err(is_first.then(|| format!("{kind} objects after the first {}", offered.count - 1)))
    }
}
