//! Changes to single objects, which give way to a GitOps tool that would revert them.

use serde_json::{Value, json};

use super::retry::subscription_of;
use crate::fix::gitops::Manager;
use crate::fix::shell::{Name, may_write, quote};
use crate::fix::{Action, Draft, Goal, Step, Target};
use crate::rules::Risk;
use crate::snapshot::Kind;
use crate::snapshot::objects::{Csv, Deployment, Metadata, ObjectRef, OperatorGroup, ServiceAccount};
use crate::snapshot::operator::{Operator, OperatorId};

/// An object that a step changes.
pub struct Subject<'a> {
    kind: String,
    target: Target,
    metadata: Option<&'a Metadata>,
}

impl Subject<'_> {
    fn phrase(&self) -> String {
        format!("{} {}", self.kind, self.target.name.as_str())
    }
}

impl<'a> Draft<'a> {
    pub(super) fn subject(&self, resource: &str, object: &ObjectRef) -> Subject<'a> {
        let snapshot = self.snapshot;
        let is_it = |it: &&Metadata| it.name == object.name && it.namespace == object.namespace;
        let kind = Kind::of(None, &object.kind);
        let built_in = snapshot.objects.metadata().filter(|(it, _)| Some(*it) == kind).map(|(_, it)| it);
        let custom = snapshot.crd(resource).into_iter().flat_map(|crd| snapshot.instances(crd)).map(|it| &it.metadata);
        let metadata = built_in.chain(custom).find(is_it);
        let is_namespaced = kind.map_or(!object.namespace.is_empty(), Kind::is_namespaced);
        let target = Target {
            resource: Name::new(resource, "resource"),
            namespace: is_namespaced.then(|| Name::new(&object.namespace, "namespace")),
            name: Name::new(&object.name, "name"),
            uid: None,
            generation: 0,
        };
        let target = metadata.into_iter().fold(target, Target::with_uid);
        Subject { kind: object.kind.clone(), target, metadata }
    }

    pub(super) fn subscription_subject<'o>(&self, operator: &Operator<'o>) -> Subject<'o> {
        let metadata = operator.subscription().map(|it| &it.metadata);
        Subject { kind: Kind::Subscription.name().to_owned(), target: subscription_of(operator), metadata }
    }

    /// The table's steps do not say what they change, but the Subscription is what is usually kept in Git.
    pub(super) fn advise(&mut self, title: &str, command: Option<&str>, risk: Risk) {
        let text = command.unwrap_or(title).to_lowercase();
        let changes_spec = text.contains("subscription") && text.contains("spec") && command.is_none_or(may_write);
        let subject = self.operator.filter(|_| changes_spec).map(|operator| self.subscription_subject(operator));
        if !subject.is_some_and(|it| self.defer_to_gitops(&it, title, risk)) {
            self.add(Step::new(title, command.map(str::to_owned), risk));
        }
    }

    pub(super) fn patch(&mut self, title: &str, subject: &Subject, patch: &Value, risk: Risk) {
        if self.defer_to_gitops(subject, &format!("{title}, by merging in `{patch}`"), risk) {
            return;
        }
        let target = &subject.target;
        self.rest_on_same(target);
        let saved = self.save(&subject.phrase(), target);
        let command = format!("{} patch {target} --type=merge -p {}", self.oc, quote(&patch.to_string()));
        let step = Step::run(risk, title, command, Action::Patch(target.clone()));
        self.add(if risk == Risk::Upgrade { step } else { step.undone_by(format!("the old values are in {saved}")) });
    }

    pub(super) fn delete(&mut self, title: &str, subject: &Subject, risk: Risk) {
        if subject.kind == Kind::Crd.name() {
            return self.add(Step::by_hand(Risk::DataLoss, title));
        }
        if self.defer_to_gitops(subject, &format!("{title}, by removing its manifest"), risk) {
            return;
        }
        let target = &subject.target;
        let (command, action) = (format!("{} delete {target}", self.oc), Action::Delete(target.clone()));
        // A deletion is safe only if OLM makes the object again, so there is nothing to save.
        if risk == Risk::Safe {
            return self.add(Step::run(risk, title, command, action));
        }
        let saved = self.save(&subject.phrase(), target);
        let step = Step::run(risk, title, format!("test -s {saved} && {command}"), action);
        self.add(step.undone_by(format!("create it again from {saved}")));
    }

    /// If someone has meanwhile deleted the group that was to stay, deleting the others would leave none.
    pub(in crate::fix) fn rest_on_surviving_groups(&mut self) {
        let namespace = self.operator.map_or("", |operator| &operator.id.namespace);
        let groups = self.snapshot.within::<OperatorGroup>(namespace).map(Target::of);
        let (deleted, kept): (Vec<_>, Vec<_>) = groups.partition(|group| self.deletes(group));
        for group in kept.iter().filter(|_| !deleted.is_empty()) {
            self.rest_on_same(group);
        }
    }

    pub(super) fn share_account(&mut self, operator: &OperatorId, account: &str, csv: &str) {
        let (snapshot, namespace) = (self.snapshot, operator.namespace.as_str());
        let account = (snapshot.get::<ServiceAccount>(namespace, account))
            .map_or_else(|| Target::named(Kind::ServiceAccount, namespace, account), Target::of);
        let csv =
            snapshot.get::<Csv>(namespace, csv).map_or_else(|| Target::named(Kind::Csv, namespace, csv), Target::of);
        let uid = csv.uid.clone().unwrap_or_else(|| Name::new("", "uid-of-the-csv"));
        let owner = json!({"apiVersion": Kind::Csv.api_version(), "kind": Kind::Csv.name(), "name": csv.name.as_str(), "uid": uid.as_str()});
        // A strategic patch, the default for built-in kinds, merges owners by UID and so keeps the others.
        let patch = quote(&json!({"metadata": {"ownerReferences": [owner]}}).to_string());
        self.rest_on_same(&account);
        self.rest_on_same(&csv);
        self.save("the service account", &account);
        let title = format!("Add {} to the account's owners, beside the others", csv.name.as_str());
        let step =
            Step::run(Risk::Safe, title, format!("{} patch {account} -p {patch}", self.oc), Action::Patch(account));
        self.add(step.shows("the CSV reaches Succeeded within a minute").undone_by("remove that one owner again"));
    }

    pub(super) fn create_group(&mut self, namespace: &str, targets: &[String]) {
        let kind = Kind::OperatorGroup;
        let group = Target { name: Name::new(namespace, "namespace"), ..Target::named(kind, namespace, "") };
        let targets: Vec<_> = targets.iter().map(|it| Name::new(it, "namespace").as_str().to_owned()).collect();
        let spec = if targets.is_empty() { json!({}) } else { json!({"targetNamespaces": targets}) };
        let metadata = json!({"name": group.name.as_str()});
        let manifest =
            json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata, "spec": spec});
        let manifest = manifest.to_string();
        let watched = if targets.is_empty() { "all namespaces".to_owned() } else { super::some_of(&targets) };
        let command = format!("echo {} | {} create{} -f -", quote(&manifest), self.oc, group.scope());
        let undo = format!("`{} delete {group}`", self.oc);
        let title = format!("Create an OperatorGroup that targets {watched}");
        let step = Step::run(Risk::Privilege, title, command, Action::CreateGroup { group, manifest });
        self.add(step.shows("OLM starts the install by itself").undone_by(undo));
        if let Some(manager) = self.operator.and_then(Operator::subscription).and_then(|it| Manager::of(&it.metadata)) {
            self.note(format!("{manager} manages the Subscription, so add the OperatorGroup to the same source."));
        }
    }

    /// The Subscription's config has no effect until the CSV succeeds, and a Deployment changed alone is reverted.
    pub(super) fn raise_memory(&mut self, operator: &Operator, deployment: &str, container: &str, limit: &str) {
        let namespace = &operator.id.namespace;
        let live = self.snapshot.get::<Deployment>(namespace, deployment);
        let target = live.map_or_else(|| Target::named(Kind::Deployment, namespace, deployment), Target::of);
        let containers = live.into_iter().flat_map(|it| &it.spec.template.spec.containers);
        let current = containers.filter(|it| it.name == container).map(|it| it.resources.clone()).next();
        let (mut resources, limit) = (current.unwrap_or_default(), Name::new(limit, "limit"));
        resources.limits.insert("memory".to_owned(), limit.as_str().to_owned());

        let title = format!("Raise the memory limit to {} on the Subscription, so that it lasts", limit.as_str());
        let patch = json!({"spec": {"config": {"resources": resources}}});
        self.patch(&title, &self.subscription_subject(operator), &patch, Risk::Outage);
        self.save(&format!("Deployment {}", target.name.as_str()), &target);
        let container = Name::new(container, "container");
        let command = format!("{} set resources {target} -c {container} --limits=memory={limit}", self.oc);
        let title = "Raise it on the Deployment too, since OLM applies the Subscription's only to a healthy CSV";
        let step = Step::run(Risk::Outage, title, command, Action::Patch(target.clone()));
        self.add(step.shows("a new pod starts and stays ready"));
        self.aim_at(Goal::RolledOut(target));
    }

    /// If a GitOps tool manages the object, adds the change as a step to make at its source, and returns true.
    fn defer_to_gitops(&mut self, subject: &Subject, change: &str, risk: Risk) -> bool {
        let Some(manager) = subject.metadata.and_then(Manager::of) else { return false };
        self.note(format!("{manager} manages {} and would revert a change made on the cluster.", subject.phrase()));
        self.add(Step::by_hand(risk, format!("At the source of {} in {manager}: {change}", subject.phrase())));
        true
    }

    /// For a change that must be made on the cluster, to an object that a GitOps tool would put back halfway through.
    pub(super) fn pause_gitops(&mut self, object: &str, metadata: &Metadata, at_source: &str) {
        let Some(manager) = Manager::of(metadata) else { return };
        self.note(format!("{manager} manages {object} and would put it back halfway through the fix."));
        self.add(Step::by_hand(Risk::Safe, format!("Pause {manager}, which manages {object}")));
        let title = format!("At the source of {object}, {at_source}; then let {manager} run again");
        self.closing.push(Step::by_hand(Risk::Safe, title));
    }
}
