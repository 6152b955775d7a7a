//! Writes a report, or the rule table, in each output format.
//!
//! What a person reads is laid out once, as a [`document`], and then written as terminal text or as Markdown.

mod chain;
mod document;
mod finding;
mod markdown;
mod overview;
#[cfg(test)]
mod published;
pub mod rules;
mod safe;
mod steps;
mod text;

use serde::Serialize;

use crate::fix::Client;
use crate::redact::Redactor;
use crate::report::Report;
use crate::scope::Scope;
use crate::script;

#[derive(Clone, Copy)]
pub enum Format<'a> {
    /// With colours, and with prose wrapped at `width`.
    Text {
        width: usize,
    },
    Markdown,
    Json,
    Script {
        scope: &'a Scope,
        client: &'a Client,
    },
}

/// The only way from a report to output, so that no format can miss the redaction.
pub fn report(mut report: Report, redactor: &Redactor, format: Format) -> String {
    safe::redact(&mut report, redactor);
    match format {
        Format::Text { width } => text::write(&overview::document(&report), width),
        Format::Markdown => markdown::write(&overview::document(&report)),
        Format::Json => json(&report),
        Format::Script { scope, client } => script::render(&report, scope, client),
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports and rules have only string keys") + "\n"
}
