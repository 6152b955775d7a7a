//! The state that installing a bundle leaves, with no cluster to do it.

use std::rc::Rc;

use serde_json::Value;

use crate::diagnoses::violations;
use crate::model::bundle::Bundle;
use crate::model::coverage::Census;
use crate::model::objects::*;
use crate::model::operator::{Operator, OperatorId};
use crate::model::source::Source;
use crate::model::{Kind, Origin, Snapshot, Stored};
use crate::report::Olm;

/// A cluster with nothing but this release, freshly installed, and those of its examples that its own CRDs accept.
pub fn cluster_with(bundle: &Rc<Bundle>, olm: Olm) -> Snapshot {
    let mut state = Snapshot { origin: Origin::Gather, imagined_from: Some(Rc::clone(bundle)), ..Snapshot::default() };
    [Kind::Crd, Kind::Deployment, Kind::ServiceAccount]
        .iter()
        .for_each(|kind| state.coverage.mark_listed(kind.name(), ""));
    let package = bundle.likely_package().to_owned();
    let extension = if olm == Olm::V1 { package.clone() } else { String::new() };
    install(&mut state, &OperatorId { namespace: String::new(), package, extension }, bundle);
    // Whoever runs the old release has made these by hand.
    for account in bundle.csvs().flat_map(Csv::undeclared_accounts) {
        put(&mut state, ServiceAccount { metadata: named("", account) });
    }
    let examples =
        bundle.csv().and_then(|csv| serde_json::from_str::<Vec<Value>>(csv.metadata.annotation("alm-examples")?).ok());
    for example in examples.unwrap_or_default() {
        create(&mut state, bundle, example);
    }
    for crd in bundle.crds() {
        let count = state.objects.custom(&crd.spec.group, &crd.spec.names.kind).count();
        state.coverage.census.insert(crd.name().to_owned(), Census::Counted(count));
    }
    state
}

/// As much of a real cluster as one operator's upgrades meet.
pub fn copy_around(real: &Snapshot, operator: &Operator) -> Snapshot {
    let (origin, cluster, has_abridged_schemas) = (Origin::Gather, real.cluster.clone(), real.has_abridged_schemas);
    let (mut state, namespace) =
        (Snapshot { origin, cluster, has_abridged_schemas, ..Snapshot::default() }, &operator.id.namespace);
    real.within::<Subscription>(namespace).for_each(|it| put(&mut state, it.clone()));
    real.within::<Csv>(namespace).for_each(|it| put(&mut state, it.clone()));
    real.within::<OperatorGroup>(namespace).for_each(|it| put(&mut state, it.clone()));
    real.within::<ServiceAccount>(namespace).for_each(|it| put(&mut state, it.clone()));
    real.all::<ClusterVersion>().for_each(|it| put(&mut state, it.clone()));
    operator.deployments.iter().for_each(|it| put(&mut state, (*it).clone()));
    operator.extension.into_iter().for_each(|it| put(&mut state, it.clone()));
    if real.has_all::<ServiceAccount>(namespace) {
        state.coverage.mark_listed(Kind::ServiceAccount.name(), namespace);
    }
    state.coverage.served.clone_from(&real.coverage.served);
    state.coverage.absent.clone_from(&real.coverage.absent);
    state.reviews.clone_from(&real.reviews);
    state
}

/// Where the real CRDs and Deployments are not in view, those of the installed release stand in for them.
pub fn assume_installed(real: &Snapshot, state: &mut Snapshot, id: &OperatorId, installed: &Bundle) {
    copy_crds(real, state, installed);
    installed.crds().filter(|crd| real.crd(crd.name()).is_none()).for_each(|crd| apply_crd(state, id, crd));
    if state.within::<Deployment>(&id.namespace).next().is_none() {
        let own = installed.csv().and_then(|csv| real.get::<Csv>(&id.namespace, csv.name()));
        own.into_iter().chain(installed.csv()).for_each(|csv| deploy(state, id, csv));
    }
}

/// Adds the live CRDs that a bundle is about to replace, with their objects, unless an earlier one has replaced them.
pub fn copy_crds(real: &Snapshot, state: &mut Snapshot, bundle: &Bundle) {
    for live in bundle.crds().filter_map(|crd| real.crd(crd.name())) {
        if state.crd(live.name()).is_none() {
            put(state, live.clone());
            state
                .coverage
                .census
                .extend(real.coverage.census.get_key_value(live.name()).map(|(name, it)| (name.clone(), it.clone())));
            for object in real.objects.custom(&live.spec.group, &live.spec.names.kind) {
                state.objects.insert_custom(object.document.clone(), Source::default()).ok();
            }
        }
    }
}

