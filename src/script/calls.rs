//! Translates a fix's actions, premises and goals into calls of the runtime's functions.

use std::fmt;

use crate::fix::shell::{self, Name};
use crate::fix::{Action, Goal, Premise, Target};

/// A runtime function and its arguments. Displays as a line of bash in which every argument is quoted.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: &'static str,
    arguments: Vec<String>,
}

pub fn call(function: &'static str) -> Call {
    Call { function, arguments: Vec::new() }
}

impl Call {
    pub fn text(mut self, argument: impl Into<String>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub fn name(self, name: &Name) -> Self {
        self.text(name.as_str())
    }

    fn optional(self, name: &Option<Name>) -> Self {
        self.text(name.as_ref().map_or("", Name::as_str))
    }

    fn namespace(self, object: &Target) -> Self {
        self.optional(&object.namespace)
    }

    fn resource_and_name(self, object: &Target) -> Self {
        self.text(format!("{}/{}", object.resource.as_str(), object.name.as_str()))
    }

    pub fn object(self, object: &Target) -> Self {
        self.resource_and_name(object).namespace(object)
    }

    pub fn identity(self, object: &Target) -> Self {
        self.object(object).optional(&object.uid)
    }

    fn crd(self, crd: &Target) -> Self {
        self.name(&crd.name).optional(&crd.uid)
    }

    fn words(self, words: impl IntoIterator<Item = impl ToString>) -> Self {
        self.text(words.into_iter().map(|word| word.to_string()).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = self.arguments.iter().map(String::as_str);
        formatter.write_str(&shell::join([self.function].into_iter().chain(arguments)))
    }
}

/// The calls that perform an action. With none, the printed command is run as it stands.
pub fn performing(action: &Action) -> Vec<Call> {
    let only = match action {
        Action::Advice | Action::Look | Action::Patch(_) | Action::Approve(_) => return Vec::new(),
        Action::BackUp { crd, version } => call("back_up_objects").name(crd).optional(version),
        Action::Save(object) => call("save_object").object(object),
        Action::Delete(object) => call("delete_object").identity(object),
        Action::SwitchStorage(edit) => call("switch_storage").name(&edit.crd).name(&edit.version).text(&edit.patch),
        Action::Revive(edit) => call("revive_version").name(&edit.crd).name(&edit.version).text(&edit.patch),
        Action::Retire(edit) => call("retire_version").name(&edit.crd).name(&edit.version).text(&edit.patch),
        Action::Rewrite { crd, revived, may_lose_fields } => {
            let comparison = may_lose_fields.then(|| call("name_altered_objects").name(crd));
            return [call("rewrite_objects").name(crd).optional(revived)].into_iter().chain(comparison).collect();
        }
        Action::Prune(crd) => call("prune_stored_versions").name(crd),
        Action::DeleteCrd(crd) => call("delete_crd").crd(crd).text(crd.generation.to_string()),
        Action::AwaitCrd(crd) => call("await_crd").crd(crd),
        Action::Restore { crd, objects } => call("restore_objects").crd(crd).text(objects.to_string()),
        Action::Nudge(subscription) => call("nudge").object(subscription),
        Action::Resume(plan) => call("resume_plan").object(plan),
        Action::ApproveNext { subscription, csv } => call("approve_next_plan").object(subscription).name(csv),
        Action::Rewind { subscription, plan, patch } => {
            call("rewind_subscription").object(subscription).name(plan).text(patch)
        }
        Action::Resubscribe { subscription, patch } => call("resubscribe").identity(subscription).text(patch),
        Action::CreateGroup { group, manifest } => call("create_group").namespace(group).text(manifest),
        Action::Grant { role, role_manifest, binding_manifest, .. } => {
            return [role_manifest, binding_manifest].map(|it| call("apply_manifest").namespace(role).text(it)).into();
        }
    };
    vec![only]
}

/// The calls that check that the user and the client can perform an action.
pub fn permitting(action: &Action) -> Vec<Call> {
    let may = |verb: &str, object: &Target| call("may").text(verb).object(object);
    let may_any = |verb: &str, resource: &str, beside: &Target| call("may").text(verb).text(resource).namespace(beside);
    let may_create = |object: &Target| may_any("create", object.resource.as_str(), object);
    let on_crd = |verb: &str, crd: &Name| call("may").text(verb).text(format!("crd/{}", crd.as_str())).text("");
    let on_objects = |verb: &str, crd: &Name| call("may_on_objects").text(verb).name(crd);
    let on_status = |may_patch: Call| vec![call("expect_subresource_flag"), may_patch.text("status")];
    match action {
        Action::Advice | Action::Look | Action::AwaitCrd(_) => Vec::new(),
        Action::BackUp { crd, .. } => vec![on_crd("get", crd), on_objects("list", crd)],
        Action::Save(object) => vec![may("get", object)],
        Action::Patch(object) | Action::Approve(object) | Action::Nudge(object) => vec![may("patch", object)],
        Action::Delete(object) | Action::DeleteCrd(object) => vec![may("delete", object)],
        Action::SwitchStorage(edit) | Action::Revive(edit) | Action::Retire(edit) => vec![on_crd("patch", &edit.crd)],
        Action::Rewrite { crd, .. } => vec![on_objects("patch", crd)],
        Action::Prune(crd) => on_status(on_crd("patch", crd)),
        Action::Restore { crd, .. } => vec![on_objects("create", &crd.name)],
        Action::Resume(object) | Action::Rewind { subscription: object, .. } => on_status(may("patch", object)),
        Action::ApproveNext { subscription, .. } => vec![may_any("patch", "installplan", subscription)],
        Action::Resubscribe { subscription: object, .. } | Action::CreateGroup { group: object, .. } => {
            vec![may_create(object)]
        }
        Action::Grant { role, binding, role_manifest, .. } => {
            let grantable = call("expect_grantable").namespace(role).text(role_manifest);
            vec![may_create(role), may("get", binding), may_create(binding), grantable]
        }
    }
}

/// The call that stops the script if a premise no longer holds.
pub fn expecting(premise: &Premise) -> Call {
    match premise {
        Premise::Same(object) => call("expect_same").identity(object),
        Premise::Exists(object) => call("expect_present").object(object),
        Premise::CatalogReady(catalog) => call("expect_catalog").object(catalog),
        Premise::SchemasUnchanged { crd, generations } => call("expect_schemas").name(crd).words(generations),
        Premise::StoresNoneOf { crd, versions } => call("expect_storage_outside").name(crd).words(versions),
        Premise::Replaceable(crds) => {
            crds.iter().fold(call("expect_replaceable"), |call, crd| call.crd(crd).text(crd.generation.to_string()))
        }
        Premise::PlanIsCurrent { plan, subscription } => {
            call("expect_current_plan").object(plan).resource_and_name(subscription)
        }
        Premise::StillWants { subscription, csvs } => call("expect_wanted").identity(subscription).words(csvs),
    }
}

/// The call that succeeds if the Subscription has `csv` running.
pub fn recovered((subscription, csv): &(Target, Name)) -> Call {
    call("has_recovered").object(subscription).name(csv)
}

pub fn awaiting(goal: &Goal) -> Call {
    match goal {
        Goal::Installed { namespace, subscription, csv } => {
            let call = call("await_operator").name(namespace);
            match subscription {
                Some(subscription) => call.resource_and_name(subscription),
                None => call.text(""),
            }
            .optional(csv)
        }
        Goal::ExtensionInstalled(name) => call("await_extension").name(name),
        Goal::RolledOut(deployment) => call("await_rollout").object(deployment),
        Goal::Readable(crd) => call("await_objects").name(crd),
    }
}
