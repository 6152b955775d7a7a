//! One operator, with the objects that belong to it.

use std::collections::BTreeSet;

use super::objects::{
    ClusterExtension, Conditions, Container, Csv, CsvPhase, Deployment, InstallPlan, PlanPhase, Pod, Resource,
    Subscription, may_agree,
};

use super::version::{self, package_of_csv_name};

/// On what OLM v0 makes for a CSV, the CSV's name.
pub(super) const OWNER_LABEL: &str = "olm.owner";

/// A package in a namespace. Either is empty when a paste does not tell it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OperatorId {
    pub namespace: String,
    pub package: String,
    /// Under OLM v1, where two ClusterExtensions can ask for one package in one namespace.
    pub extension: String,
}

impl OperatorId {
    /// What a paste does not tell cannot tell two operators apart.
    pub fn may_be(&self, other: &OperatorId) -> bool {
        may_agree(&self.namespace, &other.namespace)
            && may_agree(&self.package, &other.package)
            && may_agree(&self.extension, &other.extension)
    }
}

/// One installation of a package, by OLM v0 or v1, from its Subscription down to its pods.
#[derive(Debug, Default)]
pub struct Operator<'a> {
    pub id: OperatorId,
    /// Usually one. The one that has something installed comes first.
    pub subscriptions: Vec<&'a Subscription>,
    pub extension: Option<&'a ClusterExtension>,
    /// The current plan, which is not always the newest.
    pub plan: Option<&'a InstallPlan>,
    /// Oldest first, without copies.
    pub csvs: Vec<&'a Csv>,
    pub deployments: Vec<&'a Deployment>,
    /// The Deployments' pods that are neither finished nor being deleted.
    pub pods: Vec<&'a Pod>,
    /// Its workload is in view, and no pod of it is available.
    pub is_down: bool,
}

