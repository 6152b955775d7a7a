//! What a family of diagnoses gives the engine.

use super::assessment::Verdict;
use super::context::Context;
use super::message::Message;
use super::neighbours::Problems;
use super::problem::Problem;
use super::sighting::Sighting;
use crate::rules::RuleId;

pub type Reader = for<'a> fn(&Context<'a>) -> Vec<Message<'a>>;
pub type Detector = for<'a> fn(&Context<'a>) -> Vec<Problem<'a>>;
pub type Check = for<'a> fn(&Context<'a>, &Sighting<'a>) -> Verdict<'a>;
pub type SecondPass = for<'a> fn(&Context<'a>, &Problems<'a>) -> Vec<Problem<'a>>;

pub struct Family {
    /// Its rules, in YAML.
    pub table: &'static str,
    /// These pick out what its objects say now, for the patterns of every family to match.
    pub readers: &'static [Reader],
    /// These find the failures that have no message.
    pub detectors: &'static [Detector],
    /// These find the failures that have yet to happen.
    pub forecasters: &'static [Detector],
    /// A rule's check has the last word on each of its sightings, whether a pattern or a detector made it.
    pub checks: &'static [(RuleId, Check)],
    /// Detectors that depend on what was found so far. They run in the order of the families.
    pub second_pass: &'static [SecondPass],
}

impl Family {
    pub const EMPTY: Family =
        Family { table: "", readers: &[], detectors: &[], forecasters: &[], checks: &[], second_pass: &[] };
}
