//! Catalogs that are gone, hidden, misdefined or not answering.

use super::Verdict;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::rules::Severity;
use crate::snapshot::Stored;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;

fn named_catalog<'a>(case: &Case<'a>, suspect: &Suspect) -> Presence<'a, CatalogSource> {
    match suspect.facts.get("catalog_namespace").zip(suspect.facts.get("catalog")) {
        Some((namespace, name)) => case.snapshot.find(namespace, name),
        None => Presence::Unseen,
    }
}

/// Until a Subscription next needs resolving, a catalog can be down with no message anywhere.
pub fn detect_disconnected<'a>(case: &Case<'a>) -> Suspects<'a> {
    let detect = |catalog: &CatalogSource| {
        let pods = pods_of(case, catalog);
        let is_starting = case.is_young(catalog.metadata.creation_timestamp)
            || pods.iter().any(|it| case.is_young(it.metadata.creation_timestamp));
        let is_failing = catalog.status.connection_state.last_observed_state == "TRANSIENT_FAILURE" && !is_starting;
        let has_sick_pod = pods.iter().any(|pod| !super::pods::troubles(case, pod).is_empty());
        if catalog.is_connected() || !(is_failing || has_sick_pod) {
            return None;
        }
        let mut suspect = Suspect::new(case.rule("catalog-unreachable"), Site::Elsewhere);
        suspect.facts.set("catalog", catalog.name());
        suspect.facts.set("catalog_namespace", catalog.namespace());
        let operators = case.seeing(catalog);
        let is_waiting = |operator: &Operator| operator.wanted().is_none();
        suspect.affected.extend(operators.iter().map(|operator| operator.id.clone()));
        match operators.iter().find(|operator| is_waiting(operator)) {
            Some(operator) => suspect.blame(operator),
            None if operators.is_empty() && case.operators.is_empty() => {}
            None => suspect.severity = Severity::Warning,
        }
        suspect.facts.set_if_unknown("namespace", catalog.namespace());
        Some(suspect)
    };
    case.snapshot.all::<CatalogSource>().filter_map(detect).collect()
}

fn pods_of<'a>(case: &Case<'a>, catalog: &CatalogSource) -> Vec<&'a Pod> {
    let pods = case.snapshot.within::<Pod>(catalog.namespace());
    pods.filter(|pod| pod.is_active() && pod.metadata.label(CATALOG_POD_LABEL) == Some(catalog.name())).collect()
}

pub fn unreachable<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    if matches!(suspect.site, Site::Extension) {
        return cluster_catalog(case, suspect);
    }
    // The operator's own pods have nothing to do with it.
    suspect.depends_on.insert(ObjectRef::new(
        "CatalogSource",
        suspect.facts.text("catalog_namespace"),
        suspect.facts.text("catalog"),
    ));
    let catalog = match named_catalog(case, suspect) {
        Presence::Found(catalog) if !catalog.is_connected() => catalog,
        Presence::Found(_) if suspect.is_loose => return Verdict::Unverified,
        Presence::Found(_) | Presence::Missing => return Verdict::Refuted,
        Presence::Unseen => return Verdict::Unverified,
    };
    let state = Some(catalog.status.connection_state.last_observed_state.as_str()).filter(|it| !it.is_empty());
    let served_from = [&catalog.spec.image, &catalog.spec.address].into_iter().find(|it| !it.is_empty());
    let served_from = served_from.map(|it| format!(", served from {it}")).unwrap_or_default();
    suspect.show(catalog.reference(), format!("connection state {}{served_from}", state.unwrap_or("not reported")));
    suspect.anchors.insert(catalog.reference());
    let uses_it = |operator: &Operator| operator.subscriptions.iter().any(|it| it.spec.source == catalog.name());
    if !suspect.affected.is_empty() && !case.examined().any(uses_it) {
        suspect.note("None of the operators examined is installed from it.");
    }
    Verdict::confirmed_if(catalog.is_whole())
}

fn cluster_catalog(case: &Case, suspect: &mut Suspect) -> Verdict {
    let name = suspect.fact("catalog");
    suspect.subject = Some(ObjectRef::new("ClusterCatalog", "", &name)).filter(|_| !name.is_empty());
    let Some(catalog) = case.whole::<ClusterCatalog>("", &name) else { return Verdict::Unverified };
    let conditions = &catalog.status.conditions;
    if conditions.if_true("Serving").is_some()
        && conditions.of_type("Progressing").is_some_and(|it| it.reason == "Succeeded")
    {
        return Verdict::Unverified;
    }
    let is_any_stuck =
        suspect.affected.iter().filter_map(|id| case.operator(id)).any(|operator| !operator.is_settled());
    if conditions.if_true("Serving").is_some() && !is_any_stuck {
        suspect.severity = Severity::Warning;
        suspect.note("It still serves its old content.");
    }
    Verdict::Confirmed
}

pub fn missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let subscription = suspect.operator.and_then(Operator::subscription).filter(|it| !it.spec.source.is_empty());
    if let Some(Subscription { spec, .. }) = subscription.filter(|_| !suspect.is_loose) {
        suspect.facts.set_if_unknown("catalog", &spec.source);
        suspect.facts.set_if_unknown("catalog_namespace", &spec.source_namespace);
        if (spec.source.as_str(), spec.source_namespace.as_str())
            != (suspect.facts.text("catalog"), suspect.facts.text("catalog_namespace"))
        {
            return Verdict::Refuted;
        }
    }
    let Some(subscription) = subscription else { return Verdict::Unverified };
    let presence = named_catalog(case, suspect);
    if let Presence::Found(catalog) = presence {
        if !case.can_see(subscription, catalog) {
            suspect.show(
                catalog.reference(),
                format!("is in {}, which {} cannot see", catalog.namespace(), subscription.namespace()),
            );
            return Verdict::Confirmed;
        }
        return if catalog.is_connected() { Verdict::Refuted } else { Verdict::Instead("catalog-unreachable") };
    }
    let visible = case.snapshot.all::<CatalogSource>().filter(|catalog| case.can_see(subscription, catalog));
    let visible = words::list(visible.map(|catalog| words::qualified(catalog.namespace(), catalog.name())));
    if !visible.is_empty() {
        suspect.note(format!("The catalogs that it can see are {visible}."));
    }
    // OLM keeps a list of the catalogs that the Subscription sees, which serves where they cannot be read.
    let listed = &subscription.status.catalog_health;
    let is_unlisted =
        !listed.is_empty() && listed.iter().all(|it| it.catalog_source_ref.name != subscription.spec.source);
    Verdict::confirmed_if(matches!(presence, Presence::Missing) || (is_unlisted && subscription.is_whole()))
}

pub fn spec_invalid<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    if suspect.facts.get("tolerated").is_some() {
        suspect.severity = Severity::Warning;
    }
    if matches!(suspect.site, Site::Extension) {
        return cluster_catalog(case, suspect);
    }
    let Presence::Found(catalog) = named_catalog(case, suspect) else { return Verdict::Unverified };
    suspect.anchors.insert(catalog.reference());
    Verdict::confirmed_if(catalog.is_whole())
}
