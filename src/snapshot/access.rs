//! Whether an account may do something: from an access review, or else from the roles in view.

use serde::{Deserialize, Serialize};

use super::Snapshot;
use super::objects::{Binding, ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding};

/// One request, as RBAC sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    pub user: String,
    pub verb: String,
    pub group: String,
    /// With its subresource, if any: `deployments/scale`.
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
    /// The namespace and name of the user, if it is a service account.
    pub fn account(&self) -> Option<(&str, &str)> {
        self.user.strip_prefix("system:serviceaccount:")?.split_once(':')
    }

    /// The resource as `oc` spells it: `deployments.apps/scale`.
    pub fn qualified_resource(&self) -> String {
        let (plural, subresource) = self.resource.split_at(self.resource.find('/').unwrap_or(self.resource.len()));
        let dot = if self.group.is_empty() { "" } else { "." };
        format!("{plural}{dot}{}{subresource}", self.group)
    }
}

impl PolicyRule {
    pub fn allows(&self, access: &Access) -> bool {
        let has = |values: &[String], wanted: &str| values.iter().any(|value| value == "*" || value == wanted);
        has(&self.verbs, &access.verb)
            && has(&self.api_groups, &access.group)
            && has(&self.resources, &access.resource)
            && (self.resource_names.is_empty() || self.resource_names.contains(&access.name))
    }
}

impl Snapshot {
    /// Whether the request would be allowed now. `None` when neither a review nor the account's roles are in view.
    pub fn allows(&self, access: &Access) -> Option<bool> {
        match self.reviews.iter().find(|review| review.access == *access) {
            Some(review) => Some(review.allowed),
            None => self.roles_allow(access),
        }
    }

    fn roles_allow(&self, access: &Access) -> Option<bool> {
        let (namespace, name) = access.account()?;
        let cluster_wide: Vec<_> = self.all::<ClusterRoleBinding>().filter(|it| it.binds(namespace, name)).collect();
        let local = self.within::<RoleBinding>(&access.namespace).filter(|it| it.binds(namespace, name));
        let roles: Vec<_> =
            cluster_wide.iter().map(|it| self.rules_of(it)).chain(local.map(|it| self.rules_of(it))).collect();
        if roles.iter().flatten().copied().flatten().any(|rule| rule.allows(access)) {
            return Some(true);
        }
        (!cluster_wide.is_empty() && roles.iter().all(Option::is_some)).then_some(false)
    }

    fn rules_of<Scope>(&self, binding: &Binding<Scope>) -> Option<&[PolicyRule]> {
        let name = &binding.role_ref.name;
        if binding.role_ref.kind == "Role" {
            self.get::<Role>(&binding.metadata.namespace, name).map(|role| role.rules.as_slice())
        } else {
            self.get::<ClusterRole>("", name).map(|role| role.rules.as_slice())
        }
    }
}
