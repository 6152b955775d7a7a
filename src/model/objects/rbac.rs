//! Service accounts, roles and bindings.

use std::marker::PhantomData;

use super::common::{Metadata, Reference, Resource};

pub type Role = Rules<Namespaced>;
pub type ClusterRole = Rules<ClusterWide>;
pub type RoleBinding = Binding<Namespaced>;
pub type ClusterRoleBinding = Binding<ClusterWide>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Namespaced;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterWide;

records! {
    pub struct ServiceAccount {
        pub metadata: Metadata,
    }

    pub struct Rules<Scope> {
        pub metadata: Metadata,
        pub rules: Vec<PolicyRule>,
        #[serde(skip)]
        scope: PhantomData<Scope>,
    }

    pub struct Binding<Scope> {
        pub metadata: Metadata,
        pub role_ref: Reference,
        pub subjects: Vec<Reference>,
        #[serde(skip)]
        scope: PhantomData<Scope>,
    }

    pub struct PolicyRule {
        pub verbs: Vec<String>,
        pub api_groups: Vec<String>,
        pub resources: Vec<String>,
        pub resource_names: Vec<String>,
        #[serde(rename = "nonResourceURLs", skip_serializing_if = "Vec::is_empty")]
        pub non_resource_urls: Vec<String>,
    }
}

resources!(ServiceAccount, Role, ClusterRole, RoleBinding, ClusterRoleBinding);

impl<Scope> Binding<Scope> {
    /// Whether it binds the service account, by name or through one of the groups that every account is in.
    pub fn binds(&self, namespace: &str, name: &str) -> bool {
        self.subjects.iter().any(|subject| match subject.kind.as_str() {
            "ServiceAccount" => {
                let home = if subject.namespace.is_empty() { &self.metadata.namespace } else { &subject.namespace };
                subject.name == name && home == namespace
            }
            "User" => subject.name == format!("system:serviceaccount:{namespace}:{name}"),
            _ => {
                matches!(subject.name.as_str(), "system:authenticated" | "system:serviceaccounts")
                    || subject.name.strip_prefix("system:serviceaccounts:") == Some(namespace)
            }
        })
    }
}
