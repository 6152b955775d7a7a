//! A fix in the making, to which the procedures add their steps.

use std::collections::BTreeSet;

use super::shell::{self, Name};
use super::{Action, Fix, Goal, Premise, Repair, Step, Target, Workshop};
use crate::snapshot::objects::{CatalogSource, Namespace, OperatorGroup, Resource};
use crate::snapshot::operator::{Operator, OperatorId};
use crate::snapshot::{Origin, Snapshot};

/// How many objects a script may recognise the cluster by.
const LANDMARKS: usize = 3;

/// Which way to go where there is more than one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Preferred,
    Reinstall,
    KeepCrd,
}

impl Route {
    pub fn title(self) -> &'static str {
        match self {
            Route::Preferred => "The preferred route",
            Route::Reinstall => "Reinstall, the route that Red Hat documents; the operator is down meanwhile",
            Route::KeepCrd => "Migrate in place; objects keep their UIDs and status, but lose the dropped fields",
        }
    }
}

pub struct Draft<'a> {
    pub snapshot: &'a Snapshot,
    pub operators: &'a [Operator<'a>],
    /// The one that must be healthy afterwards.
    pub operator: Option<&'a Operator<'a>>,
    /// The start of every command.
    pub oc: String,
    pub route: Route,
    pub fix: Fix,
    pub notes: Vec<String>,
    pub other_routes: BTreeSet<Route>,
    /// Steps that go last, because a deleted CRD comes back only after the plan has run.
    pub closing: Vec<Step>,
}

impl<'a> Draft<'a> {
    pub fn new(workshop: &'a Workshop<'a>, operator: Option<&'a Operator<'a>>, route: Route) -> Self {
        Draft {
            snapshot: workshop.snapshot,
            operators: workshop.operators,
            operator,
            oc: workshop.client.prefix(),
            route,
            fix: Fix::default(),
            notes: Vec::new(),
            other_routes: BTreeSet::new(),
            closing: Vec::new(),
        }
    }

    pub fn write(mut self, repairs: &[Repair]) -> Self {
        for repair in repairs {
            self.repair(repair);
        }
        for step in std::mem::take(&mut self.closing) {
            self.add(step);
        }
        if let Some(operator) = self.operator {
            self.aim_at_health(operator);
        }
        self.rest_on_surviving_groups();
        // A second run must get past the absence of what the first has deleted.
        let premises = std::mem::take(&mut self.fix.premises).into_iter();
        self.fix.premises =
            premises.filter(|it| !matches!(it, Premise::Same(object) if self.deletes(object))).collect();
        self.fix.landmarks = self.landmarks();
        self
    }

    /// Adds a step, unless an earlier repair has added it. Only a paste may keep a placeholder in a command.
    pub fn add(&mut self, mut step: Step) {
        let is_unfit = |command: &mut String| shell::has_placeholder(command) && self.snapshot.origin != Origin::Paste;
        if let Some(form) = step.command.take_if(is_unfit) {
            step = Step::by_hand(step.risk, format!("{}, in the form `{form}`", step.title));
        }
        let is_same = |other: &Step| other.command == step.command && other.title == step.title;
        if !self.fix.steps.iter().any(is_same) {
            self.fix.steps.push(step);
        }
    }

    pub fn note(&mut self, sentence: impl Into<String>) {
        add_once(&mut self.notes, sentence.into());
    }

    pub fn rest_on(&mut self, premise: Premise) {
        add_once(&mut self.fix.premises, premise);
    }

    /// Makes the fix rest on the object being the one that was diagnosed, if its UID was in view.
    pub fn rest_on_same(&mut self, object: &Target) {
        if object.uid.is_some() {
            self.rest_on(Premise::Same(object.clone()));
        }
    }

    pub fn aim_at(&mut self, goal: Goal) {
        add_once(&mut self.fix.goals, goal);
    }

    /// Calls `procedure` with the operator, or with an empty one if only its name is known.
    pub fn with_operator(&mut self, id: &OperatorId, procedure: impl FnOnce(&mut Self, &Operator)) {
        let unseen = Operator { id: id.clone(), ..Operator::default() };
        let operators = self.operators;
        let found = operators.binary_search_by(|operator| operator.id.cmp(id));
        procedure(self, found.map_or(&unseen, |index| &operators[index]));
    }

    /// Aims at the operator running `csv`, unless a procedure has already chosen the version.
    pub fn aim_at_installed(&mut self, operator: &Operator, csv: Option<&str>) {
        let Some(namespace) = Name::known(&operator.id.namespace) else { return };
        let subscription = operator.subscription().map(Target::of).filter(Target::is_known);
        let csv = csv.and_then(Name::known);
        let is_chosen = |goal: &Goal| matches!(goal, Goal::Installed { subscription: it, .. } if *it == subscription);
        if (subscription.is_some() || csv.is_some()) && !self.fix.goals.iter().any(is_chosen) {
            self.aim_at(Goal::Installed { namespace, subscription, csv });
        }
    }

    fn aim_at_health(&mut self, operator: &Operator) {
        match operator.extension {
            Some(extension) => self.aim_at(Goal::ExtensionInstalled(Name::new(extension.name(), "name"))),
            None if operator.subscription().is_some_and(|it| self.deletes(&Target::of(it))) => return,
            None => self.aim_at_installed(operator, approved_csv(operator)),
        }
        if operator.pods.iter().any(|pod| !pod.is_ready()) {
            for deployment in &operator.deployments {
                self.aim_at(Goal::RolledOut(Target::of(*deployment)));
            }
        }
    }

    pub fn deletes(&self, object: &Target) -> bool {
        let is_it = |deleted: &Target| deleted.name == object.name && deleted.uid == object.uid;
        self.fix.steps.iter().any(|step| matches!(&step.action, Action::Delete(deleted) if is_it(deleted)))
    }

    /// A few objects with UIDs, the longest-lived first. The user may be unable to read some of them.
    fn landmarks(&self) -> Vec<Target> {
        let snapshot = self.snapshot;
        let operator = self.operator.or(self.operators.first());
        let namespace = operator.map_or("", |operator| &operator.id.namespace);
        let rested_on = self.fix.premises.iter().flat_map(|premise| match premise {
            Premise::Same(object) => std::slice::from_ref(object),
            Premise::Replaceable(crds) => crds,
            _ => &[],
        });
        (snapshot.get::<Namespace>("", namespace).map(Target::of).into_iter())
            .chain(snapshot.within::<OperatorGroup>(namespace).map(Target::of))
            .chain(operator.and_then(Operator::subscription).map(Target::of))
            .chain(operator.and_then(|operator| operator.extension).map(Target::of))
            .chain(operator.into_iter().flat_map(|operator| &operator.csvs).map(|csv| Target::of(*csv)))
            .chain(rested_on.cloned())
            .chain(snapshot.all::<CatalogSource>().take(LANDMARKS).map(Target::of))
            .chain(snapshot.all::<Namespace>().take(LANDMARKS).map(Target::of))
            .filter(|object| object.uid.is_some() && object.is_known())
            .take(LANDMARKS)
            .collect()
    }
}

/// The CSV that the operator may run without anyone approving a plan.
pub fn approved_csv<'a>(operator: &Operator<'a>) -> Option<&'a str> {
    match (operator.plan, operator.subscription()) {
        (Some(plan), Some(subscription)) if plan.awaits_approval() => {
            Some(subscription.status.installed_csv.as_str()).filter(|name| !name.is_empty())
        }
        _ => operator.wanted(),
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
