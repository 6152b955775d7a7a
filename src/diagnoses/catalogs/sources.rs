//! CatalogSources that are gone, hidden, misdefined or not answering.

use super::cluster_catalogs;
use crate::diagnoses::prelude::*;
use crate::diagnoses::workload::pods;

fn can_see(cx: &Context, subscription: &Subscription, catalog: &CatalogSource) -> bool {
    const EXCLUDE: &str = "olm.operatorframework.io/exclude-global-namespace-resolution";
    // The global namespace can be configured; a Subscription's list of catalogs then tells it.
    let mut listed = subscription.status.catalog_health.iter().map(|it| it.catalog_source_ref.namespace.as_str());
    let is_global =
        GLOBAL_CATALOG_NAMESPACES.contains(&catalog.namespace()) || listed.any(|it| it == catalog.namespace());
    let hides_global = |group: &OperatorGroup| group.metadata.annotation(EXCLUDE) == Some("true");
    catalog.namespace() == subscription.namespace()
        || (is_global && !cx.within(subscription.namespace()).any(hides_global))
}

/// The operators whose resolution an error from this catalog blocks.
fn seeing<'a>(cx: &Context<'a>, catalog: &CatalogSource) -> Vec<&'a Operator<'a>> {
    let candidates = match GLOBAL_CATALOG_NAMESPACES.contains(&catalog.namespace()) || cx.namespace.is_some() {
        true => cx.operators,
        false => cx.operators_in(catalog.namespace()),
    };
    let sees = |operator: &&Operator| operator.subscription().is_some_and(|it| can_see(cx, it, catalog));
    candidates.iter().filter(|operator| cx.covers_namespace(&operator.id.namespace)).filter(sees).collect()
}

/// Every catalog in view, after asking for those beside each Subscription's own.
fn catalogs<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a CatalogSource> + use<'a> {
    let subscriptions = cx.chosen().flat_map(|operator| &operator.subscriptions);
    subscriptions.for_each(|it| drop(cx.within::<CatalogSource>(&it.spec.source_namespace)));
    cx.in_view()
}

pub fn statuses<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let of_catalog = |catalog: &'a CatalogSource| {
        let status = &catalog.status;
        let conditions = status.conditions.iter().filter(|it| it.is_false()).map(|it| (&it.reason, &it.message));
        let said = conditions.chain([(&status.reason, &status.message)]);
        said.filter(|(reason, text)| !reason.is_empty() || !text.is_empty()).map(move |(reason, text)| {
            let fallback = match reason.as_str() {
                "SpecInvalidError" | "ConfigMapError" | "InvalidIntervalError" => Some(rule::CATALOG_SPEC_INVALID),
                "RegistryServerError" => Some(rule::CATALOG_UNREACHABLE),
                _ => None,
            };
            let message =
                Message::new(format!("{}, {reason}", catalog.reference()), text, Site::Elsewhere).or_else(fallback);
            let message = message
                .with(Fact::Catalog, catalog.name())
                .with(Fact::CatalogNamespace, catalog.namespace())
                .about(seeing(cx, catalog));
            if message.operators.is_empty() { message.with(Fact::Namespace, catalog.namespace()) } else { message }
        })
    };
    catalogs(cx).flat_map(of_catalog).collect()
}

/// Until a Subscription next needs resolving, a catalog can be down with no message anywhere.
pub fn detect_disconnected<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |catalog: &CatalogSource| {
        let operators = seeing(cx, catalog);
        let matters = operators.iter().any(|it| cx.covers(&it.id))
            || (operators.is_empty() && cx.covers_namespace(catalog.namespace()));
        if !matters || !is_down(cx, catalog) {
            return None;
        }
        let seen =
            Sighting::new(cx.rule(rule::CATALOG_UNREACHABLE), Site::Elsewhere).holding_up(operators.iter().copied());
        let seen = seen.with(Fact::Catalog, catalog.name()).with(Fact::CatalogNamespace, catalog.namespace());
        Some(match operators.iter().find(|operator| operator.wanted().is_none()) {
            Some(waiting) => seen.blaming(waiting).into(),
            None if cx.operators.is_empty() => seen.with(Fact::Namespace, catalog.namespace()).into(),
            None => Sighting { severity: Severity::Warning, ..seen.with(Fact::Namespace, catalog.namespace()) }.into(),
        })
    };
    cx.in_view::<CatalogSource>().filter(|catalog| !catalog.is_connected()).filter_map(detect).collect()
}

fn is_down(cx: &Context, catalog: &CatalogSource) -> bool {
    let serves_it = |pod: &&Pod| pod.is_active() && pod.metadata.label(CATALOG_POD_LABEL) == Some(catalog.name());
    let pods: Vec<_> = cx.within::<Pod>(catalog.namespace()).filter(serves_it).collect();
    let is_starting = cx.is_young(catalog.metadata.creation_timestamp)
        || pods.iter().any(|it| cx.is_young(it.metadata.creation_timestamp));
    let is_failing = catalog.status.connection_state.last_observed_state == "TRANSIENT_FAILURE";
    (is_failing && !is_starting) || pods.iter().any(|pod| pods::is_in_trouble(cx, pod))
}

