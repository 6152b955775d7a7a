//! What the cluster's version and state allow.

use super::Verdict;
use crate::diagnose::Suspects;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::fix::Repair;
use crate::rules::removed_apis::{self, RemovedApi};
use crate::rules::{Severity, template};
use crate::snapshot::Stored;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;
use crate::snapshot::version::{self, Minor};

fn removal(suspect: &Suspect) -> Option<&'static RemovedApi> {
    removed_apis::find(suspect.facts.get("group"), suspect.facts.text("version"), suspect.facts.text("kind"))
}

/// Makes a suspect about what a plan's step applies.
pub fn set_step(suspect: &mut Suspect, step: &PlanStep) {
    let resource = &step.resource;
    for (fact, value) in [("group", &resource.group), ("version", &resource.version), ("kind", &resource.kind)] {
        suspect.facts.set(fact, value);
    }
}

pub fn removed_by_step(step: &PlanStep) -> Option<&'static RemovedApi> {
    removed_apis::find(Some(&step.resource.group), &step.resource.version, &step.resource.kind)
}

pub fn api_removed<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let is_announced = suspect.facts.get("announced").is_some();
    let is_custom = suspect.facts.get("group").is_none() && case.crd_of("", &suspect.fact("kind")).is_some();
    let Some(api) = removal(suspect).filter(|_| !is_custom) else {
        return match suspect.stops_plan() {
            _ if is_announced => Verdict::Mistaken,
            true => Verdict::Instead("required-api-missing"),
            false => Verdict::Instead("crd-missing"),
        };
    };
    let (removed_in, openshift) = (api.removed_in, api.removed_in.openshift_of_kubernetes());
    suspect.facts.set("api", api.api_version);
    suspect.facts.set("removed_in", format!("{removed_in} (OpenShift {openshift})"));
    suspect.note(format!("Its replacement is {}.", api.replacement));
    let cluster = case.snapshot.kubernetes_minor();
    if is_announced {
        return blocks_next_upgrade(case, suspect, cluster.is_some_and(|cluster| cluster.next() == removed_in));
    }
    let is_served = case.snapshot.coverage.serves(api.api_version, suspect.facts.get("kind").unwrap_or(api.kinds[0]));
    if is_served == Some(true) {
        return Verdict::Refuted;
    }
    if cluster.is_some_and(|cluster| cluster < removed_in) {
        return Verdict::Instead("required-api-missing");
    }
    if let Some(version) = &case.snapshot.cluster.kubernetes {
        suspect.show("API server", format!("Kubernetes {version}"));
    }
    if suspect.plan().is_some_and(InstallPlan::awaits_approval) {
        let template = "Approving {csv} will fail: it has a {api} {kind}, which Kubernetes {removed_in} removed";
        suspect.summary = Some(template::prose(template, &suspect.facts));
    } else if suspect
        .operator
        .is_some_and(|it| !it.is_settled() && it.subscription().is_some() && it.wanted_csv().is_some())
    {
        suspect.follow_up.push(Repair::ReinstallOnChannel(suspect.operator_id()));
    }
    Verdict::confirmed_if(cluster.is_some() || is_served.is_some())
}

/// A deprecated API still works, and matters only to whoever asks what blocks the cluster's next upgrade.
fn blocks_next_upgrade(case: &Case, suspect: &mut Suspect, is_removed_next: bool) -> Verdict {
    if !is_removed_next || case.namespace.is_some() {
        return Verdict::Refuted;
    }
    let template = "{operator|An operator} blocks the cluster's upgrade: it uses {api} {kind}, which Kubernetes {removed_in} removes";
    suspect.summary = Some(template::prose(template, &suspect.facts));
    // A client logs the warning once, at any level, and goes on using the API.
    (suspect.severity, suspect.has_stopped) = (Severity::Warning, false);
    Verdict::Confirmed
}

pub fn api_missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let is_removed =
        |api: &RemovedApi| case.snapshot.kubernetes_minor().is_none_or(|cluster| cluster >= api.removed_in);
    if removal(suspect).is_some_and(is_removed) {
        return Verdict::Instead("api-removed");
    }
    let name = format!("{}.{}", suspect.fact("version"), suspect.fact("group"));
    let Some(service) = case.whole::<ApiService>("", &name).filter(|it| it.spec.service.is_some()) else {
        return is_unserved(case, suspect);
    };
    let Some(fault) = service.status.conditions.if_false("Available") else { return Verdict::Refuted };
    suspect.show(format!("{}, {}", service.reference(), fault.reason), &fault.message);
    Verdict::Confirmed
}

/// What discovery says of the group, version and kind in the facts.
pub fn is_unserved(case: &Case, suspect: &Suspect) -> Verdict {
    let api_version = format!("{}/{}", suspect.fact("group"), suspect.fact("version"));
    let Some(kinds) = case.snapshot.coverage.served.get(&api_version) else { return Verdict::Unverified };
    if suspect.facts.get("kind").map_or(!kinds.is_empty(), |kind| kinds.contains(kind)) {
        return Verdict::Refuted;
    }
    // Many operators look for an optional API once, log the error and carry on.
    Verdict::confirmed_if(!suspect.has_stopped)
}

