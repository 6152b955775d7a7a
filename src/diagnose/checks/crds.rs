//! Whether the CRDs that an operator needs exist, are its own, and can be served.

use super::{Verdict, by_hand};
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::words;
use crate::fix::Repair;
use crate::rules::{Risk, template};
use crate::snapshot::Stored;
use crate::snapshot::coverage::{Census, Presence};
use crate::snapshot::objects::*;

pub fn update_rejected<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let name = suspect.fact("crd");
    let Some(bundle) = suspect.plan().map(|plan| case.bundle(plan)) else { return Verdict::Unverified };
    let Some(new) = bundle.crd(&name) else { return Verdict::Unverified };
    let is_about_a_change = suspect.facts.text("error").contains("field is immutable");
    let live = match case.snapshot.find::<Crd>("", &name) {
        Presence::Found(live) if live.is_whole() => live,
        Presence::Missing if is_about_a_change => return Verdict::Refuted,
        _ => return Verdict::Unverified,
    };
    let fields = [("scope", &live.spec.scope, &new.spec.scope), ("kind", &live.spec.names.kind, &new.spec.names.kind)];
    let changed: Vec<_> = fields.into_iter().filter(|(_, old, new)| old != new).collect();
    for (field, old, new) in &changed {
        suspect.show(live.reference(), format!("its {field} is {old}, and the bundle's is {new}"));
    }
    if changed.is_empty() && is_about_a_change { Verdict::Refuted } else { Verdict::confirmed_if(!changed.is_empty()) }
}

pub fn conversion_failing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let crd =
        case.whole::<Crd>("", &suspect.fact("crd")).or(case.crd_of(&suspect.fact("group"), &suspect.fact("kind")));
    let Some(crd) = crd else { return Verdict::Unverified };
    suspect.facts.set("crd", crd.name());
    let census = case.snapshot.coverage.census.get(crd.name());
    let Some(service) = crd.conversion_service() else {
        return if crd.converts_by_webhook() { Verdict::Unverified } else { Verdict::Refuted };
    };
    let is_down = depend_on_service(case, suspect, service);
    if matches!(census, Some(Census::Counted(_) | Census::AtLeast(_))) && !is_down {
        return Verdict::Refuted;
    }
    // A resumed plan gets no second try, and each API server finds the webhook's new pod in its own time.
    let served = crd.spec.versions.iter().filter(|version| version.served);
    let resources: Vec<_> =
        served.map(|it| format!("{}.{}.{}", crd.spec.names.plural, it.name, crd.spec.group)).collect();
    if resources.iter().all(|resource| is_valid_name(resource)) {
        let list = format!("{} get {} -A -o name", case.client(), resources.join(","));
        suspect.follow_up.push(Repair::Advice {
            title: "Wait until every served version can be listed, and half a minute more".to_owned(),
            command: Some(format!("for try in $(seq 60); do {list} && break; sleep 3; done; sleep 30; {list}")),
            risk: Risk::Safe,
        });
    }
    Verdict::confirmed_if(is_down || matches!(census, Some(Census::Failed(_))))
}

/// Ties the suspect to the pods behind a service. Returns whether the service is known to have no ready pod.
pub fn depend_on_service(case: &Case, suspect: &mut Suspect, reference: &ServiceRef) -> bool {
    suspect.facts.set("service", &reference.name);
    suspect.facts.set("service_namespace", &reference.namespace);
    let service = match case.snapshot.find::<Service>(&reference.namespace, &reference.name) {
        Presence::Found(service) => service,
        Presence::Missing => {
            suspect
                .show(format!("Service {}", words::qualified(&reference.namespace, &reference.name)), "does not exist");
            return true;
        }
        Presence::Unseen => return false,
    };
    let selector = LabelSelector { match_labels: service.spec.selector.clone(), ..LabelSelector::default() };
    let is_behind = |pod: &&Pod| pod.is_active() && !selector.is_empty() && selector.matches(&pod.metadata.labels);
    let pods: Vec<_> = case.snapshot.within::<Pod>(service.namespace()).filter(is_behind).collect();
    suspect.depends_on.extend(pods.iter().map(|pod| pod.reference()));
    let are_all_seen = !pods.is_empty() || (case.snapshot.has_all::<Pod>(service.namespace()) && !selector.is_empty());
    let is_down = are_all_seen && !pods.iter().any(|pod| pod.is_ready());
    if is_down {
        suspect.show(service.reference(), format!("selects {}, and none is ready", words::count(pods.len(), "pod")));
    }
    is_down
}

pub fn installed_alongside<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    suspect.may_pass = super::plans::is_under_way(case, suspect);
    let Some(crd) = case.whole::<Crd>("", &suspect.fact("crd")) else { return Verdict::Unverified };
    let own = words::qualified(suspect.namespace(), suspect.facts.text("csv"));
    if crd.installed_alongside().any(|csv| csv == own) { Verdict::Refuted } else { Verdict::Confirmed }
}