pub fn unreachable<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    if matches!(seen.site, Site::Extension) {
        return cluster_catalogs::judge(cx, seen, found);
    }
    let (namespace, name) = (seen.fact(Fact::CatalogNamespace), seen.fact(Fact::Catalog));
    // The operator's own pods have nothing to do with it.
    found.depend_on([ObjectRef::new(Kind::CatalogSource.name(), namespace, name)]);
    let catalog = match named(cx, namespace, name) {
        Presence::Found(catalog) if !catalog.is_connected() => catalog,
        Presence::Found(_) if seen.is_loose => return found.likely(),
        // No catalog can have had such a name, so its absence does not show the failure to be over.
        Presence::Missing if !is_valid_name(name) => return Verdict::Mistaken,
        Presence::Found(_) | Presence::Missing => return Verdict::Over,
        Presence::Unseen => return found.likely(),
    };
    let state = Some(catalog.status.connection_state.last_observed_state.as_str()).filter(|it| !it.is_empty());
    let served_from = [&catalog.spec.image, &catalog.spec.address].into_iter().find(|it| !it.is_empty());
    let served_from = served_from.map(|it| format!(", served from {it}")).unwrap_or_default();
    found.show(catalog.reference(), format!("connection state {}{served_from}", state.unwrap_or("not reported")));
    found.anchor_to(catalog.reference());
    let affected = seen.affected.iter().filter_map(|id| cx.operator(id));
    let names_it = |it: &&Subscription| it.spec.source == name && may_agree(&it.spec.source_namespace, namespace);
    if !seen.affected.is_empty() && !affected.flat_map(|operator| &operator.subscriptions).any(names_it) {
        found.note("None of the operators examined is installed from it.");
    }
    found.confirmed_if(catalog.is_whole())
}

fn named<'a>(cx: &Context<'a>, namespace: &str, name: &str) -> Presence<'a, CatalogSource> {
    if namespace.is_empty() { Presence::Unseen } else { cx.find(namespace, name) }
}

pub fn missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let subscription = seen.operator.and_then(Operator::subscription).filter(|it| !it.spec.source.is_empty());
    let Some(subscription @ Subscription { spec, .. }) = subscription else { return Verdict::likely() };
    let (mut namespace, mut name) = (seen.fact(Fact::CatalogNamespace), seen.fact(Fact::Catalog));
    let mut found = Assessment::default();
    if !seen.is_loose {
        if !may_agree(name, &spec.source) || !may_agree(namespace, &spec.source_namespace) {
            return Verdict::Over;
        }
        (namespace, name) = (seen.facts.get(Fact::CatalogNamespace).unwrap_or(&spec.source_namespace), &spec.source);
        found.learn(Fact::Catalog, name);
        found.learn(Fact::CatalogNamespace, namespace);
    }
    let presence = named(cx, namespace, name);
    match presence {
        Presence::Found(catalog) if !can_see(cx, subscription, catalog) => {
            found
                .show(catalog.reference(), format!("is in {namespace}, which {} cannot see", subscription.namespace()));
            return found.confirmed();
        }
        Presence::Found(catalog) if catalog.is_connected() => return Verdict::Over,
        Presence::Found(_) => return found.instead(rule::CATALOG_UNREACHABLE),
        Presence::Missing | Presence::Unseen => {}
    }
    let visible = cx.in_view::<CatalogSource>().filter(|catalog| can_see(cx, subscription, catalog));
    let visible = words::list(visible.map(|catalog| qualified(catalog.namespace(), catalog.name())));
    if !visible.is_empty() {
        found.note(format!("The catalogs that it can see are {visible}."));
    }
    // OLM keeps a list of the catalogs that the Subscription sees, which serves where they cannot be read.
    let listed = &subscription.status.catalog_health;
    let is_its = |it: &Reference| it.name == spec.source && may_agree(&it.namespace, &spec.source_namespace);
    let is_unlisted = !listed.is_empty() && !listed.iter().any(|it| is_its(&it.catalog_source_ref));
    found.confirmed_if(matches!(presence, Presence::Missing) || (is_unlisted && subscription.is_whole()))
}

pub fn spec_invalid<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    if seen.has(Fact::Tolerated) {
        found.rate(Severity::Warning);
    }
    if matches!(seen.site, Site::Extension) {
        return cluster_catalogs::judge(cx, seen, found);
    }
    let Presence::Found(catalog) = named(cx, seen.fact(Fact::CatalogNamespace), seen.fact(Fact::Catalog)) else {
        return found.likely();
    };
    found.anchor_to(catalog.reference());
    found.confirmed_if(catalog.is_whole())
}
