//! What a file is for, by its place in a must-gather, `oc adm inspect`, an Insights archive or a CI job's artifacts.

use std::collections::BTreeSet;

use super::insights::Record;
use crate::model::Kind;
use crate::model::log::ContainerRef;
use crate::model::objects::group_of_crd;
use crate::sources::saved;

const NAMESPACED: &str = "namespaces";
const CLUSTER_SCOPED: &str = "cluster-scoped-resources";

/// What only a gather's or an Insights archive's root has in it.
const ROOT_MARKS: [&str; 3] = [CLUSTER_SCOPED, "config/olm_operators.json", "insights-operator/gathers.json"];

/// Audit logs, node journals and the like, and what file managers and version control leave behind.
const IRRELEVANT: &[&str] = &[
    "audit_logs",
    "host_service_logs",
    "nodes",
    "etcd_info",
    "network_logs",
    "static-pods",
    "pod_network_connectivity_check",
    "insights-data",
    "insights-operator",
    "oc_cmds",
    "event-filter.html",
    "aggregated-discovery-api.yaml",
    "aggregated-discovery-apis.yaml",
    "must-gather.log",
    "must-gather.logs",
    "gather.logs",
    "timestamp",
    "__MACOSX",
    ".git",
];

/// The API groups, as a gather names them, whose other kinds are no operator's own.
const BUILT_IN_GROUPS: &[&str] = &[
    "core",
    "apps",
    "batch",
    "policy",
    "autoscaling",
    "discovery.k8s.io",
    "networking.k8s.io",
    "coordination.k8s.io",
    "operators.coreos.com",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// YAML or JSON. With a topic, it matters only if some operator has to do with that topic.
    Objects(Option<Topic>),
    Log(ContainerRef),
    Insights(Record),
    /// `unreadable.txt`: the CRDs whose objects could not be listed, each with the error.
    ListErrors,
    /// What `--save` wrote.
    Saved,
    /// Anything else. Its content tells what it is.
    Loose,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// The workloads and events of a namespace.
    Namespace(String),
    /// The custom resources of an API group.
    Group(String),
}

impl Role {
    /// The role of a file in a folder or an archive; `None` if it is of no use.
    pub fn of(path: &str) -> Option<Role> {
        let parts: Vec<&str> = path.split('/').collect();
        if parts.last().is_some_and(|name| name.starts_with("._")) {
            return None;
        }
        // The innermost root counts, as there can be one at `namespaces/all/`.
        let in_gather = (0..parts.len()).rev().find_map(|start| match parts[start..] {
            [NAMESPACED, namespace, ref rest @ ..] if !rest.is_empty() => Some(namespaced(namespace, rest)),
            [CLUSTER_SCOPED, group, plural, ref rest @ ..] => Some(objects("", group, plural, rest)),
            _ => None,
        });
        in_gather.unwrap_or_else(|| match parts[..] {
            [.., saved::FILE_NAME] => Some(Role::Saved),
            [.., "unreadable.txt"] => Some(Role::ListErrors),
            _ if parts.iter().any(|part| IRRELEVANT.contains(part)) => None,
            [.., "pods", file] if let Some(container) = ci_log(file) => Some(Role::Log(container)),
            _ => match parts.iter().rposition(|part| *part == "config") {
                Some(config) => insights(&parts[config + 1..]),
                None => Some(Role::Loose),
            },
        })
    }

    /// For a file in a folder that the user names. What lies above that folder is no part of the input, but it tells
    /// whose log a file is when the folder is a part of a gather.
    pub fn in_folder(path: &str, folder: &str) -> Option<Role> {
        Role::of(path).filter(|role| matches!(role, Role::Log(_))).or_else(|| Role::of(&path[folder.len()..]))
    }

    /// A file that the user names is read wherever it lies.
    pub fn of_argument(path: &str) -> Role {
        Role::of(path).filter(|role| matches!(role, Role::Saved | Role::ListErrors)).unwrap_or(Role::Loose)
    }
}

/// The root of the gather that a file lies in, with its slash, if the file's path shows that there is one.
pub fn gather_root<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let inside = &path[folder.len()..];
    let of_ci = || inside.rfind("pods/").filter(|at| ci_log(&inside[at + "pods/".len()..]).is_some());
    let start = ROOT_MARKS.iter().find_map(|mark| inside.find(mark)).or_else(of_ci)?;
    Some(&path[..folder.len() + start])
}

/// `NAMESPACE_POD_CONTAINER.log`, or `..._previous.log`.
fn ci_log(file: &str) -> Option<ContainerRef> {
    let stem = file.trim_end_matches(".gz").strip_suffix(".log").filter(|stem| !stem.contains('/'))?;
    let (stem, previous) = stem.strip_suffix("_previous").map_or((stem, false), |stem| (stem, true));
    let [namespace, pod, name] = <[&str; 3]>::try_from(Vec::from_iter(stem.split('_'))).ok()?.map(str::to_owned);
    Some(ContainerRef { namespace, pod, name, previous })
}

