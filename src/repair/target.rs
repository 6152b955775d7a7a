//! The object that an action works on.

use std::fmt;

use super::gitops::Manager;
use super::shell::Name;
use crate::model::objects::{CustomObject, Metadata, Subscription};
use crate::model::operator::Operator;
use crate::model::{Kind, Stored};

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// `None` for an operator's own kind.
    pub kind: Option<Kind>,
    /// The kind as a sentence names it.
    pub noun: String,
    /// The kind as `oc` spells it.
    pub resource: Name,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<Name>,
    pub name: Name,
    /// `None` if the object was not in view.
    pub uid: Option<Name>,
    pub generation: i64,
    /// The GitOps tool that would revert a change made on the cluster.
    pub manager: Option<String>,
}

impl Target {
    pub fn of<T: Stored>(object: &T) -> Self {
        Target::named(T::KIND, object.namespace(), object.name()).seen_as(object.metadata())
    }

    pub fn of_custom(crd: &str, object: &CustomObject) -> Self {
        let Metadata { namespace, name, .. } = &object.metadata;
        let namespace = (!namespace.is_empty()).then(|| Name::new(namespace, "namespace"));
        let target =
            Target { kind: None, resource: Name::new(crd, "resource"), namespace, ..Target::named(Kind::Crd, "", "") };
        Target { name: Name::new(name, "name"), noun: object.kind.clone(), ..target }.seen_as(&object.metadata)
    }

    /// An object that is not in view. An empty or forged name becomes a placeholder.
    pub fn named(kind: Kind, namespace: &str, name: &str) -> Self {
        let (resource, placeholder) = match kind {
            Kind::Crd => ("crd".to_owned(), "crd"),
            Kind::Csv => ("csv".to_owned(), "csv"),
            Kind::InstallPlan => ("installplan".to_owned(), "plan"),
            // Other projects define this kind too.
            Kind::Subscription => ("subscriptions.operators.coreos.com".to_owned(), "subscription"),
            other => (other.name().to_lowercase(), "name"),
        };
        Target {
            kind: Some(kind),
            noun: if kind == Kind::Crd { "CRD" } else { kind.name() }.to_owned(),
            resource: Name::new(&resource, "resource"),
            namespace: kind.is_namespaced().then(|| Name::new(namespace, "namespace")),
            name: Name::new(name, placeholder),
            uid: None,
            generation: 0,
            manager: None,
        }
    }

    pub fn of_or_named<T: Stored>(object: Option<&T>, namespace: &str, name: &str) -> Self {
        object.map_or_else(|| Target::named(T::KIND, namespace, name), Target::of)
    }

    pub fn subscription_of(operator: &Operator) -> Self {
        Target::of_or_named(operator.subscription(), &operator.id.namespace, "")
    }

    pub fn plan_of(operator: &Operator) -> Self {
        let name = operator.subscription().and_then(Subscription::plan_name).unwrap_or_default();
        Target::of_or_named(operator.plan, &operator.id.namespace, name)
    }

    fn seen_as(self, metadata: &Metadata) -> Self {
        let manager = Manager::of(metadata).map(|manager| manager.to_string());
        Target { uid: Name::known(&metadata.uid), generation: metadata.generation, manager, ..self }
    }

    pub fn is_known(&self) -> bool {
        [&self.resource, &self.name].into_iter().chain(&self.namespace).all(Name::is_known)
    }

    /// Such as "Subscription ledger".
    pub fn phrase(&self) -> String {
        format!("{} {}", self.noun, self.name.as_str())
    }

    /// ` -n NAMESPACE`, or nothing for a cluster-scoped object.
    pub fn scope(&self) -> String {
        self.namespace.as_ref().map(|namespace| format!(" -n {namespace}")).unwrap_or_default()
    }
}

/// The object's part of a command: `csv ledger.v1 -n books`.
impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}{}", self.resource, self.name, self.scope())
    }
}
