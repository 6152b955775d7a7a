//! A catalog whose pods OLM replaces without end, because admission changes each one.

use std::collections::BTreeMap;

use crate::diagnoses::prelude::*;

/// One extra pod at each poll is normal.
const TOO_MANY_PODS: usize = 3;
/// No pod of such a loop lives longer.
const YOUNG_SECONDS: u64 = 120;

pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let mut by_catalog: BTreeMap<_, Vec<&Pod>> = BTreeMap::new();
    for (catalog, pod) in cx.in_view::<Pod>().filter_map(|pod| Some((pod.catalog()?, pod))) {
        by_catalog.entry((pod.namespace(), catalog)).or_default().push(pod);
    }
    let is_new = |pod: &&&Pod| {
        let age = cx.age(pod.metadata.creation_timestamp).map(|age| age.as_secs().unsigned_abs());
        age.or(pod.metadata.age_seconds).is_some_and(|seconds| seconds < YOUNG_SECONDS)
    };
    let detect = |((namespace, catalog), pods): ((&str, &str), Vec<&Pod>)| {
        let new: Vec<_> = pods.iter().filter(is_new).map(|pod| pod.name()).collect();
        if new.len() < TOO_MANY_PODS || pods.iter().any(|pod| pod.is_ready()) {
            return None;
        }
        let mut found = Assessment::default().with_confidence(pods.iter().all(|pod| pod.is_whole()));
        found.anchor_to(ObjectRef::new(Kind::CatalogSource.name(), namespace, catalog));
        found.show(format!("catalog {catalog}"), format!("has the new pods {}, and none is ready", words::list(new)));
        let seen = Sighting::new(cx.rule(rule::CATALOG_POD_RESTARTING), Site::Pod);
        let seen = Sighting { is_loose: cx.is_paste(), ..seen }.with(Fact::Namespace, namespace);
        Some(Problem::new(seen.with(Fact::Catalog, catalog), found))
    };
    by_catalog.into_iter().filter_map(detect).collect()
}
