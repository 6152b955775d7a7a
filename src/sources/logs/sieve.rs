//! The rule table, arranged to find its few matches in a great deal of text.

use std::collections::{HashMap, HashSet};

use super::olm;
use super::phrases::Phrases;
use crate::rules::{Match, Pattern, RuleTable, Voice};

/// Built once, and shared by all logs of one voice.
pub struct Sieve<'t> {
    table: &'t RuleTable,
    voice: Voice,
    pub phrases: Phrases,
    /// The patterns that each phrase is a part of.
    patterns: HashMap<&'t str, Vec<&'t Pattern>>,
}

impl<'t> Sieve<'t> {
    pub fn new(table: &'t RuleTable, voice: Voice) -> Self {
        let mut patterns: HashMap<&str, Vec<&Pattern>> = HashMap::new();
        for pattern in table.rules().iter().flat_map(|rule| rule.patterns_for(voice)) {
            patterns.entry(pattern.literal()).or_default().push(pattern);
        }
        let turning = olm::TURNING_PHRASES.into_iter().filter(|_| voice == Voice::Platform);
        Sieve { table, voice, phrases: Phrases::new(table.literals(voice).chain(turning)), patterns }
    }

    /// What a normalised line says of one of OLM's objects, if OLM may have logged it.
    pub fn remark(&self, line: &str) -> Option<olm::Remark> {
        olm::remark(line).filter(|_| self.voice == Voice::Platform)
    }

    /// Every match in a normalised text. Most texts that have a phrase match nothing, which is far quicker to tell.
    pub fn matches(&self, text: &str) -> Vec<Match<'t>> {
        let found = self.phrases.find(text.as_bytes(), 0).filter_map(|span| text.get(span));
        let phrases: HashSet<String> = found.map(str::to_ascii_lowercase).collect();
        let mut patterns = phrases.iter().filter_map(|phrase| self.patterns.get(phrase.as_str())).flatten();
        let may_match = patterns.any(|pattern| pattern.compile().is_ok_and(|regex| regex.is_match(text.as_bytes())));
        if may_match { self.table.matches(text, self.voice) } else { Vec::new() }
    }
}
