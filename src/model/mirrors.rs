//! The images that a cluster names for its catalogs, and the places where its nodes would look for an image.

use super::objects::*;
use super::operator::Operator;
use super::view::View;

/// Those of the operator's own catalogs, the one that OLM prefers first.
pub fn catalog_images<'a>(view: &View<'a>, operator: &Operator) -> Vec<&'a str> {
    let subscribed =
        operator.subscription().and_then(|it| view.get::<CatalogSource>(&it.spec.source_namespace, &it.spec.source));
    let selected = operator
        .extension
        .into_iter()
        .flat_map(|it| view.everywhere::<ClusterCatalog>().filter(|catalog| it.selects(catalog)));
    let mut selected: Vec<_> = selected.filter(|catalog| !catalog.is_switched_off()).collect();
    selected.sort_by_key(|catalog| std::cmp::Reverse(catalog.spec.priority));
    let images = subscribed
        .map(|it| &it.spec.image)
        .into_iter()
        .chain(selected.iter().map(|it| &it.spec.source.image.reference));
    images.map(String::as_str).filter(|image| !image.is_empty()).collect()
}

/// The mirrors of the most exact source that fits, and then the image itself unless that is forbidden.
pub fn places_of(view: &View, image: &str) -> Vec<String> {
    let by_tag = view.everywhere::<TagMirrors>().map(|it| &it.spec);
    let by_digest = view
        .everywhere::<DigestMirrors>()
        .map(|it| &it.spec)
        .chain(view.everywhere::<ContentSourcePolicy>().map(|it| &it.spec));
    let specs: Vec<_> = if image.contains('@') { by_digest.collect() } else { by_tag.collect() };
    let fitting: Vec<_> =
        specs.iter().flat_map(|it| &it.mirrors).filter_map(|it| Some((it, rest_of(image, &it.source)?))).collect();
    let shortest = fitting.iter().map(|(_, rest)| rest.len()).min();
    let fitting = fitting.iter().filter(|(_, rest)| Some(rest.len()) == shortest);
    let is_allowed = fitting.clone().all(|(it, _)| it.mirror_source_policy != "NeverContactSource");
    let mirrored = fitting.flat_map(|(it, rest)| it.mirrors.iter().map(move |mirror| format!("{mirror}{rest}")));
    mirrored.chain(is_allowed.then(|| image.to_owned())).collect()
}

/// What follows the source in the image's name. A source is a host, a repository or a folder of them, or `*.DOMAIN`.
fn rest_of<'i>(image: &'i str, source: &str) -> Option<&'i str> {
    let (host, path) = image.split_at(image.find('/')?);
    match source.strip_prefix('*') {
        Some(domain) => host.ends_with(domain).then_some(path),
        None => image.strip_prefix(source).filter(|rest| rest.len() <= path.len() && rest.starts_with(['/', ':', '@'])),
    }
}
