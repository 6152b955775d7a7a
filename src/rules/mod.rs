//! The rule table: failure signatures as data, and the matching of text against them.
//!
//! The built-in rules are the YAML files in `rules/`, one for each family. `docs/rule-format.md` has the format.

mod load;
mod pattern;
pub mod removed_apis;
mod rule;
pub mod template;
mod text;

use std::ops::Range;

use memchr::memmem;

pub use load::RuleFileError;
pub use pattern::Pattern;
pub use rule::{ANY_FAILURE, ANY_PLAN_FAILURE, ANY_POD_FAILURE, Actor, Retry, Risk, Rule, Severity, TableStep};
pub use template::Facts;
pub use text::normalise;

/// How far past a match a phrase of `unless` still counts, in bytes.
const VETO_REACH: usize = 100;

/// Whose words a text is, which decides the patterns that apply to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// An operator's log or its objects' conditions. These can quote any cluster's OLM, so only `patterns` apply.
    Operator,
    /// A status, an event, the log of OLM itself, or a paste. `status_patterns` apply too.
    Platform,
}

/// One place where a rule's pattern fits a text.
#[derive(Clone, Debug)]
pub struct Match<'t> {
    pub rule: &'t Rule,
    pub facts: Facts,
    /// Where, in the normalised text.
    pub span: Range<usize>,
}

#[derive(Debug, Default)]
pub struct RuleTable {
    rules: Vec<Rule>,
}

impl RuleTable {
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// The id that a mistyped one most likely meant.
    pub fn nearest(&self, id: &str) -> Option<&str> {
        let likeness = |rule: &&Rule| strsim::sorensen_dice(id, &rule.id);
        self.rules.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).map(|rule| rule.id.as_str())
    }

    /// Lower-case phrases, one of which is in any text that matches, however its quotes are escaped.
    pub fn literals(&self, voice: Voice) -> impl Iterator<Item = &str> {
        self.rules.iter().flat_map(move |rule| rule.patterns_for(voice)).map(Pattern::literal)
    }

    /// Every match in a text that [`normalise`] has made, without those that yield to a more specific one.
    pub fn matches(&self, text: &str, voice: Voice) -> Vec<Match<'_>> {
        let lower = text.to_ascii_lowercase();
        let mut found: Vec<Match> = Vec::new();
        for rule in &self.rules {
            let own = found.len();
            for pattern in rule.patterns_for(voice).filter(|pattern| lower.contains(pattern.literal())) {
                let earlier = own..found.len();
                for (span, facts) in pattern.find_all(text) {
                    let vicinity = &lower.as_bytes()[span.start..lower.len().min(span.end + VETO_REACH)];
                    let vetoes = |phrase: &String| memmem::find(vicinity, phrase.to_ascii_lowercase().as_bytes());
                    let is_repeat = found[earlier.clone()].iter().any(|other| overlap(&other.span, &span));
                    if !is_repeat && rule.unless.iter().find_map(vetoes).is_none() {
                        found.push(Match { rule, facts, span });
                    }
                }
            }
        }
        let yields =
            |it: &Match| found.iter().any(|other| overlap(&other.span, &it.span) && it.rule.gives_way_to(other.rule));
        found.iter().filter(|it| !yields(it)).cloned().collect()
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

#[cfg(test)]
mod tests;
