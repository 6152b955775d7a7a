//! Validates an object against a CRD's schema, as OLM does before it replaces the CRD. CEL and formats are left out.

use regex::Regex;
use serde_json::{Number, Value};

use crate::model::objects::Schema;
use crate::words;

/// Each way in which the value breaks the schema, as `path: problem`. Values are not quoted, as they may be secret.
pub fn violations(schema: &Schema, value: &Value) -> Vec<String> {
    let mut found = Vec::new();
    visit(schema, value, "", &mut found);
    found
}

/// The schema of a field such as `spec.ports[0].name`.
pub fn schema_at<'s>(schema: &'s Schema, path: &str) -> Option<&'s Schema> {
    path.split('.').filter(|part| !part.is_empty()).try_fold(schema, |schema, part| {
        let (name, index) = part.split_once('[').map_or((part, None), |(name, index)| (name, Some(index)));
        let field = schema.properties.get(name).or(schema.additional_properties.as_deref())?;
        if index.is_some() { field.items.as_deref().or(field.additional_properties.as_deref()) } else { Some(field) }
    })
}

fn visit(schema: &Schema, value: &Value, path: &str, found: &mut Vec<String>) {
    if value.is_null() {
        return;
    }
    found.extend(problem(schema, value).map(|problem| format!("{path}: {problem}")));
    let below = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    match value {
        Value::Object(fields) => {
            let missing = schema.required.iter().filter(|name| !fields.contains_key(*name));
            found.extend(missing.map(|name| format!("{}: is required", below(name))));
            for (name, field) in fields {
                if let Some(schema) = schema.properties.get(name).or(schema.additional_properties.as_deref()) {
                    visit(schema, field, &below(name), found);
                }
            }
        }
        Value::Array(items) => {
            for (schema, (index, item)) in schema.items.iter().cycle().zip(items.iter().enumerate()) {
                visit(schema, item, &format!("{path}[{index}]"), found);
            }
        }
        _ => {}
    }
}

fn problem(schema: &Schema, value: &Value) -> Option<String> {
    if !has_type(&schema.kind, value) {
        return Some(format!("must be of type {}", schema.kind));
    }
    if !schema.allowed.is_empty() && !schema.allowed.contains(value) {
        return Some(format!("the allowed values are {}", words::list(&schema.allowed)));
    }
    let whole = |limit: Option<i64>| limit.map(|limit| limit as f64);
    let real = |limit: &Option<Number>| limit.as_ref().and_then(Number::as_f64);
    match value {
        Value::Number(number) => out_of_range("be", number.as_f64()?, real(&schema.minimum), real(&schema.maximum)),
        Value::Array(items) => {
            out_of_range("have a length of", items.len() as f64, whole(schema.min_items), whole(schema.max_items))
        }
        Value::String(text) => {
            let unmatched =
                schema.pattern.as_ref().filter(|it| Regex::new(it).is_ok_and(|regex| !regex.is_match(text)));
            let length = text.chars().count() as f64;
            (unmatched.map(|pattern| format!("must match {pattern}"))).or_else(|| {
                out_of_range("have a length of", length, whole(schema.min_length), whole(schema.max_length))
            })
        }
        _ => None,
    }
}

fn has_type(kind: &str, value: &Value) -> bool {
    match kind {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        _ => true,
    }
}

fn out_of_range(verb: &str, size: f64, least: Option<f64>, most: Option<f64>) -> Option<String> {
    let too_small = least.filter(|least| size < *least).map(|least| format!("must {verb} at least {least}"));
    too_small.or_else(|| most.filter(|most| size > *most).map(|most| format!("must {verb} at most {most}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_violation_is_named_by_its_path() {
        let schema = serde_json::from_value(json!({"properties": {"spec": {"required": ["owner"], "properties": {
            "tier": {"enum": ["gold"]},
            "size": {"type": "integer", "maximum": 3},
            "ports": {"items": {"type": "string", "pattern": "^p"}},
        }}}}))
        .unwrap();
        assert_eq!(
            violations(&schema, &json!({"spec": {"tier": "tin", "size": 4, "ports": ["p1", 2, "q"], "other": 1}})),
            [
                "spec.owner: is required",
                "spec.tier: the allowed values are \"gold\"",
                "spec.size: must be at most 3",
                "spec.ports[1]: must be of type string",
                "spec.ports[2]: must match ^p",
            ]
        );
        assert!(violations(&schema, &json!({"spec": {"owner": "a", "size": 3, "tier": null}})).is_empty());
    }
}
