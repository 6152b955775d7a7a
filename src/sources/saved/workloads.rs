//! The workloads that a diagnosis rests on, out of all those that share their namespaces.

use std::collections::BTreeSet;

use crate::model::objects::{Deployment, Job, ObjectRef, Pod, Resource, Service};
use crate::model::{Kind, Lookup, Snapshot, Stored};

pub fn in_use(snapshot: &Snapshot, asked: &BTreeSet<Lookup>) -> BTreeSet<ObjectRef> {
    let (operators, mut used) = (snapshot.operators(), BTreeSet::new());
    for operator in &operators {
        used.extend(operator.deployments.iter().map(|it| it.reference()));
        used.extend(operator.pods.iter().map(|it| it.reference()));
    }
    for lookup in asked {
        let Lookup::Object { kind: kind @ (Kind::Deployment | Kind::Service), namespace, name } = lookup else {
            continue;
        };
        used.insert(ObjectRef::new(kind.name(), namespace, name));
        let service = snapshot.get::<Service>(namespace, name).filter(|_| *kind == Kind::Service);
        if let Some(selector) = service.map(|it| &it.spec.selector).filter(|selector| !selector.is_empty()) {
            let is_selected = |pod: &&Pod| selector.iter().all(|(key, value)| pod.metadata.label(key) == Some(value));
            used.extend(snapshot.within::<Pod>(namespace).filter(is_selected).map(Stored::reference));
        }
    }
    used.extend(snapshot.all::<Job>().filter(|job| job.is_unfinished_unpack()).map(Stored::reference));
    let is_of_job = |pod: &Pod| {
        pod.metadata
            .owners(Kind::Job.name())
            .any(|job| used.contains(&ObjectRef::new(&job.kind, pod.namespace(), &job.name)))
    };
    // With no operator in view, which pods are meant depends on all that is there.
    let is_meant = |pod: &&Pod| {
        operators.is_empty() || !pod.is_whole() || pod.is_olms() || pod.catalog().is_some() || is_of_job(pod)
    };
    let pods: Vec<_> = snapshot.all::<Pod>().filter(is_meant).map(Stored::reference).collect();
    used.extend(pods);
    used.extend(snapshot.all::<Deployment>().filter(|_| operators.is_empty()).map(Stored::reference));
    used
}
