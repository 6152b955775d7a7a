//! How far an install got, and so which reads would tell why it stopped there.

use crate::diagnoses::prelude::*;
use crate::report::Evidence;
use crate::rules::{Facts, template};

/// What one part of the input shows.
pub struct Sign<'a> {
    pub summary: String,
    pub evidence: Vec<Evidence>,
    pub progress: Progress,
    pub operators: Vec<&'a Operator<'a>>,
}

#[derive(Default)]
pub struct Progress {
    pub namespace: Option<String>,
    pub subscription: Option<String>,
    pub plan: Option<String>,
    pub csv: Option<String>,
    /// The CSV's last phase, once it exists.
    pub phase: Option<CsvPhase>,
    pub pod: Option<String>,
}

#[derive(Clone, Copy)]
enum Stage {
    Unknown,
    NoPlan,
    NoCsv,
    Requirements,
    Pods,
}

impl Progress {
    pub fn fill_from(&mut self, other: Progress) {
        self.namespace = self.namespace.take().or(other.namespace);
        self.subscription = self.subscription.take().or(other.subscription);
        self.plan = self.plan.take().or(other.plan);
        self.csv = self.csv.take().or(other.csv);
        self.phase = self.phase.or(other.phase);
        self.pod = self.pod.take().or(other.pod);
    }

    fn stage(&self) -> Stage {
        match self.phase {
            Some(CsvPhase::Installing | CsvPhase::InstallReady) => Stage::Pods,
            Some(_) => Stage::Requirements,
            None if self.pod.is_some() => Stage::Pods,
            None if self.plan.is_some() => Stage::NoCsv,
            None if self.subscription.is_some() && self.csv.is_none() => Stage::NoPlan,
            None => Stage::Unknown,
        }
    }

    /// What the input names, and what usually stops an install at that point.
    pub fn account(&self) -> String {
        let phase = self.phase.map(|phase| format!(", last seen {phase:?}")).unwrap_or_default();
        let named = [
            self.subscription.as_ref().map(|name| format!("Subscription {name}")),
            self.plan.as_ref().map(|name| format!("InstallPlan {name}")),
            self.csv.as_ref().map(|name| format!("CSV {name}{phase}")),
        ];
        let named = Some(words::list(named.into_iter().flatten())).filter(|list| !list.is_empty());
        let usual = match self.stage() {
            Stage::Unknown => "How far it got is not shown either.",
            Stage::NoPlan => {
                "No plan is shown. Still possible: a catalog that does not answer, a bundle that does not unpack, a \
                 resolution that fails, or no OperatorGroup."
            }
            Stage::NoCsv => {
                "Still possible: a plan that waits for approval or has failed, or a bundle that does not unpack."
            }
            Stage::Requirements => {
                "Still possible: a plan that failed halfway, a missing CRD or permission, or an OperatorGroup that does not fit."
            }
            Stage::Pods => {
                "Still possible: an image that cannot be pulled, a pod that is refused or unschedulable, or a crash."
            }
        };
        named.map_or(usual.to_owned(), |named| format!("It names {named}. {usual}"))
    }

    pub fn next_reads(&self, cx: &Context) -> Vec<Repair> {
        let reads: &[(&str, &str)] = match self.stage() {
            Stage::Unknown => &[(
                "Read the Subscriptions, plans and CSVs",
                "{oc} get subscriptions.operators.coreos.com,installplans,csv,operatorgroups -n {namespace} -o yaml",
            )],
            Stage::NoPlan => &[
                (
                    "Read the Subscription",
                    "{oc} get subscriptions.operators.coreos.com {subscription} -n {namespace} -o yaml",
                ),
                (
                    "Read the groups, plans and catalogs",
                    "{oc} get operatorgroups,installplans,catalogsources -A -o yaml",
                ),
                ("Look at the catalogs' pods", "{oc} get pods -A -l olm.catalogSource"),
            ],
            Stage::NoCsv => &[
                ("Read the plan", "{oc} get installplan {plan} -n {namespace} -o yaml"),
                ("Look at the Jobs that unpack bundles", "{oc} get jobs -A -l operatorframework.io/bundle-unpack-ref"),
            ],
            Stage::Requirements => &[
                ("Read the CSV", "{oc} get csv[[ {csv}]] -n {namespace} -o yaml"),
                ("Read its plan", "{oc} get installplan[[ {plan}]] -n {namespace} -o yaml"),
            ],
            Stage::Pods => &[
                ("Read the pods and their events", "{oc} describe pods[[ {pod}]] -n {namespace}"),
                ("Read the CSV and what it runs", "{oc} get csv,deployments,events -n {namespace} -o yaml"),
            ],
        };
        let mut facts = Facts::default();
        let Progress { namespace, subscription, plan, csv, pod, .. } = self;
        for (fact, name) in [
            (Fact::Namespace, namespace),
            (Fact::Subscription, subscription),
            (Fact::Plan, plan),
            (Fact::Csv, csv),
            (Fact::Pod, pod),
        ] {
            facts.set(fact, name.as_deref().unwrap_or_default());
        }
        reads
            .iter()
            .map(|(title, command)| Repair::reading(title, template::command(command, &facts, &cx.oc()).text))
            .collect()
    }
}