/// OLM replaces each CRD, which goes on listing every version that it ever stored, and removes none.
pub fn install(state: &mut Snapshot, id: &OperatorId, bundle: &Bundle) {
    let Some(new) = bundle.csv() else { return };
    let operators = state.operators();
    let old = operators.iter().find(|operator| operator.id == *id);
    let (subscription, extension) =
        (old.and_then(Operator::subscription).cloned(), old.and_then(|it| it.extension).cloned());
    let outgoing = old
        .iter()
        .flat_map(|it| it.csvs.iter().map(|it| it.reference()).chain(it.deployments.iter().map(|it| it.reference())));
    let outgoing: Vec<_> = outgoing.collect();
    state.objects.remove_if(|object, _| outgoing.contains(&object));
    bundle.crds().for_each(|crd| apply_crd(state, id, crd));
    deploy(state, id, new);
    let owner = Reference { kind: Kind::Csv.name().to_owned(), name: new.name().to_owned(), ..Reference::default() };
    for account in new.declared_accounts() {
        put(
            state,
            ServiceAccount {
                metadata: Metadata { owner_references: vec![owner.clone()], ..named(&id.namespace, account) },
            },
        );
    }
    for shipped in bundle.contents.iter().filter(|it| it.kind == Kind::ServiceAccount.name()) {
        put(state, ServiceAccount { metadata: named(&id.namespace, &shipped.name) });
    }
    if id.extension.is_empty() { subscribe(state, id, subscription, new) } else { extend(state, id, extension, new) }
}

fn apply_crd(state: &mut Snapshot, id: &OperatorId, crd: &Crd) {
    let mut stored = state.crd(crd.name()).map(|live| live.status.stored_versions.clone()).unwrap_or_default();
    // A hop that dropped a stored version has had it migrated.
    stored.retain(|version| crd.version(version).is_some() && Some(version.as_str()) != crd.storage_version());
    stored.extend(crd.storage_version().map(str::to_owned));
    let metadata = Metadata { labels: owner_label(id), ..crd.metadata.clone() };
    put(
        state,
        Crd { metadata, spec: crd.spec.clone(), status: CrdStatus { stored_versions: stored, ..CrdStatus::default() } },
    );
}

fn subscribe(state: &mut Snapshot, id: &OperatorId, subscription: Option<Subscription>, csv: &Csv) {
    let mut subscription =
        subscription.unwrap_or(Subscription { metadata: named(&id.namespace, &id.package), ..<_>::default() });
    subscription.status =
        SubscriptionStatus { current_csv: csv.name().into(), installed_csv: csv.name().into(), ..<_>::default() };
    put(state, subscription);
    let status = CsvStatus { phase: CsvPhase::Succeeded, ..CsvStatus::default() };
    put(state, Csv { metadata: named(&id.namespace, csv.name()), spec: csv.spec.clone(), status });
}

fn extend(state: &mut Snapshot, id: &OperatorId, extension: Option<ClusterExtension>, csv: &Csv) {
    let mut extension = extension.unwrap_or(ClusterExtension { metadata: named("", &id.extension), ..<_>::default() });
    extension.status.install.bundle = InstalledBundle { name: csv.name().into(), version: csv.version().into() };
    put(state, extension);
}

fn deploy(state: &mut Snapshot, id: &OperatorId, csv: &Csv) {
    for NamedDeployment { name, spec } in &csv.spec.install.spec.deployments {
        let metadata = Metadata { labels: owner_label(id), ..named(&id.namespace, name) };
        put(state, Deployment { metadata, spec: spec.clone(), ..Deployment::default() });
    }
}

/// `None` if the API server would refuse it. Its CEL rules and webhooks are taken to pass.
fn create(state: &mut Snapshot, bundle: &Bundle, mut example: Value) -> Option<()> {
    let (group, version) = example["apiVersion"]
        .as_str()?
        .split_once('/')
        .map(|(group, version)| (group.to_owned(), version.to_owned()))?;
    let crd = bundle
        .crds()
        .find(|crd| crd.spec.group == group && example["kind"] == crd.spec.names.kind && crd.serves(&version))?;
    example.as_object_mut()?.remove("status");
    let admit = |version: &str, object: Value| match crd.schema(version) {
        Some(schema) if !crd.spec.preserve_unknown_fields => schema.admitted(&object),
        _ => object,
    };
    let mut object = admit(&version, example);
    if crd.schema(&version).and_then(|schema| violations(schema, &[&object])).is_some_and(|all| !all[0].is_empty()) {
        return None;
    }
    if let Some(storage) = crd.storage_version().filter(|_| !crd.converts_by_webhook()) {
        object = admit(storage, object);
        object["apiVersion"] = format!("{group}/{storage}").into();
    }
    state.objects.insert_custom(object, Source::default()).ok()
}

fn owner_label(id: &OperatorId) -> Labels {
    Labels::from_iter((!id.extension.is_empty()).then(|| (EXTENSION_OWNER_LABEL.to_owned(), id.extension.clone())))
}

fn named(namespace: &str, name: &str) -> Metadata {
    Metadata { namespace: namespace.to_owned(), name: name.to_owned(), ..Metadata::default() }
}

fn put<T: Stored>(state: &mut Snapshot, object: T) {
    state.objects.replace(object);
}
