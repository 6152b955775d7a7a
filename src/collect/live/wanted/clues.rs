//! What would confirm or refute a message that a rule matches.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::Wanted;
use super::crds::Interest;
use super::olm::failures;
use crate::collect::live::limits::MAX_CLUES_PER_SOURCE;
use crate::collect::live::read::Read;
use crate::rules::{Facts, RuleTable, Voice, normalise, removed_apis};
use crate::snapshot::Kind;
use crate::snapshot::objects::{Crd, CsvPhase, MutatingWebhooks, OLM_NAMESPACES, ServiceRef, ValidatingWebhooks};
use crate::snapshot::operator::Operator;

/// Remembers its answers, since each pass over the snapshot meets the same texts.
pub struct Matcher<'t> {
    table: &'t RuleTable,
    of_operators: HashMap<String, Vec<Facts>>,
    of_platform: HashMap<String, Vec<Facts>>,
}

impl<'t> Matcher<'t> {
    pub fn new(table: &'t RuleTable) -> Self {
        Matcher { table, of_operators: HashMap::new(), of_platform: HashMap::new() }
    }

    /// The facts of the first few different matches.
    fn clues<'x>(&mut self, texts: impl IntoIterator<Item = &'x str>, voice: Voice) -> BTreeSet<Facts> {
        let known = if voice == Voice::Operator { &mut self.of_operators } else { &mut self.of_platform };
        let mut clues = BTreeSet::new();
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            if !known.contains_key(text) {
                let matches = self.table.matches(&normalise(text), voice);
                known.insert(text.to_owned(), matches.into_iter().map(|found| found.facts).collect());
            }
            clues.extend(known[text].iter().take(MAX_CLUES_PER_SOURCE - clues.len()).cloned());
            if clues.len() == MAX_CLUES_PER_SOURCE {
                break;
            }
        }
        clues
    }
}

impl Wanted<'_> {
    pub(super) fn follow_clues(&mut self, operators: &[&Operator], matcher: &mut Matcher) {
        let snapshot = self.snapshot;
        for operator in operators {
            matcher.clues(complaints(operator), Voice::Platform).iter().for_each(|facts| self.follow(facts));
        }
        // OLM's own logs speak of every namespace, and are read only for what they say of the one in question.
        let is_olms = |namespace: &str| {
            OLM_NAMESPACES.contains(&namespace) && operators.iter().all(|it| it.id.namespace != namespace)
        };
        for log in snapshot.logs.iter().filter(|log| !log.container.as_ref().is_some_and(|it| is_olms(&it.namespace))) {
            let mut excerpts: Vec<_> = log.excerpts.iter().collect();
            excerpts.sort_by_key(|excerpt| Reverse(excerpt.last_seen));
            for facts in matcher.clues(excerpts.iter().map(|excerpt| excerpt.text.as_str()), Voice::Operator) {
                self.follow(&facts);
                self.siblings_of_crd(&facts);
            }
        }
        let conditions = snapshot.objects.all_custom().flat_map(|object| &object.conditions);
        let messages = conditions.map(|condition| condition.message.as_str());
        matcher.clues(messages, Voice::Operator).iter().for_each(|facts| self.follow(facts));
    }

    fn follow(&mut self, facts: &Facts) {
        if let Some(crd) = facts.get("crd") {
            self.crd_with_objects(crd, Interest::Close);
        } else if let Some((group, kind)) = facts.get("group").zip(facts.get("kind")) {
            self.crd_of_kind(group, kind);
        }
        if let Some(api_version) = api_version(facts) {
            self.discovery(api_version);
        }
        if let Some(access) = facts.access() {
            self.add(Read::Review(access));
        }
        if let Some(name) = facts.get("webhook") {
            self.admission_webhook(name);
        }
        if let Some((namespace, name)) = facts.get("service_namespace").zip(facts.get("service")) {
            self.behind_service(&ServiceRef { namespace: namespace.to_owned(), name: name.to_owned() });
        }
    }

    /// An operator that applies its own CRDs stops at the first that fails, and the others may be no better.
    fn siblings_of_crd(&mut self, facts: &Facts) {
        if let Some((_, group)) = facts.text("crd").split_once('.') {
            self.crd_names_in(group).into_iter().for_each(|name| self.crd_with_objects(name, Interest::Close));
        }
    }

    fn crd_of_kind(&mut self, group: &str, kind: &str) {
        let defines_it = |crd: &&Crd| crd.spec.group == group && crd.spec.names.kind == kind;
        if let Some(crd) = self.snapshot.all().find(defines_it) {
            self.objects_of(crd, Interest::Close);
        } else if group.contains('.') {
            // A plural keeps at least this much of its singular: Policy, policies.
            let stem: String = kind.to_lowercase().chars().take(kind.len().saturating_sub(2)).collect();
            let candidates = self.crd_names_in(group).into_iter().filter(|name| name.starts_with(&stem));
            candidates.for_each(|name| self.add(Read::crd(name)));
        }
    }

    /// Discovery of an aggregated API fails while its server is down, and the APIService says why.
    fn discovery(&mut self, api_version: String) {
        let api_service = api_version.rsplit('/').collect::<Vec<_>>().join(".");
        let read = Read::Served(api_version);
        if self.ledger.failure(&read).is_some() {
            self.add(Read::get(Kind::ApiService, "", &api_service));
        }
        self.add(read);
    }

    fn admission_webhook(&mut self, name: &str) {
        self.list(&[Kind::ValidatingWebhooks, Kind::MutatingWebhooks], "");
        let validating = self.snapshot.all::<ValidatingWebhooks>().flat_map(|it| &it.webhooks);
        let mutating = self.snapshot.all::<MutatingWebhooks>().flat_map(|it| &it.webhooks);
        let named = validating.chain(mutating).filter(|webhook| webhook.name == name);
        named.filter_map(|webhook| webhook.client_config.service.as_ref()).for_each(|it| self.behind_service(it));
    }
}

/// What OLM and Kubernetes say is wrong with an operator.
fn complaints<'o>(operator: &Operator<'o>) -> Vec<&'o str> {
    let mut texts: Vec<&str> = operator.plan.and_then(|plan| plan.error()).into_iter().collect();
    for csv in operator.csvs.iter().filter(|csv| csv.status.phase != CsvPhase::Succeeded) {
        texts.push(&csv.status.message);
        // A failing CSV goes round and round, so the error is often a few entries back.
        texts.extend(csv.status.conditions.iter().rev().map(|past| past.message.as_str()));
    }
    let of_subscriptions = operator.subscriptions.iter().flat_map(|subscription| failures(subscription));
    let of_extension = operator.extension.iter().flat_map(|extension| &extension.status.conditions);
    let stalled = operator.deployments.iter().filter(|deployment| !deployment.is_rolled_out());
    let of_deployments = stalled.flat_map(|deployment| &deployment.status.conditions);
    texts.extend(of_subscriptions.chain(of_extension).chain(of_deployments).map(|it| it.message.as_str()));
    texts
}

/// A watch error names a version and a kind but no group, which the table of removed APIs may know.
fn api_version(facts: &Facts) -> Option<String> {
    let version = facts.get("version")?;
    match facts.get("group") {
        Some(group) => Some(format!("{group}/{version}")),
        None => Some(removed_apis::find(None, version, facts.get("kind")?)?.api_version.to_owned()),
    }
}
