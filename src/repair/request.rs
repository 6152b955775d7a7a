//! What a diagnosis asks to have done. The procedures in this folder turn each request into steps.

use std::collections::BTreeSet;

use serde_json::Value;

use super::target::Target;
use crate::model::access::Access;
use crate::model::objects::Crd;
use crate::model::operator::OperatorId;
use crate::rules::Risk;

/// Names here may come from log lines, and the objects that they name may not be in view.
#[derive(Clone, Debug, PartialEq)]
pub enum Repair {
    /// A step from the rule table or a check, ready to print. With no command, a person must do it.
    /// `changes` are the objects whose spec it may change.
    Advice {
        title: String,
        command: Option<String>,
        risk: Risk,
        changes: Vec<Target>,
    },
    /// Save a CRD and its objects.
    BackUp {
        crd: String,
    },
    /// Clear the way for CRDs that lack versions which are still listed as stored.
    DropStoredVersions {
        blockers: Vec<Blocker>,
        successor: Successor,
    },
    /// Rewrite a CRD's objects at its storage version, then prune `storedVersions`.
    MigrateStorage {
        crd: String,
    },
    /// Make objects readable again that are stored in a version which their CRD no longer has.
    RestoreVersion {
        crd: String,
        version: String,
    },
    /// Stop serving a version of a CRD, so that OLM does not read its objects at it.
    StopServing {
        crd: String,
        version: String,
    },
    /// Get the operator's plan to run to its end: Replan, Resume, Rewind or Reinstall, whichever its state calls for.
    RetryPlan(OperatorId),
    /// Delete and recreate the Subscription and its CSVs, at the version that it wanted.
    Reinstall(OperatorId),
    /// Reinstall at whatever the Subscription's channel offers, once an earlier step has changed the channel.
    ReinstallOnChannel(OperatorId),
    /// Make OLM resolve the operator's namespace again.
    Nudge(OperatorId),
    /// Make OLM v1 try again, however long it has backed off.
    NudgeExtension(Target),
    /// Have OLM try a CSV again that it has given up on.
    RetryCsv(Target),
    /// Delete the operator's waiting plan, so that OLM makes another.
    DiscardPlan(OperatorId),
    /// Remove a Subscription's reference to the plan that made it.
    ForgetOrigin(Target),
    /// Delete a Deployment so that OLM creates the new release's, if that one can run.
    ReplaceDeployment {
        operator: OperatorId,
        deployment: Target,
    },
    CreateAccount(Target),
    /// Finish the work of a script that deleted this, and was stopped. `folder` holds its backups.
    FinishRun {
        deleted: Target,
        namespace: Target,
        folder: String,
    },
    /// Approve the operator's waiting plan.
    Approve(OperatorId),
    /// Allow what was denied, through a separate role. `trusted`: the pod that logged it runs as that account.
    Grant {
        denied: BTreeSet<Access>,
        trusted: bool,
    },
    /// Give a ClusterExtension's installing account all of these at once.
    GrantInstaller {
        lacking: BTreeSet<Access>,
    },
    /// Add the CSV to the owners of a service account in its namespace, beside the others.
    ShareServiceAccount {
        account: Target,
        csv: Target,
    },
    /// Create the namespace's OperatorGroup. No targets means all namespaces.
    CreateOperatorGroup {
        namespace: String,
        targets: Vec<String>,
    },
    /// Delete a CSV that belongs to no Subscription, and have the operator's Subscription install that version.
    AdoptOrphan {
        operator: OperatorId,
        csv: String,
    },
    /// Give a container a new memory limit, such as `512Mi`, on both the Subscription and the Deployment.
    RaiseMemory {
        operator: OperatorId,
        deployment: String,
        container: String,
        limit: String,
    },
    /// Save an object, then apply a JSON merge patch.
    Patch {
        title: String,
        object: Target,
        patch: Value,
        risk: Risk,
    },
    /// Save an object, then delete it. A deletion that loses data is left to a person.
    Delete {
        title: String,
        object: Target,
    },
}

impl Repair {
    /// A step that a person must do.
    pub fn by_hand(risk: Risk, title: impl Into<String>) -> Repair {
        Repair::Advice { title: title.into(), command: None, risk, changes: Vec::new() }
    }

    /// A command that only reads or waits.
    pub fn reading(title: &str, command: String) -> Repair {
        Repair::Advice { title: title.to_owned(), command: Some(command), risk: Risk::Safe, changes: Vec::new() }
    }

    /// Adds it to a list unless it is there, and keeps an account's denials in one grant.
    pub fn add_to(self, repairs: &mut Vec<Repair>) {
        if let Repair::Grant { denied: more, trusted: also_trusted } = &self {
            for known in repairs.iter_mut() {
                if let Repair::Grant { denied, trusted } = known
                    && trusted == also_trusted
                    && denied.first().map(|it| &it.user) == more.first().map(|it| &it.user)
                {
                    denied.extend(more.iter().cloned());
                    return;
                }
            }
        }
        if !repairs.contains(&self) {
            repairs.push(self);
        }
    }
}

/// A CRD, and the stored versions that its successor lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    pub crd: String,
    pub versions: Vec<String>,
    pub is_named_by_olm: bool,
    /// If its vendor documents deleting it, a sentence that says so.
    pub documented: Option<String>,
    /// The CRD that is to replace it, if that is in view.
    pub next: Option<Crd>,
}

impl Blocker {
    /// Otherwise only a person may delete it.
    pub fn may_delete(&self) -> bool {
        self.is_named_by_olm || self.documented.is_some()
    }
}

/// Whether anything would create a CRD again that the fix has deleted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Successor {
    /// A plan that the fix runs; or the operator itself or OLM v1, either of which keeps trying.
    Comes,
    /// An upgrade that nobody has begun, and that the fix must not.
    Waits,
}
