//! What nearly every diagnosis is written with.

pub(super) use super::rule;
pub use crate::engine::{Assessment, Context, Family, Message, Problem, Problems, Sighting, Site, Verdict};
pub use crate::model::bundle::Bundle;
pub use crate::model::coverage::{Census, Presence};
pub use crate::model::objects::*;
pub use crate::model::operator::Operator;
pub use crate::model::{Depth, Kind, Origin, Stored};
pub use crate::repair::{Repair, Target};
pub use crate::rules::{Fact, Risk, RuleId, Severity};
pub(super) use crate::words;

/// [`Verdict::Mistaken`], for a rule that also matches pasted text. That has no fallback of its own, but its wording
/// can tell whose error it is.
pub fn mistaken<'a>(seen: &Sighting) -> Verdict<'a> {
    match (seen.fallback, seen.site) {
        (None, Site::Plan(_)) => Verdict::instead(rule::INSTALL_PLAN_STEP_FAILED),
        (None, Site::Extension) => Verdict::instead(rule::EXTENSION_FAILED),
        _ => Verdict::Mistaken,
    }
}
