//! OLM v1's catalogs.

use crate::diagnoses::prelude::*;

pub fn statuses<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let extensions: Vec<_> = cx.examined().filter(|operator| operator.extension.is_some()).collect();
    let status = |catalog: &ClusterCatalog| {
        let is_fault = |it: &&Condition| matches!(it.reason.as_str(), "Retrying" | "Blocked" | "Unavailable");
        let fault = catalog.status.conditions.iter().filter(is_fault).min_by_key(|it| it.kind != "Progressing")?;
        let source = format!("{}, {} {}", catalog.reference(), fault.kind, fault.reason);
        let message = Message::new(source, &fault.message, Site::Extension).with(Fact::Catalog, catalog.name());
        Some(message.about(extensions.iter().copied()).or_else(rule::CATALOG_UNREACHABLE))
    };
    let matters = |it: &&ClusterCatalog| {
        it.spec.availability_mode != "Unavailable" && (!extensions.is_empty() || cx.namespace.is_none())
    };
    cx.in_view().filter(matters).filter_map(status).collect()
}

pub fn judge<'a>(cx: &Context<'a>, seen: &Sighting<'a>, mut found: Assessment<'a>) -> Verdict<'a> {
    let Some(name) = seen.facts.get(Fact::Catalog) else { return found.likely() };
    found.is_about(ObjectRef::new(Kind::ClusterCatalog.name(), "", name));
    let Some(catalog) = cx.whole::<ClusterCatalog>("", name) else { return found.likely() };
    let conditions = &catalog.status.conditions;
    let is_serving = conditions.if_true("Serving").is_some();
    if is_serving && conditions.of_type("Progressing").is_some_and(|it| it.reason == "Succeeded") {
        return found.likely();
    }
    if is_serving && seen.affected.iter().filter_map(|id| cx.operator(id)).all(Operator::is_settled) {
        found.rate(Severity::Warning);
        found.note("It still serves its old content.");
    }
    found.confirmed()
}
