//! Reinstall: delete an operator's CSVs and have OLM install it afresh. Its CRDs and their objects stay.

use serde_json::json;

use super::retry::subscription_of;
use crate::fix::draft::approved_csv;
use crate::fix::shell::{Name, quote};
use crate::fix::{Action, Draft, Premise, Step, Target};
use crate::rules::Risk;
use crate::snapshot::objects::{CatalogSource, Conditions, Crd, Csv, CsvPhase, PlanPhase, Resource};
use crate::snapshot::operator::Operator;
use crate::snapshot::{Kind, Origin};

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    /// The one that the Subscription was heading for.
    Wanted,
    /// The newest in its channel.
    Head,
}

impl Draft<'_> {
    pub(super) fn reinstall(&mut self, operator: &Operator, version: Version) {
        let csv = approved_csv(operator).filter(|_| version == Version::Wanted);
        let pin = (version == Version::Wanted).then(|| Name::new(csv.unwrap_or_default(), "csv"));
        let subscription = self.wanting_subscription(operator, None);
        self.unless_recovered(operator, csv);
        self.back_up_operands(operator);
        let saved = self.save("the Subscription, with its channel, config and approval mode", &subscription);
        if let Some(managed) = operator.subscription() {
            let change =
                pin.as_ref().map_or("remove spec.startingCSV".into(), |it| format!("set spec.startingCSV to {it}"));
            self.pause_gitops(&format!("Subscription {}", managed.name()), &managed.metadata, &change);
        }
        let command = format!("test -s {saved} && {} delete {subscription}", self.oc);
        self.add(Step::run(Risk::Outage, "Delete the Subscription", command, Action::Delete(subscription.clone())));
        if let Some(plan) = operator.plan.filter(|plan| plan.status.phase == PlanPhase::Failed).map(Target::of) {
            let command = format!("{} delete {plan} --ignore-not-found", self.oc);
            self.add(Step::run(Risk::Outage, "Delete the failed plan", command, Action::Delete(plan)));
        }
        for csv in self.csvs_of(operator) {
            self.delete_csv(csv, &saved);
        }
        self.resubscribe(subscription, pin, &saved);
        self.approve_next(operator, csv);
        self.aim_at_installed(operator, csv);
    }

    /// Deletes a CSV that no Subscription has, so that the one which wants its package can install it.
    pub(super) fn adopt(&mut self, operator: &Operator, csv: &str) {
        let orphan =
            operator.csv(csv).map_or_else(|| Target::named(Kind::Csv, &operator.id.namespace, csv), Target::of);
        let subscription = subscription_of(operator);
        let pin = Some(csv).filter(|csv| !is_off_channel(operator, csv));
        self.rest_on_same(&subscription);
        self.rest_on_catalog(operator);
        self.unless_recovered(operator, Some(csv));
        self.back_up_operands(operator);
        let saved = self.save("the CSV", &orphan);
        if pin.is_some() {
            let patch = json!({"spec": {"startingCSV": orphan.name.as_str()}});
            let title = "Have the Subscription start at the version that is running";
            self.patch(title, &self.subscription_subject(operator), &patch, Risk::Safe);
        } else {
            self.note(format!("The Subscription's channel does not offer {csv}, so OLM will install another version."));
        }
        self.delete_csv(orphan, &saved);
        self.nudge(operator);
        self.approve_next(operator, pin);
        self.aim_at_installed(operator, pin);
    }

    /// The Subscription, with the fix resting on it wanting the same CSV, or `rewound`, from a catalog that works.
    pub(super) fn wanting_subscription(&mut self, operator: &Operator, rewound: Option<&Csv>) -> Target {
        let subscription = subscription_of(operator);
        let wanted = operator.subscription().map(|it| it.status.current_csv.as_str());
        let csvs = wanted.into_iter().chain(rewound.map(Csv::name)).filter_map(Name::known).collect();
        self.rest_on(Premise::StillWants { subscription: subscription.clone(), csvs });
        self.rest_on_catalog(operator);
        subscription
    }

    fn rest_on_catalog(&mut self, operator: &Operator) {
        let spec = operator.subscription().map(|it| &it.spec);
        let catalog = spec.and_then(|it| self.snapshot.get::<CatalogSource>(&it.source_namespace, &it.source));
        if let Some(catalog) = catalog.filter(|it| !it.status.connection_state.last_observed_state.is_empty()) {
            self.rest_on(Premise::CatalogReady(Target::of(catalog)));
        }
    }

    pub(super) fn unless_recovered(&mut self, operator: &Operator, csv: Option<&str>) {
        let (Some(subscription), Some(csv)) = (operator.subscription(), csv) else { return };
        let succeeded = operator.csv(csv).is_some_and(|it| it.status.phase == CsvPhase::Succeeded);
        // A CSV can succeed while objects still wait to be restored, and then the fix is not done.
        if !(succeeded && subscription.status.installed_csv == csv) && self.closing.is_empty() {
            self.fix.needless_once = Name::known(csv).map(|csv| (Target::of(subscription), csv));
        }
    }

    fn back_up_operands(&mut self, operator: &Operator) {
        let crds: Vec<&Crd> = operator.owned_crds().into_iter().filter_map(|name| self.snapshot.crd(name)).collect();
        for crd in &crds {
            let objects = self.objects_of(crd.name());
            let backs_up = |step: &Step| matches!(&step.action, Action::BackUp { crd, .. } if *crd == objects.crd);
            if objects.are_unreadable() {
                self.save(&format!("the CRD {}, whose objects cannot be read", crd.name()), &Target::of(*crd));
            } else if !self.fix.steps.iter().any(backs_up) {
                self.back_up(&objects, None);
            }
        }
        if crds.iter().any(|crd| crd.converts_by_webhook()) {
            self.note(
                "Deleting the CSV switches its CRDs' conversion webhook off until the operator is back. An object \
                 that is written meanwhile can lose fields.",
            );
        }
    }

    /// A paste may show no CSV, or only one of the two.
    fn csvs_of(&mut self, operator: &Operator) -> Vec<Target> {
        let namespace = &operator.id.namespace;
        let mut csvs: Vec<_> = operator.csvs.iter().map(|csv| Target::of(*csv)).collect();
        let replaced = operator.wanted_csv().map(|csv| csv.spec.replaces.as_str()).unwrap_or_default();
        if !operator.csvs.iter().any(|csv| csv.is_whole()) && !self.snapshot.has_all::<Csv>(namespace) {
            let named = [operator.wanted().unwrap_or_default(), replaced];
            let unseen = named.into_iter().filter(|name| !name.is_empty() && operator.csv(name).is_none());
            csvs.extend(unseen.map(|name| Target::named(Kind::Csv, namespace, name)));
            if csvs.len() < 2 && self.snapshot.origin == Origin::Paste {
                csvs.push(Target { name: Name::new("", "any-other-csv"), ..Target::named(Kind::Csv, namespace, "") });
            }
        }
        csvs
    }

    fn delete_csv(&mut self, csv: Target, saved: &str) {
        let title = format!("Delete the CSV {}; CRDs, their objects and workloads stay", csv.name.as_str());
        let command = format!("test -s {saved} && {} delete {csv} --ignore-not-found", self.oc);
        self.add(Step::run(Risk::Outage, title, command, Action::Delete(csv)));
    }

    fn resubscribe(&mut self, subscription: Target, pin: Option<Name>, saved: &str) {
        let pin = pin.as_ref().map(Name::as_str);
        let metadata = json!({"uid": null, "resourceVersion": null});
        let patch = json!({"metadata": metadata, "spec": {"startingCSV": pin}, "status": null}).to_string();
        let oc = &self.oc;
        let command =
            format!("{oc} patch --local -f {saved} --type=merge -p {} -o json | {oc} create -f -", quote(&patch));
        let title = format!("Create the Subscription again, starting at {}", pin.unwrap_or("the head of its channel"));
        let step = Step::run(Risk::Outage, title, command, Action::Resubscribe { subscription, patch });
        self.add(step.shows("the CSV reaches Succeeded within a few minutes"));
    }
}

/// The resolver lists what the channel offers. Pinning any other version would leave no operator at all.
fn is_off_channel(operator: &Operator, csv: &str) -> bool {
    operator.subscription().is_some_and(|subscription| {
        let failure = subscription.status.conditions.if_true("ResolutionFailed");
        let channel = format!("/{}/", subscription.spec.channel);
        failure.is_some_and(|it| it.message.contains(&channel) && !it.message.contains(&format!("{channel}{csv}")))
    })
}
