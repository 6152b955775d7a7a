//! InstallPlans: the steps by which OLM v0 applies a bundle.

use serde::{Deserialize, Serialize};

use super::common::{Condition, Conditions, Metadata, Reference, Resource};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlanPhase {
    Planning,
    RequiresApproval,
    Installing,
    Complete,
    Failed,
    #[default]
    #[serde(other)]
    Unknown,
}

records! {
    pub struct InstallPlan {
        pub metadata: Metadata,
        pub spec: PlanSpec,
        pub status: PlanStatus,
    }

    pub struct PlanSpec {
        pub approval: String,
        pub approved: bool,
        pub cluster_service_version_names: Vec<String>,
        pub generation: i64,
    }

    pub struct PlanStatus {
        pub phase: PlanPhase,
        pub message: String,
        pub conditions: Vec<Condition>,
        pub plan: Vec<PlanStep>,
        pub bundle_lookups: Vec<BundleLookup>,
        pub attenuated_service_account_ref: Option<Reference>,
    }

    pub struct PlanStep {
        /// The CSV that the step is for.
        pub resolving: String,
        pub resource: StepResource,
        pub status: String,
    }

    pub struct StepResource {
        pub group: String,
        pub version: String,
        pub kind: String,
        pub name: String,
        /// The manifest itself, or a pointer to the ConfigMap that holds it.
        pub manifest: String,
    }

    pub struct BundleLookup {
        /// The CSV's name.
        pub identifier: String,
        /// The bundle image.
        pub path: String,
        pub replaces: String,
        pub catalog_source_ref: Reference,
        pub conditions: Vec<Condition>,
    }
}

resources!(InstallPlan);

impl InstallPlan {
    pub fn installs(&self, csv: &str) -> bool {
        self.csv_names().any(|name| name == csv)
    }

    /// The CSVs that it installs, with repeats.
    pub fn csv_names(&self) -> impl Iterator<Item = &str> {
        let listed = self.spec.cluster_service_version_names.iter();
        let looked_up = self.status.bundle_lookups.iter().map(|lookup| &lookup.identifier);
        let resolved = self.status.plan.iter().map(|step| &step.resolving);
        listed.chain(looked_up).chain(resolved).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// Why it failed, or what it is retrying.
    pub fn error(&self) -> Option<&str> {
        let condition = self.status.conditions.if_false("Installed").map(|condition| condition.message.as_str());
        let mut messages = [Some(self.status.message.as_str()), condition].into_iter().flatten();
        messages.find(|message| !message.is_empty()).filter(|_| self.status.phase != PlanPhase::Complete)
    }

    pub fn awaits_approval(&self) -> bool {
        !self.spec.approved
            && match self.status.phase {
                PlanPhase::RequiresApproval => true,
                PlanPhase::Unknown => self.spec.approval == "Manual",
                _ => false,
            }
    }

    /// No step is ever marked as failed: the culprit is the first that has not run.
    pub fn first_unfinished_step(&self) -> Option<&PlanStep> {
        self.status.plan.iter().find(|step| !step.is_done())
    }
}

impl StepResource {
    pub fn of(api_version: &str, kind: &str, name: &str) -> Self {
        let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
        StepResource {
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn api_version(&self) -> String {
        format!("{}/{}", self.group, self.version).trim_start_matches('/').to_owned()
    }
}

impl PlanStep {
    pub fn is_done(&self) -> bool {
        matches!(self.status.as_str(), "Present" | "Created" | "NotCreated")
    }
}
