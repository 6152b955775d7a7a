//! Puts together the parts of one object that an input shows in several places, such as a table and `oc describe`.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::intake::text_at;
use crate::snapshot::Kind;

#[derive(Default)]
pub struct Parts {
    /// By kind and name, then by namespace.
    named: BTreeMap<(Kind, String), BTreeMap<String, Value>>,
    nameless: Vec<(Kind, Value)>,
}

impl Parts {
    pub fn add(&mut self, kind: Kind, part: Value) {
        let [name, namespace] = ["/metadata/name", "/metadata/namespace"].map(|at| text_at(&part, at).to_owned());
        if name.is_empty() {
            return self.nameless.push((kind, part));
        }
        let namesakes = self.named.entry((kind, name)).or_default();
        // A part that tells no namespace is taken for the only other object of its name.
        let earlier = match namesakes.first_key_value() {
            Some((other, _)) if namesakes.len() == 1 && (other.is_empty() || namespace.is_empty()) => other.clone(),
            _ => namespace,
        };
        let mut object = namesakes.remove(&earlier).unwrap_or_default();
        let phases = [&object, &part].map(|it| text_at(it, "/status/phase"));
        if phases[0] != phases[1] && !phases.contains(&"") {
            object["status"].take();
        }
        merge(&mut object, part);
        namesakes.insert(text_at(&object, "/metadata/namespace").to_owned(), object);
    }

    pub fn into_documents(self) -> impl Iterator<Item = (Kind, Value)> {
        let named = self.named.into_iter().flat_map(|((kind, _), all)| all.into_values().map(move |it| (kind, it)));
        named.chain(self.nameless)
    }
}

/// Lays later fields over earlier ones. Of two lists the fuller is kept, as a table row shows less than the object.
pub fn merge(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Object(fields), Value::Object(later)) => {
            for (key, value) in later {
                merge(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        (_, Value::Null) => {}
        (Value::Array(earlier), Value::Array(later)) if later.len() <= 1 && size(&later) < size(earlier) => {}
        (earlier, later) => *earlier = later,
    }
}

fn size(list: &[Value]) -> (usize, usize) {
    (list.len(), list.first().and_then(Value::as_object).map_or(0, Map::len))
}
