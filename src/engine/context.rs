//! What one diagnosis works from: the view of the snapshot, its operators, the user's scope and the clock.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::mute::Mute;
use crate::model::bundle::Bundle;
use crate::model::catalog::{Catalogs, Goal, Itinerary, Package};
use crate::model::coverage::{Gap, Unchecked};
use crate::model::objects::*;
use crate::model::operator::{self, Operator, OperatorId};
use crate::model::version::package_of_csv_name;
use crate::model::{Kind, Origin, Scope, Snapshot, View};
use crate::repair::Client;
use crate::rules::{Facts, Rule, RuleId, RuleTable, Voice, normalise};

/// How long work may be under way, with no cause in view, before it counts as stuck.
pub const GRACE: SignedDuration = SignedDuration::from_mins(5);
/// Lists are read at slightly different moments, so one can lack an object that was made this recently.
const READ_SKEW: SignedDuration = SignedDuration::from_secs(10);

/// What the user asked of a diagnosis.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub table: &'a RuleTable,
    pub scope: &'a Scope,
    pub ignored: &'a [Mute],
    pub client: &'a Client,
    /// The release whose upgrade is to be foreseen.
    pub candidate: Option<&'a Rc<Bundle>>,
    /// The snapshot is a state that no cluster is in yet, so it has no failures of its own to look for.
    pub only_foresees: bool,
    pub catalogs: &'a Catalogs,
    pub goal: &'a Goal,
}

pub struct Context<'a> {
    pub view: &'a View<'a>,
    /// Ordered by id.
    pub operators: &'a [Operator<'a>],
    pub options: &'a Options<'a>,
    /// The namespace asked about, or the one that a saved snapshot was collected for.
    pub namespace: Option<&'a str>,
    /// That namespace, and those that its copied CSVs lead to.
    namespaces: Option<BTreeSet<&'a str>>,
    /// Whole pods are in view, and not just rows of a table.
    pub has_whole_pods: bool,
    /// One pod is in view, and nothing that it belongs to.
    is_about_one_pod: bool,
    /// `None` when ages cannot be told.
    clock: Option<Timestamp>,
    pub(super) unjudged: RefCell<Vec<Unchecked>>,
    /// For each chosen operator whose package is in view.
    pub itineraries: BTreeMap<OperatorId, Itinerary>,
}

impl<'a> Deref for Context<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        self.view
    }
}

