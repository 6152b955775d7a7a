//! The report around the findings: the cluster, each operator's state, what was checked and what to collect.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::context::Context;
use super::link::Tree;
use super::sighting::{Sighting, Site};
use super::{chain, outlook, readiness, write_up};
use crate::model::catalog::Package;
use crate::model::objects::{Csv, Pod, Resource};
use crate::model::operator::{Operator, OperatorId};
use crate::model::{Origin, Snapshot};
use crate::repair::ActionKind;
use crate::report::{Caveat, Cluster, Confidence, Finding, Muted, NewerChannel, OperatorState, Report, SCHEMA_VERSION};
use crate::rules::{Fact, Facts, Severity, template};
use crate::words;

/// Together these give what a live run reads. `oc adm inspect` of a namespace alone has no OLM objects and no CRDs.
const COLLECT_WITH_OC: &[&str] = &[
    "{oc} adm inspect --dest-dir=olm-evidence ns/{namespace}",
    "{oc} adm inspect --dest-dir=olm-evidence -A subscriptions.operators.coreos.com,installplans,csv,operatorgroups,catalogsources",
    "{oc} adm inspect --dest-dir=olm-evidence crd",
];
const COLLECT_WITH_KUBECTL: &[&str] = &[
    "{oc} get -n {namespace} subscriptions.operators.coreos.com,installplans,csv,operatorgroups,serviceaccounts,deployments,pods,events -o yaml > objects.yaml",
    "{oc} get -A catalogsources,crd -o yaml > cluster.yaml",
    "{oc} logs -n {namespace} -l pod-template-hash --all-containers --prefix --timestamps --tail=5000 > pods.log",
];
const COLLECT_OF_V1: &str = "{oc} get clusterextensions,clustercatalogs -o yaml > extensions.yaml";

pub fn report<'a>(snapshot: &Snapshot, cx: &Context<'a>, trees: &[Tree<'a>], muted: &[Tree<'a>]) -> Report {
    let findings = write_up::findings(cx, trees);
    let operators: Vec<_> = cx.chosen().filter(|_| !cx.options.only_foresees && !cx.is_imagined()).collect();
    let mut holding_up: BTreeMap<&OperatorId, Vec<&Sighting>> = BTreeMap::new();
    for seen in trees.iter().map(|tree| &tree.problem.seen) {
        seen.affected.iter().for_each(|id| holding_up.entry(id).or_default().push(seen));
    }
    let muted_failures = muted.iter().map(|tree| &tree.problem.seen).filter(|seen| seen.severity > Severity::Info);
    let silenced: BTreeSet<_> = muted_failures.flat_map(|seen| &seen.affected).collect();
    let set_aside: BTreeSet<_> =
        trees.iter().filter(|it| it.problem.is_set_aside).flat_map(|it| &it.problem.seen.affected).collect();
    let state = |operator: &&Operator| {
        let caveat = if silenced.contains(&operator.id) {
            Some(Caveat::Muted)
        } else if set_aside.contains(&operator.id) {
            Some(Caveat::FailingElsewhere)
        } else {
            is_unread(snapshot, operator).then_some(Caveat::NotChecked)
        };
        OperatorState {
            caveat,
            newer_channel: newer_channel(cx, operator),
            ..state(operator, holding_up.get(&operator.id).map_or(&[], Vec::as_slice))
        }
    };
    let mut unchecked = [snapshot.coverage.unchecked.clone(), cx.unjudged.take()].concat();
    unchecked.sort();
    unchecked.dedup();
    // Muting hides a finding, and changes no verdict on an upgrade.
    let all = Vec::from_iter(trees.iter().chain(muted).map(|tree| &tree.problem));
    let has_v1 = operators.iter().any(|it| it.extension.is_some())
        || all.iter().any(|it| matches!(it.seen.site, Site::Extension));
    Report {
        schema_version: SCHEMA_VERSION,
        plugin_version: env!("CARGO_PKG_VERSION"),
        generated_on: TimeZone::UTC.to_datetime(Timestamp::now()).date(),
        observed_at: snapshot.now,
        elsewhere: Vec::new(),
        namespace: cx.namespace.map(str::to_owned),
        cluster: Cluster {
            server: snapshot.cluster.server.clone(),
            kubernetes: snapshot.cluster.kubernetes.clone(),
            openshift: snapshot.openshift_version().map(str::to_owned),
        },
        operators: operators.iter().filter(|it| !it.id.package.is_empty()).map(state).collect(),
        checked: checked(cx, &operators),
        collect: to_collect(cx, &findings, &operators, has_v1),
        findings,
        forecasts: outlook::forecasts(cx, &all),
        routes: (!cx.options.catalogs.is_empty() || !cx.itineraries.is_empty()).then(Vec::new),
        readiness: readiness::of(cx, &all),
        muted: muted.iter().map(muted_finding).collect(),
        unchecked,
    }
}

