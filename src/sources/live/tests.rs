//! Collection from a cluster in memory that answers in lockstep, so that round trips can be counted exactly.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::fetch::Reply;
use super::pages::{Items, Rest};
use super::read::{Filter, Read};
use super::tail::Tail;
use super::*;
use crate::model::log::{Excerpt, Log};
use crate::model::objects::{PackageManifest, Pod, Resource};
use crate::{diagnoses, engine, repair};

const RUNNING_OPERATOR: &str = "
kind: Subscription
metadata: {name: shop, namespace: shop}
spec: {name: shop, source: main, sourceNamespace: olm}
status: {currentCSV: shop.v1, installedCSV: shop.v1}
---
kind: ClusterServiceVersion
metadata: {name: shop.v1, namespace: shop}
spec:
  customresourcedefinitions: {owned: [{name: owned.shop.io}]}
  install: {spec: {deployments: [{name: shop}]}}
status: {phase: Succeeded}
---
kind: Deployment
metadata: {name: shop, namespace: shop}
spec: {selector: {matchLabels: {app: shop}}}
---
kind: Pod
metadata: {name: shop-1-a, namespace: shop, labels: {app: shop}, ownerReferences: [{kind: ReplicaSet, name: shop-1}]}
spec: {containers: [{name: manager}]}
";

const UNRESOLVED_SUBSCRIPTION: &str = "
kind: Subscription
metadata: {name: shop, namespace: shop, creationTimestamp: '2020-01-01T00:00:00Z'}
spec: {name: shop, source: main, sourceNamespace: olm}
";

struct Cluster {
    objects: Vec<Value>,
    log_line: &'static str,
}

impl Cluster {
    fn new(parts: &[&str], log_line: &'static str) -> Cluster {
        let text = parts.join("\n---\n");
        let objects = yaml_serde::Deserializer::from_str(&text).map(|it| Value::deserialize(it).unwrap()).collect();
        Cluster { objects, log_line }
    }

    /// What was read of the namespace `shop`, and in how many round trips.
    fn collect(&self) -> (Collection, usize) {
        let (scope, table) = (Scope { namespace: Some("shop".into()), ..Scope::default() }, diagnoses::table());
        let options = engine::Options {
            table: &table,
            scope: &scope,
            ignored: &[],
            client: &repair::tests::client(),
            candidate: None,
            only_foresees: false,
            catalogs: &<_>::default(),
            goal: &<_>::default(),
        };
        let inquire = |snapshot: &Snapshot| engine::diagnose(snapshot, diagnoses::FAMILIES, &options).unanswered;
        let mut snapshot = Snapshot { origin: Origin::Live, focus: scope.namespace.clone(), ..Snapshot::default() };
        snapshot.now = Some(jiff::Timestamp::now());
        let mut collection = Collection { snapshot, ..Collection::default() };
        let mut round_trips = 0;
        loop {
            let wanted = plan::next_reads(&collection, &scope, &inquire).into_iter();
            let round: Vec<_> = wanted.filter(|read| collection.open(read)).take(limits::MAX_IN_FLIGHT).collect();
            if round.is_empty() {
                return (collection, round_trips);
            }
            round.into_iter().for_each(|read| collection.close(read.clone(), self.answer(&read)));
            round_trips += 1;
        }
    }

    fn answer(&self, read: &Read) -> Result<Reply, Failure> {
        let items = |kind: &str, keep: &dyn Fn(&Value) -> bool| {
            let found = self.objects.iter().filter(|it| it["kind"] == kind && keep(&it["metadata"]));
            Reply::Items(Items { raw: found.map(|it| to_raw_value(it).unwrap()).collect(), rest: Rest::Nothing })
        };
        Ok(match read {
            Read::List { kind, filter: Filter::Package(name), .. } => items(kind.name(), &|it| it["name"] == *name),
            Read::List { kind, filter: Filter::PackagesOf { catalog, .. }, .. } => {
                items(kind.name(), &|it| it["labels"]["catalog"] == *catalog)
            }
            Read::List { kind, namespace, .. } => {
                items(kind.name(), &|it| namespace.is_empty() || it["namespace"] == *namespace)
            }
            Read::Get { kind, name, .. } => {
                let found = self.objects.iter().find(|it| it["kind"] == kind.name() && it["metadata"]["name"] == *name);
                Reply::Object(found.ok_or(Failure::NotFound)?.clone())
            }
            Read::CrdNames => items(Kind::Crd.name(), &|_| true),

            Read::Objects { .. } => Reply::Items(Items::default()),
            Read::Log(container) => {
                let excerpts = vec![Excerpt { text: self.log_line.to_owned(), ..Excerpt::default() }];
                Reply::Log(Tail {
                    log: Log { excerpts, container: Some(container.clone()), ..Log::default() },
                    cut_at: None,
                })
            }
            Read::Version | Read::Served(_) | Read::Review(_) => return Err(Failure::NotFound),
        })
    }
}

