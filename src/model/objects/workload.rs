//! Deployments, Jobs, pods and events.

use jiff::Timestamp;

use super::common::{Condition, Conditions, ConditionsOnly, LabelSelector, Labels, Metadata, Reference, Resource};
use super::names::{deployment_of_pod, is_olm_controller, may_agree};
use crate::model::lenient;

/// The label by which a catalog's pod names its CatalogSource.
pub const CATALOG_POD_LABEL: &str = "olm.catalogSource";
const DEFAULT_CATALOGS: [&str; 4] =
    ["redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"];

records! {
    pub struct Deployment {
        pub metadata: Metadata,
        pub spec: DeploymentSpec,
        pub status: DeploymentStatus,
    }

    pub struct DeploymentSpec {
        pub replicas: Option<i64>,
        pub selector: LabelSelector,
        pub template: PodTemplate,
    }

    pub struct DeploymentStatus {
        pub replicas: i64,
        pub updated_replicas: i64,
        pub available_replicas: i64,
        pub conditions: Vec<Condition>,
    }

    pub struct Job {
        pub metadata: Metadata,
        pub spec: JobSpec,
        pub status: ConditionsOnly,
    }

    pub struct JobSpec {
        pub template: PodTemplate,
    }

    pub struct PodTemplate {
        pub metadata: Metadata,
        pub spec: PodSpec,
    }

    pub struct Pod {
        pub metadata: Metadata,
        pub spec: PodSpec,
        pub status: PodStatus,
    }

    pub struct PodSpec {
        pub service_account_name: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        pub node_name: String,
        pub node_selector: Labels,
        pub containers: Vec<Container>,
        pub init_containers: Vec<Container>,
    }

    pub struct Container {
        pub name: String,
        pub image: String,
        pub resources: Resources,
        /// Variables may hold credentials, so only the one by which OLM names the CSV is kept.
        #[serde(deserialize_with = "csv_variable")]
        pub env: Vec<Variable>,
    }

    pub struct Variable {
        pub name: String,
        pub value: String,
    }

    pub struct Resources {
        pub limits: Labels,
        pub requests: Labels,
    }

    pub struct PodStatus {
        pub phase: String,
        pub conditions: Vec<Condition>,
        pub container_statuses: Vec<ContainerStatus>,
        pub init_container_statuses: Vec<ContainerStatus>,
    }

    pub struct ContainerStatus {
        pub name: String,
        pub image: String,
        pub ready: bool,
        pub restart_count: i64,
        pub state: ContainerState,
        pub last_state: ContainerState,
    }

    pub struct ContainerState {
        pub waiting: Option<Box<StateDetail>>,
        pub running: Option<Box<StateDetail>>,
        pub terminated: Option<Box<StateDetail>>,
    }

    pub struct StateDetail {
        pub reason: String,
        pub message: String,
        pub exit_code: i64,
        #[serde(deserialize_with = "lenient::time")]
        pub started_at: Option<Timestamp>,
        #[serde(deserialize_with = "lenient::time")]
        pub finished_at: Option<Timestamp>,
    }

    pub struct Event {
        pub metadata: Metadata,
        pub involved_object: Reference,
        #[serde(rename = "type")]
        pub kind: String,
        pub reason: String,
        pub message: String,
        pub count: i64,
        #[serde(deserialize_with = "lenient::time")]
        pub last_timestamp: Option<Timestamp>,
        #[serde(deserialize_with = "lenient::time")]
        pub event_time: Option<Timestamp>,
    }
}

resources!(Deployment, Job, Pod, Event);

fn csv_variable<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Variable>, D::Error> {
    let all: Vec<Variable> = serde::Deserialize::deserialize(deserializer)?;
    Ok(all.into_iter().filter(|variable| variable.name == "OPERATOR_CONDITION_NAME").collect())
}

impl Deployment {
    pub fn is_rolled_out(&self) -> bool {
        let (wanted, status) = (self.spec.replicas.unwrap_or(1), &self.status);
        [status.replicas, status.updated_replicas, status.available_replicas] == [wanted; 3]
    }
}

impl Job {
    /// Whether a pod of this name is, or was, one of the Job's. A long name is cut to make room for five letters.
    pub fn names_pod(&self, pod: &str) -> bool {
        let stem = pod.get(..pod.len().saturating_sub(5)).unwrap_or_default();
        !stem.is_empty()
            && (stem.strip_suffix('-') == Some(&self.metadata.name)
                || (stem.len() >= 50 && self.metadata.name.starts_with(stem)))
    }

    pub fn is_unfinished_unpack(&self) -> bool {
        self.bundle_image().is_some() && self.status.conditions.if_true("Complete").is_none()
    }

    /// The image that an unpack Job pulls; `None` for any other Job.
    pub fn bundle_image(&self) -> Option<&str> {
        self.spec.template.spec.init_containers.iter().find(|it| it.name == "pull").map(|it| it.image.as_str())
    }
}

impl Pod {
    pub fn is_ready(&self) -> bool {
        let containers = &self.status.container_statuses;
        match self.status.conditions.of_type("Ready") {
            Some(condition) => condition.is_true(),
            None => !containers.is_empty() && containers.iter().all(|container| container.ready),
        }
    }

    pub fn is_olms(&self) -> bool {
        is_olm_controller(self.namespace(), self.name())
    }

    /// Whether OLM v0 has marked it as some operator's.
    pub fn is_operators(&self) -> bool {
        self.metadata.annotation("olm.operatorNamespace").is_some() || self.csv_name().is_some()
    }

    /// The catalog that it serves. A table has no labels, only a name that is the catalog's and five characters.
    pub fn catalog(&self) -> Option<&str> {
        let named = || regex::regex!(r"^(.+)-[a-z0-9]{5}$").captures(self.name())?.get(1).map(|name| name.as_str());
        let is_catalog = |name: &&str| name.ends_with("-catalog") || DEFAULT_CATALOGS.contains(name);
        self.metadata.label(CATALOG_POD_LABEL).or_else(|| named().filter(is_catalog).filter(|_| !self.is_whole()))
    }

    pub fn is_active(&self) -> bool {
        self.metadata.deletion_timestamp.is_none() && !matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    pub fn container_statuses(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses)
    }

    pub fn container(&self, name: &str) -> Option<&Container> {
        self.spec.init_containers.iter().chain(&self.spec.containers).find(|container| container.name == name)
    }

    /// Its ReplicaSet is named `<deployment>-<hash>`; a table shows only the pod, which adds one more part.
    pub fn deployment_name(&self) -> Option<&str> {
        match self.metadata.owners("ReplicaSet").next() {
            Some(set) => Some(set.name.rsplit_once('-')?.0),
            None => deployment_of_pod(&self.metadata.name).filter(|_| self.metadata.partial),
        }
    }

    /// The CSV whose code the pod runs.
    pub fn csv_name(&self) -> Option<&str> {
        self.spec.containers.iter().flat_map(|container| &container.env).map(|it| it.value.as_str()).next()
    }
}

impl Event {
    pub fn is_warning(&self) -> bool {
        self.kind == "Warning"
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.last_timestamp.or(self.event_time).or(self.metadata.creation_timestamp)
    }

    /// An event outlives its object, so a namesake made later is told apart by its UID.
    pub fn is_about(&self, kind: &str, object: &Metadata) -> bool {
        let about = &self.involved_object;
        about.kind == kind && about.name == object.name && may_agree(&about.uid, &object.uid)
    }
}
