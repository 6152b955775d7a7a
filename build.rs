//! Makes types of the rule tables' ids and placeholders, so that a misspelt one does not compile.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use yaml_serde::Value;

const FAMILIES: &str = "src/diagnoses";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FAMILIES}");
    let mut rules = Vec::new();
    for family in fs::read_dir(FAMILIES)? {
        let path = family?.path().join("rules.yaml");
        if path.exists() {
            let table: Value =
                yaml_serde::from_str(&fs::read_to_string(&path)?).map_err(|it| format!("{}: {it}", path.display()))?;
            rules.extend(table["rules"].as_sequence().into_iter().flatten().cloned());
        }
    }
    let ids: BTreeSet<&str> = texts(&rules, &["id"]).collect();
    let mut linked = texts(&rules, &["yields_to", "symptom_of", "caused_by"]).filter(|id| !id.starts_with('@'));
    if let Some(unknown) = linked.find(|id| !ids.contains(id)) {
        return Err(format!("a rule links to {unknown}, which is no rule's id").into());
    }
    let captured = texts(&rules, &["patterns", "status_patterns"]).flat_map(placeholders).collect();
    let filled = texts(&rules, &["summary", "subject", "confirm", "fix", "under_v1", "for_vendor"])
        .flat_map(placeholders)
        .collect();
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("rule_ids.rs"), rule_ids(&ids)?)?;
    Ok(fs::write(Path::new(&out).join("facts.rs"), facts(&captured, &filled)?)?)
}

/// Every string in these fields of the rules.
fn texts<'r>(rules: &'r [Value], fields: &'r [&str]) -> impl Iterator<Item = &'r str> {
    fn within(value: &Value) -> Vec<&str> {
        match value {
            Value::Sequence(items) => items.iter().flat_map(within).collect(),
            Value::Mapping(fields) => fields.values().flat_map(within).collect(),
            scalar => scalar.as_str().into_iter().collect(),
        }
    }
    rules.iter().flat_map(move |rule| fields.iter().flat_map(move |field| within(&rule[field])))
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('{').skip(1).filter_map(|rest| rest.split(['}', '|', ':', '.']).next());
    names.filter(|name| !name.is_empty() && name.chars().all(|it| it.is_ascii_lowercase() || it == '_'))
}

fn rule_ids(ids: &BTreeSet<&str>) -> Result<String, std::fmt::Error> {
    let mut code = String::new();
    for id in ids {
        let name = id.to_uppercase().replace('-', "_");
        writeln!(code, "#[allow(dead_code)] pub const {name}: crate::rules::RuleId = crate::rules::RuleId({id:?});")?;
    }
    Ok(code)
}

/// A placeholder that no pattern captures must be set from Rust, or else its variant is reported as dead code.
fn facts(captured: &BTreeSet<&str>, filled: &BTreeSet<&str>) -> Result<String, std::fmt::Error> {
    let (mut variants, mut names) = (String::new(), String::new());
    for name in captured | filled {
        let variant: String = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        writeln!(variants, "{} {variant},", if captured.contains(name) { "#[allow(dead_code)]" } else { "" })?;
        writeln!(names, "Fact::{variant} => {name:?},")?;
    }
    Ok(format!(
        "/// A placeholder of the built-in tables.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Fact {{ {variants} }}
        impl Fact {{ pub fn name(self) -> &'static str {{ match self {{ {names} }} }} }}"
    ))
}