pub fn missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Site::Requirement(csv, requirement) = suspect.site else { return kind_missing(case, suspect) };
    suspect.may_pass = super::plans::is_under_way(case, suspect);
    let is_owned = csv.spec.customresourcedefinitions.owned.iter().any(|owned| owned.name == requirement.name);
    if is_owned && suspect.operator.is_some_and(|operator| operator.subscription().is_some()) {
        suspect.note("The CSV owns it, so reinstalling creates it again.");
        suspect.repairs = Some(vec![Repair::Reinstall(suspect.operator_id())]);
    } else if csv.spec.customresourcedefinitions.required.iter().any(|required| required.name == requirement.name) {
        let title =
            template::prose("Install the operator that provides {crd}; the CSV then goes on by itself", &suspect.facts);
        suspect.repairs = Some(vec![by_hand(title, Risk::Safe)]);
    }
    match case.snapshot.find::<Crd>("", &requirement.name) {
        Presence::Found(crd) if crd.metadata.deletion_timestamp.is_none() => Verdict::Refuted,
        Presence::Found(crd) => {
            suspect.show(crd.reference(), "is being deleted, and waits for its objects' finalizers");
            suspect.repairs = None;
            Verdict::Confirmed
        }
        Presence::Missing => Verdict::Confirmed,
        Presence::Unseen => Verdict::Unverified,
    }
}

/// A client's error names a kind, not a CRD.
fn kind_missing(case: &Case, suspect: &mut Suspect) -> Verdict {
    let (group, version, kind) = (suspect.fact("group"), suspect.fact("version"), suspect.fact("kind"));
    if let Some(crd) = case.crd_of(&group, &kind).or(case.whole("", &suspect.fact("crd"))) {
        suspect.facts.set("crd", crd.name());
        let is_served = version.is_empty() || crd.version(&version).is_some_and(|version| version.served);
        return if is_served { Verdict::Refuted } else { Verdict::Instead("crd-version-not-served") };
    }
    if group.is_empty() && !kind.is_empty() {
        suspect.summary = Some(template::prose(
            "{operator|The operator} watches {version} {kind}, which is not served",
            &suspect.facts,
        ));
    }
    super::platform::is_unserved(case, suspect)
}

pub fn version_not_served<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    suspect.may_pass = super::plans::is_under_way(case, suspect);
    let Some(crd) = case.whole::<Crd>("", &suspect.fact("crd")) else { return Verdict::Unverified };
    let wanted: Vec<&str> = match suspect.site {
        Site::Requirement(csv, _) => {
            let described = &csv.spec.customresourcedefinitions;
            described
                .owned
                .iter()
                .chain(&described.required)
                .filter(|it| it.name == crd.name())
                .map(|it| &*it.version)
                .collect()
        }
        _ => suspect.facts.get("version").into_iter().collect(),
    };
    let served: Vec<_> = crd.spec.versions.iter().filter(|it| it.served).map(|it| it.name.as_str()).collect();
    let Some(lacking) = wanted.iter().find(|version| !served.contains(version)).map(|it| it.to_string()) else {
        return if wanted.is_empty() { Verdict::Unverified } else { Verdict::Refuted };
    };
    suspect.facts.set("version", lacking);
    suspect.show(crd.reference(), format!("serves {}", words::list(served)));
    Verdict::confirmed_if(!suspect.has_stopped)
}

pub fn not_established<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(crd) = case.whole::<Crd>("", &suspect.fact("crd")) else { return Verdict::Unverified };
    match crd.status.conditions.if_false("NamesAccepted") {
        Some(clash) => suspect.show(format!("{}, {}", crd.reference(), clash.reason), &clash.message),
        None if crd.status.conditions.if_true("Established").is_some() => return Verdict::Refuted,
        None => suspect.may_pass = case.is_young(crd.metadata.creation_timestamp),
    }
    Verdict::Confirmed
}

pub fn owner_conflict<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(operator) = suspect.operator else { return Verdict::Unverified };
    if operator.extension.is_some() {
        return match case.snapshot.find::<Crd>("", &suspect.fact("crd")) {
            Presence::Found(crd) => {
                let extension =
                    crd.metadata.label(EXTENSION_OWNER_LABEL).map(|name| format!("ClusterExtension {name}"));
                let package = crd.metadata.labelled_package().map(|name| format!("package {name} under OLM v0"));
                suspect.show(
                    crd.reference(),
                    format!("belongs to {}", extension.or(package).unwrap_or("no installer".into())),
                );
                Verdict::Confirmed
            }
            _ => Verdict::Unverified,
        };
    }
    let Some(csv) = operator.wanted_csv() else { return Verdict::Unverified };
    let owns = |csv: &Csv, crd: &str| csv.spec.customresourcedefinitions.owned.iter().any(|owned| owned.name == crd);
    let others = case.operators_in(csv.namespace()).iter().flat_map(|operator| &operator.csvs);
    for rival in others.filter(|other| other.name() != csv.name() && !csv.replaces(other)) {
        if let Some(shared) = csv.spec.customresourcedefinitions.owned.iter().find(|it| owns(rival, &it.name)) {
            suspect.facts.set_if_unknown("crd", &shared.name);
            suspect
                .show(rival.reference(), format!("also owns {}, and {} does not replace it", shared.name, csv.name()));
            return Verdict::Confirmed;
        }
    }
    Verdict::Unverified
}