fn crd(name: &str, kind: &str) -> String {
    let group = name.split_once('.').unwrap().1;
    let spec =
        format!("{{group: {group}, names: {{kind: {kind}}}, versions: [{{name: v1, served: true, storage: true}}]}}");
    format!(
        "{{kind: CustomResourceDefinition, metadata: {{name: {name}}}, spec: {spec}, status: {{storedVersions: [v1alpha1, v1]}}}}"
    )
}

fn counted(collection: &Collection) -> Vec<&str> {
    collection.snapshot.coverage.census.keys().map(String::as_str).collect()
}

#[test]
fn a_healthy_operator_takes_three_round_trips_and_nothing_of_olms_own() {
    let (collection, round_trips) = Cluster::new(&[RUNNING_OPERATOR, &crd("owned.shop.io", "Owned")], "").collect();
    assert_eq!((round_trips, counted(&collection)), (3, vec!["owned.shop.io"]));
    assert!(!collection.snapshot.has_all::<Pod>("olm"));
}

#[test]
fn a_log_leads_to_a_crds_whole_group_within_five_round_trips() {
    let error = r#""cohorts.queue.io" is invalid: status.storedVersions[0]: Invalid value: "v1alpha1": must appear in spec.versions"#;
    let crds = [crd("cohorts.queue.io", "Cohort"), crd("racks.queue.io", "Rack"), crd("racks.other.queue.io", "Rack")];
    let (collection, round_trips) = Cluster::new(&[RUNNING_OPERATOR, &crds.join("\n---\n")], error).collect();
    assert_eq!((round_trips, counted(&collection)), (5, vec!["cohorts.queue.io", "racks.queue.io"]));
}

#[test]
fn a_log_leads_from_a_kind_to_its_crd_within_five_round_trips() {
    let error = r#"Policy.rules.io "one" is invalid: spec.mode: Required value"#;
    let crds = [crd("policies.rules.io", "Policy"), crd("policysets.rules.io", "PolicySet")];
    let (collection, round_trips) = Cluster::new(&[RUNNING_OPERATOR, &crds.join("\n---\n")], error).collect();
    assert!(round_trips <= 5 && collection.snapshot.crd("policies.rules.io").is_some());
}

#[test]
fn a_package_missing_from_its_catalog_leads_to_what_that_catalog_and_others_offer() {
    let packages = "
{kind: PackageManifest, metadata: {name: shop, namespace: shop}, status: {packageName: shop, catalogSource: second}}
---
{kind: PackageManifest, metadata: {name: shop, namespace: shop}, status: {packageName: shop, catalogSource: third}}
---
{kind: PackageManifest, metadata: {name: shop-operator, namespace: shop, labels: {catalog: main}}}";
    let error = "no operators found in package shop in the catalog referenced by subscription shop";
    let failed = format!(
        "{UNRESOLVED_SUBSCRIPTION}status: {{conditions: [{{type: ResolutionFailed, status: 'True', message: {error}}}]}}"
    );
    let (collection, _) = Cluster::new(&[&failed, packages], "").collect();
    let names: Vec<_> = collection.snapshot.all::<PackageManifest>().map(Resource::name).collect();
    assert_eq!(names, ["shop", "shop", "shop-operator"]);
}

#[test]
fn silence_leads_to_the_logs_of_olms_controllers() {
    let pods = "
{kind: OperatorGroup, metadata: {name: shop, namespace: shop}}
---
{kind: CatalogSource, metadata: {name: main, namespace: olm}}
---
{kind: Pod, metadata: {name: catalog-operator-5d8f-a, namespace: olm, labels: {app: catalog-operator}}, spec: {containers: [{name: c}]}}
---
{kind: Pod, metadata: {name: packageserver-5d8f-b, namespace: olm, labels: {app: packageserver}}, spec: {containers: [{name: c}]}}";
    let (collection, _) = Cluster::new(&[UNRESOLVED_SUBSCRIPTION, pods], "").collect();
    let logs =
        collection.outcomes.keys().filter_map(|read| if let Read::Log(log) = read { Some(&log.pod) } else { None });
    assert_eq!(logs.collect::<Vec<_>>(), ["catalog-operator-5d8f-a"]);
}