fn muted_finding(Tree { problem, .. }: &Tree) -> Muted {
    let [namespace, operator] =
        [Fact::Namespace, Fact::Operator].map(|it| problem.seen.facts.get(it).map(str::to_owned));
    let (rule, severity) = (problem.seen.rule.id.clone(), problem.seen.severity);
    Muted { rule, namespace, operator, summary: write_up::summary(problem), severity }
}

/// A live run reads the workloads only of the operators that were asked about, and as far as it may.
fn is_unread(snapshot: &Snapshot, Operator { id, .. }: &Operator) -> bool {
    let was_left_out = !snapshot.chosen.is_empty() && !snapshot.chosen.contains(&id.package);
    snapshot.origin == Origin::Live && (was_left_out || !snapshot.has_all::<Pod>(&id.namespace))
}

fn state(operator: &Operator, own: &[&Sighting]) -> OperatorState {
    let severity = own.iter().map(|seen| seen.severity).max();
    let logged = own.iter().filter(|it| matches!(it.site, Site::Log(_)) && it.severity > Severity::Info);
    let pods: Vec<_> = logged.flat_map(|seen| &seen.ties.anchors).collect();
    OperatorState {
        name: (&operator.id).into(),
        running: operator.running_version().map(str::to_owned),
        wanted: operator.wanted_version().filter(|it| Some(*it) != operator.running_version()).map(str::to_owned),
        channel: operator.channel(),
        severity,
        caveat: None,
        newer_channel: None,
        chain: chain::of(operator, severity > Some(Severity::Info), &pods),
    }
}

/// The package server is not asked for this: it is told only where the answer is at hand.
fn newer_channel(cx: &Context, operator: &Operator) -> Option<NewerChannel> {
    let subscription = operator.subscription()?;
    let sketch = || Some(Rc::new(Package::sketch(cx.offer_in_view(subscription)?)));
    let package = cx.options.catalogs.package(&operator.id).cloned().or_else(sketch)?;
    let own = Some(&subscription.spec.channel).filter(|it| !it.is_empty()).unwrap_or(&package.default_channel);
    package.newer_channel(own).map(|(name, head)| NewerChannel { name: name.to_owned(), version: head.to_string() })
}

fn checked(cx: &Context, operators: &[&Operator]) -> Vec<String> {
    let total = |count: &dyn Fn(&Operator) -> usize| operators.iter().map(|operator| count(operator)).sum();
    let pods = operators.iter().flat_map(|operator| &operator.pods);
    let pods: BTreeSet<_> = pods.map(|pod| (pod.namespace(), pod.name())).collect();
    let containers = cx.logs().iter().filter_map(|log| log.container.as_ref());
    let logs = containers.filter(|it| pods.contains(&(it.namespace.as_str(), it.pod.as_str()))).count();
    let counts: [(usize, &str); 8] = [
        (total(&|it| it.subscriptions.len()), "Subscription"),
        (total(&|it| it.extension.iter().len()), "ClusterExtension"),
        (total(&|it| it.plan.iter().len()), "InstallPlan"),
        (total(&|it| it.csvs.len()), "CSV"),
        (total(&|it| cx.crds_of(it).len()), "CRD"),
        (total(&|it| it.deployments.len()), "Deployment"),
        (pods.len(), "pod"),
        (logs, "container log"),
    ];
    counts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| words::count(number, noun)).collect()
}

fn to_collect(cx: &Context, findings: &[Finding], operators: &[&Operator], has_v1: bool) -> Vec<String> {
    let failures: Vec<_> = findings.iter().filter(|finding| finding.severity > Severity::Info).collect();
    let has_no_pods = |operator: &&Operator| operator.pods.is_empty();
    let is_thin = match &failures[..] {
        [] => operators.iter().all(has_no_pods),
        some => some.iter().any(|finding| finding.confidence == Confidence::Likely && !finding.is_in_house),
    };
    if cx.origin() == Origin::Live
        || cx.options.candidate.is_some()
        || (failures.is_empty() && !cx.itineraries.is_empty())
        || !is_thin
    {
        return Vec::new();
    }
    // A fix that only reads is itself the request, and a more exact one.
    let steps = || failures.iter().flat_map(|finding| &finding.fix.steps);
    if !failures.is_empty() && steps().all(|step| matches!(step.kind, ActionKind::Reading | ActionKind::Look)) {
        return steps().filter_map(|step| step.command.clone()).collect();
    }
    let mut facts = Facts::default();
    let of_finding = failures.iter().find_map(|finding| finding.namespace.as_deref());
    let of_copy = cx.in_view::<Csv>().find_map(Csv::copied_from);
    let of_operator = operators.first().map(|operator| operator.id.namespace.as_str());
    facts.set(
        Fact::Namespace,
        of_finding.or(of_copy.filter(|_| operators.is_empty())).or(cx.namespace).or(of_operator).unwrap_or_default(),
    );
    let commands = if cx.options.client.program == "oc" { COLLECT_WITH_OC } else { COLLECT_WITH_KUBECTL };
    commands
        .iter()
        .chain(has_v1.then_some(&COLLECT_OF_V1))
        .map(|command| template::command(command, &facts, &cx.oc()).text)
        .collect()
}
