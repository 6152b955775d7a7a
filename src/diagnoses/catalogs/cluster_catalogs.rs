//! OLM v1's catalogs.

use crate::diagnoses::prelude::*;

pub fn statuses<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let extensions: Vec<_> = cx.examined().filter(|operator| operator.extension.is_some()).collect();
    let status = |catalog: &ClusterCatalog| {
        let is_fault = |it: &&Condition| matches!(it.reason.as_str(), "Retrying" | "Blocked" | "Unavailable");
        let fault = catalog.status.conditions.iter().filter(is_fault).min_by_key(|it| it.kind != "Progressing")?;
        let source = format!("{}, {} {}", catalog.reference(), fault.kind, fault.reason);
        let message = Message::new(source, &fault.message, Site::Extension).with(Fact::Catalog, catalog.name());
        let selecting = extensions.iter().copied().filter(|it| it.extension.is_some_and(|it| it.selects(catalog)));
        let message = message.about(selecting).or_else(rule::CATALOG_UNREACHABLE);
        (!message.operators.is_empty() || cx.namespace.is_none()).then_some(message)
    };
    cx.in_view::<ClusterCatalog>().filter(|it| !it.is_switched_off()).filter_map(status).collect()
}

pub fn judge<'a>(cx: &Context<'a>, seen: &Sighting<'a>, mut found: Assessment<'a>) -> Verdict<'a> {
    let Some(name) = seen.facts.get(Fact::Catalog) else { return found.likely() };
    found.is_about(ObjectRef::new(Kind::ClusterCatalog.name(), "", name));
    let catalog = match cx.find::<ClusterCatalog>("", name) {
        Presence::Found(catalog) if catalog.is_whole() && !catalog.is_switched_off() => catalog,
        Presence::Found(catalog) if catalog.is_whole() && !seen.is_loose => return Verdict::Over,
        Presence::Missing if !seen.is_loose => return Verdict::Over,
        _ => return found.likely(),
    };
    let conditions = &catalog.status.conditions;
    let is_serving = conditions.if_true("Serving").is_some();
    if is_serving && conditions.of_type("Progressing").is_some_and(|it| it.reason == "Succeeded") {
        return if seen.has(Fact::Unserved) && !seen.is_loose { Verdict::Over } else { found.likely() };
    }
    if is_serving && seen.affected.iter().filter_map(|id| cx.operator(id)).all(Operator::is_settled) {
        found.rate(Severity::Warning);
        found.note("It still serves its old content.");
    }
    found.confirmed()
}
