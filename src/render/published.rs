//! Keeps the generated pages in `docs/` current. `UPDATE_DOCS=1 cargo test --lib published` rewrites them.

use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;

use super::rules::{Format, list};
use crate::repair::Client;
use crate::report::Report;

fn assert_current(file: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(file);
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, generated).unwrap();
    }
    let is_current = fs::read_to_string(&path).unwrap().lines().eq(generated.lines());
    assert!(is_current, "docs/{file} is out of date: run `UPDATE_DOCS=1 cargo test --lib published`");
}

#[test]
fn the_rule_reference_is_current() {
    let client = Client { program: "oc".to_owned(), flags: Vec::new() };
    assert_current("rules.md", &list(&crate::diagnoses::table(), &client, Format::Markdown));
}

#[test]
fn the_report_schema_is_current() {
    let schema = SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<Report>();
    assert_current("report.schema.json", &super::json::write(&schema));
}
