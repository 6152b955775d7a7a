//! Chooses what to save: the operators in focus, what the checks looked up, and whatever those name.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{bundles, workloads};
use crate::model::log::{ContainerRef, Log};
use crate::model::objects::{
    Crd, Csv, GLOBAL_CATALOG_NAMESPACES, Job, OLM_NAMESPACES, ObjectRef, Pod, Resource, Subscription, group_of,
};
use crate::model::{Kind, Lookup, Origin, Snapshot, Stored};

/// The kinds that are saved only if something saved before them names them, in that order.
const ON_MENTION: &[Kind] = &[
    Kind::ConfigMap,
    Kind::PackageManifest,
    Kind::Crd,
    Kind::ClusterRoleBinding,
    Kind::ClusterRole,
    Kind::ValidatingWebhooks,
    Kind::MutatingWebhooks,
    Kind::ApiService,
    Kind::Namespace,
    Kind::ServiceAccount,
    Kind::ResourceQuota,
    Kind::RoleBinding,
    Kind::Role,
    Kind::Event,
];

/// These are small, and can bear on an operator from any namespace.
const EVERYWHERE: &[Kind] = &[Kind::Subscription, Kind::OperatorGroup, Kind::CatalogSource];

pub struct Selection<'s> {
    snapshot: &'s Snapshot,
    /// `None` for all that the snapshot has.
    namespaces: Option<BTreeSet<&'s str>>,
    /// The words in what has been chosen so far.
    mentioned: BTreeSet<String>,
    has_whole_pods: bool,
    /// The Deployments, Jobs, Services and pods that bear on an operator.
    workloads: BTreeSet<ObjectRef>,
    pub objects: Vec<Value>,
}

impl<'s> Selection<'s> {
    pub fn of(snapshot: &'s Snapshot, asked: &BTreeSet<Lookup>) -> serde_json::Result<Self> {
        let namespaces = snapshot
            .focus
            .as_deref()
            .filter(|_| snapshot.origin != Origin::Live)
            .map(|focus| namespaces_around(snapshot, focus));
        let mut selection = Selection {
            snapshot,
            namespaces,
            mentioned: asked.iter().filter_map(name_in).collect(),
            workloads: workloads::in_use(snapshot, asked),
            has_whole_pods: snapshot.all::<Pod>().any(Resource::is_whole),
            objects: Vec::new(),
        };
        for log in &snapshot.logs {
            if selection.has_log(log) {
                log.excerpts.iter().for_each(|excerpt| selection.note(&excerpt.text));
            }
        }
        for &kind in Kind::ALL.iter().filter(|kind| !ON_MENTION.contains(kind)).chain(ON_MENTION) {
            for mut document in snapshot.objects.documents(kind)? {
                if selection.has_object(kind, &document) {
                    bundles::slim(kind, &mut document)?;
                    selection.add(kind, document);
                }
            }
        }
        selection.add_custom_objects();
        Ok(selection)
    }

    pub fn has_log(&self, log: &Log) -> bool {
        log.container.as_ref().is_none_or(|ContainerRef { namespace, pod, .. }| {
            let is_strangers =
                self.snapshot.get::<Pod>(namespace, pod).is_some_and(|it| !self.workloads.contains(&it.reference()));
            self.has_namespace(namespace) && (!is_strangers || self.snapshot.is_selected)
        })
    }

    fn has_namespace(&self, namespace: &str) -> bool {
        namespace.is_empty() || self.namespaces.as_ref().is_none_or(|namespaces| namespaces.contains(namespace))
    }

    fn has_object(&self, kind: Kind, document: &Value) -> bool {
        let text = |pointer| document.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let (namespace, name) = (text("/metadata/namespace"), text("/metadata/name"));
        let is_mentioned = |word: &str| self.mentioned.contains(word);
        let any_mentioned = |list: &str, pointer: &str| {
            let items = document[list].as_array().into_iter().flatten();
            items.filter_map(|item| item.pointer(pointer)?.as_str()).any(is_mentioned)
        };
        // What is left out of a list that is known to be complete would seem not to exist.
        let must_stay =
            self.snapshot.coverage.is_listed(kind.name(), namespace) || document["metadata"]["partial"] == true;
        match kind {
            _ if self.snapshot.is_selected && self.has_namespace(namespace) => true,
            Kind::Pod | Kind::Deployment | Kind::Job | Kind::Service => {
                self.workloads.contains(&ObjectRef::new(kind.name(), namespace, name))
                    && (must_stay || self.has_namespace(namespace))
            }
            Kind::Event if self.has_whole_pods => {
                // An unpack Job's pod is gone, and has all but the end of the Job's name.
                let about = text("/involvedObject/name");
                let is_of_job = || {
                    self.snapshot.within::<Job>(namespace).any(|job| job.is_unfinished_unpack() && job.names_pod(about))
                };
                (must_stay || self.has_namespace(namespace)) && (is_mentioned(about) || is_of_job())
            }
            Kind::Event => self.has_namespace(namespace),
            // A live read has followed only what bears on its operators.
            _ if must_stay || self.snapshot.origin == Origin::Live => true,
            _ if EVERYWHERE.contains(&kind) => true,
            Kind::Csv if document["metadata"]["labels"]["olm.copiedFrom"].is_string() => {
                self.snapshot.focus.as_deref() == Some(namespace)
                    || self.snapshot.get::<Csv>(text("/metadata/labels/olm.copiedFrom"), name).is_none()
            }
            Kind::ClusterOperator => name.starts_with("operator-lifecycle-manager") || name == "olm",
            Kind::PackageManifest => is_mentioned(text("/status/packageName")),
            Kind::Crd => {
                is_mentioned(name) || is_mentioned(text("/spec/group")) || is_mentioned(text("/spec/names/kind"))
            }
            Kind::ClusterRoleBinding => any_mentioned("subjects", "/namespace") || binds_all_accounts(document),
            Kind::RoleBinding => {
                self.has_namespace(namespace) && (any_mentioned("subjects", "/name") || binds_all_accounts(document))
            }
            Kind::Role | Kind::ServiceAccount | Kind::ResourceQuota => {
                self.has_namespace(namespace) && is_mentioned(name)
            }
            Kind::ValidatingWebhooks | Kind::MutatingWebhooks => {
                any_mentioned("webhooks", "/name") || any_mentioned("webhooks", "/clientConfig/service/namespace")
            }
            Kind::ApiService => name.split_once('.').is_some_and(|(_, group)| is_mentioned(group)),
            _ if ON_MENTION.contains(&kind) => is_mentioned(name),
            _ => self.has_namespace(namespace),
        }
    }

