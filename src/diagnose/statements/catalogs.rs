//! What catalogs say of themselves, and what is left of the pods that unpack their bundles.

use super::Statement;
use super::logs::of_event;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::Site;
use crate::snapshot::Stored;
use crate::snapshot::objects::{CatalogSource, ClusterCatalog, Condition, Event, Job, Resource};

pub fn statements<'a>(case: &Case<'a>) -> Vec<Statement<'a>> {
    let snapshot = case.snapshot;
    let mut all: Vec<_> = snapshot.all::<CatalogSource>().flat_map(|catalog| of_source(case, catalog)).collect();
    all.extend(snapshot.all::<ClusterCatalog>().filter_map(|catalog| of_cluster_catalog(case, catalog)));
    all.extend(snapshot.all::<Job>().filter(|job| job.is_unfinished_unpack()).flat_map(|job| of_unpack(case, job)));
    all
}

fn of_source<'a>(case: &Case<'a>, catalog: &CatalogSource) -> Vec<Statement<'a>> {
    let status = &catalog.status;
    let conditions = status.conditions.iter().filter(|it| it.is_false()).map(|it| (&it.reason, &it.message));
    let statement = |(reason, message): (&String, &String)| {
        let fallback = match reason.as_str() {
            "SpecInvalidError" | "ConfigMapError" | "InvalidIntervalError" => Some("catalog-spec-invalid"),
            "RegistryServerError" => Some("catalog-unreachable"),
            _ => None,
        };
        let statement = Statement::new(format!("{}, {reason}", catalog.reference()), message, Site::Elsewhere);
        let operators = case.seeing(catalog);
        let named = statement.with("catalog", catalog.name()).with("catalog_namespace", catalog.namespace());
        let placed = if operators.is_empty() { named.with("namespace", catalog.namespace()) } else { named };
        placed.about(operators).or_else(fallback)
    };
    let said = conditions.chain([(&status.reason, &status.message)]);
    said.filter(|(reason, message)| !reason.is_empty() || !message.is_empty()).map(statement).collect()
}

fn of_cluster_catalog<'a>(case: &Case<'a>, catalog: &ClusterCatalog) -> Option<Statement<'a>> {
    let is_fault = |it: &&Condition| matches!(it.reason.as_str(), "Retrying" | "Blocked" | "Unavailable");
    let fault = catalog.status.conditions.iter().filter(is_fault).min_by_key(|it| it.kind != "Progressing")?;
    let extensions: Vec<_> = case.examined().filter(|operator| operator.extension.is_some()).collect();
    if catalog.spec.availability_mode == "Unavailable" || (extensions.is_empty() && case.namespace.is_some()) {
        return None;
    }
    let source = format!("{}, {} {}", catalog.reference(), fault.kind, fault.reason);
    let statement = Statement::new(source, &fault.message, Site::Extension).with("catalog", catalog.name());
    Some(statement.about(extensions).or_else(Some("catalog-unreachable")))
}

/// The pod is deleted at the Job's deadline, and then only events tell what it met.
fn of_unpack<'a>(case: &Case<'a>, job: &Job) -> Vec<Statement<'a>> {
    let is_its = |event: &&Event| {
        (event.is_about(job) && event.reason == "FailedCreate") || job.names_pod(&event.involved_object.name)
    };
    let events = case.snapshot.within::<Event>(job.namespace()).filter(|event| event.is_warning()).filter(is_its);
    let statement = |event: &Event| {
        let statement = of_event(event).with("namespace", job.namespace()).with("who", "The unpack Job");
        Statement { site: Site::Pod, anchor: Some(job.reference()), needs_parent: true, ..statement }
    };
    events.map(statement).collect()
}
