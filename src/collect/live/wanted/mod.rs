//! What to read next, as a function of what has been read so far. It does no I/O.
//!
//! Replies come in any order. So nothing is concluded from an operator's objects until its Subscriptions, plans and
//! CSVs are all in, and from then on a reply can only add to what is wanted.

mod clues;
mod crds;
mod olm;
mod pods;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::ledger::Ledger;
use super::read::{Filter, Read, is_optional};
use crate::rules::RuleTable;
use crate::scope::Scope;
use crate::snapshot::objects::GLOBAL_CATALOG_NAMESPACES;
use crate::snapshot::operator::Operator;
use crate::snapshot::{Kind, Snapshot};
use clues::Matcher;

/// The kinds that tell which operators there are and how far OLM has come with each.
const DEFINING_KINDS: [Kind; 3] = [Kind::Subscription, Kind::Csv, Kind::InstallPlan];
const OTHER_OLM_KINDS: [Kind; 3] = [Kind::OperatorGroup, Kind::CatalogSource, Kind::OperatorCondition];
const WORKLOAD_KINDS: [Kind; 4] = [Kind::Deployment, Kind::Pod, Kind::Event, Kind::ServiceAccount];
const OLM_CLUSTER_OPERATORS: [&str; 2] = ["operator-lifecycle-manager", "olm"];

pub struct Planner<'a> {
    scope: &'a Scope,
    matcher: Matcher<'a>,
}

/// One pass over the snapshot, and the reads that it calls for, most urgent first.
struct Wanted<'a> {
    ledger: &'a Ledger,
    snapshot: &'a Snapshot,
    scope: &'a Scope,
    reads: Vec<Read>,
}

impl<'a> Planner<'a> {
    pub fn new(scope: &'a Scope, table: &'a RuleTable) -> Self {
        Planner { scope, matcher: Matcher::new(table) }
    }

    /// The reads that are called for and not yet in the ledger, with repeats.
    pub fn wanted(&mut self, ledger: &Ledger) -> Vec<Read> {
        let mut wanted = Wanted { ledger, snapshot: &ledger.snapshot, scope: self.scope, reads: Vec::new() };
        let operators = match &self.scope.namespace {
            Some(namespace) => wanted.one_namespace(namespace),
            None => wanted.all_namespaces(),
        };
        let (chosen, neighbours): (Vec<_>, Vec<_>) =
            operators.iter().partition(|operator| self.scope.includes_package(&operator.id.package));
        for operator in &chosen {
            wanted.logs_of(operator);
            wanted.crds_of(operator);
            wanted.olm_state_of(operator);
        }
        // One Subscription that cannot be resolved blocks all the others in its namespace.
        for neighbour in neighbours.iter().filter(|it| chosen.iter().any(|own| own.id.namespace == it.id.namespace)) {
            wanted.packages_of(neighbour);
        }
        wanted.follow_clues(&chosen, &mut self.matcher);
        wanted.catalogs_in_trouble(&chosen);
        wanted.discovery_of_forbidden_kinds();
        wanted.reads
    }
}

impl<'a> Wanted<'a> {
    fn add(&mut self, read: Read) {
        if !self.ledger.outcomes.contains_key(&read) && read.is_well_formed() {
            self.reads.push(read);
        }
    }

    fn list(&mut self, kinds: &[Kind], namespace: &str) {
        kinds.iter().for_each(|&kind| self.add(Read::list(kind, namespace)));
    }

    fn list_some(&mut self, kind: Kind, namespace: &str, filter: Filter) {
        self.add(Read::List { kind, namespace: namespace.to_owned(), filter });
    }

    fn one_namespace(&mut self, focus: &'a str) -> Vec<Operator<'a>> {
        self.list(&DEFINING_KINDS, focus);
        self.list(&[Kind::ClusterExtension], "");
        let behind = if self.is_defined(focus) { self.snapshot.namespaces_behind(focus) } else { [focus].into() };
        for namespace in &behind {
            self.list(&DEFINING_KINDS, namespace);
            self.workloads(namespace);
            self.list(&OTHER_OLM_KINDS, namespace);
        }
        GLOBAL_CATALOG_NAMESPACES.iter().for_each(|namespace| self.list(&[Kind::CatalogSource], namespace));
        self.cluster();
        let mut operators = self.snapshot.operators();
        operators.retain(|it| behind.contains(it.id.namespace.as_str()) && self.is_defined(&it.id.namespace));
        operators
    }

    /// Workloads are read only where there is an operator, since the cluster's pods may be tens of thousands.
    fn all_namespaces(&mut self) -> Vec<Operator<'a>> {
        self.list(&DEFINING_KINDS, "");
        self.list(&[Kind::ClusterExtension], "");
        self.list(&OTHER_OLM_KINDS, "");
        self.cluster();
        OLM_CLUSTER_OPERATORS.iter().for_each(|name| self.add(Read::get(Kind::ClusterOperator, "", name)));
        let operators = if self.is_defined("") { self.snapshot.operators() } else { Vec::new() };
        let chosen = operators.iter().filter(|operator| self.scope.includes_package(&operator.id.package));
        let namespaces: BTreeSet<&str> = chosen.map(|operator| operator.id.namespace.as_str()).collect();
        namespaces.into_iter().filter(|it| !it.is_empty()).for_each(|namespace| self.workloads(namespace));
        operators
    }

    fn is_defined(&self, namespace: &str) -> bool {
        let lists = DEFINING_KINDS.map(|kind| Read::list(kind, namespace));
        lists.iter().chain([&Read::list(Kind::ClusterExtension, "")]).all(|read| self.ledger.is_closed(read))
    }

    fn workloads(&mut self, namespace: &str) {
        self.list(&WORKLOAD_KINDS, namespace);
        self.add(Read::get(Kind::Namespace, "", namespace));
    }

    fn cluster(&mut self) {
        self.add(Read::Version);
        self.list(&[Kind::ClusterVersion, Kind::ClusterCatalog], "");
    }

    /// A kind that the cluster lacks is no gap in what was checked. Anyone may ask whether it does.
    fn discovery_of_forbidden_kinds(&mut self) {
        let ledger = self.ledger;
        for read in ledger.outcomes.keys() {
            if let Read::List { kind, .. } | Read::Get { kind, .. } = read
                && is_optional(*kind)
                && ledger.is_forbidden(read)
            {
                self.add(Read::Served(kind.api_version().to_owned()));
            }
        }
    }
}
