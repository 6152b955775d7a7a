//! Something that an object or a log says now, and the rules that it matches.

use std::collections::BTreeSet;
use std::ops::Range;

use super::context::Context;
use super::sighting::{Sighting, Site};
use crate::model::log::Level;
use crate::model::objects::{Event, ObjectRef, Resource, deployment_of_pod};
use crate::model::operator::Operator;
use crate::model::version::package_of_csv_name;
use crate::report::Evidence;
use crate::rules::{Fact, Facts, Rule, RuleId, Severity, Voice, normalise};

/// A message up to this long is quoted whole; of a longer one, the match, its surroundings and the end.
const QUOTED_WHOLE: usize = 700;
const QUOTED_BEFORE: usize = 200;
const QUOTED_AFTER: usize = 250;
const QUOTED_ENDING: usize = 250;
/// Nobody reads more of a message that no rule knows.
const QUOTED_UNKNOWN: usize = 4_000;

const WRITE_CONFLICT: &str = "Operation cannot be fulfilled on";

/// Wordings of OLM's by which a pasted message is known to have been copied from a plan, or from a ClusterExtension.
const PLAN_WORDINGS: [&str; 9] = [
    "risk of data loss",
    "error validating existing CRs",
    "error validating custom resource against new schema",
    "api-server resource not found installing",
    "error updating CRD",
    "error creating csv",
    "retrying execution due to error",
    "InstallPlanFailed",
    "installplan",
];
const EXTENSION_WORDINGS: [&str; 4] = [
    "for resolved bundle",
    "no bundles found for package",
    "error upgrading from currently installed",
    "validating upgrade for CRD",
];

#[derive(Debug, Default)]
pub struct Message<'a> {
    pub evidence: Evidence,
    pub site: Site<'a>,
    /// The operators that it may be about. All are held up by it, unless it is loose.
    pub operators: Vec<&'a Operator<'a>>,
    pub facts: Facts,
    /// The rule to report it under if it matches none. Set when it is sure to tell of a failure.
    pub fallback: Option<RuleId>,
    pub voice: Voice,
    pub anchor: Option<ObjectRef>,
    pub level: Option<Level>,
    pub is_loose: bool,
    pub is_secondary: bool,
    pub has_stopped: bool,
    pub may_pass: bool,
}

impl<'a> Message<'a> {
    pub fn new(source: impl ToString, text: &str, site: Site<'a>) -> Self {
        let evidence = Evidence::once(source.to_string().trim_start_matches([',', ' ']), normalise(text));
        Message { evidence, site, ..Self::default() }
    }

    pub fn of_event(event: &Event) -> Self {
        let about = &event.involved_object;
        let source = format!("event {} of {}", event.reason, ObjectRef::new(&about.kind, "", &about.name));
        let mut message = Message::new(source.trim_end_matches(" of "), &event.message, Site::Elsewhere);
        (message.evidence.count, message.evidence.last_seen) = (event.count.max(1).unsigned_abs(), event.time());
        message
    }

    pub fn about(mut self, operators: impl IntoIterator<Item = &'a Operator<'a>>) -> Self {
        self.operators.extend(operators);
        self
    }

    pub fn with(mut self, fact: Fact, value: &str) -> Self {
        self.facts.set(fact, value);
        self
    }

    pub fn or_else(self, fallback: impl Into<Option<RuleId>>) -> Self {
        Message { fallback: fallback.into(), ..self }
    }

