//! What a release adds to the one before it, for whoever approves it to see.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::access::Access;
use super::bundle::Bundle;
use super::objects::{Binding, ClusterRole, ClusterRoleBinding, Csv, PolicyRule, Resource, Role, RoleBinding};
use crate::words;

/// Stands for whichever namespaces the operator watches.
const WATCHED: &str = "watched";

/// What the new release has and the old one lacks.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Gains {
    /// Such as "get and list secrets in the whole cluster".
    pub rights: Vec<String>,
    /// The names of CRDs.
    pub crds: Vec<String>,
    /// Each webhook's type and name.
    pub webhooks: Vec<String>,
    #[serde(skip)]
    pub accesses: Vec<Access>,
}

impl Gains {
    /// `old_bundle` has the roles that the old release shipped. Without it, all that the new one ships count as gained.
    pub fn between(old: Option<&Csv>, old_bundle: Option<&Bundle>, new: &Csv, bundle: &Bundle) -> Gains {
        let held: Vec<_> = old.into_iter().flat_map(|csv| rules_of(csv, old_bundle)).collect();
        let is_held = |right: &Access| {
            held.iter().any(|(scope, rule)| (scope.is_empty() || *scope == right.namespace) && rule.allows(right))
        };
        let rights = rules_of(new, Some(bundle)).into_iter().flat_map(|(scope, rule)| rule.rights("", scope));
        let accesses: BTreeSet<_> = rights.filter(|right| !is_held(right)).collect();
        let owned = new.spec.customresourcedefinitions.owned.iter().map(|it| &it.name);
        let crds: BTreeSet<_> = owned.filter(|name| old.is_none_or(|old| !old.owns_crd(name))).cloned().collect();
        let webhooks = |csv: &Csv| {
            BTreeSet::from_iter(
                csv.spec.webhookdefinitions.iter().map(|it| format!("{} {}", it.kind, it.generate_name)),
            )
        };
        Gains {
            rights: phrases(&accesses),
            crds: crds.into_iter().collect(),
            webhooks: (&webhooks(new) - &old.map(webhooks).unwrap_or_default()).into_iter().collect(),
            accesses: accesses.into_iter().collect(),
        }
    }

    /// Each list that has anything, with the word for what it holds.
    pub fn lists(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let lists = [("rights", &self.rights), ("CRDs", &self.crds), ("webhooks", &self.webhooks)];
        lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(noun, list)| (noun, list.as_slice()))
    }
}

/// The rules that the CSV asks for, and those that its bundle binds to a service account.
fn rules_of<'b>(csv: &'b Csv, bundle: Option<&'b Bundle>) -> Vec<(&'static str, &'b PolicyRule)> {
    let strategy = &csv.spec.install.spec;
    let declared = [("", &strategy.cluster_permissions), (WATCHED, &strategy.permissions)].into_iter();
    let declared = declared.flat_map(|(scope, all)| all.iter().flat_map(|it| &it.rules).map(move |rule| (scope, rule)));
    let shipped = bundle.into_iter().flat_map(|bundle| {
        let cluster_wide = bundle.all::<ClusterRoleBinding>().flat_map(|it| bound(bundle, it)).map(|rule| ("", rule));
        cluster_wide.chain(bundle.all::<RoleBinding>().flat_map(|it| bound(bundle, it)).map(|rule| (WATCHED, rule)))
    });
    declared.chain(shipped).collect()
}

fn bound<'b, Scope>(bundle: &'b Bundle, binding: &Binding<Scope>) -> &'b [PolicyRule] {
    let rules = match binding.role_ref.kind.as_str() {
        "Role" => bundle.all::<Role>().find(|it| it.name() == binding.role_ref.name).map(|it| &it.rules),
        _ => bundle.get::<ClusterRole>(&binding.role_ref.name).map(|it| &it.rules),
    };
    rules.filter(|_| binding.subjects.iter().any(|it| it.kind == "ServiceAccount")).map_or(&[], Vec::as_slice)
}

/// One phrase for each resource and scope.
fn phrases(rights: &BTreeSet<Access>) -> Vec<String> {
    let mut verbs: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for right in rights {
        verbs.entry((&right.namespace, right.qualified_resource(), &right.name)).or_default().insert(&right.verb);
    }
    let phrase = |((scope, resource, name), verbs): ((&String, String, &String), BTreeSet<&str>)| {
        let named = if name.is_empty() { String::new() } else { format!(" named {name}") };
        let place = if scope.is_empty() { "in the whole cluster" } else { "in the namespaces that it watches" };
        format!("{resource}{named}: {} {place}", words::list(verbs))
    };
    verbs.into_iter().map(phrase).collect()
}
