//! Logs, and the pods behind a Service.

use super::Wanted;
use crate::collect::live::read::{ContainerLog, Read};
use crate::snapshot::Kind;
use crate::snapshot::objects::{Pod, Resource, Service, ServiceRef};
use crate::snapshot::operator::Operator;

impl Wanted<'_> {
    /// Even of an operator that OLM calls healthy: most failures show nowhere else.
    pub(super) fn logs_of(&mut self, operator: &Operator) {
        operator.pods.iter().flat_map(|pod| logs(pod)).for_each(|log| self.add(Read::OperatorLog(log)));
    }

    /// Whatever could tell why a Service does not answer.
    pub(super) fn behind_service(&mut self, service: &ServiceRef) {
        let ServiceRef { namespace, name } = service;
        if namespace.is_empty() {
            return;
        }
        self.add(Read::get(Kind::Service, namespace, name));
        self.list(&[Kind::Pod, Kind::Deployment, Kind::Event], namespace);
        let selector = self.snapshot.get::<Service>(namespace, name).map(|service| &service.spec.selector);
        let Some(selector) = selector.filter(|selector| !selector.is_empty()) else { return };
        let is_selected = |pod: &&Pod| selector.iter().all(|(key, value)| pod.metadata.label(key) == Some(value));
        for pod in self.snapshot.within::<Pod>(namespace).filter(is_selected).filter(|pod| is_crashing(pod)) {
            logs(pod).for_each(|log| self.add(Read::OperatorLog(log)));
        }
    }
}

pub fn is_crashing(pod: &Pod) -> bool {
    pod.is_active() && pod.container_statuses().any(|container| !container.ready && container.restart_count > 0)
}

/// The log of each container that has started, and that of its run before if it has restarted.
pub fn logs(pod: &Pod) -> impl Iterator<Item = ContainerLog> {
    pod.spec.init_containers.iter().chain(&pod.spec.containers).flat_map(move |container| {
        let status = pod.container_statuses().find(|status| status.name == container.name);
        let has_restarted = status.is_some_and(|it| it.restart_count > 0 || it.last_state.terminated.is_some());
        let has_started = has_restarted || status.is_none_or(|it| it.state.waiting.is_none());
        let log = |previous| ContainerLog {
            namespace: pod.namespace().to_owned(),
            pod: pod.name().to_owned(),
            container: container.name.clone(),
            previous,
        };
        has_started.then(|| log(false)).into_iter().chain(has_restarted.then(|| log(true)))
    })
}
