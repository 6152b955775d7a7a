//! What only OLM v1 refuses.

use std::collections::BTreeSet;

use kube::core::{ApiResource, GroupVersionKind};

use super::proposal::{Proposal, Stage};
use crate::diagnoses::crds::upgrade_safety::unsafe_changes;
use crate::diagnoses::prelude::*;
use crate::model::access::Access;

const MAX_CHANGES_SHOWN: usize = 20;
/// Past this many, a right is taken to be missing without a review.
const MAX_REVIEWS: usize = 1_000;
const CLUSTER_SCOPED_KINDS: &str = "CustomResourceDefinition ClusterRole ClusterRoleBinding PriorityClass ConsoleYAMLSample \
    ConsoleQuickStart ConsoleCLIDownload ConsoleLink ConsolePlugin ValidatingWebhookConfiguration MutatingWebhookConfiguration";

pub fn foresee<'a>(proposal: &Proposal<'_, 'a>) -> Vec<Problem<'a>> {
    let Some((extension, csv)) = proposal.operator.extension.zip(proposal.bundle.csv()) else { return Vec::new() };
    let crds =
        proposal.bundle.crds().filter(|_| extension.checks_crd_upgrades()).filter_map(|crd| unsafe_crd(proposal, crd));
    let others =
        [unsupported(proposal, csv), install_mode(proposal, extension, csv), lacking_rights(proposal, extension, csv)];
    crds.chain(others.into_iter().flatten()).collect()
}

fn unsafe_crd<'a>(proposal: &Proposal<'_, 'a>, new: &Crd) -> Option<Problem<'a>> {
    let live = proposal.cx.whole_crd(new.name())?;
    if !proposal.cx.has_whole_schemas() {
        proposal.cannot_judge(format!("the whole schema of {}", new.name()));
        return None;
    }
    let changes = Some(unsafe_changes(live, new)).filter(|changes| !changes.is_empty())?;
    let mut found = Assessment::default();
    changes.iter().take(MAX_CHANGES_SHOWN).for_each(|change| found.show(new.reference(), change));
    let seen = proposal.sight(rule::CRD_UPGRADE_UNSAFE, Stage::Plan, new.name()).with(Fact::Crd, new.name());
    Some(proposal.fails(
        seen,
        &format!("OLM v1 finds {} to CRD {} unsafe", words::count(changes.len(), "change"), new.name()),
        found,
    ))
}

fn unsupported<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv) -> Option<Problem<'a>> {
    let dependencies = proposal.bundle.dependencies();
    let (feature, evidence) = match csv.spec.apiservicedefinitions.owned.first() {
        Some(api) => ("APIServices", format!("its CSV owns the APIService {}.{}", api.version, api.group)),
        None if dependencies.is_empty() => return None,
        None => ("dependencies", format!("requires {}", words::list(dependencies))),
    };
    let seen = proposal.sight(rule::BUNDLE_UNSUPPORTED, Stage::Plan, "").showing(proposal.source(), evidence);
    Some(proposal.fails(seen, &format!("OLM v1 does not support {feature}"), Assessment::default()))
}

fn install_mode<'a>(proposal: &Proposal<'_, 'a>, extension: &ClusterExtension, csv: &Csv) -> Option<Problem<'a>> {
    let mode =
        Some(extension.install_mode()).filter(|mode| !csv.spec.install_modes.is_empty() && !csv.supports(mode))?;
    let seen = proposal.sight(rule::INSTALL_MODE_UNSUPPORTED, Stage::Plan, "").with(Fact::Mode, mode);
    let seen = seen.showing(proposal.source(), format!("its CSV does not support {mode}"));
    Some(proposal.fails(seen, &format!("it does not support the {mode} install mode"), Assessment::default()))
}

