//! What tells why OLM v0 has not finished: bundles, packages, catalogs and its own controllers.

use super::Wanted;
use super::pods::{is_crashing, logs};
use crate::collect::live::read::{Filter, Read};
use crate::snapshot::Kind;
use crate::snapshot::objects::{
    CATALOG_POD_LABEL, CatalogSource, Condition, Csv, CsvPhase, InstallPlan, OLM_CONTROLLERS, OLM_NAMESPACES,
    PackageManifest, PlanPhase, Pod, Resource, Subscription,
};
use crate::snapshot::operator::Operator;

/// The conditions of a Subscription that mean trouble when they are true.
const FAILURES: [&str; 5] =
    ["ResolutionFailed", "InstallPlanFailed", "InstallPlanMissing", "BundleUnpackFailed", "CatalogSourcesUnhealthy"];
const UNPACKING: [&str; 2] = ["BundleUnpacking", "BundleUnpackFailed"];

impl Wanted<'_> {
    pub(super) fn olm_state_of(&mut self, operator: &Operator) {
        if self.scope.namespace.is_some() {
            let homes = operator.subscriptions.iter().map(|it| &it.spec.source_namespace);
            homes.filter(|it| !it.is_empty()).for_each(|home| self.list(&[Kind::CatalogSource], home));
        }
        if let Some(plan) = operator.plan.filter(|plan| plan.status.phase != PlanPhase::Complete) {
            self.unfinished_plan(plan);
        }
        for subscription in operator.subscriptions.iter().filter(|it| holding(it, &UNPACKING).next().is_some()) {
            self.catalog_workloads(&subscription.spec.source_namespace);
        }
        self.packages_of(operator);
        if !is_troubled(operator) || operator.id.namespace.is_empty() {
            return;
        }
        self.list(&[Kind::ResourceQuota, Kind::Service], &operator.id.namespace);
        operator.csvs.iter().for_each(|csv| self.needs_of(csv));
        if is_silent(operator) {
            self.controllers(&operator.id.namespace);
        }
    }

    /// A channel with no way up from the installed version raises no message, so a settled operator's is read too.
    pub(super) fn packages_of(&mut self, operator: &Operator) {
        if self.scope.namespace.is_none() && !is_troubled(operator) {
            return;
        }
        let (namespace, package) = (&operator.id.namespace, &operator.id.package);
        for subscription in &operator.subscriptions {
            let filter = Filter::Package(package.clone());
            let offers = Read::List { kind: Kind::PackageManifest, namespace: namespace.clone(), filter };
            let was_answered = self.ledger.is_closed(&offers) && self.ledger.failure(&offers).is_none();
            self.add(offers);
            let catalog = subscription.spec.source.clone();
            let offer = self.snapshot.get::<PackageManifest>(namespace, &format!("{package}@{catalog}"));
            if was_answered && offer.is_none() && is_troubled(operator) {
                let filter = Filter::PackagesOf { catalog, namespace: subscription.spec.source_namespace.clone() };
                self.list_some(Kind::PackageManifest, namespace, filter);
            }
        }
    }

    /// One dead catalog blocks every Subscription that can see it, whichever catalog that one names.
    pub(super) fn catalogs_in_trouble(&mut self, operators: &[&Operator]) {
        if operators.iter().all(|operator| operator.subscriptions.is_empty()) {
            return;
        }
        for catalog in self.snapshot.all::<CatalogSource>().filter(|catalog| !catalog.is_connected()) {
            self.catalog_workloads(catalog.namespace());
            let serves_it = |pod: &&Pod| pod.metadata.label(CATALOG_POD_LABEL) == Some(catalog.name());
            for pod in self.snapshot.within::<Pod>(catalog.namespace()).filter(serves_it).filter(|it| is_crashing(it)) {
                logs(pod).for_each(|log| self.add(Read::OlmLog(log)));
            }
        }
    }

    /// A catalog's pod and the Jobs that unpack its bundles run beside it.
    fn catalog_workloads(&mut self, namespace: &str) {
        if !namespace.is_empty() {
            self.list(&[Kind::Pod, Kind::Job, Kind::Event], namespace);
        }
    }

    fn unfinished_plan(&mut self, plan: &InstallPlan) {
        for bundle in plan.bundle_refs() {
            self.add(Read::get(Kind::ConfigMap, &bundle.namespace, &bundle.name));
        }
        for lookup in plan.status.bundle_lookups.iter().filter(|it| it.conditions.iter().any(Condition::is_true)) {
            self.catalog_workloads(&lookup.catalog_source_ref.namespace);
        }
        plan.status
            .plan
            .iter()
            .for_each(|step| self.discovery_unless_stable(&step.resource.group, &step.resource.version));
    }

    fn needs_of(&mut self, csv: &Csv) {
        let apis = &csv.spec.apiservicedefinitions;
        for api in apis.owned.iter().chain(&apis.required) {
            self.add(Read::get(Kind::ApiService, "", &format!("{}.{}", api.version, api.group)));
        }
        for requirement in csv.status.requirement_status.iter().filter(|it| it.is_unmet()) {
            self.discovery_unless_stable(&requirement.group, &requirement.version);
        }
        let mut reasons = csv.status.conditions.iter().map(|past| &past.reason).chain([&csv.status.reason]);
        if reasons.any(|reason| reason == "InterOperatorGroupOwnerConflict") {
            self.list(&[Kind::OperatorGroup], "");
        }
    }

    fn discovery_unless_stable(&mut self, group: &str, version: &str) {
        let api_version = format!("{group}/{version}");
        let is_stable =
            Kind::ALL.iter().any(|kind| kind.api_version() == api_version) || (version == "v1" && !group.contains('.'));
        if !is_stable {
            self.add(Read::Served(api_version));
        }
    }

    fn controllers(&mut self, namespace: &str) {
        // Before 0.19, OLM told of a failed resolution only in an event about the Namespace.
        self.list_some(Kind::Event, "default", Filter::WarningsAbout(namespace.to_owned()));
        let is_controller = |pod: &&Pod| pod.metadata.label("app").is_some_and(|app| OLM_CONTROLLERS.contains(&app));
        for home in OLM_NAMESPACES {
            self.list(&[Kind::Pod, Kind::Deployment], home);
            for pod in self.snapshot.within::<Pod>(home).filter(is_controller).filter(|pod| pod.is_active()) {
                logs(pod).for_each(|log| self.add(Read::OlmLog(log)));
            }
        }
    }
}

pub fn failures(subscription: &Subscription) -> impl Iterator<Item = &Condition> {
    holding(subscription, &FAILURES)
}

fn holding<'s>(subscription: &'s Subscription, types: &'s [&str]) -> impl Iterator<Item = &'s Condition> {
    subscription.status.conditions.iter().filter(|it| it.is_true() && types.contains(&it.kind.as_str()))
}

fn is_troubled(operator: &Operator) -> bool {
    match operator.extension {
        Some(_) => operator.deployments.iter().any(|deployment| !deployment.is_rolled_out()),
        None => !operator.is_settled() || operator.subscriptions.iter().any(|it| failures(it).next().is_some()),
    }
}

/// Whether OLM v0 has left the operator unfinished without a word of why.
fn is_silent(operator: &Operator) -> bool {
    let explains = |csv: &Csv| matches!(csv.status.phase, CsvPhase::Pending | CsvPhase::Installing | CsvPhase::Failed);
    operator.extension.is_none()
        && !operator.is_settled()
        && !operator.subscriptions.iter().any(|it| failures(it).next().is_some())
        && !operator.plan.is_some_and(|plan| plan.awaits_approval() || plan.error().is_some())
        && !operator.wanted_csv().is_some_and(explains)
}
