//! A sighting together with its assessment: a finding in the making.

use super::assessment::{Assessment, Cure, Wording};
use super::sighting::{Sighting, Site};
use crate::repair::Repair;
use crate::report::Confidence;
use crate::rules::{Fact, Risk, Severity};

#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub seen: Sighting<'a>,
    pub(super) confidence: Confidence,
    pub(super) in_progress: bool,
    /// Its rule's check is not run.
    pub(super) is_final: bool,
    /// It is a failure, but of an operator that was not asked about.
    pub(super) is_set_aside: bool,
    pub(super) wording: Wording,
    pub(super) cure: Cure,
}

impl<'a> From<Sighting<'a>> for Problem<'a> {
    fn from(seen: Sighting<'a>) -> Self {
        Problem::new(seen, Assessment::default())
    }
}

impl<'a> Problem<'a> {
    pub fn new(seen: Sighting<'a>, found: Assessment<'a>) -> Self {
        let Assessment { confidence, severity, facts, evidence, culprit, affected, is_ongoing, ties, wording, cure } =
            found;
        let mut seen = culprit.into_iter().fold(seen, Sighting::blaming_instead);
        seen.facts.overlay(facts);
        for evidence in evidence {
            if !seen.evidence.contains(&evidence) {
                seen.evidence.push(evidence);
            }
        }
        seen.severity = severity.unwrap_or(seen.severity);
        seen.affected = affected.unwrap_or(seen.affected);
        seen.has_stopped &= !is_ongoing;
        seen.site = if cure.voids_plan { Site::Plan(None) } else { seen.site };
        seen.ties.subject = ties.subject.or(seen.ties.subject);
        seen.ties.anchors.extend(ties.anchors);
        seen.ties.depends_on.extend(ties.depends_on);
        seen.ties.may_pass |= ties.may_pass;
        seen.ties.is_secondary |= ties.is_secondary;
        Problem { seen, confidence, in_progress: false, is_final: false, is_set_aside: false, wording, cure }
    }

    /// For a failure that has yet to happen, where the rule's check would look for its traces.
    pub fn foreseen(seen: Sighting<'a>, found: Assessment<'a>) -> Self {
        Problem { is_final: true, ..Problem::new(seen, found) }
    }

    /// Reports it as work that is under way, which needs nothing yet.
    pub(super) fn set_in_progress(&mut self) {
        let operator = self.seen.facts.get(Fact::Operator).unwrap_or("The operator");
        let goal = self.seen.facts.get(Fact::Goal).unwrap_or("become ready");
        self.wording.summary = Some(format!("{operator} is still working to {goal}"));
        self.wording.explanation =
            Some("OLM is at work on it, and nothing in view shows a fault that still holds.".to_owned());
        let wait = Repair::by_hand(Risk::Safe, "Wait, then diagnose again; --wait 5m does that");
        self.cure = Cure { repairs: Some(vec![wait]), ..Cure::default() };
        (self.seen.severity, self.in_progress) = (Severity::Info, true);
    }
}
