//! Turns Kubernetes' dialect of OpenAPI into plain JSON Schema.

use std::collections::BTreeSet;

use serde_json::{Map, Number, Value, json};

use super::{formats, patterns};
use crate::model::objects::Schema;

/// What to make of a value that cannot be judged.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    Passes,
    Fails,
}

/// Only as much of the schema as these values reach: most of a large CRD describes fields that nobody sets.
pub fn to_json_schema(schema: &Schema, values: &[&Value], doubt: Doubt) -> Value {
    if values.is_empty() {
        return true.into();
    }
    let keywords =
        [own(schema), of_numbers(schema, doubt), of_strings(schema, doubt), of_contents(schema, values, doubt)];
    let keywords = keywords.into_iter().chain([alternatives(schema, values, doubt)]).flatten();
    keywords.filter(|(_, value)| !value.is_null()).collect()
}

type Keywords = Vec<(&'static str, Value)>;

fn own(schema: &Schema) -> Keywords {
    let mut types = match schema.kind.as_str() {
        _ if schema.is_int_or_string => vec!["integer", "string"],
        "" => Vec::new(),
        // Kubernetes lets a list pass for a string that has a format.
        "string" if formats::known(&schema.format).is_some() => vec!["string", "array"],
        kind => vec![kind],
    };
    types.extend((schema.nullable && !types.is_empty()).then_some("null"));
    let mut allowed: Vec<&Value> = Vec::new();
    for value in schema.allowed.iter().filter(|value| !value.is_null()) {
        if !allowed.contains(&value) {
            allowed.push(value);
        }
    }
    vec![("type", unless_empty(types)), ("enum", unless_empty(allowed))]
}

fn of_numbers(schema: &Schema, doubt: Doubt) -> Keywords {
    // Only some releases of Kubernetes hold an integer to its format.
    let is_narrow = schema.kind == "integer" && schema.format == "int32" && doubt == Doubt::Fails;
    // Kubernetes rounds the factor down for a value that is written as an integer.
    let is_fraction = schema.multiple_of.as_ref().and_then(Number::as_f64).is_some_and(|factor| factor.fract() != 0.0);
    vec![
        ("not", json!((is_fraction && doubt == Doubt::Fails).then(|| json!({"type": "integer"})))),
        (if schema.exclusive_minimum { "exclusiveMinimum" } else { "minimum" }, json!(schema.minimum)),
        (if schema.exclusive_maximum { "exclusiveMaximum" } else { "maximum" }, json!(schema.maximum)),
        ("multipleOf", json!(schema.multiple_of)),
        ("allOf", json!(is_narrow.then(|| [json!({"minimum": i32::MIN, "maximum": i32::MAX})]))),
    ]
}

fn of_strings(schema: &Schema, doubt: Doubt) -> Keywords {
    let never = (doubt == Doubt::Fails).then(|| patterns::NEVER.to_owned());
    let format = formats::known(&schema.format).filter(|_| matches!(schema.kind.as_str(), "" | "string"));
    vec![
        ("minLength", json!(schema.min_length)),
        ("maxLength", json!(schema.max_length)),
        (patterns::KEYWORD, json!(schema.pattern.as_ref().and_then(|pattern| patterns::from_go(pattern).or(never)))),
        ("format", json!(format)),
    ]
}

fn of_contents(schema: &Schema, values: &[&Value], doubt: Doubt) -> Keywords {
    let items: Vec<_> = values.iter().filter_map(|value| value.as_array()).flatten().collect();
    let fields = || values.iter().filter_map(|value| value.as_object()).flatten();
    let others: Vec<_> = fields().filter(|(name, _)| !schema.properties.contains_key(*name)).map(|it| it.1).collect();
    let property = |name: &String, schema: &Schema| {
        let values: Vec<_> = values.iter().filter_map(|value| value.get(name)).collect();
        (name.clone(), to_json_schema(schema, &values, doubt))
    };
    vec![
        ("minItems", json!(schema.min_items)),
        ("maxItems", json!(schema.max_items)),
        ("items", json!(schema.items.as_ref().map(|it| to_json_schema(it, &items, doubt)))),
        ("minProperties", json!(schema.min_properties)),
        ("maxProperties", json!(schema.max_properties)),
        ("required", unless_empty(Vec::from_iter(BTreeSet::from_iter(&schema.required)))),
        ("properties", schema.properties.iter().map(|(name, it)| property(name, it)).collect::<Map<_, _>>().into()),
        (
            "additionalProperties",
            json!(schema.additional_properties.as_ref().map(|it| to_json_schema(it, &others, doubt))),
        ),
    ]
}

/// Kubernetes holds a null against the type and the enum alone.
fn alternatives(schema: &Schema, values: &[&Value], doubt: Doubt) -> Keywords {
    let each = |schemas: &[Schema]| unless_empty(schemas.iter().map(|it| to_json_schema(it, values, doubt)).collect());
    // Under these two, letting a doubt pass could make the whole fail, and the other way round.
    let is_doubtful = schema.one_of.iter().chain(schema.not.as_deref()).any(may_raise_doubt);
    let exclusive = match is_doubtful {
        true => vec![("not", json!(doubt == Doubt::Fails))],
        false => vec![
            ("oneOf", each(&schema.one_of)),
            ("not", json!(schema.not.as_ref().map(|it| to_json_schema(it, values, doubt)))),
        ],
    };
    let all = [("allOf", each(&schema.all_of)), ("anyOf", each(&schema.any_of))].into_iter().chain(exclusive);
    let given: Map<_, _> = all.filter(|(_, it)| !it.is_null()).map(|(key, it)| (key.to_owned(), it)).collect();
    if given.is_empty() { Vec::new() } else { vec![("if", json!({"type": "null"})), ("else", given.into())] }
}

fn may_raise_doubt(schema: &Schema) -> bool {
    let boxed = [&schema.items, &schema.additional_properties, &schema.not].into_iter().flatten().map(Box::as_ref);
    let listed = [&schema.all_of, &schema.any_of, &schema.one_of].into_iter().flatten();
    formats::known(&schema.format).is_some_and(|format| !formats::is_exact(format))
        || schema.pattern.as_ref().is_some_and(|pattern| patterns::from_go(pattern).is_none())
        || schema.properties.values().map(Box::as_ref).chain(boxed).chain(listed).any(may_raise_doubt)
}

fn unless_empty<T: serde::Serialize>(items: Vec<T>) -> Value {
    if items.is_empty() { Value::Null } else { json!(items) }
}
