//! What to read next: first what nearly every run needs, then whatever the diagnosis looked up in vain.

use std::collections::BTreeSet;

use super::collection::Collection;
use super::read::{Extent, Filter, Read, is_optional};
use crate::model::access::Access;
use crate::model::objects::{Conditions, Crd, GLOBAL_CATALOG_NAMESPACES, Resource, group_of_crd};
use crate::model::{Depth, Kind, Lookup, Scope, Snapshot};

/// Diagnoses a snapshot, and returns the look-ups that it could not answer.
pub type Inquiry<'a> = &'a dyn Fn(&Snapshot) -> BTreeSet<Lookup>;

/// The kinds that tell which operators there are, and how far OLM has come with each.
const DEFINING_KINDS: [Kind; 3] = [Kind::Subscription, Kind::Csv, Kind::InstallPlan];
const SETTING_KINDS: [Kind; 2] = [Kind::OperatorGroup, Kind::CatalogSource];
const WORKLOAD_KINDS: [Kind; 3] = [Kind::Deployment, Kind::Pod, Kind::Event];
/// The kinds that are read one by one. The others are listed, which is all that the published role allows.
const READ_BY_NAME: [Kind; 6] =
    [Kind::Crd, Kind::Namespace, Kind::ConfigMap, Kind::Service, Kind::ApiService, Kind::ClusterOperator];

/// The reads that have not been sent yet, most urgent first.
pub fn next_reads(collection: &Collection, scope: &Scope, inquire: Inquiry) -> Vec<Read> {
    let is_new = |read: &Read| !collection.outcomes.contains_key(read) && read.is_well_formed();
    let mut reads: Vec<_> = prefetch(collection, scope).into_iter().filter(is_new).collect();
    // A diagnosis of half the operators' objects would ask for things that the other half makes needless.
    if reads.is_empty() && is_defined(collection, scope) {
        let asked = inquire(&collection.snapshot);
        reads.extend(asked.iter().flat_map(|lookup| reads_for(lookup, collection)).filter(is_new));
        reads.extend(discovery_of_forbidden_kinds(collection).filter(is_new));
    }
    reads
}

fn defining(namespace: &str) -> impl Iterator<Item = Read> {
    DEFINING_KINDS.map(|kind| Read::list(kind, namespace)).into_iter().chain([Read::list(Kind::ClusterExtension, "")])
}

fn is_defined(collection: &Collection, scope: &Scope) -> bool {
    defining(scope.namespace.as_deref().unwrap_or_default()).all(|read| collection.is_closed(&read))
}

fn prefetch(collection: &Collection, scope: &Scope) -> Vec<Read> {
    let workloads = |namespace: &str| {
        WORKLOAD_KINDS.map(|kind| Read::list(kind, namespace)).into_iter().chain([Read::get(
            Kind::Namespace,
            "",
            namespace,
        )])
    };
    let mut reads = Vec::new();
    if let Some(focus) = &scope.namespace {
        for namespace in collection.snapshot.namespaces_behind(focus) {
            reads.extend(defining(namespace).chain(workloads(namespace)));
            reads.extend(SETTING_KINDS.map(|kind| Read::list(kind, namespace)));
        }
        reads.extend(GLOBAL_CATALOG_NAMESPACES.map(|namespace| Read::list(Kind::CatalogSource, namespace)));
    } else {
        reads.extend(defining("").chain(SETTING_KINDS.map(|kind| Read::list(kind, ""))));
        // Workloads are read only where there is an operator, since the cluster's pods may be tens of thousands.
        let operators = collection.snapshot.operators().into_iter().map(|operator| operator.id);
        let chosen = operators.filter(|id| scope.includes_package(&id.package) && !id.namespace.is_empty());
        chosen.for_each(|id| reads.extend(workloads(&id.namespace)));
    }
    reads.extend([Read::Version, Read::list(Kind::ClusterVersion, ""), Read::list(Kind::ClusterCatalog, "")]);
    reads.push(Read::Review(Access::anything()));
    reads
}

