//! Everything that one diagnosis works from, and the questions that its checks share.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::{Options, Suspect};
use crate::rules::{Rule, RuleTable};
use crate::snapshot::bundle::Bundle;
use crate::snapshot::objects::*;
use crate::snapshot::operator::{Operator, OperatorId};
use crate::snapshot::{Origin, Snapshot, Stored};

/// How long work may be under way, with no cause in view, before it counts as stuck.
pub const GRACE: SignedDuration = SignedDuration::from_mins(5);

pub struct Case<'a> {
    pub snapshot: &'a Snapshot,
    pub table: &'a RuleTable,
    pub operators: &'a [Operator<'a>],
    pub options: &'a Options<'a>,
    /// The namespace asked about, or the one that a saved snapshot was collected for.
    pub namespace: Option<&'a str>,
    /// That namespace, and those that its copied CSVs lead to.
    namespaces: Option<BTreeSet<&'a str>>,
    /// `None` when ages cannot be told.
    now: Option<Timestamp>,
    bundles: RefCell<BTreeMap<ObjectRef, Rc<Bundle>>>,
}

impl<'a> Case<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        table: &'a RuleTable,
        operators: &'a [Operator<'a>],
        options: &'a Options<'a>,
    ) -> Self {
        let namespace = options.scope.namespace.as_deref().or(snapshot.focus.as_deref());
        let namespaces = namespace.map(|namespace| snapshot.namespaces_behind(namespace));
        Case {
            snapshot,
            table,
            operators,
            options,
            namespace,
            namespaces,
            now: clock(snapshot),
            bundles: <_>::default(),
        }
    }

    /// A built-in rule that a check names.
    pub fn rule(&self, id: &str) -> &'a Rule {
        self.table.get(id).expect("checks name only built-in rules")
    }

    pub fn is_paste(&self) -> bool {
        self.snapshot.origin == Origin::Paste
    }

    /// The command that starts every printed command.
    pub fn client(&self) -> String {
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

    /// Whether the user asked about it, and has not muted it.
    pub fn concerns(&self, suspect: &Suspect) -> bool {
        let is_in_scope = match suspect.affected.is_empty() {
            true => self.covers_namespace(suspect.namespace()),
            false => suspect.affected.iter().any(|id| self.covers(id)),
        };
        is_in_scope && !self.options.ignored.contains(&suspect.rule.id)
    }

    /// The operators to examine. `--operator` does not narrow them, since one can block another.
    pub fn examined(&self) -> impl Iterator<Item = &'a Operator<'a>> {
        self.operators.iter().filter(|operator| self.covers_namespace(&operator.id.namespace))
    }

    pub fn operators_in(&self, namespace: &str) -> &'a [Operator<'a>] {
        let start = self.operators.partition_point(|operator| operator.id.namespace.as_str() < namespace);
        let length = self.operators[start..].partition_point(|operator| operator.id.namespace == namespace);
        &self.operators[start..start + length]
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

    /// The operators whose resolution an error from this catalog blocks.
    pub fn seeing(&self, catalog: &CatalogSource) -> Vec<&'a Operator<'a>> {
        let sees = |operator: &&Operator| operator.subscription().is_some_and(|it| self.can_see(it, catalog));
        self.examined().filter(sees).collect()
    }

    pub fn can_see(&self, subscription: &Subscription, catalog: &CatalogSource) -> bool {
        const EXCLUDE: &str = "olm.operatorframework.io/exclude-global-namespace-resolution";
        let mut groups = self.snapshot.within::<OperatorGroup>(subscription.namespace());
        let sees_global = !groups.any(|group| group.metadata.annotation(EXCLUDE) == Some("true"));
        // The global namespace can be configured; a Subscription's list of catalogs then tells it.
        let mut listed = subscription.status.catalog_health.iter().map(|it| it.catalog_source_ref.namespace.as_str());
        let is_global =
            GLOBAL_CATALOG_NAMESPACES.contains(&catalog.namespace()) || listed.any(|it| it == catalog.namespace());
        catalog.namespace() == subscription.namespace() || (is_global && sees_global)
    }

    /// The CRDs in view that an operator owns, under OLM v0 or v1.
    pub fn crds_of(&self, operator: &Operator) -> Vec<&'a Crd> {
        let mut crds: Vec<_> = operator.owned_crds().into_iter().filter_map(|name| self.snapshot.crd(name)).collect();
        if let Some(extension) = operator.extension {
            let is_its = |crd: &&Crd| crd.metadata.label(EXTENSION_OWNER_LABEL) == Some(extension.name());
            crds.extend(self.snapshot.all::<Crd>().filter(is_its));
        }
        crds
    }

    /// The objects in view of the kinds that an operator owns. A namespace's admin sees them without their CRDs.
    pub fn operands_of(&self, operator: &Operator<'a>) -> Vec<(&'a str, &'a CustomObject)> {
        let declared = operator.csvs.iter().flat_map(|csv| &csv.spec.customresourcedefinitions.owned);
        let declared = declared.map(|owned| (owned.name.as_str(), owned.kind.as_str()));
        let defined = self.crds_of(operator).into_iter().map(|crd| (crd.name(), crd.spec.names.kind.as_str()));
        let objects = |(crd, kind): (&'a str, &str)| {
            let group = crd.split_once('.').map_or("", |(_, group)| group);
            self.snapshot.objects.custom(group, kind).iter().map(move |object| (crd, object))
        };
        declared.chain(defined).collect::<BTreeSet<_>>().into_iter().flat_map(objects).collect()
    }

    pub fn bundle(&self, plan: &InstallPlan) -> Rc<Bundle> {
        let mut bundles = self.bundles.borrow_mut();
        bundles.entry(plan.reference()).or_insert_with(|| Rc::new(self.snapshot.bundle(plan))).clone()
    }

    /// An object of which every field can be trusted.
    pub fn whole<T: Stored>(&self, namespace: &str, name: &str) -> Option<&'a T> {
        self.snapshot.get::<T>(namespace, name).filter(|object| object.is_whole())
    }

    /// The CRD of a kind. An empty group matches any.
    pub fn crd_of(&self, group: &str, kind: &str) -> Option<&'a Crd> {
        let fits = |crd: &&Crd| crd.spec.names.kind == kind && (group.is_empty() || crd.spec.group == group);
        self.snapshot.all::<Crd>().filter(|crd| crd.is_whole() && !kind.is_empty()).find(fits)
    }

    pub fn age(&self, time: Option<Timestamp>) -> Option<SignedDuration> {
        Some(self.now?.duration_since(time?))
    }

    /// Whether it is known to have happened within the grace period.
    pub fn is_young(&self, time: Option<Timestamp>) -> bool {
        self.age(time).is_some_and(|age| age < GRACE)
    }

    /// Whether it is known to have happened more than `limit` ago.
    pub fn is_older(&self, time: Option<Timestamp>, limit: SignedDuration) -> bool {
        self.age(time).is_some_and(|age| age > limit)
    }

    /// Whether the CSV's present attempt to succeed began within the grace period, and has not timed out.
    pub fn is_young_attempt(&self, csv: &Csv) -> bool {
        let attempt = attempt(csv);
        let has_succeeded_before = attempt.len() < csv.status.conditions.len();
        let first_entry = attempt.first().and_then(|entry| entry.last_transition_time);
        let start = if has_succeeded_before { first_entry } else { csv.metadata.creation_timestamp.or(first_entry) };
        self.is_young(start) && !attempt.iter().any(|entry| entry.reason == "InstallCheckFailed")
    }
}

/// A CSV's history since it last succeeded.
pub fn attempt(csv: &Csv) -> &[CsvTransition] {
    let history = &csv.status.conditions;
    &history[history.iter().rposition(|entry| entry.phase == CsvPhase::Succeeded).map_or(0, |last| last + 1)..]
}

/// Offline, "now" is the newest time in the input. For one object alone that is its own last change, which would
/// make every failure look new; it takes objects of several kinds, or a pod's log, to be a clock.
fn clock(snapshot: &Snapshot) -> Option<Timestamp> {
    let whole = snapshot.objects.metadata().filter(|(_, metadata)| !metadata.partial);
    let kinds: BTreeSet<_> = whole.map(|(kind, _)| kind).collect();
    let has_pod_log = snapshot.logs.iter().any(|log| log.container.is_some());
    snapshot.now.filter(|_| snapshot.origin == Origin::Live || kinds.len() > 1 || has_pod_log)
}
