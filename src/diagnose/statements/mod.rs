//! What the objects and logs say that is still current, and the rules that it matches.

mod catalogs;
mod logs;
mod olm;
mod operands;

use std::ops::Range;

pub use logs::from_olm_itself;
pub use operands::is_trouble;

use super::Suspects;
use super::case::Case;
use super::suspect::{Site, Suspect};
use crate::report::Evidence;
use crate::rules::{Facts, Match, Severity, Voice, normalise};
use crate::snapshot::objects::{ObjectRef, Resource};
use crate::snapshot::operator::Operator;
use crate::snapshot::version::split_csv_name;

/// A message up to this long is quoted whole; of a longer one, the match and its surroundings.
const QUOTED_WHOLE: usize = 700;
const QUOTED_BEFORE: usize = 200;
const QUOTED_AFTER: usize = 250;
/// Nobody reads more of a message that no rule knows.
const QUOTED_UNKNOWN: usize = 4_000;

/// One message, with what is known of where it was made.
#[derive(Debug, Default)]
pub struct Statement<'a> {
    evidence: Evidence,
    site: Site<'a>,
    /// The operators that it may be about. All are held up by it, unless it is loose.
    operators: Vec<&'a Operator<'a>>,
    facts: Facts,
    /// The rule to report it under if it matches none. Set when it is sure to tell of a failure.
    fallback: Option<&'static str>,
    anchor: Option<ObjectRef>,
    is_operators_own: bool,
    is_loose: bool,
    needs_parent: bool,
    has_stopped: bool,
    /// It was logged at a level that does not mean trouble.
    is_casual: bool,
}

pub fn current<'a>(case: &Case<'a>) -> Vec<Statement<'a>> {
    [olm::statements(case), catalogs::statements(case), operands::statements(case), logs::statements(case)]
        .into_iter()
        .flatten()
        .collect()
}

impl<'a> Statement<'a> {
    fn new(source: impl ToString, text: &str, site: Site<'a>) -> Self {
        let source = source.to_string().trim_start_matches([',', ' ']).to_owned();
        Statement {
            evidence: Evidence { source, text: normalise(text), count: 1, last_seen: None },
            site,
            ..Self::default()
        }
    }

    fn about(mut self, operators: impl IntoIterator<Item = &'a Operator<'a>>) -> Self {
        self.operators.extend(operators);
        self
    }

    fn with(mut self, fact: &str, value: &str) -> Self {
        self.facts.set(fact, value);
        self
    }

    fn or_else(self, fallback: Option<&'static str>) -> Self {
        Statement { fallback, ..self }
    }

    pub fn suspects(self, case: &Case<'a>) -> Suspects<'a> {
        let voice = if self.is_operators_own { Voice::Operator } else { Voice::Platform };
        let text = &self.evidence.text;
        let mut matches = case.table.matches(text, voice);
        let has_specific = !self.is_loose && matches.iter().any(|found| !found.rule.fallback);
        // A rule's patterns often fit several parts of one message, of which one has the names.
        let names_something = |found: &Match| found.facts.iter().any(|(fact, _)| fact != "error");
        let named: Vec<_> = matches.iter().filter(|found| names_something(found)).map(|found| &found.rule.id).collect();
        matches
            .retain(|it| !(it.rule.fallback && has_specific) && (names_something(it) || !named.contains(&&it.rule.id)));
        let mut suspects: Suspects = (matches.into_iter())
            .map(|found| {
                let span = if found.rule.fallback && !self.is_loose { 0..QUOTED_UNKNOWN } else { found.span };
                self.suspect(Suspect { facts: found.facts, ..Suspect::new(found.rule, self.site) }, span)
            })
            .collect();
        if let Some(fallback) = self.fallback.filter(|_| suspects.is_empty()) {
            suspects.push(self.suspect(Suspect::new(case.rule(fallback), self.site), 0..QUOTED_UNKNOWN));
        }
        suspects
    }

    fn suspect(&self, mut suspect: Suspect<'a>, span: Range<usize>) -> Suspect<'a> {
        let text = quote(&self.evidence.text, span);
        if self.is_loose && matches!(self.site, Site::Elsewhere) {
            suspect.site = logs::guess_site(&text);
        }
        suspect.evidence.push(Evidence { text, source: self.evidence.source.clone(), ..self.evidence });
        for (name, value) in self.facts.iter() {
            suspect.facts.set_if_unknown(name, value);
        }
        if let Some(culprit) = self.culprit(&suspect.facts) {
            suspect.blame(culprit);
        }
        if !self.is_loose {
            suspect.affected.extend(self.operators.iter().map(|operator| operator.id.clone()));
        }
        let package = [split_csv_name(suspect.facts.text("csv")).0, suspect.facts.text("package")].map(str::to_owned);
        package.into_iter().for_each(|package| suspect.facts.set_if_unknown("operator", package));
        suspect.anchors.extend(self.anchor.clone());
        (suspect.is_loose, suspect.has_stopped) = (self.is_loose, self.has_stopped);
        suspect.needs_parent = self.needs_parent;
        // Another object's message can quote a pod's trouble, without saying which pod's.
        if suspect.rule.is_about_pods() && !matches!(self.site, Site::Pod | Site::Log(_)) {
            (suspect.site, suspect.is_loose) = (Site::Pod, true);
        }
        if self.is_casual {
            suspect.severity = Severity::Info;
        }
        suspect
    }

    /// OLM stamps a namespace's trouble on all its Subscriptions, so the culprit is taken from the message.
    fn culprit(&self, facts: &Facts) -> Option<&'a Operator<'a>> {
        let is_named = |operator: &&Operator| {
            let is_its_csv = |name: &str| operator.csv(name).is_some() || split_csv_name(name).0 == operator.id.package;
            operator.subscriptions.iter().any(|it| facts.get("subscription") == Some(it.name()))
                || facts.get("package") == Some(&operator.id.package)
                || ["csv", "orphan"].into_iter().filter_map(|fact| facts.get(fact)).any(is_its_csv)
                || operator.deployment_names().any(|name| facts.get("deployment") == Some(name))
        };
        let all = self.operators.iter().copied();
        let unsettled: Vec<_> = all.clone().filter(|operator| !operator.is_settled()).collect();
        all.clone().find(is_named).or(match (&self.operators[..], &unsettled[..]) {
            ([only], _) | (_, [only]) => Some(*only),
            _ if self.is_loose => None,
            _ => unsettled.first().or(self.operators.first()).copied(),
        })
    }
}

fn quote(text: &str, span: Range<usize>) -> String {
    let text = text.find(r#","stacktrace":"#).filter(|start| *start >= span.end).map_or(text, |start| &text[..start]);
    if text.len() <= QUOTED_WHOLE {
        return text.to_owned();
    }
    let start = text.floor_char_boundary(span.start.saturating_sub(QUOTED_BEFORE));
    let end = text.ceil_char_boundary(span.end.saturating_add(QUOTED_AFTER).min(text.len()));
    // Whole words only: half a token could slip past redaction.
    let start = if start == 0 { 0 } else { text[..start].rfind(' ').map_or(0, |space| space + 1) };
    let end = text[end..].find(' ').map_or(text.len(), |space| end + space);
    let mark = |is_cut: bool| if is_cut { "..." } else { "" };
    format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len()))
}
