//! The bundle's CRDs, against the live ones and their objects.

use super::proposal::{Proposal, Stage, advising, for_the_vendor};
use crate::diagnoses::crds::{availability, both_olms, offenders, stored_versions};
use crate::diagnoses::prelude::*;
use crate::model::version::Minor;

/// The first release of Kubernetes that parses a CRD's `caBundle`.
const CHECKS_CA_BUNDLES: Minor = Minor(1, 31);

pub fn foresee<'a>(proposal: &Proposal<'_, 'a>) -> Vec<Problem<'a>> {
    let mut problems = Vec::from_iter(dropped_versions(proposal).or_else(|| versions_once_stored(proposal)));
    let pending = proposal.resources();
    for new in proposal.bundle.crds().filter(|crd| pending.iter().any(|it| it.name == crd.name())) {
        match proposal.cx.find::<Crd>("", new.name()) {
            Presence::Found(live) if live.is_whole() => {
                problems.extend(replacing(proposal, live, new).into_iter().chain(false_authority(proposal, new)))
            }
            Presence::Missing => {}
            _ => proposal.cannot_judge(format!("the live CRD {}", new.name())),
        }
        problems.extend(
            malformed(proposal, new).into_iter().chain(clashing(proposal, new)).chain(owned_by_another(proposal, new)),
        );
    }
    problems
}

fn sight<'a>(proposal: &Proposal<'_, 'a>, rule: RuleId, crd: &Crd) -> Sighting<'a> {
    proposal.sight(rule, Stage::Plan, crd.name()).with(Fact::Crd, crd.name())
}

/// The check gathers all of them, starting from the one that OLM names if it does.
fn dropped_versions<'a>(proposal: &Proposal<'_, 'a>) -> Option<Problem<'a>> {
    let dropped = stored_versions::dropped_by(proposal.cx, &proposal.bundle);
    let refused = proposal.plan.map(|plan| stored_versions::refused_by(proposal.cx, plan)).unwrap_or_default();
    let (crd, versions) =
        dropped.first().filter(|_| dropped.iter().all(|(crd, _)| !refused.contains(&crd.metadata.name)))?;
    let seen = sight(proposal, rule::CRD_STORED_VERSION_REMOVED, crd).with(Fact::Version, &versions[0]);
    Some(seen.showing(proposal.source(), format!("its CRD {} has no {}", crd.name(), versions.join(", "))).into())
}

/// With no cluster to ask, any version of the old release may have been the storage version of an earlier one.
fn versions_once_stored<'a>(proposal: &Proposal<'_, 'a>) -> Option<Problem<'a>> {
    let dropped = |old: &'a Crd| {
        let new = proposal.bundle.crd(old.name())?;
        let versions = old.spec.versions.iter().map(|it| &it.name).filter(|name| new.version(name).is_none());
        Some((old, words::list(versions))).filter(|(_, versions)| !versions.is_empty())
    };
    let all: Vec<_> = proposal.cx.imagined_from()?.crds().filter_map(dropped).collect();
    let ((crd, versions), mut found) = (all.first()?, Assessment::default());
    all.iter().for_each(|(crd, versions)| {
        found.show(crd.reference(), format!("loses {versions}, which the old release has and does not store"))
    });
    let seen = sight(proposal, rule::CRD_STORED_VERSION_REMOVED, crd).with(Fact::Version, versions);
    let history = "a cluster's history: whether an earlier release stored that version, and nothing has migrated it";
    Some(proposal.may_fail(seen, &format!("it drops {versions} from {}", crd.name()), history, found))
}

fn replacing<'a>(proposal: &Proposal<'_, 'a>, live: &Crd, new: &Crd) -> Vec<Problem<'a>> {
    let cx = proposal.cx;
    let is_established = live.status.conditions.if_false("Established").is_none();
    let changes_identity =
        is_established && (live.spec.scope != new.spec.scope || live.spec.names.kind != new.spec.names.kind);
    let rejects_objects = !proposal.is_under_v1() && !offenders::of(cx, new).is_empty();
    if !proposal.is_under_v1() && !matches!(cx.census(new.name()), Some(Census::Counted(_))) {
        proposal.cannot_judge(format!("whether every object of {} fits the new schema", new.name()));
    }
    let rules = [
        (changes_identity && !new.spec.scope.is_empty(), rule::CRD_UPDATE_REJECTED),
        (rejects_objects, rule::CRD_OBJECTS_FAIL_NEW_SCHEMA),
    ];
    rules.into_iter().filter(|(applies, _)| *applies).map(|(_, rule)| sight(proposal, rule, new).into()).collect()
}

fn false_authority<'a>(proposal: &Proposal<'_, 'a>, new: &Crd) -> Option<Problem<'a>> {
    let has_it = |bundle: &Bundle| bundle.with_false_ca.iter().any(|name| name == new.name());
    if proposal.plan.is_some()
        || proposal.is_under_v1()
        || !has_it(&proposal.bundle)
        || proposal.cx.imagined_from().is_some_and(has_it)
    {
        return None;
    }
    let evidence = format!("the caBundle of its CRD {}'s conversion webhook is no certificate", new.name());
    let seen = sight(proposal, rule::CRD_UPDATE_REJECTED, new).showing(proposal.source(), evidence);
    let (what, mut found) = (format!("the API server refuses the caBundle of CRD {}", new.name()), for_the_vendor());
    found.explain("OLM fills the caBundle in later, so the bundle should leave it out.");
    match proposal.cx.kubernetes_minor() {
        Some(cluster) => (cluster >= CHECKS_CA_BUNDLES).then(|| proposal.fails(seen, &what, found)),
        None => {
            Some(proposal.may_fail(seen, &what, &format!("whether Kubernetes is {CHECKS_CA_BUNDLES} or later"), found))
        }
    }
}

