//! The planner against a cluster in memory that answers in lockstep, so that round trips can be counted exactly.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::*;
use crate::collect::live::failure::Failure;
use crate::collect::live::fetch::Reply;
use crate::collect::live::limits::MAX_IN_FLIGHT;
use crate::collect::live::pages::{Items, Rest};
use crate::collect::live::tail::Tail;
use crate::snapshot::log::{Excerpt, Log};
use crate::snapshot::objects::{Crd, PackageManifest, Resource};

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
metadata: {name: shop, namespace: shop}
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
    fn collect(&self) -> (Ledger, usize) {
        let (scope, table) = (Scope { namespace: Some("shop".into()), operators: Vec::new() }, RuleTable::built_in());
        let (mut planner, mut ledger) = (Planner::new(&scope, &table), Ledger::default());
        let mut round_trips = 0;
        loop {
            let wanted = planner.wanted(&ledger).into_iter();
            let round: Vec<_> = wanted.filter(|read| ledger.open(read)).take(MAX_IN_FLIGHT).collect();
            if round.is_empty() {
                return (ledger, round_trips);
            }
            round.into_iter().for_each(|read| ledger.close(read.clone(), self.answer(&read)));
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
            Read::Objects { resource, .. } if resource.crd == "owned.shop.io" => items("DataScienceCluster", &|_| true),
            Read::Objects { .. } => Reply::Items(Items::default()),
            Read::OperatorLog(_) | Read::OlmLog(_) => {
                let excerpts = vec![Excerpt { text: self.log_line.to_owned(), ..Excerpt::default() }];
                Reply::Log(Tail { log: Log { excerpts, ..Log::default() }, cut_at: None })
            }
            Read::Version | Read::Served(_) | Read::Review(_) => return Err(Failure::NotFound),
        })
    }
}

fn crd(name: &str, kind: &str) -> String {
    let group = name.split_once('.').unwrap().1;
    let spec = format!("{{group: {group}, names: {{kind: {kind}}}, versions: [{{name: v1, served: true}}]}}");
    format!("{{kind: CustomResourceDefinition, metadata: {{name: {name}}}, spec: {spec}}}")
}

fn counted(ledger: &Ledger) -> Vec<&str> {
    ledger.snapshot.coverage.census.keys().map(String::as_str).collect()
}

#[test]
fn a_healthy_operator_takes_three_round_trips_and_nothing_of_olms_own() {
    let (ledger, round_trips) = Cluster::new(&[RUNNING_OPERATOR, &crd("owned.shop.io", "Owned")], "").collect();
    assert_eq!((round_trips, counted(&ledger)), (3, vec!["owned.shop.io"]));
    assert!(!ledger.snapshot.has_all::<crate::snapshot::objects::Pod>("olm"));
}

#[test]
fn a_log_leads_to_a_crds_whole_group_within_five_round_trips() {
    let error = r#""cohorts.queue.io" is invalid: status.storedVersions[0]: Invalid value: "v1alpha1": must appear in spec.versions"#;
    let crds = [crd("cohorts.queue.io", "Cohort"), crd("racks.queue.io", "Rack"), crd("racks.other.queue.io", "Rack")];
    let (ledger, round_trips) = Cluster::new(&[RUNNING_OPERATOR, &crds.join("\n---\n")], error).collect();
    assert_eq!((round_trips, counted(&ledger)), (5, vec!["cohorts.queue.io", "racks.queue.io"]));
}

#[test]
fn a_log_leads_from_a_kind_to_its_crd_within_five_round_trips() {
    let error = r#"Policy.rules.io "one" is invalid: spec.mode: Required value"#;
    let crds = [crd("policies.rules.io", "Policy"), crd("policysets.rules.io", "PolicySet")];
    let (ledger, round_trips) = Cluster::new(&[RUNNING_OPERATOR, &crds.join("\n---\n")], error).collect();
    assert_eq!((round_trips, counted(&ledger)), (5, vec!["policies.rules.io"]));
}

#[test]
fn a_data_science_cluster_leads_to_kueue_and_to_no_other_operators_workload() {
    let others = "
{apiVersion: shop.io/v1, kind: DataScienceCluster, metadata: {name: default}}
---
{kind: Subscription, metadata: {name: kueue, namespace: elsewhere}, spec: {name: kueue-operator}}";
    let crds = [crd("owned.shop.io", "DataScienceCluster"), crd("cohorts.kueue.x-k8s.io", "Cohort")];
    let (ledger, round_trips) = Cluster::new(&[RUNNING_OPERATOR, others, &crds.join("\n---\n")], "").collect();
    assert_eq!((round_trips, ledger.snapshot.operators().len(), ledger.snapshot.all::<Crd>().count()), (5, 2, 2));
    assert!(!format!("{:?}", ledger.outcomes).contains("elsewhere"));
}

#[test]
fn a_package_missing_from_its_catalog_leads_to_what_that_catalog_and_others_offer() {
    let packages = "
{kind: PackageManifest, metadata: {name: shop, namespace: shop}, status: {catalogSource: second}}
---
{kind: PackageManifest, metadata: {name: shop, namespace: shop}, status: {catalogSource: third}}
---
{kind: PackageManifest, metadata: {name: shop-operator, namespace: shop, labels: {catalog: main}}}";
    let (ledger, _) = Cluster::new(&[UNRESOLVED_SUBSCRIPTION, packages], "").collect();
    let names: Vec<_> = ledger.snapshot.all::<PackageManifest>().map(Resource::name).collect();
    assert_eq!(names, ["shop-operator@main", "shop@second", "shop@third"]);
}

#[test]
fn silence_leads_to_the_logs_of_olms_controllers() {
    let pods = "
{kind: Pod, metadata: {name: a, namespace: olm, labels: {app: catalog-operator}}, spec: {containers: [{name: c}]}}
---
{kind: Pod, metadata: {name: b, namespace: olm, labels: {app: packageserver}}, spec: {containers: [{name: c}]}}";
    let (ledger, _) = Cluster::new(&[UNRESOLVED_SUBSCRIPTION, pods], "").collect();
    let logs =
        ledger.outcomes.keys().filter_map(|read| if let Read::OlmLog(log) = read { Some(&log.pod) } else { None });
    assert_eq!(logs.collect::<Vec<_>>(), ["a"]);
}