impl<'a> Operator<'a> {
    pub fn subscription(&self) -> Option<&'a Subscription> {
        self.subscriptions.first().copied()
    }

    pub fn csv(&self, name: &str) -> Option<&'a Csv> {
        self.csvs.iter().copied().find(|csv| csv.name() == name)
    }

    /// The name of the CSV that OLM is heading for. It need not exist.
    pub fn wanted(&self) -> Option<&'a str> {
        let subscribed = self.subscription().map(|it| it.status.current_csv.as_str()).filter(|name| !name.is_empty());

        let planned = self.plan.filter(|plan| plan.status.phase != PlanPhase::Complete);
        subscribed
            .or_else(|| planned?.csv_names().find(|it| self.claims_csv(it)))
            .or_else(|| self.csvs.last().map(|csv| csv.name()))
    }

    pub fn wanted_version(&self) -> Option<&'a str> {
        let named = || self.wanted_csv().map(Csv::version).or(version::split_csv_name(self.wanted()?).1);
        self.extension.map_or_else(named, ClusterExtension::pinned_version)
    }

    pub fn channel(&self) -> Option<String> {
        let subscribed = self.subscription().map(|it| it.spec.channel.clone());
        subscribed.or(self.extension.map(|it| it.spec.source.catalog.channels.join(","))).filter(|it| !it.is_empty())
    }

    pub fn wanted_csv(&self) -> Option<&'a Csv> {
        self.csv(self.wanted()?)
    }

    /// The CSV that it may run without anyone approving a plan.
    pub fn approved_csv(&self) -> Option<&'a str> {
        match self.subscription().filter(|_| self.plan.is_some_and(InstallPlan::awaits_approval)) {
            Some(subscription) => Some(subscription.status.installed_csv.as_str()).filter(|name| !name.is_empty()),
            None => self.wanted(),
        }
    }

    /// The CSV that the wanted one is to replace.
    pub fn old_csv(&self) -> Option<&'a Csv> {
        self.csvs.iter().copied().rfind(|csv| Some(csv.name()) != self.wanted())
    }

    /// The CSV whose code is serving. During a stuck upgrade that is the old one, whatever the Subscription says.
    pub fn running_csv(&self) -> Option<&'a Csv> {
        if self.is_down {
            return None;
        }
        if !self.pods.is_empty() {
            let ready =
                self.pods.iter().filter(|pod| pod.is_ready()).max_by_key(|it| it.metadata.creation_timestamp)?;
            if let Some(csv) = ready.csv_name().and_then(|name| self.csv(name)) {
                return Some(csv);
            }
        }
        self.csvs.iter().copied().rfind(|csv| matches!(csv.status.phase, CsvPhase::Succeeded | CsvPhase::Replacing))
    }

    /// The CSV that OLM would upgrade from, whether or not its pods are well.
    pub fn installed_csv(&self) -> Option<&'a Csv> {
        let has_run = |csv: &&Csv| matches!(csv.status.phase, CsvPhase::Succeeded | CsvPhase::Replacing);
        self.csvs.iter().copied().rfind(has_run).or(self.csvs.first().copied())
    }

    pub fn installed_version(&self) -> Option<&'a str> {
        self.extension.map_or_else(|| self.installed_csv().map(Csv::version), ClusterExtension::installed_version)
    }

    pub fn running_version(&self) -> Option<&'a str> {
        match self.extension {
            Some(_) if self.is_down => None,
            Some(extension) => match self.outdated_pod() {
                Some(pod) => self.version_by_tag(pod, extension.installed_version()?),
                None => extension.installed_version(),
            },
            None => self.running_csv().map(Csv::version).or_else(|| version::split_csv_name(self.deployed_csv()?).1),
        }
    }

    /// The pod that does the work, if every ready one has other images than its Deployment asks for.
    pub fn outdated_pod(&self) -> Option<&'a Pod> {
        let is_outdated = |pod: &&Pod| {
            let wanted =
                self.deployments.iter().find(|it| pod.deployment_name() == Some(it.name()) && !it.is_rolled_out());
            let has = |wanted: &Container| pod.container(&wanted.name).is_none_or(|it| it.image == wanted.image);
            wanted.is_some_and(|it| !it.spec.template.spec.containers.iter().all(has))
        };
        let mut ready = self.pods.iter().copied().filter(|pod| pod.is_ready());
        ready.clone().all(|pod| is_outdated(&pod)).then(|| ready.next())?
    }

    /// A pod's tag tells its version only if the installed version is a tag too.
    fn version_by_tag(&self, pod: &'a Pod, installed: &str) -> Option<&'a str> {
        let tag = |container: &'a Container| Some(container.image.rsplit_once(':')?.1.trim_start_matches('v'));
        let mut wanted = self.deployments.iter().copied().flat_map(|it| &it.spec.template.spec.containers);
        tag(pod.container(&wanted.find(|it| tag(it) == Some(installed))?.name)?)
            .filter(|it| version::parse(it).is_some())
    }

    /// Where no CSV is in view: the one that its Deployments are labelled with, if they have all rolled out.
    pub fn deployed_csv(&self) -> Option<&'a str> {
        let owner = |it: &'a Deployment| it.metadata.label(OWNER_LABEL).filter(|_| it.is_rolled_out());
        let first = owner(self.deployments.first()?).filter(|_| self.csvs.is_empty())?;
        self.deployments.iter().all(|it| owner(it) == Some(first)).then_some(first)
    }

    /// Whether one of its Deployments runs as this user.
    pub fn runs_as(&self, user: &str) -> bool {
        let declared = self.csvs.iter().flat_map(|csv| &csv.spec.install.spec.deployments).map(|it| &it.spec);
        let mut accounts =
            declared.chain(self.deployments.iter().map(|it| &it.spec)).map(|it| &it.template.spec.service_account_name);
        accounts.any(|account| user == format!("system:serviceaccount:{}:{account}", self.id.namespace))
    }

    /// Whether OLM has finished: the wanted CSV is the only one, and it has succeeded.
    pub fn is_settled(&self) -> bool {
        if let Some(extension) = self.extension {
            let conditions = &extension.status.conditions;
            return conditions
                .of_type("Progressing")
                .or(conditions.of_type("Installed"))
                .is_some_and(|it| it.reason == "Succeeded");
        }
        let has_succeeded = self.wanted_csv().is_some_and(|csv| csv.status.phase == CsvPhase::Succeeded);
        (self.csvs.len() == 1 && has_succeeded) || (self.wanted().is_some() && self.deployed_csv() == self.wanted())
    }

    /// Whether its Subscription has made a CSV that has not succeeded. A change of channel does not get past that.
    pub fn is_stuck_on_its_csv(&self) -> bool {
        !self.is_settled() && self.subscription().is_some() && self.wanted_csv().is_some()
    }

    /// The names of its Deployments, whether or not they are in view.
    pub fn deployment_names(&self) -> impl Iterator<Item = &'a str> {
        let declared = self.csvs.iter().flat_map(|csv| &csv.spec.install.spec.deployments).map(|it| it.name.as_str());
        declared.chain(self.deployments.iter().map(|deployment| deployment.name()))
    }

    /// Many operators share a selector such as `control-plane=controller-manager`, so names decide where they can.
    pub(super) fn runs_pod(&self, pod: &Pod) -> bool {
        let selects = |it: &&Deployment| !it.spec.selector.is_empty() && it.spec.selector.matches(&pod.metadata.labels);
        match pod.deployment_name() {
            Some(name) => self.deployment_names().any(|own| own == name),
            None => pod.metadata.owner_references.is_empty() && self.deployments.iter().any(selects),
        }
    }

    /// `upgrade from 1.1.0 to 2.0.0`, or whatever else it is trying to do if it has not settled.
    pub fn goal(&self) -> Option<String> {
        if let Some(extension) = self.extension {
            let (installed, pinned) = (extension.installed_version(), extension.pinned_version());
            return Some(match (installed, pinned.filter(|it| Some(*it) != installed)) {
                (Some(installed), Some(pinned)) if extension.asks_for_downgrade() => {
                    format!("go back from {installed} to {pinned}")
                }
                (Some(installed), Some(pinned)) => format!("upgrade from {installed} to {pinned}"),
                (Some(installed), None) if pinned.is_some() => format!("maintain {installed}"),
                (Some(installed), None) => format!("upgrade from {installed}"),
                (None, pinned) => format!("install {}", pinned.unwrap_or_default()).trim_end().to_owned(),
            });
        }
        let wanted = self.wanted().filter(|name| !name.is_empty() && !self.is_settled())?;
        let version = self.csv(wanted).map(Csv::version).or(version::split_csv_name(wanted).1).unwrap_or(wanted);
        Some(match self.old_csv() {
            Some(old) => format!("upgrade from {} to {version}", old.version()),
            None => format!("install {version}"),
        })
    }

    /// Whether a CSV of this name is, or would be, one of its own.
    pub fn claims_csv(&self, name: &str) -> bool {
        let stem = package_of_csv_name(name);
        stem == self.id.package || self.csvs.iter().any(|csv| package_of_csv_name(csv.name()) == stem)
    }

    /// The names of the CRDs that any of its CSVs owns.
    pub fn owned_crds(&self) -> BTreeSet<&'a str> {
        self.csvs.iter().flat_map(|csv| &csv.spec.customresourcedefinitions.owned).map(|it| it.name.as_str()).collect()
    }
}

/// The operators in a namespace, out of a list in the order of `Snapshot::operators`.
pub fn in_namespace<'o, 'a>(operators: &'o [Operator<'a>], namespace: &str) -> &'o [Operator<'a>] {
    let rest = &operators[operators.partition_point(|operator| operator.id.namespace.as_str() < namespace)..];
    &rest[..rest.partition_point(|operator| operator.id.namespace == namespace)]
}
