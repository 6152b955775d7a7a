//! What the script needs to know of a fix: what each step does, what the fix rests on, and when it has worked.

use super::shell::Name;
use crate::snapshot::objects::Metadata;
use crate::snapshot::{Kind, Stored};

/// An object as commands name it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub resource: Name,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<Name>,
    pub name: Name,
    /// `None` if the object was not in view.
    pub uid: Option<Name>,
    pub generation: i64,
}

/// A JSON patch that changes one of a CRD's versions.
#[derive(Clone, Debug, PartialEq)]
pub struct VersionEdit {
    pub crd: Name,
    pub version: Name,
    pub patch: String,
}

/// What a step does. Where the printed command is the short form, the script adds checks and can be run again.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// A command from the rule table, or a step for a person.
    Advice,
    /// Only for someone who pastes the commands: the script looks and waits by itself.
    Look,
    /// Saves a CRD and all its objects: at its stored versions, and at `version`.
    BackUp {
        crd: Name,
        version: Option<Name>,
    },
    Save(Target),
    /// The printed command patches the object, and does no harm if repeated.
    Patch(Target),
    Delete(Target),
    SwitchStorage(VersionEdit),
    /// Puts a lost version back.
    Revive(VersionEdit),
    /// Takes a revived version out again.
    Retire(VersionEdit),
    /// `revived` is a version that objects are stored in although `storedVersions` does not say so.
    Rewrite {
        crd: Name,
        revived: Option<Name>,
        may_lose_fields: bool,
    },
    Prune(Name),
    DeleteCrd(Target),
    AwaitCrd(Target),
    /// `objects` is how many the diagnosis saw.
    Restore {
        crd: Target,
        objects: usize,
    },
    Nudge(Target),
    Resume(Target),
    Approve(Target),
    /// Approves the plan that OLM is about to make, if it installs nothing but `csv`.
    ApproveNext {
        subscription: Target,
        csv: Name,
    },
    /// Applies a merge patch to the Subscription's status, if it still refers to `plan`.
    Rewind {
        subscription: Target,
        plan: Name,
        patch: String,
    },
    /// Creates the Subscription from its saved copy, changed by a merge patch.
    Resubscribe {
        subscription: Target,
        patch: String,
    },
    CreateGroup {
        group: Target,
        manifest: String,
    },
    Grant {
        role: Target,
        binding: Target,
        role_manifest: String,
        binding_manifest: String,
    },
}

/// Something that was true at the diagnosis, and that the script checks again before any change.
#[derive(Clone, Debug, PartialEq)]
pub enum Premise {
    /// The object exists, with the same UID.
    Same(Target),
    /// The object has not gone. It passes if the user may not look.
    Exists(Target),
    CatalogReady(Target),
    /// Unless nothing is left to migrate, the CRD's spec is one of these generations, whose schemas were compared.
    SchemasUnchanged {
        crd: Name,
        generations: Vec<i64>,
    },
    /// The CRD's storage version is none of these.
    StoresNoneOf {
        crd: Name,
        versions: Vec<Name>,
    },
    /// Until they are replaced, these CRDs are unchanged, and their objects have no finalizer and own no other.
    Replaceable(Vec<Target>),
    /// The plan is complete, or is still the Subscription's.
    PlanIsCurrent {
        plan: Target,
        subscription: Target,
    },
    /// Until it is recreated, the Subscription still wants one of these CSVs.
    StillWants {
        subscription: Target,
        csvs: Vec<Name>,
    },
}

/// What the script waits for before it calls a fix done.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// The CSV has succeeded. With none, or once it is gone, whichever the Subscription has installed.
    Installed {
        namespace: Name,
        subscription: Option<Target>,
        csv: Option<Name>,
    },
    ExtensionInstalled(Name),
    RolledOut(Target),
    Readable(Name),
}

impl Action {
    /// The plan that it runs or deletes.
    pub fn plan(&self) -> Option<&Target> {
        match self {
            Action::Resume(plan) | Action::Approve(plan) => Some(plan),
            Action::Delete(object) => Some(object).filter(|it| it.resource.as_str() == "installplan"),
            _ => None,
        }
    }

    /// Whether it deletes an object that could not be told from a namesake.
    pub fn deletes_unseen(&self) -> bool {
        matches!(self, Action::Delete(object) | Action::DeleteCrd(object) if object.uid.is_none())
    }
}

impl Goal {
    pub fn needs_olm(&self) -> bool {
        matches!(self, Goal::Installed { .. })
    }
}

impl Target {
    pub fn of<T: Stored>(object: &T) -> Self {
        Target::named(T::KIND, object.namespace(), object.name()).with_uid(object.metadata())
    }

    pub fn named(kind: Kind, namespace: &str, name: &str) -> Self {
        let (resource, placeholder) = match kind {
            Kind::Crd => ("crd", "crd"),
            Kind::Csv => ("csv", "csv"),
            Kind::InstallPlan => ("installplan", "plan"),
            // Other projects define this kind too.
            Kind::Subscription => ("subscriptions.operators.coreos.com", "subscription"),
            other => (other.plural(), "name"),
        };
        Target {
            resource: Name::new(resource, "resource"),
            namespace: kind.is_namespaced().then(|| Name::new(namespace, "namespace")),
            name: Name::new(name, placeholder),
            uid: None,
            generation: 0,
        }
    }

    pub fn with_uid(self, metadata: &Metadata) -> Self {
        Target { uid: Name::known(&metadata.uid), generation: metadata.generation, ..self }
    }

    pub fn is_known(&self) -> bool {
        [&self.resource, &self.name].into_iter().chain(&self.namespace).all(Name::is_known)
    }

    /// ` -n NAMESPACE`, or nothing for a cluster-scoped object.
    pub fn scope(&self) -> String {
        self.namespace.as_ref().map(|namespace| format!(" -n {namespace}")).unwrap_or_default()
    }
}

/// The object's part of a command: `csv ledger.v1 -n books`.
impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}{}", self.resource, self.name, self.scope())
    }
}
