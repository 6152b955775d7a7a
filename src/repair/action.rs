//! One step of a fix: its target, its risk, its printed form and its scripted form.

use schemars::JsonSchema;
use serde::Serialize;

use super::call::{Call, call};
use super::shell::may_write;
use super::target::Target;
use crate::model::Kind;
use crate::rules::Risk;

/// One thing to do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct Action {
    /// What it does.
    pub title: String,
    /// Runs as printed in a POSIX shell. Null for a step that a person must do.
    pub command: Option<String>,
    /// What it can cost.
    pub risk: Risk,
    /// What it should show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<String>,
    /// How to undo it, or that it cannot be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
    #[serde(skip)]
    pub kind: ActionKind,
    #[serde(skip)]
    pub target: Option<Target>,
    /// The script's form, which checks more and can be run again. With none, it runs the printed command.
    #[serde(skip)]
    pub scripted: Vec<Call>,
    /// The checks that the user and the client can do it.
    #[serde(skip)]
    pub permissions: Vec<Call>,
}

/// `actions` has one function for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// A command from the rule table that may change something, or a step for a person.
    Advice,
    /// A command from the rule table whose output a person must read.
    Reading,
    /// Only for someone who pastes the commands: the script looks and waits by itself.
    Look,
    Save,
    BackUp,
    Patch,
    Delete,
    SwitchStorage,
    Revive,
    Retire,
    Rewrite,
    MoveFieldOwners,
    Prune,
    DeleteCrd,
    AwaitCrd,
    Restore,
    Nudge,
    Resume,
    RetryCsv,
    Approve,
    ApproveNext,
    Rewind,
    Resubscribe,
    Create,
    Grant,
    FinishRun,
}

/// When an action can work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Repair,
    /// It runs a plan, which fails again if any cause is left.
    RunPlan,
    /// It needs a new plan, and OLM makes none while any upgrade in the namespace is stuck.
    Resolve,
    /// It puts back what an earlier run deleted, for which the other fixes may have to make way.
    Restore,
}

impl Action {
    /// A step from the rule table or a check. With no command, a person must do it.
    pub fn advice(risk: Risk, title: impl Into<String>, command: Option<String>) -> Self {
        let only_reads = command.as_deref().is_some_and(|command| !may_write(command));
        let kind = if only_reads { ActionKind::Reading } else { ActionKind::Advice };
        let (scripted, permissions) = <_>::default();
        Action {
            title: title.into(),
            command,
            risk,
            expect: None,
            undo: None,
            kind,
            target: None,
            scripted,
            permissions,
        }
    }

    pub fn by_hand(risk: Risk, title: impl Into<String>) -> Self {
        Action::advice(risk, title, None)
    }

    pub(super) fn look(title: impl Into<String>, command: String) -> Self {
        Action { kind: ActionKind::Look, ..Action::advice(Risk::Safe, title, Some(command)) }
    }

    pub(super) fn new(kind: ActionKind, target: &Target, risk: Risk, title: impl Into<String>) -> Self {
        Action { kind, target: Some(target.clone()), ..Action::by_hand(risk, title) }
    }

    pub(super) fn printed(self, command: String) -> Self {
        Action { command: Some(command), ..self }
    }

    pub(super) fn scripted(mut self, call: Call) -> Self {
        self.scripted.push(call);
        self
    }

    /// One change for both forms: printed after the client's name, and scripted behind a function that guards it.
    pub(super) fn changing(self, oc: &str, change: &str, guard: Call) -> Self {
        self.printed(format!("{oc} {change}")).scripted(guard.guarding(change))
    }

    /// Makes the printed command depend on a test, which the script's guard makes in its own way.
    pub(super) fn only_if(self, test: &str) -> Self {
        Action { command: self.command.map(|command| format!("{test} && {command}")), ..self }
    }

    /// Does another action first, in both forms.
    pub(super) fn after(self, first: Action) -> Self {
        let scripted = [first.scripted, self.scripted.clone()].concat();
        Action { scripted, ..self.only_if(&first.command.unwrap_or_default()).needing(first.permissions) }
    }

    /// Begins the script's form with a call that the printed form does without.
    pub(super) fn prepared_by(mut self, call: Call) -> Self {
        self.scripted.insert(0, call);
        self
    }

    pub(super) fn needing(mut self, permissions: impl IntoIterator<Item = Call>) -> Self {
        self.permissions.extend(permissions);
        self
    }

    pub(super) fn shows(self, output: impl Into<String>) -> Self {
        Action { expect: Some(output.into()), ..self }
    }

    pub(super) fn undone_by(self, undo: impl Into<String>) -> Self {
        Action { undo: Some(undo.into()), ..self }
    }

    /// Whether it leaves the cluster as it is.
    pub fn only_reads(&self) -> bool {
        matches!(self.kind, ActionKind::Reading | ActionKind::Look | ActionKind::Save | ActionKind::BackUp)
    }

    pub fn is(&self, kind: ActionKind, target: &Target) -> bool {
        self.kind == kind && self.target.as_ref() == Some(target)
    }

    pub fn stage(&self) -> Stage {
        match (self.kind, self.target.as_ref().and_then(|target| target.kind)) {
            (ActionKind::Resume | ActionKind::Approve, _) => Stage::RunPlan,
            (ActionKind::Rewind | ActionKind::Resubscribe, _) => Stage::Resolve,
            (ActionKind::Delete, Some(Kind::Csv | Kind::InstallPlan)) => Stage::Resolve,
            (ActionKind::FinishRun, _) => Stage::Restore,
            _ => Stage::Repair,
        }
    }

    /// The calls by which a dry run names what it would change.
    pub fn preview(&self) -> Vec<Call> {
        let Some(target) = &self.target else {
            let changes = self.command.iter().filter(|_| self.kind == ActionKind::Advice);
            return changes.map(|command| call("would").text("run").text(command)).collect();
        };
        let on_it = |verb: &str| call("would").text(verb).object(target);
        let on_its_objects = |verb: &str| call("would_for_each").text(verb).name(&target.name);
        match self.kind {
            ActionKind::Save | ActionKind::BackUp | ActionKind::AwaitCrd | ActionKind::MoveFieldOwners => Vec::new(),
            ActionKind::Rewrite => vec![on_its_objects("rewrite")],
            ActionKind::Restore => vec![on_its_objects("create again")],
            ActionKind::DeleteCrd => vec![on_it("delete"), on_its_objects("delete")],
            ActionKind::Delete => vec![on_it("delete")],
            ActionKind::Resubscribe | ActionKind::Create => vec![on_it("create")],
            ActionKind::Grant => vec![on_it("create and bind")],
            ActionKind::ApproveNext => vec![on_it("approve the next plan of")],
            ActionKind::FinishRun => vec![on_it("put back what was deleted with")],
            _ => vec![on_it("change")],
        }
    }

    /// The plan that it runs or deletes.
    pub fn plan(&self) -> Option<&Target> {
        self.target.as_ref().filter(|target| target.kind == Some(Kind::InstallPlan) && self.stage() != Stage::Repair)
    }

    /// Whether it deletes an object that could not be told from a namesake.
    pub fn deletes_unseen(&self) -> bool {
        matches!(self.kind, ActionKind::Delete | ActionKind::DeleteCrd)
            && self.target.as_ref().is_none_or(|it| it.uid.is_none())
    }
}