    pub(super) fn sightings(&self, cx: &Context<'a>) -> Vec<Sighting<'a>> {
        let mut matches = cx.options.table.matches(&self.evidence.text, self.voice);
        // OLM and controllers try a write again by themselves. Only an object's status can say that one failed for good.
        let is_conflict =
            |span: &Range<usize>| self.evidence.text.get(span.clone()).is_some_and(|it| it.contains(WRITE_CONFLICT));
        matches.retain(|it| self.fallback.is_some() || !is_conflict(&it.span));
        matches.retain(|it| it.rule.operator.as_ref().is_none_or(|package| self.may_be_about(package)));
        let has_specific = !self.is_loose && matches.iter().any(|found| !found.rule.fallback);
        // A rule's patterns often fit several parts of one message, of which one has the names.
        let named: Vec<_> = matches.iter().filter(|it| it.facts.names_something()).map(|it| &it.rule.id).collect();
        matches.retain(|it| {
            !(it.rule.fallback && has_specific) && (it.facts.names_something() || !named.contains(&&it.rule.id))
        });
        let unknown = self.fallback.filter(|_| matches.is_empty());
        let known = matches.into_iter().map(|found| {
            let span = if found.rule.fallback && !self.is_loose { 0..QUOTED_UNKNOWN } else { found.span };
            self.sighting(cx, found.rule, found.facts, span)
        });
        known.chain(unknown.map(|rule| self.sighting(cx, cx.rule(rule), Facts::default(), 0..QUOTED_UNKNOWN))).collect()
    }

    fn may_be_about(&self, package: &str) -> bool {
        self.operators.is_empty() || self.operators.iter().any(|operator| operator.id.package == package)
    }

    fn sighting(&self, cx: &Context, rule: &'a Rule, mut facts: Facts, span: Range<usize>) -> Sighting<'a> {
        let matched = self.evidence.text.get(span.clone()).unwrap_or_default().to_owned();
        let text = quote(&self.evidence.text, span);
        let site =
            if self.is_loose && matches!(self.site, Site::Elsewhere) { site_of_pasted(&text) } else { self.site };
        // A CRD's name has dots, so this is where a paste was cut.
        if rule.is_built_in && self.is_loose && !facts.text(Fact::Crd).contains('.') {
            facts.forget(Fact::Crd);
        }
        facts.fill_from(&self.facts);
        rule.operator.iter().for_each(|package| facts.set_if_unknown(Fact::Package, package));
        let culprit = self.culprit(cx, &facts);
        let mut seen = culprit.into_iter().fold(Sighting { facts, ..Sighting::new(rule, site) }, Sighting::blaming);
        seen = seen.holding_up(self.operators.iter().copied().filter(|_| !self.is_loose));
        seen.evidence.push(Evidence { text, matched, source: self.evidence.source.clone(), ..self.evidence });
        let packages = [package_of_csv_name(seen.fact(Fact::Csv)), seen.fact(Fact::Package)].map(str::to_owned);
        packages.into_iter().for_each(|package| seen.facts.set_if_unknown(Fact::Operator, package));
        (seen.is_loose, seen.has_stopped, seen.fallback) = (self.is_loose, self.has_stopped, self.fallback);
        seen.ties.anchors.extend(self.anchor.clone());
        (seen.ties.is_secondary, seen.ties.may_pass) = (self.is_secondary, self.may_pass);
        if !rule.is_built_in {
            seen.facts.set_if_unknown(Fact::Deployment, deployment_behind(&seen).unwrap_or_default());
        }
        // Another object's message can quote a pod's trouble, without saying which pod's.
        if rule.is_about_pods() && !matches!(self.site, Site::Pod | Site::Log(_)) {
            (seen.site, seen.is_loose) = (Site::Pod, true);
        }
        if self.level == Some(Level::Routine) {
            seen.severity = Severity::Info;
        }
        seen
    }

    /// OLM stamps a namespace's trouble on all its Subscriptions, so the culprit is taken from the message.
    fn culprit(&self, cx: &Context, facts: &Facts) -> Option<&'a Operator<'a>> {
        let is_named = |operator: &&Operator| {
            operator.subscriptions.iter().any(|it| facts.get(Fact::Subscription) == Some(it.name()))
                || facts.get(Fact::Package) == Some(&operator.id.package)
                || [Fact::Csv, Fact::Orphan]
                    .into_iter()
                    .filter_map(|fact| facts.get(fact))
                    .any(|csv| operator.claims_csv(csv))
                || operator.deployment_names().any(|name| facts.get(Fact::Deployment) == Some(name))
                || (self.is_loose && facts.get(Fact::User).is_some_and(|user| operator.runs_as(user)))
        };
        let all = self.operators.iter().copied();
        let unsettled: Vec<_> = all.clone().filter(|operator| !operator.is_settled()).collect();
        all.clone().find(is_named).or(match (&self.operators[..], &unsettled[..]) {
            // Being the only operator in a gather ties it to no loose log, unless the user named its namespace.
            ([_], []) if self.is_loose && !cx.is_paste() && cx.namespace.is_none() => None,
            ([only], _) | (_, [only]) => Some(*only),
            _ if self.is_loose => None,
            _ => unsettled.first().or(self.operators.first()).copied(),
        })
    }
}

/// That of the pod that said it, or else the operator's only one.
fn deployment_behind(seen: &Sighting) -> Option<String> {
    let own = BTreeSet::from_iter(seen.operator.into_iter().flat_map(Operator::deployment_names));
    let of_pod = if let Site::Log(Some(pod)) = seen.site {
        pod.deployment_name()
    } else {
        deployment_of_pod(seen.fact(Fact::Pod))
    };
    of_pod.or(own.first().copied().filter(|_| own.len() == 1)).map(str::to_owned)
}

fn site_of_pasted<'a>(text: &str) -> Site<'a> {
    let has_one_of = |wordings: &[&str]| wordings.iter().any(|wording| text.contains(wording));
    if has_one_of(&EXTENSION_WORDINGS) {
        Site::Extension
    } else if has_one_of(&PLAN_WORDINGS) {
        Site::Plan(None)
    } else {
        Site::Elsewhere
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
    let opening = format!("{}{}", mark(start > 0), &text[start..end]);
    // Go wraps errors from the inside out, so the cause is at the end.
    let ending = text.floor_char_boundary(text.len().saturating_sub(QUOTED_ENDING));
    match text[ending..].find(' ').map(|space| ending + space) {
        _ if ending <= end => format!("{opening}{}", &text[end..]),
        Some(ending) => format!("{opening} ...{}", &text[ending..]),
        None => format!("{opening}..."),
    }
}