impl<'a> Context<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        view: &'a View<'a>,
        operators: &'a [Operator<'a>],
        options: &'a Options<'a>,
    ) -> Self {
        let namespace = options.scope.namespace.as_deref().or(snapshot.focus.as_deref());
        let namespaces = namespace.map(|namespace| snapshot.namespaces_behind(namespace));
        let has_whole_pods = snapshot.all::<Pod>().any(Resource::is_whole);
        let is_about_one_pod =
            snapshot.objects.metadata().filter(|(kind, _)| *kind != Kind::Event).take(2).count() == 1;
        Context {
            view,
            operators,
            options,
            namespace,
            namespaces,
            has_whole_pods,
            is_about_one_pod,
            clock: clock(snapshot),
            unjudged: RefCell::default(),
            itineraries: BTreeMap::new(),
        }
    }

    pub fn rule(&self, id: RuleId) -> &'a Rule {
        self.options.table.get(id.0).expect("an id is generated from the tables")
    }

    /// What one rule's patterns capture in a message of OLM's or Kubernetes', for each place where they match.
    pub fn captures(&self, id: RuleId, message: &str) -> Vec<Facts> {
        let matches = self.options.table.matches(&normalise(message), Voice::Platform);
        matches.into_iter().filter(|found| found.rule.is(id)).map(|found| found.facts).collect()
    }

    pub fn is_paste(&self) -> bool {
        self.origin() == Origin::Paste
    }

    /// Whether a pod that belongs to no operator in view is to be diagnosed. A whole pod tells whether OLM is behind it.
    /// Whoever sends one by itself, or pastes a table, means it.
    pub fn is_meant(&self, pod: &Pod) -> bool {
        match pod.is_whole() {
            true => {
                self.origin() != Origin::Live
                    && (self.is_about_one_pod || (self.operators.is_empty() && pod.is_operators()))
            }
            false => !self.has_whole_pods,
        }
    }

    /// What starts every printed command.
    pub fn oc(&self) -> String {
        self.options.client.prefix()
    }

    /// What a paste does not place may be anywhere, so it is never out of scope.
    pub fn covers_namespace(&self, namespace: &str) -> bool {
        namespace.is_empty() || self.namespaces.as_ref().is_none_or(|covered| covered.contains(namespace))
    }

    pub fn covers(&self, id: &OperatorId) -> bool {
        self.covers_namespace(&id.namespace)
            && (id.package.is_empty() || self.options.scope.includes_package(&id.package))
    }

    /// The operators that the user asked about.
    pub fn chosen(&self) -> impl Iterator<Item = &'a Operator<'a>> {
        self.operators.iter().filter(|operator| self.covers(&operator.id))
    }

    /// Those and their neighbours, since one operator can block the others in its namespace.
    pub fn examined(&self) -> impl Iterator<Item = &'a Operator<'a>> {
        let namespaces = self.operators.chunk_by(|one, other| one.id.namespace == other.id.namespace);
        namespaces.filter(|operators| operators.iter().any(|operator| self.covers(&operator.id))).flatten()
    }

    pub fn operators_in(&self, namespace: &str) -> &'a [Operator<'a>] {
        operator::in_namespace(self.operators, namespace)
    }

    pub fn operator(&self, id: &OperatorId) -> Option<&'a Operator<'a>> {
        self.operators_in(&id.namespace).iter().find(|operator| operator.id == *id)
    }

    /// The operators that a plan is installing; first, the one whose step it has reached.
    pub fn sharing(&self, plan: &InstallPlan) -> Vec<&'a Operator<'a>> {
        let holders = self.operators_in(plan.namespace()).iter();
        let mut sharing: Vec<_> = holders.filter(|it| it.plan.is_some_and(|own| std::ptr::eq(own, plan))).collect();
        let is_installed = |operator: &&Operator| operator.wanted().is_some_and(|csv| plan.installs(csv));
        if sharing.iter().any(is_installed) {
            sharing.retain(is_installed);
        } else {
            sharing.retain(|operator| !operator.is_settled());
        }
        let reached = plan.first_unfinished_step().map(|step| step.resolving.as_str());
        sharing.sort_by_key(|operator| operator.wanted() != reached);
        sharing
    }

    /// Each unfinished plan, once: it serves the whole namespace, and speaks for the operator whose step it has reached.
    pub fn unfinished_plans(&self) -> impl Iterator<Item = (&'a Operator<'a>, &'a InstallPlan)> {
        let plans = self.examined().filter_map(|operator| Some((operator, operator.plan?)));
        plans.filter(|(operator, plan)| {
            plan.status.phase != PlanPhase::Complete
                && self.sharing(plan).first().is_some_and(|first| first.id == operator.id)
        })
    }

    /// The operators that the candidate would upgrade.
    pub fn upgraded_by_candidate(&self) -> impl Iterator<Item = &'a Operator<'a>> {
        let is_meant = |operator: &&Operator| {
            self.options.candidate.is_some_and(|bundle| {
                let stem = bundle.csv().map(|csv| package_of_csv_name(csv.name()));
                let has_kin = operator.csvs.iter().any(|csv| Some(package_of_csv_name(csv.name())) == stem);
                operator.id.package == bundle.likely_package()
                    || (bundle.package.is_empty() && has_kin)
                    || self.is_imagined()
                    || self.options.only_foresees
            })
        };
        self.chosen().filter(is_meant)
    }

    /// Adds to the report's list of what was not checked.
    pub fn cannot_judge(&self, what: impl Into<String>, why: &str) {
        self.unjudged.borrow_mut().push(Unchecked { what: what.into(), why: why.to_owned(), gap: Gap::Unavailable });
    }

    /// The CRDs in view that an operator owns, under OLM v0 or v1.
    pub fn crds_of(&self, operator: &Operator) -> Vec<&'a Crd> {
        let owned = operator.owned_crds().into_iter().filter_map(|name| self.crd(name));
        owned.chain(operator.extension.into_iter().flat_map(|extension| self.crds_of_extension(extension))).collect()
    }

    /// The Subscription's package as its own catalog offers it.
    pub fn offer(&self, subscription: &Subscription) -> Option<&'a PackageManifest> {
        self.offers(subscription).into_iter().filter(|it| it.serves(subscription)).max_by_key(|it| it.is_whole())
    }

    /// Its package from a catalog or, if a route was asked for, from the package server.
    pub fn package_of(&self, operator: &Operator) -> Option<Rc<Package>> {
        let Options { catalogs, goal, .. } = self.options;
        let is_asked = (goal.is_named() || goal.platform.is_some()) && !catalogs.were_named();
        let sketch = || Some(Rc::new(Package::sketch(self.offer(operator.subscription().filter(|_| is_asked)?)?)));
        catalogs.package(&operator.id).cloned().or_else(sketch)
    }

    pub fn age(&self, time: Option<Timestamp>) -> Option<SignedDuration> {
        Some(self.clock?.duration_since(time?))
    }

    /// Whether it is known to have happened within the grace period.
    pub fn is_young(&self, time: Option<Timestamp>) -> bool {
        self.age(time).is_some_and(|age| age < GRACE)
    }

    /// Whether it is known to have happened more than `limit` ago.
    pub fn is_older(&self, time: Option<Timestamp>, limit: SignedDuration) -> bool {
        self.age(time).is_some_and(|age| age > limit)
    }

    /// Whether it happened so recently that another list may not show it yet. `None` if its age cannot be told.
    pub fn is_between_reads(&self, time: Option<Timestamp>) -> Option<bool> {
        self.age(time).map(|age| age <= READ_SKEW)
    }

    /// Whether the CSV's present attempt to succeed began within the grace period, and has not timed out.
    pub fn is_young_attempt(&self, csv: &Csv) -> bool {
        let attempt = csv.attempt();
        let has_succeeded_before = attempt.len() < csv.status.conditions.len();
        let first_entry = attempt.first().and_then(|entry| entry.last_transition_time);
        let start = if has_succeeded_before { first_entry } else { csv.metadata.creation_timestamp.or(first_entry) };
        self.is_young(start) && !attempt.iter().any(|entry| entry.reason == "InstallCheckFailed")
    }

    /// Whether the operator's plan is young and still applying its steps, so that unmet requirements are to be expected.
    pub fn is_under_way(&self, operator: Option<&Operator>) -> bool {
        let is_running = |plan: &InstallPlan| matches!(plan.status.phase, PlanPhase::Planning | PlanPhase::Installing);
        operator.is_some_and(|it| {
            it.plan.is_some_and(is_running) && it.wanted_csv().is_some_and(|csv| self.is_young_attempt(csv))
        })
    }
}

/// Offline, "now" is the newest time in the input. For one object alone that is its own last change, which would
/// make every failure look new; it takes objects of several kinds, or a pod's log, to be a clock.
fn clock(snapshot: &Snapshot) -> Option<Timestamp> {
    let whole = snapshot.objects.metadata().filter(|(_, metadata)| !metadata.partial);
    let kinds: BTreeSet<_> = whole.map(|(kind, _)| kind).collect();
    let has_pod_log = snapshot.logs.iter().any(|log| log.container.is_some());
    snapshot.now.filter(|_| snapshot.origin == Origin::Live || kinds.len() > 1 || has_pod_log)
}
