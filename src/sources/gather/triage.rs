//! Keeps what bears on some operator, and lets go of the rest of a gather.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem;

use super::deferred::{DeferredFile, DeferredFiles};
use super::intake::Intake;
use super::layout::Topic;
use crate::model::Snapshot;
use crate::model::log::{ContainerRef, Log};
use crate::model::objects::{Crd, Csv, EXTENSION_OWNER_LABEL, GLOBAL_CATALOG_NAMESPACES, OLM_NAMESPACES};
use crate::model::{Kind, Scope};
use crate::sources::fault::{Fault, Limit};
use crate::sources::logs::{self, Sieve};

/// OLM v0 puts the first on an operator's pods, and OLM v1 the second on its Deployments.
const OPERATOR_MARKS: [&str; 2] = ["olm.operatorNamespace", EXTENSION_OWNER_LABEL];

#[derive(Default)]
pub struct Triage {
    /// The topics that are known to matter, beside the namespaces in which the intake has seen an operator.
    topics: BTreeSet<Topic>,
    /// The topics that have come to matter since the held files were last released.
    news: Vec<Topic>,
    workloads: DeferredFiles,
    custom_resources: DeferredFiles,
    /// A container has several files if its log was rotated, or is in several gathers.
    logs: BTreeMap<ContainerRef, Vec<Log>>,
    faults: Vec<(Topic, String, Fault)>,
}

impl Triage {
    pub fn new(scope: &Scope) -> Self {
        let namespaces = GLOBAL_CATALOG_NAMESPACES.into_iter().chain(OLM_NAMESPACES).chain(scope.namespace.as_deref());
        let usage = scope.plans_cluster_upgrade.then(|| Topic::Group(Kind::ApiRequestCount.group().to_owned()));
        Triage {
            topics: namespaces.map(|it| Topic::Namespace(it.to_owned())).chain(usage).collect(),
            ..Triage::default()
        }
    }

    pub fn is_known_to_matter(&self, topic: &Topic, intake: &Intake) -> bool {
        matters(topic, &self.topics, intake)
    }

    pub fn defer(&mut self, file: DeferredFile) {
        if matches!(file.topic, Topic::Group(_)) {
            return self.custom_resources.push(file);
        }
        if OPERATOR_MARKS.iter().any(|mark| memmem::find(&file.content, mark.as_bytes()).is_some()) {
            self.topics.insert(file.topic.clone());
            self.news.push(file.topic.clone());
        }
        self.workloads.push(file);
    }

    pub fn hold_log(&mut self, container: &ContainerRef, log: Log) {
        self.logs.entry(container.clone()).or_default().push(log);
    }

    /// Records a fault, which is told only if its topic turns out to matter.
    pub fn note(&mut self, topic: Topic, name: &str, fault: Fault) {
        self.faults.push((topic, name.to_owned(), fault));
    }

    /// The held files of the namespaces that have come to matter since the last call.
    pub fn release_known(&mut self, intake: &mut Intake) -> Vec<DeferredFile> {
        let news = self.news.drain(..).chain(intake.new_operator_namespaces.drain(..).map(Topic::Namespace));
        news.flat_map(|topic| self.workloads.release(&topic)).collect()
    }

    /// Once all is read: a conversion webhook's namespace matters too, and every one does if there is no operator.
    pub fn release_workloads(&mut self, intake: &mut Intake) -> Vec<DeferredFile> {
        let owned = owned_crds(&intake.snapshot).filter_map(|name| intake.snapshot.crd(name));
        let converting = owned.filter_map(Crd::conversion_service).map(|service| &service.namespace);
        let all = intake.namespaces.iter().filter(|_| intake.operator_namespaces.is_empty());
        self.news.extend(converting.chain(all).cloned().map(Topic::Namespace));
        self.topics.extend(self.news.iter().cloned());
        self.release_known(intake)
    }

    pub fn keep_logs(&mut self, intake: &mut Intake, sieve: &Sieve) {
        for (ContainerRef { namespace, .. }, files) in std::mem::take(&mut self.logs) {
            if self.is_known_to_matter(&Topic::Namespace(namespace), intake) {
                intake.snapshot.logs.push(logs::join(sieve, files));
            }
        }
    }

    /// The held objects of the API groups that an operator owns, or that a log speaks of.
    pub fn release_custom_resources(&mut self, intake: &Intake) -> Vec<DeferredFile> {
        let snapshot = &intake.snapshot;
        let owned: BTreeSet<&str> = owned_crds(snapshot).filter_map(|name| Some(name.split_once('.')?.1)).collect();
        let is_logged =
            |group: &str| snapshot.logs.iter().flat_map(|log| &log.excerpts).any(|it| it.text.contains(group));
        let is_wanted = |topic: &&Topic| match topic {
            Topic::Group(group) => owned.is_empty() || owned.contains(group.as_str()) || is_logged(group),
            Topic::Namespace(_) => false,
        };
        let faulty = self.faults.iter().map(|(topic, ..)| topic);
        let seen: BTreeSet<&Topic> = self.custom_resources.topics().chain(faulty).collect();
        self.topics.extend(seen.into_iter().filter(is_wanted).cloned());
        self.topics.iter().flat_map(|topic| self.custom_resources.release(topic)).collect()
    }

    /// Lists what matters and could not be read.
    pub fn report_gaps(self, intake: &mut Intake) {
        let dropped = self.workloads.dropped.into_iter().chain(self.custom_resources.dropped).map(|topic| {
            let what = match &topic {
                Topic::Namespace(namespace) => format!("some workloads and events of namespace {namespace}"),
                Topic::Group(group) => format!("some objects of API group {group}"),
            };
            (topic, what, Limit::Deferred.into())
        });
        for (topic, what, fault) in self.faults.into_iter().chain(dropped) {
            if matters(&topic, &self.topics, intake) {
                intake.mark_unchecked(&what, &fault);
            }
        }
    }
}

fn matters(topic: &Topic, known: &BTreeSet<Topic>, intake: &Intake) -> bool {
    known.contains(topic) || matches!(topic, Topic::Namespace(it) if intake.operator_namespaces.contains(it))
}

/// The CRDs that some CSV owns or needs, or that OLM v1 manages.
fn owned_crds(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    let described = snapshot.all::<Csv>().map(|csv| &csv.spec.customresourcedefinitions);
    let managed = snapshot.all::<Crd>().map(|crd| &crd.metadata).filter(|it| it.label(EXTENSION_OWNER_LABEL).is_some());
    let names = described.flat_map(|crds| crds.owned.iter().chain(&crds.required)).map(|crd| &crd.name);
    names.chain(managed.map(|metadata| &metadata.name)).map(String::as_str)
}
