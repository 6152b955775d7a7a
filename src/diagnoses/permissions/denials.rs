//! Requests that the API server has refused an account.

use super::installer;
use crate::diagnoses::prelude::*;
use crate::model::access::Access;

pub struct Denial<'s, 'a> {
    seen: &'s Sighting<'a>,
    pub access: Access,
}

impl<'s, 'a> Denial<'s, 'a> {
    /// Starts an assessment with the facts that a denial is worded with. Some wordings name the account but no request.
    pub fn read(seen: &'s Sighting<'a>) -> (Assessment<'a>, Option<Self>) {
        let fact = |fact| seen.fact(fact).to_owned();
        let resource = [Fact::Resource, Fact::Subresource].into_iter().filter_map(|it| seen.facts.get(it));
        let access = Access {
            user: fact(Fact::User),
            verb: fact(Fact::Verb),
            group: fact(Fact::Group),
            resource: resource.collect::<Vec<_>>().join("/"),
            namespace: fact(Fact::DeniedIn),
            name: fact(Fact::Name),
        };
        let mut found = Assessment::default();
        if let Some((home, account)) = access.account() {
            found.learn(Fact::Account, account);
            found.learn(Fact::Namespace, seen.facts.get(Fact::Namespace).unwrap_or(home));
            found.is_about(ObjectRef::new(Kind::ServiceAccount.name(), home, account));
        }
        if access.verb.is_empty() {
            return (found, None);
        }
        let place = if access.namespace.is_empty() { String::new() } else { format!(" in {}", access.namespace) };
        found.tally(Fact::Denied, format!("{} {}{place}", access.verb, access.qualified_resource()));
        (found, Some(Denial { seen, access }))
    }

    /// Any tenant can make an operator log any text, so a denial is trusted only about the account that logged it.
    /// `to_follow` is what the account would be denied next.
    pub fn judge_logged(
        &self,
        cx: &Context,
        mut found: Assessment<'a>,
        to_follow: impl IntoIterator<Item = Access>,
    ) -> Verdict<'a> {
        let seen = self.seen;
        let runs_as: Vec<&PodSpec> = match seen.site {
            Site::Log(Some(pod)) => vec![&pod.spec],
            Site::Log(None) => {
                seen.operator.iter().flat_map(|it| &it.deployments).map(|it| &it.spec.template.spec).collect()
            }
            _ => Vec::new(),
        };
        let trusted =
            runs_as.iter().any(|it| self.access.account() == Some((seen.namespace(), &it.service_account_name)));
        if !trusted && !runs_as.is_empty() && !cx.is_paste() {
            found.note("The pod that logged this does not run as that account, so the line may be quoted or forged.");
        }
        found.repair([Repair::Grant { denied: to_follow.into_iter().chain([self.access.clone()]).collect(), trusted }]);
        match cx.allows(&self.access) {
            Some(true) => Verdict::Over,
            // Files may lack a binding, so they cannot outweigh a log that has gone quiet.
            Some(false) => found.confirmed_if(cx.origin() == Origin::Live || !seen.has_stopped),
            None => found.likely(),
        }
    }
}

pub fn of_operator<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let (mut found, denial) = Denial::read(seen);
    let Some(denial) = denial else { return found.likely() };
    if matches!(seen.site, Site::Plan(Some(_)) | Site::Csv(_) | Site::Extension) {
        return Verdict::instead(rule::SCOPED_SERVICE_ACCOUNT_FORBIDDEN);
    }
    let access = &denial.access;
    let needs_migration = |crd: &&Crd| crd.name() == access.name && !crd.unmigrated_versions().is_empty();
    if access.plural() == Kind::Crd.plural()
        && seen.operator.is_some_and(|it| cx.crds_of(it).iter().any(needs_migration))
    {
        return Verdict::instead(rule::STORAGE_MIGRATION_FORBIDDEN);
    }
    if is_about_to_end(seen, access) {
        found.rate(Severity::Info);
        found.note("It is the outgoing release that is denied, and the new one needs no grant for this.");
        found.repair([Repair::by_hand(Risk::Safe, "Grant nothing: finish the upgrade, and this pod goes")]);
        return if cx.allows(access) == Some(true) { Verdict::Over } else { found.likely() };
    }
    if let Some(csv) = seen.operator.and_then(Operator::running_csv).filter(|csv| csv.is_whole()) {
        let strategy = &csv.spec.install.spec;
        let declares = |all: &[Permissions]| all.iter().flat_map(|it| &it.rules).any(|rule| rule.allows(access));
        found.note(match (declares(&strategy.cluster_permissions), declares(&strategy.permissions)) {
            (true, _) => "The CSV does ask for this right, so its role or binding was changed or removed.",
            (_, true) => "The CSV asks for this right only in the namespaces that its OperatorGroup targets.",
            _ => "The CSV does not ask for this right.",
        });
    }
    denial.judge_logged(cx, found, [])
}

/// Whether the denied pod is being replaced, and was only migrating CRDs or lacks a right that its successor asks for.
fn is_about_to_end(seen: &Sighting, access: &Access) -> bool {
    let Some((old, new)) = seen.operator.and_then(|it| it.old_csv().zip(it.wanted_csv())) else { return false };
    let is_the_new_pods = matches!(seen.site, Site::Log(Some(pod)) if pod.csv_name() == Some(new.name()));
    let strategy = &new.spec.install.spec;
    let mut rules = strategy.cluster_permissions.iter().chain(&strategy.permissions).flat_map(|it| &it.rules);
    matches!(old.status.phase, CsvPhase::Replacing | CsvPhase::Deleting)
        && !is_the_new_pods
        && (access.plural() == Kind::Crd.plural() || rules.any(|rule| rule.allows(access)))
}

pub fn of_installer<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let (mut found, denial) = Denial::read(seen);
    if seen.is_under_v1() {
        return installer::judge(cx, seen, found, denial.map(|it| it.access));
    }
    let group = cx.within::<OperatorGroup>(seen.namespace()).find(|group| group.is_whole());
    let installer = group.map(|it| &it.spec.service_account_name);
    if installer.is_some_and(String::is_empty) {
        return mistaken(seen);
    }
    if !seen.has(Fact::User) {
        found.learn(Fact::Account, installer.map_or("", String::as_str));
    }
    let Some(Denial { access, .. }) = denial else { return found.likely() };
    let trusted = !seen.is_loose && installer.is_some_and(|name| access.account() == Some((seen.namespace(), name)));
    let steps = seen.plan().into_iter().flat_map(|plan| &plan.status.plan).filter(|step| !step.is_done());
    let kinds = steps
        .filter_map(|step| Kind::of(None, &step.resource.kind))
        .filter(|it| !it.is_namespaced() && *it != Kind::Crd);
    let creating = |kind: Kind| {
        let (verb, group, resource) = ("create".into(), kind.group().into(), kind.plural().into());
        Access { user: access.user.clone(), verb, group, resource, ..Access::default() }
    };
    let still_to_create = kinds.map(creating).filter(|it| cx.allows(it) != Some(true));
    found.repair([Repair::Grant { denied: still_to_create.chain([access.clone()]).collect(), trusted }]);
    match cx.allows(&access) {
        Some(true) => Verdict::Over,
        // OLM retries a denial for ever, so its own status is as good as a review.
        review => found.confirmed_if(review.is_some() || trusted),
    }
}
