//! Reads documents into typed objects the forgiving way.
//!
//! `oc describe` prints every scalar as text and marks no lists, YAML turns `4.9` and `True` into a number and a
//! boolean, and Go writes `null` for anything empty. So each value is coerced to the type that its field asks for.

use jiff::Timestamp;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Map, Value};

pub fn from_value<T: DeserializeOwned>(document: Value) -> Result<T, Error> {
    T::deserialize(Lenient(document))
}

/// A time, or nothing where the text is not one, as with `<nil>`.
pub fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.and_then(|text| text.parse().ok()))
}

struct Lenient(Value);

impl Lenient {
    fn into_text(self) -> String {
        match self.0 {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }
}

impl IntoDeserializer<'_, Error> for Lenient {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(self.into_text())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.into_text().eq_ignore_ascii_case("true"))
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i64(self.into_text().parse().unwrap_or_default())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = match self.0 {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            single => vec![single],
        };
        visitor.visit_seq(SeqDeserializer::new(items.into_iter().map(Lenient)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let fields = if let Value::Object(fields) = self.0 { fields } else { Map::new() };
        visitor.visit_map(MapDeserializer::new(fields.into_iter().map(|(key, value)| (key, Lenient(value)))))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.into_text().into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        identifier
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::objects::{InstallPlan, PlanPhase, Subscription};

    #[test]
    fn values_take_the_type_of_their_field() {
        let plan: InstallPlan = from_value(json!({
            "metadata": {"name": 7, "labels": null, "creationTimestamp": "<nil>"},
            "spec": {"approved": "true", "clusterServiceVersionNames": "one.v1"},
            "status": {"phase": "Failed", "conditions": {"type": "Installed", "status": false}},
        }))
        .unwrap();
        assert_eq!(plan.metadata.name, "7");
        assert_eq!(plan.metadata.creation_timestamp, None);
        assert!(plan.spec.approved);
        assert_eq!(plan.spec.cluster_service_version_names, ["one.v1"]);
        assert_eq!(plan.status.phase, PlanPhase::Failed);
        assert!(plan.status.conditions[0].is_false());
    }

    #[test]
    fn a_scalar_in_place_of_an_object_is_an_empty_object() {
        let subscription: Subscription = from_value(json!({"spec": {"channel": 4.9}, "status": "<none>"})).unwrap();
        assert_eq!(subscription.spec.channel, "4.9");
        assert!(subscription.status.conditions.is_empty());
    }
}
