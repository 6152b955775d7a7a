//! The schema of a CRD's version, and what the API server keeps of an object under it.

use std::collections::BTreeMap;

use serde_json::{Number, Value};

/// The API server keeps these of any object, whatever its schema says.
const IMPLIED_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

records! {
    /// The part of OpenAPI that decides which fields are kept and which values are refused.
    pub struct Schema {
        #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
        pub kind: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        pub title: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        pub format: String,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub nullable: bool,
        /// Boxed, since a tree's nodes are mostly empty.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub properties: BTreeMap<String, Box<Schema>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub items: Option<Box<Schema>>,
        /// A boolean here reads as a schema that allows anything.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub additional_properties: Option<Box<Schema>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub required: Vec<String>,
        #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
        pub allowed: Vec<Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub default: Option<Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pattern: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub minimum: Option<Number>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub maximum: Option<Number>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub exclusive_minimum: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub exclusive_maximum: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub multiple_of: Option<Number>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub min_length: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_length: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub min_items: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_items: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub min_properties: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_properties: Option<i64>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub all_of: Vec<Schema>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub any_of: Vec<Schema>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub one_of: Vec<Schema>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub not: Option<Box<Schema>>,
        #[serde(rename = "x-kubernetes-preserve-unknown-fields", skip_serializing_if = "std::ops::Not::not")]
        pub keeps_unknown_fields: bool,
        #[serde(rename = "x-kubernetes-int-or-string", skip_serializing_if = "std::ops::Not::not")]
        pub is_int_or_string: bool,
        #[serde(rename = "x-kubernetes-embedded-resource", skip_serializing_if = "std::ops::Not::not")]
        pub is_embedded_resource: bool,
        /// These four refuse nothing in OLM v0's check, but OLM v1 refuses any change to them.
        #[serde(rename = "x-kubernetes-validations", skip_serializing_if = "Vec::is_empty")]
        pub cel_rules: Vec<Value>,
        #[serde(rename = "x-kubernetes-list-type", skip_serializing_if = "String::is_empty")]
        pub list_type: String,
        #[serde(rename = "x-kubernetes-list-map-keys", skip_serializing_if = "Vec::is_empty")]
        pub list_map_keys: Vec<String>,
        #[serde(rename = "x-kubernetes-map-type", skip_serializing_if = "String::is_empty")]
        pub map_type: String,
    }
}

impl Schema {
    pub fn field(&self, name: &str) -> Option<&Schema> {
        self.properties.get(name).or(self.additional_properties.as_ref()).map(Box::as_ref)
    }

    /// The schema of a field such as `spec.ports[0].name`.
    pub fn at(&self, path: &str) -> Option<&Schema> {
        path.split('.').filter(|part| !part.is_empty()).try_fold(self, |schema, part| {
            let (name, index) = part.split_once('[').map_or((part, None), |(name, index)| (name, Some(index)));
            let field = schema.field(name)?;
            if index.is_some() {
                field.items.as_deref().or(field.additional_properties.as_deref())
            } else {
                Some(field)
            }
        })
    }

    /// Whether a field survives being stored.
    pub fn keeps(&self, path: &str) -> bool {
        let mut parents = path.rmatch_indices('.').map(|(end, _)| &path[..end]).chain([""]);
        self.at(path).is_some() || parents.find_map(|parent| self.at(parent)).is_some_and(|it| it.keeps_unknown_fields)
    }

    /// Each schema within it, and itself, by its path: `spec.ports[]`, `spec.labels.*`.
    pub fn flattened(&self) -> BTreeMap<String, &Schema> {
        let (mut all, mut pending) = (BTreeMap::new(), vec![(String::new(), self)]);
        while let Some((path, schema)) = pending.pop() {
            let below = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
            pending.extend(schema.properties.iter().map(|(name, field)| (below(name), &**field)));
            pending.extend(schema.additional_properties.as_deref().map(|values| (below("*"), values)));
            pending.extend(schema.items.as_deref().map(|items| (format!("{path}[]"), items)));
            all.insert(path, schema);
        }
        all
    }

    /// An object as the API server stores it: with its defaults, and without unknown fields and nulls.
    pub fn admitted(&self, object: &Value) -> Value {
        let mut admitted = self.pruned(object);
        self.fill_in(&mut admitted);
        admitted
    }

    fn fill_in(&self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|name, value| !value.is_null() || self.field(name).is_none_or(|it| it.nullable));
                for (name, default) in
                    self.properties.iter().filter_map(|(name, it)| Some((name, it.default.as_ref()?)))
                {
                    fields.entry(name).or_insert_with(|| default.clone());
                }
                fields.iter_mut().for_each(|(name, value)| self.field(name).iter().for_each(|it| it.fill_in(value)));
            }
            Value::Array(items) => {
                self.items.iter().for_each(|schema| items.iter_mut().for_each(|it| schema.fill_in(it)))
            }
            _ => {}
        }
    }

    /// An object without the fields that this schema does not know.
    pub fn pruned(&self, object: &Value) -> Value {
        let mut pruned = object.clone();
        self.prune(&mut pruned, true);
        pruned
    }

    fn prune(&self, value: &mut Value, is_resource: bool) {
        match value {
            Value::Object(fields) => fields.retain(|name, value| {
                if (is_resource || self.is_embedded_resource) && IMPLIED_FIELDS.contains(&name.as_str()) {
                    return true;
                }
                self.field(name).inspect(|schema| schema.prune(value, false)).is_some() || self.keeps_unknown_fields
            }),
            Value::Array(items) if !self.keeps_unknown_fields => {
                self.items.iter().for_each(|schema| items.iter_mut().for_each(|item| schema.prune(item, false)));
            }
            _ => {}
        }
    }
}
