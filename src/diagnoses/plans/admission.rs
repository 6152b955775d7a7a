//! Admission webhooks that refuse an object, or cannot be reached.

use crate::diagnoses::prelude::*;
use crate::diagnoses::workload::services::depend_on_service;

/// The API server's words for a webhook that had no backend.
const NO_BACKEND: [&str; 3] = ["no endpoints available", "not found", "connection refused"];

pub fn blocking<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(name) = seen.facts.get(Fact::Webhook) else { return Verdict::likely() };
    let validating = cx.everywhere::<ValidatingWebhooks>().map(|it| (it.reference(), &it.metadata, &it.webhooks));
    let mutating = cx.everywhere::<MutatingWebhooks>().map(|it| (it.reference(), &it.metadata, &it.webhooks));
    let mut all = validating.chain(mutating);
    let named = all
        .find_map(|(reference, metadata, hooks)| Some((reference, metadata, hooks.iter().find(|it| it.name == name)?)));
    let Some((configuration, metadata, webhook)) = named else {
        let saw_all = cx.has_all::<ValidatingWebhooks>("") && cx.has_all::<MutatingWebhooks>("");
        return if saw_all { Verdict::Over } else { Verdict::likely() };
    };
    let mut found = Assessment::default();
    let owner = metadata.label("olm.owner").map(|csv| format!(", and belongs to CSV {csv}")).unwrap_or_default();
    found.show(&configuration, format!("has the webhook {name}{owner}"));
    found.is_about(configuration);
    // Whether a webhook would still say no cannot be told without asking it.
    let Some((service, error)) = webhook.client_config.service.as_ref().zip(seen.facts.get(Fact::Error)) else {
        return found.likely();
    };
    match depend_on_service(cx, &mut found, service) {
        Some(false) if NO_BACKEND.iter().any(|words| error.contains(words)) => Verdict::Over,
        is_down => found.confirmed_if(is_down == Some(true)),
    }
}

/// cert-manager's and OpenShift's requests to have a `caBundle` written.
const CA_INJECTIONS: [&str; 2] = ["cert-manager.io/inject-ca-from", "service.beta.openshift.io/inject-cabundle"];

pub fn certificate_rejected<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    if !seen.has(Fact::Caller) && seen.evidence.iter().all(|line| line.count == 1) {
        found.rate(Severity::Info);
    }
    let validating = cx.everywhere::<ValidatingWebhooks>().map(|it| (it.reference(), &it.metadata, &it.webhooks));
    let mutating = cx.everywhere::<MutatingWebhooks>().map(|it| (it.reference(), &it.metadata, &it.webhooks));
    for (configuration, metadata, hooks) in validating.chain(mutating) {
        let mut services = hooks.iter().filter_map(|hook| hook.client_config.service.as_ref());
        if services.any(|service| service.namespace == seen.namespace()) {
            let owner = metadata.label("olm.owner").map_or("no CSV".to_owned(), |csv| format!("CSV {csv}"));
            let injection = CA_INJECTIONS.iter().find(|key| metadata.annotation(key).is_some());
            let injection = injection.map(|key| format!(", and has the annotation {key}")).unwrap_or_default();
            found.show(configuration, format!("belongs to {owner}{injection}"));
        }
    }
    found.likely()
}
