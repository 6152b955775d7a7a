//! Whether an account may do something: from an access review, or else from the roles in view.

use serde::{Deserialize, Serialize};

use super::objects::{Binding, ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding};
use super::store::Objects;

/// One request, as RBAC sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    /// Empty for whoever runs the plugin.
    pub user: String,
    pub verb: String,
    pub group: String,
    /// With its subresource, if any: `deployments/scale`. Or a path that is no resource: `/metrics`.
    pub resource: String,
    /// Empty at the cluster scope.
    pub namespace: String,
    /// Empty when the request names no object.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccessReview {
    pub access: Access,
    pub allowed: bool,
}

impl Access {
    /// What only a cluster's admin may do.
    pub fn anything() -> Access {
        Access { verb: "*".into(), group: "*".into(), resource: "*".into(), ..Access::default() }
    }

    /// The namespace and name of the user, if it is a service account.
    pub fn account(&self) -> Option<(&str, &str)> {
        self.user.strip_prefix("system:serviceaccount:")?.split_once(':')
    }

    pub fn is_url(&self) -> bool {
        self.resource.starts_with('/')
    }

    /// What OLM v1 needs in order to manage this kind in this namespace.
    pub fn for_managing(self) -> impl Iterator<Item = Access> {
        let verbs = ["get", "list", "watch", "create", "update", "patch", "delete"].into_iter();
        verbs.map(move |verb| {
            let namespace = if matches!(verb, "list" | "watch") { String::new() } else { self.namespace.clone() };
            Access { verb: verb.to_owned(), namespace, ..self.clone() }
        })
    }

    /// The resource without its subresource.
    pub fn plural(&self) -> &str {
        self.resource.split('/').next().unwrap_or_default()
    }

    /// The resource as `oc` spells it: `deployments.apps/scale`.
    pub fn qualified_resource(&self) -> String {
        let (plural, subresource) = self.resource.split_at(self.resource.find('/').unwrap_or(self.resource.len()));
        let dot = if self.group.is_empty() { "" } else { "." };
        format!("{plural}{dot}{}{subresource}", self.group)
    }
}

impl PolicyRule {
    /// Each request that it allows, with its wildcards as they are.
    pub fn rights(&self, user: &str, namespace: &str) -> Vec<Access> {
        let names = if self.resource_names.is_empty() { &[String::new()][..] } else { &self.resource_names };
        let mut rights = Vec::new();
        for verb in &self.verbs {
            let right = |group: &str, resource: &String, namespace: &str, name: &str| {
                let [user, verb, group, resource, namespace, name] =
                    [user, verb, group, resource, namespace, name].map(str::to_owned);
                Access { user, verb, group, resource, namespace, name }
            };
            rights.extend(self.non_resource_urls.iter().map(|url| right("", url, "", "")));
            for (group, resource) in
                self.api_groups.iter().flat_map(|group| self.resources.iter().map(move |it| (group, it)))
            {
                rights.extend(names.iter().map(|name| right(group, resource, namespace, name)));
            }
        }
        rights
    }

    pub fn allows(&self, access: &Access) -> bool {
        let has = |values: &[String], wanted: &str| values.iter().any(|value| value == "*" || value == wanted);
        if access.is_url() {
            let covers = |url: &String| {
                url.strip_suffix('*').map_or(*url == access.resource, |it| access.resource.starts_with(it))
            };
            return has(&self.verbs, &access.verb) && self.non_resource_urls.iter().any(covers);
        }
        has(&self.verbs, &access.verb)
            && has(&self.api_groups, &access.group)
            && has(&self.resources, &access.resource)
            && (self.resource_names.is_empty() || self.resource_names.contains(&access.name))
    }
}

impl Access {
    /// Whether the roles in view allow it. `None` when the account's roles are not all there.
    pub fn is_granted_by(&self, objects: &Objects) -> Option<bool> {
        let (namespace, name) = self.account()?;
        let cluster_wide: Vec<_> = objects.all::<ClusterRoleBinding>().filter(|it| it.binds(namespace, name)).collect();
        let local = objects.within::<RoleBinding>(&self.namespace).filter(|it| it.binds(namespace, name));
        let roles: Vec<_> =
            cluster_wide.iter().map(|it| rules_of(objects, it)).chain(local.map(|it| rules_of(objects, it))).collect();
        if roles.iter().flatten().copied().flatten().any(|rule| rule.allows(self)) {
            return Some(true);
        }
        (!cluster_wide.is_empty() && roles.iter().all(Option::is_some)).then_some(false)
    }
}

fn rules_of<'a, Scope>(objects: &'a Objects, binding: &Binding<Scope>) -> Option<&'a [PolicyRule]> {
    let name = &binding.role_ref.name;
    if binding.role_ref.kind == "Role" {
        objects.get::<Role>(&binding.metadata.namespace, name).map(|role| role.rules.as_slice())
    } else {
        objects.get::<ClusterRole>("", name).map(|role| role.rules.as_slice())
    }
}
