//! What the script checks before a fix, and waits for after it.

use super::call::{Call, call};
use super::shell::Name;
use super::target::Target;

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
    /// The API server would admit the pod of this Deployment of the CSV.
    Startable {
        csv: Target,
        deployment: Name,
    },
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
    /// No object's `managedFields` name these versions, at which the outgoing operator may have written to the last.
    Appliable {
        crd: Name,
        versions: Vec<Name>,
    },
}

impl Premise {
    /// The call that stops the script if it no longer holds.
    pub fn check(&self) -> Call {
        match self {
            Premise::Same(object) => call("expect_same").identity(object),
            Premise::Exists(object) => call("expect_present").object(object),
            Premise::CatalogReady(catalog) => call("expect_catalog").object(catalog),
            Premise::SchemasUnchanged { crd, generations } => call("expect_schemas").name(crd).words(generations),
            Premise::StoresNoneOf { crd, versions } => call("expect_storage_outside").name(crd).words(versions),
            Premise::Replaceable(crds) => {
                crds.iter().fold(call("expect_replaceable"), |call, crd| call.crd(crd).text(crd.generation.to_string()))
            }
            Premise::Startable { csv, deployment } => call("expect_startable").object(csv).name(deployment),
            Premise::PlanIsCurrent { plan, subscription } => {
                call("expect_current_plan").object(plan).resource_and_name(subscription)
            }
            Premise::StillWants { subscription, csvs } => call("expect_wanted").identity(subscription).words(csvs),
        }
    }
}

impl Goal {
    pub fn needs_olm(&self) -> bool {
        matches!(self, Goal::Installed { .. })
    }

    pub fn wait(&self) -> Call {
        match self {
            Goal::Installed { namespace, subscription: Some(subscription), csv } => {
                call("await_operator").name(namespace).resource_and_name(subscription).optional(csv)
            }
            Goal::Installed { namespace, csv, .. } => call("await_operator").name(namespace).text("").optional(csv),
            Goal::ExtensionInstalled(name) => call("await_extension").name(name),
            Goal::RolledOut(deployment) => call("await_rollout").object(deployment),
            Goal::Readable(crd) => call("await_objects").name(crd),
            Goal::Appliable { crd, versions } => call("move_field_owners").name(crd).words(versions),
        }
    }
}

/// The call that succeeds if the Subscription has the CSV running.
pub fn has_recovered((subscription, csv): &(Target, Name)) -> Call {
    call("has_recovered").object(subscription).name(csv)
}
