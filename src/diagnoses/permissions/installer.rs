//! The account that OLM v1 installs with. Its denials come one at a time, so this works out what else it lacks.

use std::collections::BTreeSet;

use regex::regex;

use crate::diagnoses::prelude::*;
use crate::model::access::Access;

/// Past this many, a right that a message lists is taken to be missing without a review.
const MAX_REVIEWS: usize = 100;
/// Every bundle has these.
const ESSENTIAL_KINDS: [Kind; 4] =
    [Kind::ServiceAccount, Kind::Deployment, Kind::ClusterRole, Kind::ClusterRoleBinding];

pub fn judge<'a>(
    cx: &Context<'a>,
    seen: &Sighting<'a>,
    mut found: Assessment<'a>,
    denied: Option<Access>,
) -> Verdict<'a> {
    let extension = seen.extension().filter(|it| !it.spec.service_account.name.is_empty() && !seen.is_loose);
    let user = extension.map_or_else(|| seen.fact(Fact::User).to_owned(), ClusterExtension::installer);
    if seen.has(Fact::User) && user != seen.fact(Fact::User) {
        return mistaken(seen);
    }
    let quoted = seen.evidence.first().map_or("", |evidence| &evidence.text);
    let message = extension.and_then(ClusterExtension::failure).map_or(quoted, |failure| &failure.message);
    let listed = rights_in(message, &user, seen.namespace());
    let reviewed =
        listed.iter().enumerate().map(|(index, it)| (it, if index < MAX_REVIEWS { cx.allows(it) } else { None }));
    let mut lacking: BTreeSet<_> =
        reviewed.filter(|(_, allowed)| *allowed != Some(true)).map(|(it, _)| it.clone()).collect();
    if let Some(denied) = denied.as_ref().filter(|it| cx.allows(it) != Some(true)) {
        lacking.extend(along_with(denied, seen.namespace()).filter(|it| cx.allows(it) != Some(true)));
    }
    if lacking.is_empty() {
        return if listed.is_empty() && denied.is_none() { found.likely() } else { Verdict::Over };
    }
    if let Some(extension) = extension {
        found.learn(Fact::Account, &extension.spec.service_account.name);
        lacking.extend(essentials(cx, extension));
    }
    found.note("The bundle is not in the cluster, so a kind or a role of it that OLM has yet to reach may need more. With --to BUNDLE, all of it is listed.");
    found.repair([Repair::GrantInstaller { lacking }]);
    found.confirmed_if(extension.is_some_and(Resource::is_whole))
}

/// A binding can outlive its account, and then creating the account is enough.
pub fn create(cx: &Context, found: &mut Assessment, extension: &ClusterExtension) {
    let ExtensionSpec { namespace, service_account, .. } = &extension.spec;
    if cx.is_missing::<Namespace>("", namespace) {
        found.repair([Repair::by_hand(Risk::Safe, format!("Create the namespace {namespace}"))]);
    }
    found.repair([Repair::CreateAccount(Target::named(Kind::ServiceAccount, namespace, &service_account.name))]);
    let lacking = essentials(cx, extension);
    if !lacking.is_empty() {
        found.note("Nothing grants it the rights to install. It must also hold every right that the bundle hands out.");
        found.repair([Repair::GrantInstaller { lacking }]);
    }
}

/// What OLM needs for the kind in a denial.
fn along_with(denied: &Access, home: &str) -> impl Iterator<Item = Access> {
    // Lists and watches are cluster-wide even for a namespaced kind.
    let is_namespaced =
        Kind::ALL.iter().any(|it| it.is_namespaced() && (it.group(), it.plural()) == (&denied.group, &denied.resource));
    let namespace = if is_namespaced && denied.namespace.is_empty() { home } else { &denied.namespace };
    let is_known =
        !denied.resource.contains('/') && (is_namespaced || !matches!(denied.verb.as_str(), "list" | "watch"));
    let kind = Access { name: String::new(), namespace: namespace.to_owned(), ..denied.clone() };
    let is_watch = |it: &Access| matches!(it.verb.as_str(), "list" | "watch");
    let others = kind.for_managing().filter(move |it| is_known || (is_watch(it) && !it.resource.contains('/')));
    let own = denied.resource.contains('/').then(|| denied.clone());
    others.chain(own)
}

/// The rights for the kinds that any bundle has, where the account may not even create or watch them. Its other
/// rights may be limited to names that only the bundle knows.
fn essentials(cx: &Context, extension: &ClusterExtension) -> BTreeSet<Access> {
    let has_crds = extension.installed_version().is_none() || cx.crds_of_extension(extension).next().is_some();
    let of_kind = |kind: Kind| {
        let namespace = if kind.is_namespaced() { extension.spec.namespace.clone() } else { String::new() };
        let (user, group, resource) = (extension.installer(), kind.group().into(), kind.plural().into());
        let rights: Vec<_> = Access { user, group, resource, namespace, ..Access::default() }.for_managing().collect();
        let is_telling = |it: &&Access| matches!(it.verb.as_str(), "create" | "list" | "watch");
        let lacking: Vec<_> =
            rights.iter().filter(is_telling).filter(|it| cx.allows(it) == Some(false)).cloned().collect();
        if lacking.iter().any(|it| it.verb == "create") { rights } else { lacking }
    };
    ESSENTIAL_KINDS.into_iter().chain(has_crds.then_some(Kind::Crd)).flat_map(of_kind).collect()
}

/// The rules that a refused role would grant, or that OLM's own preflight lists.
fn rights_in(message: &str, user: &str, home: &str) -> Vec<Access> {
    let rules = regex!(
        r#"(?:Namespace:"(?<namespace>[^"]*)" |\{)(?<lists>(?:(?:APIGroups|Resources|ResourceNames|NonResourceURLs|Verbs):\[[^\]]*\],? ?)+)"#
    );
    let is_local = regex!(r"(^|[\s:])role(binding)?s\.rbac\.authorization\.k8s\.io").is_match(message);
    let rights = |found: regex::Captures| {
        let list = |key: &str| -> Vec<String> {
            let inside = found["lists"].split_once(&format!("{key}:[")).and_then(|(_, rest)| rest.split(']').next());
            inside.into_iter().flat_map(|it| it.split([' ', ','])).map(|it| it.trim_matches('"').to_owned()).collect()
        };
        let rule = PolicyRule {
            verbs: list("Verbs"),
            api_groups: list("APIGroups"),
            resources: list("Resources"),
            resource_names: list("ResourceNames"),
            non_resource_urls: list("NonResourceURLs"),
        };
        rule.rights(user, found.name("namespace").map_or(if is_local { home } else { "" }, |it| it.as_str()))
    };
    rules.captures_iter(message).flat_map(rights).collect()
}
