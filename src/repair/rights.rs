//! The rights that a fix takes, so that a user who lacks some can be told before trying.

use std::collections::BTreeSet;

use super::action::{Action, ActionKind};
use super::fix::Fix;
use crate::model::Kind;
use crate::model::access::Access;

impl Fix {
    /// For its changes. A command from a rule table has no known target, and so adds none.
    pub fn rights(&self) -> BTreeSet<Access> {
        self.steps.iter().filter_map(right_for).collect()
    }
}

fn right_for(step: &Action) -> Option<Access> {
    use ActionKind::*;

    let target = step.target.as_ref().filter(|target| target.is_known() && step.command.is_some())?;
    let (namespace, name) = (target.namespace.as_ref().map_or("", |it| it.as_str()), target.name.as_str());
    let of_kind = |kind: Kind| (kind.plural(), kind.group());
    let own = || target.kind.map(of_kind).or(target.resource.as_str().split_once('.'));
    let (verb, (plural, group), subresource, name) = match step.kind {
        Patch | SwitchStorage | Revive | Retire | Nudge | Approve => ("patch", own()?, "", name),
        Prune | Resume | RetryCsv | Rewind => ("patch", own()?, "/status", name),
        Delete | DeleteCrd => ("delete", own()?, "", name),
        Create | Resubscribe | Grant => ("create", own()?, "", ""),
        Rewrite | MoveFieldOwners => ("patch", name.split_once('.')?, "", ""),
        Restore => ("create", name.split_once('.')?, "", ""),
        ApproveNext => ("patch", of_kind(Kind::InstallPlan), "", ""),
        Advice | Reading | Look | Save | BackUp | AwaitCrd | FinishRun => return None,
    };
    let [verb, group, namespace, name] = [verb, group, namespace, name].map(str::to_owned);
    Some(Access { user: String::new(), verb, group, resource: format!("{plural}{subresource}"), namespace, name })
}
