//! Groups a snapshot's objects by the operator that they belong to.

use std::collections::{BTreeMap, BTreeSet};

use super::objects::{
    ClusterExtension, Csv, CsvPhase, Deployment, EXTENSION_OWNER_LABEL, InstallPlan, Pod, Resource, Subscription,
};
use super::operator::{OWNER_LABEL, Operator, OperatorId};
use super::snapshot::Snapshot;
use super::version::{self, package_of_csv_name};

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
        operator.is_down = match &operator.deployments[..] {
            [] => self.has_all::<Deployment>(&namespace) && operator.deployment_names().next().is_some(),
            some => some.iter().all(|it| it.is_whole() && it.status.available_replicas == 0),
        } && !operator.pods.iter().any(|pod| pod.is_ready());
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