/// What lies in a folder named `config`. An Insights archive strips its Subscriptions of their status.
fn insights(path: &[&str]) -> Option<Role> {
    let object = |kind| Some(Role::Insights(Record::Object(kind)));
    match *path {
        ["olm_operators.json"] => Some(Role::Insights(Record::Operators)),
        ["version.json"] => object(Kind::ClusterVersion),
        ["clusteroperator", file] if is_document(file) => object(Kind::ClusterOperator),
        ["pod", _, file] if is_document(file) => object(Kind::Pod),
        ["pod", namespace, "logs", pod, file] => {
            let (name, run) = file.strip_suffix(".log")?.rsplit_once('_')?;
            let [namespace, pod, name] = [namespace, pod, name].map(str::to_owned);
            Some(Role::Log(ContainerRef { namespace, pod, name, previous: run == "previous" }))
        }
        ["subscriptions", _, _] | ["clusteroperator", _, _, ..] => None,
        _ => Some(Role::Loose),
    }
}

/// Whether a loose file lies in one of the folders that a gather's scripts add beside the objects.
pub fn is_gather_extra(path: &str, roots: &BTreeSet<String>) -> bool {
    let folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
    folders.chain([""]).skip(1).any(|folder| roots.contains(folder))
}

/// Whether a file's name says that it is YAML or JSON.
pub fn is_document(path: &str) -> bool {
    document_stem(path).is_some()
}

fn namespaced(namespace: &str, path: &[&str]) -> Option<Role> {
    let workloads = || Role::Objects(Some(Topic::Namespace(namespace.to_owned())));
    match *path {
        ["pods", pod, container, .., "logs", file] | ["pods", pod, container, .., "logs", "rotated", file] => {
            let [namespace, pod, name] = [namespace, pod, container].map(str::to_owned);
            Some(Role::Log(ContainerRef { namespace, pod, name, previous: file.starts_with("previous") }))
        }
        ["pods", _, file] => document_stem(file).map(|_| workloads()),
        // A product's own gather writes all of a kind into one file, and its own objects under `crs`.
        [file] if Kind::ALL.iter().any(|kind| kind.plural() == file) => Some(Role::Objects(None)),
        ["crs", crd, ..] => Some(Role::Objects(Some(Topic::Group(group_of_crd(crd).to_owned())))),
        [file] => document_stem(file).map(|_| Role::Objects(None)),
        [group, plural, ref rest @ ..] => objects(namespace, group, plural, rest),
        [] => None,
    }
}

/// Objects are in `<plural>.yaml` or in `<plural>/<name>.yaml`.
fn objects(namespace: &str, group: &str, plural: &str, rest: &[&str]) -> Option<Role> {
    let stem = document_stem(rest.last().unwrap_or(&plural))?;
    let plural = if rest.is_empty() { stem } else { plural };
    let in_group = |kind: &&Kind| kind.group() == group || (kind.group().is_empty() && group == "core");
    let topic = match Kind::ALL.iter().filter(in_group).find(|kind| kind.plural() == plural) {
        // There are hundreds, and they are large.
        Some(Kind::ApiRequestCount) => Some(Topic::Group(group.to_owned())),
        Some(_) if namespace.is_empty() || group.ends_with("operators.coreos.com") => None,
        Some(_) => Some(Topic::Namespace(namespace.to_owned())),
        // Their names are what `--anonymize` must mask.
        None if (group, plural) == ("core", "nodes") => None,
        None if BUILT_IN_GROUPS.contains(&group) => return None,
        None => Some(Topic::Group(group.to_owned())),
    };
    Some(Role::Objects(topic))
}

fn document_stem(file: &str) -> Option<&str> {
    let (stem, extension) = file.trim_end_matches(".gz").rsplit_once('.')?;
    matches!(extension, "yaml" | "yml" | "json").then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_s_place_tells_its_role() {
        let about = |topic| Some(Role::Objects(Some(topic)));
        let cases = [
            ("mg/image/namespaces/a/operators.coreos.com/subscriptions/b.yaml", Some(Role::Objects(None))),
            ("mg/namespaces/all/namespaces/a/core/pods.yaml", about(Topic::Namespace("a".into()))),
            ("cluster-scoped-resources/example.com/widgets/b.yaml", about(Topic::Group("example.com".into()))),
            ("cluster-scoped-resources/core/namespaces/a.yaml", Some(Role::Objects(None))),
            ("namespaces/a/core/secrets.yaml", None),
            ("mg/audit_logs/kube-apiserver/audit.log.gz", None),
            ("case/notes.txt", Some(Role::Loose)),
        ];
        for (path, role) in cases {
            assert_eq!(Role::of(path), role, "{path}");
        }
    }
}
