//! Groups a snapshot's objects by the operator that they belong to.

use std::collections::{BTreeMap, BTreeSet};

use super::objects::{
    ClusterExtension, Conditions, Csv, CsvPhase, Deployment, EXTENSION_OWNER_LABEL, InstallPlan, PlanPhase, Pod,
    Resource, Subscription, may_agree,
};
use super::snapshot::Snapshot;
use super::version::{self, package_of_csv_name};

/// On what OLM v0 makes for a CSV, the CSV's name.
const OWNER_LABEL: &str = "olm.owner";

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
        if !self.pods.is_empty() {
            let ready =
                self.pods.iter().filter(|pod| pod.is_ready()).max_by_key(|it| it.metadata.creation_timestamp)?;
            if let Some(csv) = ready.csv_name().and_then(|name| self.csv(name)) {
                return Some(csv);
            }
        }
        self.csvs.iter().copied().rfind(|csv| matches!(csv.status.phase, CsvPhase::Succeeded | CsvPhase::Replacing))
    }

    pub fn running_version(&self) -> Option<&'a str> {
        match self.extension {
            Some(extension) => Some(extension.status.install.bundle.version.as_str()).filter(|it| !it.is_empty()),
            None => self.running_csv().map(Csv::version).or_else(|| version::split_csv_name(self.deployed_csv()?).1),
        }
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
    fn runs_pod(&self, pod: &Pod) -> bool {
        let selects = |it: &&Deployment| !it.spec.selector.is_empty() && it.spec.selector.matches(&pod.metadata.labels);
        match pod.deployment_name() {
            Some(name) => self.deployment_names().any(|own| own == name),
            None => pod.metadata.owner_references.is_empty() && self.deployments.iter().any(selects),
        }
    }

    /// `upgrade from 1.1.0 to 2.0.0`, or whatever else it is trying to do if it has not settled.
    pub fn goal(&self) -> Option<String> {
        if let Some(installed) = self.extension.and(self.running_version()) {
            return Some(format!("upgrade from {installed}"));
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
        self.csv(name).is_some() || package_of_csv_name(name) == self.id.package
    }

    /// The names of the CRDs that any of its CSVs owns.
    pub fn owned_crds(&self) -> BTreeSet<&'a str> {
        self.csvs.iter().flat_map(|csv| &csv.spec.customresourcedefinitions.owned).map(|it| it.name.as_str()).collect()
    }
}

