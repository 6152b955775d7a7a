//! Denials, and the service accounts that operators run and are installed with.

use std::collections::BTreeSet;

use super::{Verdict, plans, stored_versions};
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::words;
use crate::fix::Repair;
use crate::snapshot::access::Access;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::{Kind, Origin, Stored};

/// Past this many, unmet rules are left to the CSV.
const MAX_RULES_SHOWN: usize = 10;

pub fn forbidden<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(access) = describe_denial(suspect) else { return Verdict::Unverified };
    if matches!(suspect.site, Site::Plan(Some(_)) | Site::Csv(_) | Site::Extension) {
        return Verdict::Instead("scoped-service-account-forbidden");
    }
    let unmigrated = stored_versions::unmigrated(case, suspect).unwrap_or_default();
    if access.resource.starts_with("customresourcedefinitions")
        && unmigrated.iter().any(|crd| crd.name() == access.name)
    {
        return Verdict::Instead("storage-migration-forbidden");
    }
    if let Some(csv) = suspect.operator.and_then(|operator| operator.running_csv()).filter(|csv| csv.is_whole()) {
        let strategy = &csv.spec.install.spec;
        let declares = |all: &[Permissions]| all.iter().flat_map(|it| &it.rules).any(|rule| rule.allows(&access));
        suspect.note(match (declares(&strategy.cluster_permissions), declares(&strategy.permissions)) {
            (true, _) => "The CSV does ask for this right, so its role or binding was changed or removed.",
            (_, true) => "The CSV asks for this right only in the namespaces that its OperatorGroup targets.",
            _ => "The CSV does not ask for this right.",
        });
    }
    grant(case, suspect, BTreeSet::from([access.clone()]));
    still_denied(case, suspect, &access)
}

pub fn migration_forbidden<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(access) = describe_denial(suspect) else { return Verdict::Unverified };
    stored_versions::weigh_failing_migration(case, suspect);
    let mut denied = BTreeSet::from([access.clone()]);
    // An operator that reads its CRD for a migration goes on to prune storedVersions.
    if access.resource.starts_with("customresourcedefinitions") {
        let resource = "customresourcedefinitions/status";
        denied.extend(["patch", "update"].map(|verb| Access {
            verb: verb.into(),
            resource: resource.into(),
            ..access.clone()
        }));
    }
    grant(case, suspect, denied);
    still_denied(case, suspect, &access)
}

pub fn installer_forbidden<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let denial = describe_denial(suspect);
    let mut groups = case.snapshot.within::<OperatorGroup>(suspect.namespace()).filter(|group| group.is_whole());
    let extension = suspect.operator.and_then(|operator| operator.extension);
    let installer =
        extension.map(|it| &it.spec.service_account.name).or(groups.next().map(|it| &it.spec.service_account_name));
    if extension.is_none() && installer.is_some_and(String::is_empty) {
        return Verdict::Mistaken;
    }
    suspect.facts.set_if_unknown("account", installer.map_or("", String::as_str));
    let Some(access) = denial else { return Verdict::Unverified };
    let trusted =
        !suspect.is_loose && installer.is_some_and(|name| access.account() == Some((suspect.namespace(), name)));
    let steps = suspect.plan().into_iter().flat_map(|plan| &plan.status.plan).filter(|step| !step.is_done());
    let still_to_create = steps.filter_map(|step| {
        let kind = Kind::of(None, &step.resource.kind).filter(|kind| *kind != Kind::Crd)?;
        let namespace = if kind.is_namespaced() { suspect.namespace() } else { "" };
        let (verb, group, resource) = ("create".into(), kind.group().into(), kind.plural().into());
        Some(Access {
            verb,
            group,
            resource,
            namespace: namespace.into(),
            name: String::new(),
            user: access.user.clone(),
        })
    });
    let to_create = still_to_create.filter(|it| case.snapshot.allows(it) != Some(true));
    let denied = to_create.filter(|it| it.namespace.is_empty()).chain([access.clone()]).collect();
    suspect.repairs = Some(vec![Repair::Grant { denied, trusted }]);
    match case.snapshot.allows(&access) {
        Some(true) => Verdict::Refuted,
        // OLM retries a denial for ever, so its own status is as good as a review.
        denial => Verdict::confirmed_if(denial.is_some() || trusted),
    }
}

/// Sets the facts that a denial is worded with.
fn describe_denial(suspect: &mut Suspect) -> Option<Access> {
    let user = Access { user: suspect.fact("user"), ..Access::default() };
    if let Some((namespace, account)) = user.account() {
        suspect.facts.set("account", account);
        suspect.facts.set_if_unknown("namespace", namespace);
        suspect.subject = Some(ObjectRef::new("ServiceAccount", namespace, account));
    }
    let access = suspect.facts.access()?;
    let place = if access.namespace.is_empty() { String::new() } else { format!(" in {}", access.namespace) };
    suspect.facts.set("denied", format!("{} {}{place}", access.verb, access.qualified_resource()));
    Some(access)
}

