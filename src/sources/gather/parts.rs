//! Puts together the parts of one object that an input shows in several places, such as a table and `oc describe`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::Kind;
use crate::model::source::Source;
use crate::sources::documents::fields::{merge, text_at};

#[derive(Default)]
pub struct Parts {
    /// By kind and name, then by namespace.
    named: BTreeMap<(Kind, String), BTreeMap<String, Part>>,
    /// Those that a name does not identify.
    separate: Vec<Part>,
}

pub struct Part {
    pub kind: Kind,
    pub document: Value,
    pub source: Source,
}

impl Parts {
    pub fn add(&mut self, kind: Kind, document: Value, source: Source) {
        let [name, namespace] = ["/metadata/name", "/metadata/namespace"].map(|at| text_at(&document, at).to_owned());
        let mut part = Part { kind, document, source };
        if name.is_empty() || kind == Kind::PackageManifest {
            return self.separate.push(part);
        }
        let namesakes = self.named.entry((kind, name)).or_default();
        // A part that tells no namespace is taken for the only other object of its name.
        let earlier = match namesakes.first_key_value() {
            Some((other, _)) if namesakes.len() == 1 && (other.is_empty() || namespace.is_empty()) => other.clone(),
            _ => namespace,
        };
        if let Some(earlier) = namesakes.remove(&earlier) {
            part = if part.lies_under(&earlier) { earlier.over(part) } else { part.over(earlier) };
        }
        namesakes.insert(text_at(&part.document, "/metadata/namespace").to_owned(), part);
    }

    pub fn into_parts(self) -> impl Iterator<Item = Part> {
        self.named.into_values().flat_map(BTreeMap::into_values).chain(self.separate)
    }
}

impl Part {
    /// The part that comes later in the input is taken for the newer, unless the two say otherwise.
    fn lies_under(&self, earlier: &Part) -> bool {
        let is_older = self.revision().zip(earlier.revision()).is_some_and(|(own, other)| own < other);
        is_older || (earlier.source.is_observed() && !self.source.is_observed())
    }

    fn over(self, mut older: Part) -> Part {
        let phases = [&older, &self].map(|it| text_at(&it.document, "/status/phase"));
        let has_moved_on =
            older.revision().is_some() && older.revision() < self.revision() && self.document["status"].is_object();
        if has_moved_on || (phases[0] != phases[1] && !phases.contains(&"")) {
            older.document["status"].take();
        }
        merge(&mut older.document, self.document);
        Part { document: older.document, ..self }
    }

    fn revision(&self) -> Option<u64> {
        text_at(&self.document, "/metadata/resourceVersion").parse().ok()
    }
}