    fn add(&mut self, kind: Kind, document: Value) {
        let namespace = document["metadata"]["namespace"].as_str().unwrap_or_default();
        if kind != Kind::Crd && self.has_namespace(namespace) {
            for part in ["metadata", "spec", "status", "message", "roleRef", "data"] {
                self.note(&document[part].to_string());
            }
        }
        self.objects.push(document);
    }

    fn note(&mut self, text: &str) {
        let names = text
            .split(|it: char| !it.is_ascii_alphanumeric() && !".-_:".contains(it))
            .map(|it| it.trim_matches(['.', ':']))
            .flat_map(|name| name.rsplit(':').take(1).chain([name]));
        // `Ledger.example.com` names a kind and a group.
        let words = names.flat_map(|name| name.split_once('.').into_iter().flat_map(<[&str; 2]>::from).chain([name]));
        self.mentioned.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
    }

    fn add_custom_objects(&mut self) {
        let defined: BTreeSet<&str> = self.snapshot.all::<Crd>().map(|crd| crd.spec.group.as_str()).collect();
        let saved_crds = self.objects.iter().filter(|it| it["kind"] == Kind::Crd.name());
        let saved: BTreeSet<String> =
            saved_crds.filter_map(|crd| Some(crd["spec"]["group"].as_str()?.to_owned())).collect();
        let keeps_all = self.snapshot.is_selected || self.snapshot.operators().is_empty();
        let is_wanted = |group: &str| {
            saved.contains(group) || (!defined.contains(group) && (keeps_all || self.mentioned.contains(group)))
        };
        let custom = self.snapshot.objects.all_custom().filter(|object| is_wanted(group_of(&object.api_version)));
        self.objects.extend(custom.map(|object| object.document.clone()));
    }
}

fn name_in(lookup: &Lookup) -> Option<String> {
    match lookup {
        Lookup::Object { name, .. } | Lookup::CrdsInGroup(name) | Lookup::Instances { crd: name, .. } => {
            Some(name.clone())
        }
        _ => None,
    }
}

fn binds_all_accounts(binding: &Value) -> bool {
    let names = binding["subjects"].as_array().into_iter().flatten().filter_map(|subject| subject["name"].as_str());
    names.into_iter().any(|name| name == "system:authenticated" || name.starts_with("system:serviceaccount"))
}

/// The namespaces behind the one in focus, OLM's, and those of other operators that own or need the same CRDs.
fn namespaces_around<'s>(snapshot: &'s Snapshot, focus: &'s str) -> BTreeSet<&'s str> {
    let crds = |csv: &'s Csv| {
        let crds = &csv.spec.customresourcedefinitions;
        crds.owned.iter().chain(&crds.required).map(|crd| crd.name.as_str())
    };
    let mut namespaces = snapshot.namespaces_behind(focus);
    let own: BTreeSet<&str> = namespaces.iter().flat_map(|it| snapshot.within::<Csv>(it)).flat_map(crds).collect();
    let sharing = snapshot.all::<Csv>().filter(|csv| crds(csv).any(|crd| own.contains(crd))).map(Csv::namespace);
    let converting = own.iter().filter_map(|crd| Some(snapshot.crd(crd)?.conversion_service()?.namespace.as_str()));
    let subscriptions = snapshot.within::<Subscription>(focus);
    let catalogs = subscriptions.map(|it| it.spec.source_namespace.as_str());
    namespaces.extend(sharing.chain(converting).chain(catalogs).chain(OLM_NAMESPACES).chain(GLOBAL_CATALOG_NAMESPACES));
    namespaces
}
