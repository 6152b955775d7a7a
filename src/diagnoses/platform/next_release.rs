//! The release that the cluster is to be upgraded to: the one that the user named, or else the next.

use super::removed_apis;
use crate::diagnoses::prelude::*;
use crate::diagnoses::routes::steering;
use crate::engine::Escape;
use crate::model::catalog::Release;
use crate::model::version::Minor;

/// `-A` asks what blocks the next one.
pub fn is_asked_about(cx: &Context) -> bool {
    cx.namespace.is_none() || cx.options.goal.platform.is_some()
}

pub fn kubernetes(cx: &Context) -> Option<Minor> {
    cx.options.goal.platform.map(|it| it.kubernetes).or(cx.kubernetes_minor().map(Minor::next))
}

/// Whether it is beyond a highest OpenShift version, which means nothing to plain Kubernetes.
pub fn is_beyond(cx: &Context, ceiling: Option<Minor>) -> bool {
    let named = cx
        .options
        .goal
        .platform
        .map(|it| it.openshift.or(cx.openshift_minor().map(|_| it.kubernetes.openshift_of_kubernetes())));
    let next = named.unwrap_or(cx.openshift_minor().map(|it| it.on_openshift_4_scale().next()));
    ceiling.zip(next).is_some_and(|(ceiling, next)| ceiling.on_openshift_4_scale() < next.on_openshift_4_scale())
}

/// Whether the upgrade takes away an API that is removed in this release of Kubernetes.
pub fn removes(cx: &Context, removed_in: Minor) -> bool {
    kubernetes(cx).is_some_and(|next| removed_in <= next) && cx.kubernetes_minor().is_none_or(|now| now < removed_in)
}

/// Whether a release's manifests, as far as they are at hand, use an API that this Kubernetes no longer has.
pub fn uses_removed_api(release: &Release, kubernetes: Option<Minor>) -> bool {
    let mut removals =
        release.bundle().contents.iter().filter_map(|it| removed_apis::find(Some(&it.group), &it.version, &it.kind));
    removals.any(|api| Some(api.removed_in) <= kubernetes)
}

/// Makes an error of it if the release was named, and finds the first version that does not block.
pub fn blocks(cx: &Context, seen: &Sighting, found: &mut Assessment) {
    let suits = |release: &Release| !is_beyond(cx, release.max_openshift) && !uses_removed_api(release, kubernetes(cx));
    let installed = seen.operator.and_then(|it| cx.itineraries.get(&it.id)).map(|it| &it.traveller.installed);
    // No catalog tells which release stops calling an API from its code.
    let is_foreseeable =
        seen.rule.is(rule::MAX_OPENSHIFT_VERSION) || installed.is_some_and(|it| uses_removed_api(it, kubernetes(cx)));
    let escape = if is_foreseeable { steering::escape(cx, seen, found, suits) } else { Escape::Unknown };
    if let Escape::Through(hops) = &escape {
        hops.last().into_iter().for_each(|hop| {
            found.note(format!("The first version on its way that does not block is {}.", hop.release.version))
        });
    }
    found.blocks_cluster(escape);
    if cx.options.goal.platform.is_some() {
        found.rate(Severity::Error);
    }
}
