//! What a diagnosis asks to have done. The procedures in this folder turn each request into steps.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::rules::Risk;
use crate::snapshot::access::Access;
use crate::snapshot::objects::ObjectRef;
use crate::snapshot::operator::OperatorId;

/// Names here may come from log lines, and the objects that they name may not be in view.
#[derive(Clone, Debug, PartialEq)]
pub enum Repair {
    /// A step from the rule table or a check, ready to print. With no command, a person must do it.
    Advice { title: String, command: Option<String>, risk: Risk },
    /// Clear the way for CRDs that lack versions which are still listed as stored.
    DropStoredVersions { blockers: Vec<Blocker>, successor: Successor },
    /// Rewrite a CRD's objects at its storage version, then prune `storedVersions`.
    MigrateStorage { crd: String },
    /// Make objects readable again that are stored in a version which their CRD no longer has.
    RestoreVersion { crd: String, version: String },
    /// Get the operator's plan to run to its end: Replan, Resume, Rewind or Reinstall, whichever its state calls for.
    RetryPlan(OperatorId),
    /// Delete and recreate the Subscription and its CSVs, at the version that it wanted.
    Reinstall(OperatorId),
    /// Reinstall at whatever the Subscription's channel offers, once an earlier step has changed the channel.
    ReinstallOnChannel(OperatorId),
    /// Make OLM resolve the operator's namespace again.
    Nudge(OperatorId),
    /// Approve the operator's waiting plan.
    Approve(OperatorId),
    /// Allow what was denied, through a separate role. `trusted`: the pod that logged it runs as that account.
    Grant { denied: BTreeSet<Access>, trusted: bool },
    /// Add the CSV to the owners of a service account in its namespace, beside the others.
    ShareServiceAccount { operator: OperatorId, account: String, csv: String },
    /// Create the namespace's OperatorGroup. No targets means all namespaces.
    CreateOperatorGroup { namespace: String, targets: Vec<String> },
    /// Delete a CSV that belongs to no Subscription, and have the operator's Subscription install that version.
    AdoptOrphan { operator: OperatorId, csv: String },
    /// Give a container a new memory limit, such as `512Mi`, on both the Subscription and the Deployment.
    RaiseMemory { operator: OperatorId, deployment: String, container: String, limit: String },
    /// Save an object, then apply a JSON merge patch. `resource` is how `oc` spells the kind.
    Patch { title: String, resource: String, object: ObjectRef, patch: Value, risk: Risk },
    /// Save an object, then delete it. Never for a CRD.
    Delete { title: String, resource: String, object: ObjectRef, risk: Risk },
}

/// A CRD, and the stored versions that its successor lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    pub crd: String,
    pub versions: Vec<String>,
    /// OLM's own status names it, or its vendor documents the deletion. Otherwise only a person may delete it.
    pub may_delete: bool,
}

/// Who is trying to replace a CRD.
#[derive(Clone, Debug, PartialEq)]
pub enum Successor {
    /// The operator's current plan, whose bundle may be in view.
    Plan(OperatorId),
    /// The operator itself, or OLM v1. Either keeps trying, and recreates a CRD that is deleted.
    Controller,
    /// A paste does not tell.
    Unknown,
}
