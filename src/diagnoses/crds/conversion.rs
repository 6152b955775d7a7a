//! Objects that the API server cannot turn into the version that is asked for.

use crate::diagnoses::platform::apis::crd_in_message;
use crate::diagnoses::prelude::*;
use crate::diagnoses::workload::services::depend_on_service;

/// What the API server said when it could not list an operator's objects.
pub fn failed_lists<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let of_crd = |operator: &'a Operator<'a>, crd: &str| match cx.census(crd)? {
        Census::Failed(error) => {
            Some(Message::new(format!("listing {crd}"), error, Site::Elsewhere).with(Fact::Crd, crd).about([operator]))
        }
        _ => None,
    };
    cx.chosen()
        .flat_map(|operator| operator.owned_crds().into_iter().filter_map(move |crd| of_crd(operator, crd)))
        .collect()
}

pub fn unreadable<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let version = seen.fact(Fact::Version);
    let mut meant = match seen.facts.get(Fact::Crd) {
        Some(name) => Vec::from_iter(cx.crd(name)),
        None => cx.crds_in_group(seen.fact(Fact::Group)),
    };
    meant.retain(|crd| crd.is_whole());
    let is_cured =
        |crd: &Crd| cx.census(crd.name()).map_or(crd.version(version).is_some(), |it| !matches!(it, Census::Failed(_)));
    let sick: Vec<_> = meant.iter().filter(|crd| !is_cured(crd)).collect();
    if sick.is_empty() && !meant.is_empty() {
        return Verdict::Over;
    }
    let proven = sick.iter().find(|crd| cx.census(crd.name()).is_some());
    let culprit = proven.or(sick.first().filter(|_| sick.len() == 1));
    let mut found = Assessment::default();
    if let Some(crd) = culprit {
        found.learn(Fact::Crd, crd.name());
        let versions = words::list(crd.spec.versions.iter().map(|version| &version.name));
        found.show(crd.reference(), format!("spec.versions has only {versions}"));
    }
    if let Some(crd) = culprit.map(|crd| crd.name()).or(seen.facts.get(Fact::Crd)) {
        found.repair([Repair::RestoreVersion { crd: crd.to_owned(), version: version.to_owned() }]);
    }
    found.confirmed_if(proven.is_some())
}

pub fn webhook_failing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(crd) = crd_in_message(cx, seen) else { return Verdict::likely() };
    if !crd.converts_by_webhook() {
        return Verdict::Over;
    }
    let mut found = Assessment::default();
    found.learn(Fact::Crd, crd.name());
    let Some(service) = crd.conversion_service() else { return found.likely() };
    let (census, is_down) = (cx.census(crd.name()), depend_on_service(cx, &mut found, service) == Some(true));
    if matches!(census, Some(Census::Counted(_) | Census::AtLeast(_))) && !is_down {
        return Verdict::Over;
    }
    // A resumed plan gets no second try, and each API server finds the webhook's new pod in its own time.
    let resource = |version: &CrdVersion| format!("{}.{}.{}", crd.spec.names.plural, version.name, crd.spec.group);
    let resources: Vec<_> = crd.served_versions().map(resource).collect();
    if resources.iter().all(|resource| is_valid_name(resource)) {
        let list = format!("{} get {} -A -o name", cx.oc(), resources.join(","));
        let wait = format!("for try in $(seq 60); do {list} && break; sleep 3; done; sleep 30; {list}");
        found.follow_up(Repair::reading("Wait until every served version can be listed, and half a minute more", wait));
    }
    found.confirmed_if(is_down || matches!(census, Some(Census::Failed(_))))
}