fn reads_for(lookup: &Lookup, collection: &Collection) -> Vec<Read> {
    let list = |kind, namespace: &str, filter| Read::List { kind, namespace: namespace.to_owned(), filter };
    let only = match lookup.clone() {
        Lookup::Object { kind, namespace, name } if READ_BY_NAME.contains(&kind) => Read::Get { kind, namespace, name },
        Lookup::Object { kind, namespace, .. } if kind.is_namespaced() == namespace.is_empty() => return Vec::new(),
        Lookup::Object { kind, namespace, .. } | Lookup::List { kind, namespace } => {
            // What broke or was forbidden in all namespaces is not asked for again in each.
            let is_covered = collection.outcomes.contains_key(&Read::list(kind, ""));
            return Vec::from_iter((!is_covered).then(|| Read::list(kind, &namespace)));
        }
        Lookup::CrdsInGroup(group) => return crds_in(&group, "", collection),
        // A plural keeps at least this much of its singular: Policy, policies.
        Lookup::CrdOfKind { group, kind } => {
            let stem: String = kind.to_lowercase().chars().take(kind.len().saturating_sub(2)).collect();
            return crds_in(&group, &stem, collection);
        }
        Lookup::CrdsOfExtensions => list(Kind::Crd, "", Filter::OfExtensions),
        Lookup::Instances { crd, depth } => {
            return collection
                .snapshot
                .crd(&crd)
                .map_or_else(|| vec![Read::crd(&crd)], |it| instances(it, depth, collection));
        }
        Lookup::InstancesWithin { crd, version, namespace } if may_not_list(&crd, collection) => {
            Read::objects(&crd, &version, Extent::Within(namespace))
        }
        Lookup::InstancesWithin { .. } => return Vec::new(),
        Lookup::Package { namespace, name } => list(Kind::PackageManifest, &namespace, Filter::Package(name)),
        Lookup::PackagesOf { namespace, catalog, catalog_namespace } => {
            list(Kind::PackageManifest, &namespace, Filter::PackagesOf { catalog, namespace: catalog_namespace })
        }
        Lookup::EventsAboutNamespace(name) => list(Kind::Event, "default", Filter::WarningsAbout(name)),
        Lookup::Log(container) => Read::Log(container),
        Lookup::Served(api_version) => Read::Served(api_version),
        Lookup::Review(access) => Read::Review(access),
    };
    vec![only]
}

/// A CRD's group always has a dot.
fn crds_in(group: &str, stem: &str, collection: &Collection) -> Vec<Read> {
    let names = collection.crd_names.iter().filter(|name| group_of_crd(name) == group && name.starts_with(stem));
    let unread = names.filter(|name| collection.snapshot.crd(name).is_none());
    unread.map(|name| Read::crd(name)).chain(group.contains('.').then_some(Read::CrdNames)).collect()
}

fn instances(crd: &Crd, depth: Depth, collection: &Collection) -> Vec<Read> {
    let is_served = crd.status.conditions.if_false("Established").is_none();
    let Some(readable) = crd.readable_version().filter(|_| is_served) else { return Vec::new() };
    let first_page = Read::objects(crd.name(), readable, Extent::FirstPage);
    let has_more = depth == Depth::All && collection.is_part(&first_page);
    // The webhook is called only for a version other than the one that an object is stored in.
    let converted = crd.served_versions().filter(|version| crd.converts_by_webhook() && version.name != readable);
    let probes = converted.map(|version| Read::objects(crd.name(), &version.name, Extent::Probe));
    [first_page]
        .into_iter()
        .chain(probes)
        .chain(has_more.then(|| Read::objects(crd.name(), readable, Extent::Whole)))
        .collect()
}

/// Whether the user is known to lack the right to a CRD's objects in all namespaces, or to the CRD itself.
fn may_not_list(name: &str, collection: &Collection) -> bool {
    let everywhere = match collection.snapshot.crd(name) {
        Some(crd) if !crd.is_namespaced() => return false,
        Some(crd) => Read::objects(name, crd.readable_version().unwrap_or_default(), Extent::FirstPage),
        None => Read::crd(name),
    };
    collection.snapshot.focus.is_some() && collection.is_forbidden(&everywhere)
}

/// A kind that the cluster lacks is no gap in what was checked. Anyone may ask whether it does.
fn discovery_of_forbidden_kinds(collection: &Collection) -> impl Iterator<Item = Read> {
    collection.outcomes.keys().filter(|read| collection.is_forbidden(read)).filter_map(|read| match read {
        Read::List { kind, .. } | Read::Get { kind, .. } if is_optional(*kind) => {
            Some(Read::Served(kind.api_version().to_owned()))
        }
        _ => None,
    })
}