impl Snapshot {
    /// Every operator in view, ordered by namespace and package. Any of its objects is enough to show one.
    pub fn operators(&self) -> Vec<Operator<'_>> {
        let mut operators = Operators::default();
        for subscription in self.all::<Subscription>() {
            operators.entry(subscription.namespace(), subscription.package()).subscriptions.push(subscription);
        }
        for csv in self.all::<Csv>().filter(|csv| csv.copied_from().is_none()) {
            operators.entry(csv.namespace(), self.package_of(csv)).csvs.push(csv);
        }
        for extension in self.all::<ClusterExtension>() {
            let (namespace, package) = (extension.spec.namespace.clone(), extension.package().to_owned());
            operators.with_id(OperatorId { namespace, package, extension: extension.name().to_owned() }).extension =
                Some(extension);
        }
        for (plan, package) in self.unreferenced_plans() {
            let newest = &mut operators.entry(plan.namespace(), package).plan;
            *newest = newest.filter(|other| recency(other) > recency(plan)).or(Some(plan));
        }
        for deployment in self.all::<Deployment>().filter(|it| !self.has_olm_objects(it.namespace())) {
            if let Some(owner) = deployment.metadata.label(OWNER_LABEL) {
                let subscriptions = || self.within::<Subscription>(deployment.namespace());
                let is_its =
                    |it: &&Subscription| package_of_csv_name(&it.status.current_csv) == package_of_csv_name(owner);
                let subscribed =
                    subscriptions().find(|it| it.names_csv(owner)).or_else(|| subscriptions().find(is_its));
                let package = subscribed.map(Subscription::package).or(deployment.metadata.labelled_package());
                let package = package.unwrap_or(package_of_csv_name(owner));
                operators.entry(deployment.namespace(), package).deployments.push(deployment);
            }
        }
        operators.0.into_values().map(|operator| self.follow_references(operator)).collect()
    }

    /// The namespaces to diagnose when asked about `namespace`: itself, and those that its copied CSVs lead to.
    ///
    /// A global operator is copied into every namespace, so a healthy-looking copy is followed only when the
    /// namespace has no operator of its own.
    pub fn namespaces_behind<'a>(&'a self, namespace: &'a str) -> BTreeSet<&'a str> {
        let has_own = self.within::<Subscription>(namespace).next().is_some()
            || self.within::<Csv>(namespace).any(|csv| csv.copied_from().is_none())
            || self.all::<ClusterExtension>().any(|extension| extension.spec.namespace == namespace);
        let followed = self.within::<Csv>(namespace).filter(|csv| !has_own || csv.status.phase != CsvPhase::Succeeded);
        followed.filter_map(Csv::copied_from).filter(|it| !it.is_empty()).chain([namespace]).collect()
    }

    fn package_of(&self, csv: &Csv) -> String {
        let successor = self.within::<Csv>(csv.namespace()).find(|it| it.replaces(csv)).unwrap_or(csv);
        let subscribed = |name: &str| self.within::<Subscription>(csv.namespace()).find(|it| it.names_csv(name));
        let subscription = subscribed(csv.name()).or_else(|| subscribed(successor.name()));
        (subscription.map(|it| it.package().to_owned()))
            .or_else(|| csv.property_package())
            .or_else(|| csv.metadata.labelled_package().map(str::to_owned))
            .unwrap_or_else(|| package_of_csv_name(csv.name()).to_owned())
    }

    fn has_olm_objects(&self, namespace: &str) -> bool {
        self.has_all::<Csv>(namespace) || self.within::<Csv>(namespace).any(|csv| csv.copied_from().is_none())
    }

    /// The plans of namespaces where no Subscription in view says which plan is current, with each of their packages.
    fn unreferenced_plans(&self) -> Vec<(&InstallPlan, String)> {
        let tells = |it: &Subscription| it.is_whole() || it.plan_name().is_some();
        let is_told = |ns: &str| self.has_all::<Subscription>(ns) || self.within::<Subscription>(ns).any(tells);
        let mut found = Vec::new();
        for plan in self.all::<InstallPlan>().filter(|plan| !is_told(plan.namespace())) {
            let package = |name: &str| match self.get::<Csv>(plan.namespace(), name) {
                Some(csv) => self.package_of(csv),
                None => package_of_csv_name(name).to_owned(),
            };
            let packages: BTreeSet<_> = plan.csv_names().map(package).collect();
            if packages.is_empty() {
                found.push((plan, String::new()));
            }
            found.extend(packages.into_iter().map(|package| (plan, package)));
        }
        found
    }

    fn follow_references<'a>(&'a self, mut operator: Operator<'a>) -> Operator<'a> {
        let namespace = operator.id.namespace.clone();
        operator.subscriptions.sort_by_key(|it| it.status.installed_csv.is_empty());
        let all = operator.csvs.clone();
        operator.csvs.sort_by_key(|csv| (!all.iter().any(|it| it.replaces(csv)), version::parse(csv.version())));
        operator.plan = match operator.subscription().and_then(Subscription::plan_name) {
            Some(name) => self.get(&namespace, name),
            None => operator.plan.filter(|plan| !is_overtaken(plan, &operator)),
        };
        let deployments: Vec<_> = self.within::<Deployment>(&namespace).filter(|it| runs(&operator, it)).collect();
        operator.deployments.extend(deployments);
        operator.pods =
            self.within::<Pod>(&namespace).filter(|pod| pod.is_active() && operator.runs_pod(pod)).collect();
        operator
    }
}

/// Orders the plans of one package. A table shows neither generation nor age, so the version counts too.
fn recency(plan: &InstallPlan) -> impl Ord {
    (plan.spec.generation, plan.metadata.creation_timestamp, plan.csv_names().map(version::of_csv_name).max())
}

/// Whether the version that a plan installs, or a later one, has succeeded since.
fn is_overtaken(plan: &InstallPlan, operator: &Operator) -> bool {
    let succeeded = operator.csvs.iter().filter(|csv| csv.status.phase == CsvPhase::Succeeded);
    succeeded.map(|csv| csv.name()).any(|csv| {
        let is_older = |name: &str| {
            package_of_csv_name(name) == package_of_csv_name(csv)
                && version::of_csv_name(name) < version::of_csv_name(csv)
        };
        plan.installs(csv) || plan.csv_names().any(is_older)
    })
}

fn runs(operator: &Operator, deployment: &Deployment) -> bool {
    let extension = deployment.metadata.label(EXTENSION_OWNER_LABEL);
    operator.csvs.iter().any(|csv| csv.deployment(deployment.name()).is_some())
        || deployment.metadata.label(OWNER_LABEL).is_some_and(|owner| operator.csv(owner).is_some())
        || operator.extension.is_some_and(|it| extension == Some(it.name()))
}

#[derive(Default)]
struct Operators<'a>(BTreeMap<OperatorId, Operator<'a>>);

impl<'a> Operators<'a> {
    fn entry(&mut self, namespace: &str, package: impl Into<String>) -> &mut Operator<'a> {
        self.with_id(OperatorId { namespace: namespace.to_owned(), package: package.into(), extension: String::new() })
    }

    fn with_id(&mut self, id: OperatorId) -> &mut Operator<'a> {
        self.0.entry(id.clone()).or_insert_with(|| Operator { id, ..Operator::default() })
    }
}

/// The operators in a namespace, out of a list in the order of [`Snapshot::operators`].
pub fn in_namespace<'o, 'a>(operators: &'o [Operator<'a>], namespace: &str) -> &'o [Operator<'a>] {
    let rest = &operators[operators.partition_point(|operator| operator.id.namespace.as_str() < namespace)..];
    &rest[..rest.partition_point(|operator| operator.id.namespace == namespace)]
}