/// The cluster's version, if it is older than the CSV's minimum.
pub fn too_old_for<'a>(case: &Case<'a>, csv: &Csv) -> Option<&'a str> {
    let server = case.snapshot.cluster.kubernetes.as_deref()?;
    (version::numbers(server) < version::numbers(&csv.spec.min_kube_version)).then_some(server)
}

pub fn min_kube_version<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some((server, minimum)) = case.snapshot.cluster.kubernetes.as_deref().zip(suspect.facts.get("minimum")) else {
        let repeats_spec = matches!(suspect.site, Site::Requirement(csv, _) if csv.is_whole() && Some(&*csv.spec.min_kube_version) == suspect.facts.get("minimum"));
        return Verdict::confirmed_if(repeats_spec);
    };
    if version::numbers(server) < version::numbers(minimum) { Verdict::Confirmed } else { Verdict::Refuted }
}

pub fn max_openshift_version<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let name = suspect.fact("csv");
    if let Some(operator) = case.operators_in(suspect.namespace()).iter().find(|operator| operator.csv(&name).is_some())
    {
        suspect.facts.set("operator", &operator.id.package);
        suspect.blame(operator);
        if operator.plan.is_some_and(InstallPlan::awaits_approval) {
            suspect.note("A newer release is waiting for approval.");
        }
    }
    match case.snapshot.find::<Csv>(suspect.namespace(), &name) {
        Presence::Found(csv) => Verdict::confirmed_if(ceiling_reached(case, csv).is_some()),
        Presence::Missing if suspect.facts.get("extension").is_none() => Verdict::Refuted,
        _ => Verdict::Unverified,
    }
}

/// The CSV's highest OpenShift version, if the cluster's next minor is beyond it.
fn ceiling_reached(case: &Case, csv: &Csv) -> Option<Minor> {
    let cluster = Minor::parse(case.snapshot.openshift_version()?)?.on_openshift_4_scale();
    Minor::parse(&csv.max_openshift_version()?).filter(|ceiling| ceiling.on_openshift_4_scale() < cluster.next())
}

pub fn detect_upgrade_blockers<'a>(case: &Case<'a>) -> Suspects<'a> {
    let operators = case.examined().filter(|_| case.namespace.is_none());
    operators.flat_map(|operator| ceilings(case, operator).into_iter().chain(doomed_steps(case, operator))).collect()
}

fn ceilings<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Suspects<'a> {
    let suspect = |csv: &&Csv| {
        let ceiling = ceiling_reached(case, csv)?;
        let mut suspect = Suspect::about(case, "max-openshift-version", operator, Site::Elsewhere);
        suspect.facts.set("csv", csv.name());
        suspect.facts.set("maximum", ceiling);
        suspect.show(csv.reference(), format!("olm.maxOpenShiftVersion is {ceiling}"));
        Some(suspect)
    };
    operator.csvs.iter().filter_map(suspect).collect()
}

/// The steps of the installed bundle that use an API which is due for removal.
fn doomed_steps<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Suspects<'a> {
    let Some(plan) = operator.plan else { return Vec::new() };
    let own = plan.status.plan.iter().filter(|step| Some(step.resolving.as_str()) == operator.wanted());
    let suspect = |step: &PlanStep| {
        let api = removed_by_step(step)?;
        let mut suspect = Suspect::about(case, "api-removed", operator, Site::Elsewhere);
        set_step(&mut suspect, step);
        suspect.facts.set("announced", "in the bundle");
        suspect.show(
            plan.reference(),
            format!("applies {} {} as {}", step.resource.kind, step.resource.name, api.api_version),
        );
        Some(suspect)
    };
    own.filter_map(suspect).collect()
}

pub fn namespace_terminating<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(namespace) = case.whole::<Namespace>("", &suspect.fact("terminating")) else { return Verdict::Unverified };
    for condition in namespace.status.conditions.iter().filter(|condition| condition.is_true()) {
        suspect.show(format!("{}, {}", namespace.reference(), condition.kind), &condition.message);
    }
    if namespace.status.phase == "Terminating" { Verdict::Confirmed } else { Verdict::Refuted }
}

/// By the time that anyone looks, OLM's objects are usually gone from it, so the namespace that was asked about counts too.
pub fn detect_terminating<'a>(case: &Case<'a>) -> Suspects<'a> {
    let matters = |name: &str| {
        case.namespace == Some(name) || (case.covers_namespace(name) && !case.operators_in(name).is_empty())
    };
    let terminating =
        case.snapshot.all::<Namespace>().filter(|it| it.status.phase == "Terminating" && matters(it.name()));
    let suspect = |namespace: &Namespace| {
        let mut suspect = Suspect::new(case.rule("namespace-terminating"), Site::Elsewhere);
        suspect.facts.set("terminating", namespace.name());
        suspect.facts.set("namespace", namespace.name());
        case.operators_in(namespace.name()).iter().for_each(|operator| suspect.blame(operator));
        suspect.show(namespace.reference(), "its phase is Terminating");
        suspect
    };
    terminating.map(suspect).collect()
}
