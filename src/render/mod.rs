//! Writes a report, or the rule table, in each output format.
//!
//! What a person reads is laid out once, as a [`document`], and then written as terminal text or as Markdown.

mod chain;
mod document;
mod finding;
mod json;
mod junit;
mod markdown;
mod overview;
mod planning;
#[cfg(test)]
mod published;
pub mod rules;
mod safe;
mod script;
mod steps;
mod text;

use crate::model::Scope;
use crate::redact::Redactor;
use crate::repair::Client;
use crate::report::Report;
use crate::rules::Severity;

#[derive(Clone, Copy)]
pub enum Format<'a> {
    /// With colours, and with prose wrapped at `width`.
    Text {
        width: usize,
    },
    Markdown,
    Json,
    /// A finding of `fails_at` or worse is a failure.
    Junit {
        fails_at: Option<Severity>,
    },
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
        Format::Json => json::write(&report),
        Format::Junit { fails_at } => junit::write(&report, fails_at),
        Format::Script { scope, client } => script::render(&report, scope, client),
    }
}