/// Any tenant can make an operator log any text, so a denial is trusted only about the account that logged it.
fn grant(case: &Case, suspect: &mut Suspect, denied: BTreeSet<Access>) {
    let templates = || suspect.operator.into_iter().flat_map(|it| &it.deployments).map(|it| &it.spec.template.spec);
    let runs_as: Vec<&PodSpec> = match suspect.site {
        Site::Log(Some(pod)) => vec![&pod.spec],
        Site::Log(None) => templates().collect(),
        _ => Vec::new(),
    };
    let is_its_own = |access: &Access| {
        runs_as.iter().any(|it| access.account() == Some((suspect.namespace(), &it.service_account_name)))
    };
    let trusted = denied.iter().all(is_its_own);
    if !trusted && !runs_as.is_empty() && !case.is_paste() {
        suspect.note("The pod that logged this does not run as that account, so the line may be quoted or forged.");
    }
    suspect.repairs = Some(vec![Repair::Grant { denied, trusted }]);
}

fn still_denied(case: &Case, suspect: &Suspect, access: &Access) -> Verdict {
    match case.snapshot.allows(access) {
        Some(true) => Verdict::Refuted,
        // Files may lack a binding, so they cannot outweigh a log that has gone quiet.
        Some(false) => Verdict::confirmed_if(case.snapshot.origin == Origin::Live || !suspect.has_stopped),
        None => Verdict::Unverified,
    }
}

pub fn requirement_unmet<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Site::Requirement(csv, requirement) = suspect.site else { return Verdict::Unverified };
    suspect.may_pass = plans::is_under_way(case, suspect);
    let unmet = requirement.dependents.iter().filter(|rule| rule.is_unmet());
    for rule in unmet.take(MAX_RULES_SHOWN) {
        suspect.show(format!("{}, rule not satisfied", csv.reference()), &rule.message);
    }
    let is_installed = |plan: &InstallPlan| plan.status.phase == PlanPhase::Complete;
    if suspect.operator.and_then(|operator| operator.plan).is_some_and(is_installed) {
        suspect.note(
            "The plan is Complete, so they were deleted afterwards, and only a reinstall makes OLM create them again.",
        );
        suspect.repairs = Some(vec![Repair::Reinstall(suspect.operator_id())]);
    }
    match (case.snapshot.find::<ServiceAccount>(csv.namespace(), &requirement.name), requirement.status.as_str()) {
        (Presence::Found(_), "NotPresent") => Verdict::Refuted,
        (Presence::Missing, _) => Verdict::Confirmed,
        // The list is saved only when the CSV's message changes, so while a new CSV is young it may be out of date.
        _ => {
            suspect.may_pass |=
                case.is_young_attempt(csv) && !csv.status.conditions.iter().any(|it| it.phase == CsvPhase::Succeeded);
            Verdict::Unverified
        }
    }
}

pub fn account_owned_by_other<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Site::Requirement(csv, requirement) = suspect.site else { return Verdict::Unverified };
    suspect.may_pass = plans::is_under_way(case, suspect);
    let Some(account) = case.whole::<ServiceAccount>(csv.namespace(), &requirement.name) else {
        return Verdict::Unverified;
    };
    let owners: Vec<_> = account.metadata.owners("ClusterServiceVersion").map(|owner| owner.name.as_str()).collect();
    if owners.is_empty() || owners.contains(&csv.name()) {
        return Verdict::Refuted;
    }
    suspect.facts.set("owner", words::list(&owners));
    suspect.show(account.reference(), format!("owned by {}, and not by {}", words::list(&owners), csv.name()));
    let plan = suspect.operator.and_then(|operator| operator.plan);
    if plan.map_or(!owners.contains(&csv.spec.replaces.as_str()), |plan| plan.status.phase == PlanPhase::Complete) {
        let (operator, account, csv) = (suspect.operator_id(), account.name().to_owned(), csv.name().to_owned());
        suspect.repairs = Some(vec![Repair::ShareServiceAccount { operator, account, csv }]);
    }
    Verdict::Confirmed
}

pub fn installer_missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let extension = suspect.operator.and_then(|operator| operator.extension);
    suspect.facts.set_if_unknown("account", extension.map_or("", |it| &it.spec.service_account.name));
    let is_about_a_token = suspect.evidence.iter().any(|it| it.text.contains("secret") || it.text.contains("token"));
    match case.snapshot.find::<ServiceAccount>(suspect.namespace(), suspect.facts.text("account")) {
        Presence::Found(_) if !is_about_a_token => Verdict::Refuted,
        Presence::Missing => Verdict::Confirmed,
        _ => Verdict::Unverified,
    }
}
