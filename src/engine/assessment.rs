//! What a check makes of a sighting.

use std::collections::BTreeSet;

use super::sighting::Ties;
use crate::model::catalog::Hop;
use crate::model::objects::ObjectRef;
use crate::model::operator::{Operator, OperatorId};
use crate::repair::Repair;
use crate::report::{Confidence, Evidence};
use crate::rules::{Fact, Facts, RuleId, Severity};

pub enum Verdict<'a> {
    /// The failure holds, or nothing in view shows otherwise.
    Stands(Box<Assessment<'a>>),
    /// It was true once, but its cause is gone.
    Over,
    /// The words fit, but not this rule's meaning. The failure falls to its message's fallback rule.
    Mistaken,
    /// It is that other rule's failure, which starts with these facts too.
    Instead(RuleId, Facts),
}

/// What the objects add to a sighting. A check builds its own and returns it; only the engine puts the two together.
#[derive(Default)]
pub struct Assessment<'a> {
    pub(super) confidence: Confidence,
    pub(super) severity: Option<Severity>,
    pub(super) facts: Facts,
    pub(super) evidence: Vec<Evidence>,
    pub(super) culprit: Option<&'a Operator<'a>>,
    pub(super) affected: Option<BTreeSet<OperatorId>>,
    pub(super) is_ongoing: bool,
    pub(super) ties: Ties,
    pub(super) wording: Wording,
    pub(super) cure: Cure,
}

/// In place of, or after, the rule's own words.
#[derive(Clone, Debug, Default)]
pub struct Wording {
    pub summary: Option<String>,
    pub explanation: Option<String>,
    pub notes: Vec<String>,
    /// A fact whose values add up over the sightings of one failure.
    pub tally: Option<(Fact, Vec<String>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Cure {
    /// In place of the rule's fix.
    pub repairs: Option<Vec<Repair>>,
    /// What must follow the fix, or its causes' fixes, before OLM is made to try again.
    pub follow_up: Vec<Repair>,
    /// The repairs delete the plan, or edit or delete the extension, so no retry may follow.
    pub voids_plan: bool,
    /// Set if it blocks the cluster's upgrade.
    pub escape: Option<Escape>,
}

/// How an operator gets to a release that does not block the cluster's upgrade.
#[derive(Clone, Debug)]
pub enum Escape {
    Through(Vec<Hop>),
    /// Its catalog offers none.
    None,
    Unknown,
}

impl Verdict<'_> {
    /// The objects that would settle it are not in view.
    pub fn likely() -> Self {
        Assessment::default().likely()
    }

    pub fn confirmed_if(is_confirmed: bool) -> Self {
        Assessment::default().confirmed_if(is_confirmed)
    }

    pub fn instead(rule: RuleId) -> Self {
        Verdict::Instead(rule, Facts::default())
    }
}

impl Wording {
    pub fn note(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }
}

impl<'a> Assessment<'a> {
    pub fn learn(&mut self, fact: Fact, value: impl ToString) {
        self.facts.set(fact, value);
    }

    /// Learns a fact that other sightings of the same failure may add their values to.
    pub fn tally(&mut self, fact: Fact, value: String) {
        self.wording.tally = Some((fact, vec![value]));
    }

    pub fn show(&mut self, source: impl ToString, text: impl Into<String>) {
        self.evidence.push(Evidence::once(source, text));
    }

    pub fn quote(&mut self, evidence: impl IntoIterator<Item = Evidence>) {
        self.evidence.extend(evidence);
    }

    pub fn note(&mut self, sentence: impl Into<String>) {
        self.wording.note(sentence);
    }

    pub fn summarize(&mut self, summary: String) {
        self.wording.summary = Some(summary);
    }

    pub fn explain(&mut self, explanation: &str) {
        self.wording.explanation = Some(explanation.to_owned());
    }

    pub fn rate(&mut self, severity: Severity) {
        self.severity = Some(severity);
    }

    /// It holds although the log has gone quiet, as a warning that is logged only once does.
    pub fn outlasts_its_log(&mut self) {
        self.is_ongoing = true;
    }

    pub fn blame(&mut self, operator: &'a Operator<'a>) {
        self.culprit = Some(operator);
    }

    pub fn holds_up_only(&mut self, operators: BTreeSet<OperatorId>) {
        self.affected = Some(operators);
    }

    pub fn is_about(&mut self, subject: ObjectRef) {
        self.ties.subject = Some(subject);
    }

    pub fn anchor_to(&mut self, object: ObjectRef) {
        self.ties.anchors.insert(object);
    }

    pub fn depend_on(&mut self, objects: impl IntoIterator<Item = ObjectRef>) {
        self.ties.depends_on.extend(objects);
    }

    pub fn may_pass_if(&mut self, is_young: bool) {
        self.ties.may_pass |= is_young;
    }

    pub fn is_secondary_if(&mut self, is_secondary: bool) {
        self.ties.is_secondary = is_secondary;
    }

    /// Takes the place of the rule's general fix.
    pub fn repair(&mut self, repairs: impl IntoIterator<Item = Repair>) {
        self.cure.repairs.get_or_insert_default().extend(repairs);
    }

    pub fn follow_up(&mut self, repair: Repair) {
        self.cure.follow_up.push(repair);
    }

    pub fn blocks_cluster(&mut self, escape: Escape) {
        self.cure.escape = Some(escape);
    }

    pub fn voids_plan(&mut self) {
        self.cure.voids_plan = true;
    }

    /// For a detector, which assesses what it finds by itself.
    pub fn with_confidence(self, is_confirmed: bool) -> Self {
        Assessment { confidence: if is_confirmed { Confidence::Confirmed } else { Confidence::Likely }, ..self }
    }

    pub fn confirmed_if(self, is_confirmed: bool) -> Verdict<'a> {
        Verdict::Stands(Box::new(self.with_confidence(is_confirmed)))
    }

    pub fn confirmed(self) -> Verdict<'a> {
        self.confirmed_if(true)
    }

    pub fn likely(self) -> Verdict<'a> {
        self.confirmed_if(false)
    }

    pub fn instead(self, rule: RuleId) -> Verdict<'a> {
        Verdict::Instead(rule, self.facts)
    }
}