fn lacking_rights<'a>(proposal: &Proposal<'_, 'a>, extension: &ClusterExtension, csv: &Csv) -> Option<Problem<'a>> {
    let (cx, account) = (proposal.cx, &extension.spec.service_account.name);
    if account.is_empty() || !proposal.bundle.is_complete {
        return None;
    }
    let right = |verb: &str, group: &str, resource: &str| Access {
        user: extension.installer(),
        verb: verb.into(),
        group: group.into(),
        resource: resource.into(),
        ..Access::default()
    };
    let Some(is_admin) = cx.allows(&right("*", "*", "*")) else {
        proposal.cannot_judge(format!("the rights of the installing account {account}"));
        return None;
    };
    let may_hand_out_any =
        ["escalate", "bind"].map(|verb| cx.allows(&right(verb, Kind::ClusterRole.group(), Kind::ClusterRole.plural())));
    let mut needed = to_manage(&proposal.bundle, extension, csv);
    needed.extend(to_hold(&proposal.bundle, extension, csv).filter(|_| may_hand_out_any != [Some(true); 2]));
    let is_lacking =
        |(index, right): &(usize, Access)| !is_admin && (*index >= MAX_REVIEWS || cx.allows(right) == Some(false));
    let lacking: BTreeSet<_> = needed.into_iter().enumerate().filter(is_lacking).map(|(_, right)| right).collect();
    let resources = words::list(BTreeSet::from_iter(lacking.iter().map(Access::qualified_resource)));
    let seen = proposal.sight(rule::SCOPED_SERVICE_ACCOUNT_FORBIDDEN, Stage::Plan, "").with(Fact::Account, account);
    let seen = seen.showing(format!("ServiceAccount {account}"), format!("lacks rights on {resources}"));
    let (what, mut found) = (
        format!("the installing account {account} lacks {}", words::count(lacking.len(), "right")),
        Assessment::default(),
    );
    lacking.first()?;
    found.repair([Repair::GrantInstaller { lacking }]);
    Some(proposal.fails(seen, &what, found))
}

/// For each object that OLM would apply. The names of the roles and webhooks that it generates cannot be told, so for
/// those only the rights that no name can limit.
fn to_manage(bundle: &Bundle, extension: &ClusterExtension, csv: &Csv) -> BTreeSet<Access> {
    let made = |kind: Kind, name: &str| StepResource::of(kind.api_version(), kind.name(), name);
    let mut objects: Vec<_> = bundle.contents.iter().filter(|it| it.kind != Kind::Csv.name()).cloned().collect();
    objects.extend(csv.spec.install.spec.deployments.iter().map(|it| made(Kind::Deployment, &it.name)));
    for account in csv.declared_accounts() {
        objects.extend([made(Kind::ClusterRole, ""), made(Kind::ClusterRoleBinding, "")]);
        objects.extend((account != "default").then(|| made(Kind::ServiceAccount, account)));
    }
    for webhook in &csv.spec.webhookdefinitions {
        objects.push(made(Kind::Service, ""));
        objects.extend(match webhook.kind.as_str() {
            "ValidatingAdmissionWebhook" => Some(made(Kind::ValidatingWebhooks, "")),
            "MutatingAdmissionWebhook" => Some(made(Kind::MutatingWebhooks, "")),
            _ => None,
        });
    }
    let rights = |StepResource { group, version, kind, name, .. }: StepResource| {
        let is_namespaced = !CLUSTER_SCOPED_KINDS.split_whitespace().any(|it| it == kind);
        let namespace = if is_namespaced { extension.spec.namespace.clone() } else { String::new() };
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(&group, &version, &kind)).plural;
        Access { user: extension.installer(), group, resource, namespace, ..Access::default() }
            .for_managing()
            .filter_map(move |right| {
                let is_by_name = !matches!(right.verb.as_str(), "create" | "list" | "watch");
                if is_by_name {
                    (!name.is_empty()).then(|| Access { name: name.clone(), ..right })
                } else {
                    Some(right)
                }
            })
    };
    objects.into_iter().flat_map(rights).collect()
}

/// Nobody may hand out a right that they lack. For all namespaces, OLM makes the CSV's namespaced rules cluster-wide.
fn to_hold<'b>(bundle: &'b Bundle, extension: &'b ClusterExtension, csv: &'b Csv) -> impl Iterator<Item = Access> {
    let (strategy, home) = (&csv.spec.install.spec, extension.spec.namespace.as_str());
    let watched = extension.spec.config.as_ref().map_or("", |config| &config.inline.watch_namespace);
    let cluster_wide = strategy
        .cluster_permissions
        .iter()
        .flat_map(|it| &it.rules)
        .chain(bundle.all::<ClusterRole>().flat_map(|it| &it.rules));
    let rules = (cluster_wide.map(|rule| (rule, "")))
        .chain(strategy.permissions.iter().flat_map(|it| &it.rules).map(move |rule| (rule, watched)))
        .chain(bundle.all::<Role>().flat_map(|it| &it.rules).map(move |rule| (rule, home)));
    let promoted = (watched.is_empty() && !strategy.permissions.is_empty()).then(|| {
        let read = |verb: &str| Access {
            user: extension.installer(),
            verb: verb.into(),
            resource: Kind::Namespace.plural().into(),
            ..Access::default()
        };
        ["get", "list", "watch"].map(read)
    });
    rules
        .flat_map(|(rule, namespace)| rule.rights(&extension.installer(), namespace))
        .chain(promoted.into_iter().flatten())
}
