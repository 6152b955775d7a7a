//! Validates objects against a CRD's schema as OLM does before it replaces the CRD: with formats, and without CEL.
//!
//! Some formats and patterns cannot be judged here exactly as Go judges them. So there are two questions, "is it
//! surely invalid?" and "is it surely valid?", and a doubt answers no to both.

mod dialect;
mod formats;
mod patterns;

use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use jsonschema::{Draft, ValidationError, Validator};
use serde_json::Value;

use crate::model::objects::Schema;
use dialect::Doubt;

pub struct Violation {
    /// Such as `spec.ports[0].name`.
    pub path: String,
    /// It never quotes the value, which may be secret.
    pub problem: String,
}

/// For each object, the ways in which it surely breaks the schema. `None` if the schema cannot be applied.
pub fn violations(schema: &Schema, objects: &[&Value]) -> Option<Vec<Vec<Violation>>> {
    let validator = compile(schema, objects, Doubt::Passes)?;
    Some(objects.iter().map(|object| validator.iter_errors(object).map(violation).collect()).collect())
}

pub fn are_surely_valid(schema: &Schema, objects: &[&Value]) -> bool {
    compile(schema, objects, Doubt::Fails).is_some_and(|validator| objects.iter().all(|it| validator.is_valid(it)))
}

/// `None` for a schema that is not one, such as one with a negative length.
fn compile(schema: &Schema, objects: &[&Value], doubt: Doubt) -> Option<Validator> {
    let options = jsonschema::options().with_draft(Draft::Draft7).should_validate_formats(true);
    let options = formats::ALL.iter().fold(options, |options, &(name, judge)| {
        options.with_format(name, move |text: &str| judge(text).unwrap_or(doubt == Doubt::Passes))
    });
    let options = options.with_keyword(patterns::KEYWORD, |_, pattern, _| patterns::Pattern::compile(pattern));
    options.build(&dialect::to_json_schema(schema, objects, doubt)).ok()
}

fn violation(error: ValidationError) -> Violation {
    let step = |segment| match segment {
        LocationSegment::Property(name) => format!(".{name}"),
        LocationSegment::Index(index) => format!("[{index}]"),
    };
    let mut path: String = error.instance_path().segments().map(step).collect();
    let problem = match error.kind() {
        ValidationErrorKind::Required { property } => {
            path += &format!(".{}", property.as_str().unwrap_or_default());
            "is required".to_owned()
        }
        ValidationErrorKind::Format { format } => format!("must have the format {format}"),
        _ => error.masked_with("").to_string().trim().to_owned(),
    };
    Violation { path: path.trim_start_matches('.').to_owned(), problem }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.path, self.problem)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_spec(spec: Value) -> Schema {
        serde_json::from_value(json!({"properties": {"spec": spec}})).unwrap()
    }

    #[test]
    fn every_violation_is_named_by_its_path_and_never_by_its_value() {
        let schema = with_spec(json!({"required": ["owner"], "properties": {
            "tier": {"enum": ["gold"]},
            "ports": {"items": {"type": "string", "pattern": "^p"}},
        }}));
        let found =
            violations(&schema, &[&json!({"spec": {"tier": "hunter2", "ports": ["p1", 2, "hunter2"]}})]).unwrap();
        let mut paths: Vec<_> = found[0].iter().map(|it| it.path.as_str()).collect();
        paths.sort_unstable();
        assert_eq!(paths, ["spec.owner", "spec.ports[1]", "spec.ports[2]", "spec.tier"]);
        assert!(found[0].iter().all(|it| !it.problem.contains("hunter2")));
    }

    #[test]
    fn a_pattern_that_only_go_has_leaves_the_rest_of_the_schema_in_force() {
        let schema = with_spec(json!({"required": ["owner"], "properties": {"tier": {"pattern": r"^[[:alpha:]]+\b"}}}));
        assert_eq!(violations(&schema, &[&json!({"spec": {"tier": "1"}})]).unwrap()[0].len(), 2);
    }

    #[test]
    fn what_cannot_be_judged_is_neither_invalid_nor_valid() {
        let object = json!({"spec": "a.b"});
        for constraint in
            [json!({"pattern": r"^\Qa.b\E$"}), json!({"format": "isbn"}), json!({"not": {"format": "isbn"}})]
        {
            let schema = with_spec(constraint);
            assert!(violations(&schema, &[&object]).unwrap()[0].is_empty() && !are_surely_valid(&schema, &[&object]));
        }
    }
}
