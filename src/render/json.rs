//! Writes JSON for programs to read.

use serde::Serialize;

pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports and rules have only string keys") + "\n"
}
