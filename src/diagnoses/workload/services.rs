//! The pods behind a webhook's or an API's Service.

use crate::diagnoses::prelude::*;

/// Ties a failure to the pods behind a Service, and tells whether it has no ready one. `None` if that is not in view.
pub fn depend_on_service(
    cx: &Context,
    found: &mut Assessment,
    ServiceRef { namespace, name }: &ServiceRef,
) -> Option<bool> {
    found.learn(Fact::Service, name);
    found.learn(Fact::ServiceNamespace, namespace);
    let candidates = cx.within::<Pod>(namespace);
    let service = match cx.find::<Service>(namespace, name) {
        Presence::Found(service) if !service.spec.selector.is_empty() => service,
        Presence::Missing => {
            found.show(format!("Service {}", qualified(namespace, name)), "does not exist");
            return Some(true);
        }
        _ => return None,
    };
    let selector = LabelSelector { match_labels: service.spec.selector.clone(), ..LabelSelector::default() };
    let pods: Vec<_> = candidates.filter(|pod| pod.is_active() && selector.matches(&pod.metadata.labels)).collect();
    if pods.is_empty() && !cx.has_all::<Pod>(namespace) {
        return None;
    }
    found.depend_on(pods.iter().map(|pod| pod.reference()));
    let is_down = !pods.iter().any(|pod| pod.is_ready());
    if is_down {
        found.show(service.reference(), format!("selects {}, and none is ready", words::count(pods.len(), "pod")));
    }
    Some(is_down)
}
