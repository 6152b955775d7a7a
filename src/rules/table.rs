//! All the rules of a run, and where they match a text.

use std::ops::Range;

use memchr::memmem;

use super::facts::Facts;
use super::pattern::Pattern;
use super::rule::{DocumentedDeletion, Rule, Voice};

/// How far past a match a phrase of `unless` still counts, in bytes.
const VETO_REACH: usize = 100;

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
    pub(super) rules: Vec<Rule>,
}

impl RuleTable {
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    pub fn documented_deletions(&self) -> impl Iterator<Item = &DocumentedDeletion> {
        self.rules.iter().flat_map(|rule| &rule.documented_deletions)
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
        self.matches_among(|_| true, text, voice)
    }

    pub(super) fn matches_among(&self, is_tried: impl Fn(&Rule) -> bool, text: &str, voice: Voice) -> Vec<Match<'_>> {
        let lower = text.to_ascii_lowercase();
        let mut found: Vec<Match> = Vec::new();
        for rule in self.rules.iter().filter(|rule| is_tried(rule)) {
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