/// What the API server would refuse in any cluster. A fault that the live CRD has too is none.
fn malformed<'a>(proposal: &Proposal<'_, 'a>, new: &Crd) -> Option<Problem<'a>> {
    let fault = fault_in(new)
        .filter(|_| proposal.plan.is_none() && proposal.cx.crd(new.name()).is_none_or(|it| fault_in(it).is_none()))?;
    let seen = sight(proposal, rule::CRD_UPDATE_REJECTED, new)
        .showing(proposal.source(), format!("its CRD {}: {fault}", new.name()));
    Some(proposal.fails(seen, &format!("the API server refuses CRD {}", new.name()), for_the_vendor()))
}

fn fault_in(crd: &Crd) -> Option<String> {
    let CrdSpec { group, names, versions, .. } = &crd.spec;
    let is_protected = ["k8s.io", "kubernetes.io"].iter().any(|it| group == it || group.ends_with(&format!(".{it}")));
    let untyped = |version: &CrdVersion| {
        let is_untyped = |it: &Schema| it.kind.is_empty() && !it.is_int_or_string && !it.keeps_unknown_fields;
        let Some(schema) = &version.schema.root else { return Some(format!("{} has no schema", version.name)) };
        let (path, _) = schema.flattened().into_iter().find(|(path, it)| !path.ends_with('*') && is_untyped(it))?;
        Some(format!("the field {path} of {} has no type", version.name))
    };
    if crd.name() != format!("{}.{group}", names.plural) {
        Some("its name is not its plural and its group".to_owned())
    } else if versions.iter().filter(|version| version.storage).count() != 1 {
        Some("it needs exactly one storage version".to_owned())
    } else if crd.spec.preserve_unknown_fields {
        None
    } else if is_protected && crd.metadata.annotation("api-approved.kubernetes.io").is_none() {
        Some("its group needs the annotation api-approved.kubernetes.io".to_owned())
    } else {
        versions.iter().find_map(untyped)
    }
}

/// OLM never removes a CRD, so one that a release renames clashes with its own predecessor.
fn clashing<'a>(proposal: &Proposal<'_, 'a>, new: &Crd) -> Option<Problem<'a>> {
    let (cx, mut found) = (proposal.cx, Assessment::default());
    if !cx.is_missing::<Crd>("", new.name()) && (cx.crd(new.name()).is_some() || cx.origin() == Origin::Live) {
        return None;
    }
    let kept = cx.crds_in_group(&new.spec.group).into_iter().filter(|live| proposal.bundle.crd(live.name()).is_none());
    let shipped = proposal
        .bundle
        .crds()
        .filter(|it| it.spec.group == new.spec.group && (it.name() < new.name() || cx.crd(it.name()).is_some()));
    let holder = kept.chain(shipped).find(|holder| availability::name_clash(cx, &mut found, new, holder))?;
    let seen = proposal.sight(rule::CRD_NOT_ESTABLISHED, Stage::Csv, new.name()).with(Fact::Crd, new.name());
    Some(proposal.fails(seen, &format!("its CRD {} asks for a name that {} has", new.name(), holder.name()), found))
}

fn owned_by_another<'a>(proposal: &Proposal<'_, 'a>, new: &Crd) -> Option<Problem<'a>> {
    let (cx, operator) = (proposal.cx, proposal.operator);
    let live = cx.crd(new.name()).filter(|_| proposal.plan.is_none())?;
    let neighbours = cx.operators_in(proposal.namespace()).iter().filter(|it| it.id != operator.id);
    let owner = match operator.extension {
        Some(extension)
            if live.metadata.label(EXTENSION_OWNER_LABEL) == Some(extension.name())
                || extension.may_take_over(&live.metadata) =>
        {
            None
        }
        Some(_) => Some(both_olms::installer_of(&live.metadata).unwrap_or("another installation".into())),
        None => {
            let rival = neighbours.flat_map(|it| &it.csvs).find(|csv| csv.owns_crd(new.name()));
            let rival = rival
                .filter(|_| proposal.bundle.csvs().any(|csv| csv.owns_crd(new.name())))
                .map(|csv| csv.reference().to_string());
            rival.or(live.metadata.label(EXTENSION_OWNER_LABEL).map(|name| format!("ClusterExtension {name}")))
        }
    }?;
    let seen = sight(proposal, rule::CRD_OWNER_CONFLICT, new).showing(live.reference(), format!("belongs to {owner}"));
    let choice =
        advising(Risk::Outage, format!("Choose between this release and {owner}. Whichever goes, leave the CRD"));
    Some(proposal.fails(seen, &format!("it brings CRD {}, which {owner} owns", new.name()), choice))
}
