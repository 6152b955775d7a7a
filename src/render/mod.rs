//! Writes a report, or the rule table, in each output format.
//!
//! What a person reads is laid out once, as a [`document`], and then written as terminal text or as Markdown.

mod audience;
mod brief;
mod chain;
mod commands;
mod document;
mod excerpt;
mod finding;
mod headline;
mod json;
mod junit;
mod markdown;
mod operators;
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
use crate::report::Report;
use crate::rules::Severity;
pub use audience::Audience;

#[derive(Clone, Copy)]
pub enum Format<'a> {
    /// With colours, and with prose wrapped at `width`.
    Text {
        width: usize,
    },
    Brief,
    Table,
    Markdown,
    Json,
    /// A finding of `fails_at` or worse is a failure.
    Junit {
        fails_at: Option<Severity>,
    },
    Script {
        scope: &'a Scope,
    },
}

/// The only way from a report to output, so that no format can miss the redaction.
pub fn report(mut report: Report, audience: &Audience, format: Format) -> String {
    safe::redact(&mut report, audience.redactor);
    match format {
        Format::Text { width } => text::write(&overview::document(&report, audience), width),
        Format::Brief => brief::write(&report),
        Format::Table => {
            let table = planning::readiness(&report).or_else(|| operators::table(&report, |_| true));
            let table = table.unwrap_or_else(|| headline::summary(&report, headline::home(&report)));
            text::write(&[table], usize::MAX)
        }
        Format::Markdown => {
            let mut document = overview::document(&report, audience);
            document.insert(1, overview::imprint(&report));
            markdown::write(&document)
        }
        Format::Json => json::write(&report),
        Format::Junit { fails_at } => junit::write(&report, fails_at, audience),
        Format::Script { scope } => script::render(&report, scope, audience.client),
    }
}
