//! A fix in the making, to which the procedures add their actions.

use std::collections::BTreeSet;

use super::action::{Action, ActionKind};
use super::fix::Fix;
use super::guards::{Goal, Premise};
use super::shell::{self, Client, Name};
use super::target::Target;
use crate::model::operator::Operator;
use crate::model::{Origin, View};
use crate::rules::Risk;

/// Which way to go where there is more than one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Preferred,
    Reinstall,
    KeepCrd,
}

pub struct Draft<'a> {
    pub view: &'a View<'a>,
    /// Ordered by id.
    pub operators: &'a [Operator<'a>],
    /// The one that must be healthy afterwards.
    pub operator: Option<&'a Operator<'a>>,
    pub client: &'a Client,
    /// The start of every command.
    pub oc: &'a str,
    pub route: Route,
    pub fix: Fix,
    pub notes: Vec<String>,
    pub other_routes: BTreeSet<Route>,
    /// Actions that go last, because a deleted CRD comes back only after the plan has run.
    pub closing: Vec<Action>,
}

impl Draft<'_> {
    /// Adds an action, unless an earlier repair has added it. Only a paste may keep a placeholder in a command.
    pub fn add(&mut self, mut action: Action) {
        let is_unfit = |command: &mut String| shell::has_placeholder(command) && self.view.origin() != Origin::Paste;
        if let Some(form) = action.command.take_if(is_unfit) {
            action = Action::by_hand(action.risk, format!("{}, in the form `{form}`", action.title));
        }
        if !self.fix.steps.iter().any(|other| other.command == action.command && other.title == action.title) {
            self.fix.steps.push(action);
        }
    }

    pub fn has(&self, kind: ActionKind, target: &Target) -> bool {
        self.fix.steps.iter().any(|action| action.is(kind, target))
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

    /// If a GitOps tool manages the object, adds the change as a step to make at its source, and returns true.
    pub fn defer_to_gitops(&mut self, object: &Target, change: &str, risk: Risk) -> bool {
        let (Some(manager), object) = (&object.manager, object.phrase()) else { return false };
        self.note(format!("{manager} manages {object} and would revert a change made on the cluster."));
        self.add(Action::by_hand(risk, format!("At the source of {object} in {manager}: {change}")));
        true
    }

    /// For a change that must be made on the cluster, to an object that a GitOps tool would put back halfway through.
    pub fn pause_gitops(&mut self, object: &Target, at_source: &str) {
        let (Some(manager), object) = (&object.manager, object.phrase()) else { return };
        self.note(format!("{manager} manages {object} and would put it back halfway through the fix."));
        self.add(Action::by_hand(Risk::Safe, format!("Pause {manager}, which manages {object}")));
        let title = format!("At the source of {object}, {at_source}; then let {manager} run again");
        self.closing.push(Action::by_hand(Risk::Safe, title));
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
