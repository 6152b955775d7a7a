//! Changes to single objects, and the checks that the user may make them.

use serde_json::Value;

use crate::model::Kind;
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::{Call, call};
use crate::repair::shell::quote;
use crate::repair::target::Target;
use crate::rules::Risk;

pub fn may(verb: &str, object: &Target) -> Call {
    call("may").text(verb).object(object)
}

pub fn may_create(object: &Target) -> Call {
    call("may").text("create").name(&object.resource).namespace(object)
}

pub fn may_patch_status(object: &Target) -> [Call; 2] {
    [call("expect_subresource_flag"), may("patch", object).text("status")]
}

/// The client's arguments for a JSON merge patch.
pub fn merging(patch: &Value) -> String {
    format!("--type=merge -p {}", quote(&patch.to_string()))
}

/// `change` is the client's arguments. Repeating it must do no harm.
pub fn patch(oc: &str, title: &str, object: &Target, change: &str, risk: Risk) -> Action {
    Action::new(ActionKind::Patch, object, risk, title)
        .changing(oc, change, call("change_object").object(object))
        .needing([may("patch", object)])
}

pub fn merge(oc: &str, title: &str, object: &Target, fields: &Value, risk: Risk) -> Action {
    patch(oc, title, object, &format!("patch {object} {}", merging(fields)), risk)
}

/// Whatever is bound to its name gives it rights at once.
pub fn create_account(oc: &str, account: &Target) -> Action {
    Action::new(ActionKind::Create, account, Risk::Privilege, format!("Create the {}", account.phrase()))
        .changing(oc, &format!("create {account}"), call("create_object").object(account))
        .needing([may_create(account)])
        .undone_by(format!("`{oc} delete {account}`"))
}

/// What deleting an object costs follows from its kind.
pub fn risk_of_deleting(object: &Target) -> Risk {
    match object.kind {
        // OLM makes these again.
        Some(Kind::InstallPlan | Kind::Job) => Risk::Safe,
        Some(Kind::Subscription | Kind::Csv | Kind::OperatorGroup | Kind::Deployment) => Risk::Outage,
        _ => Risk::DataLoss,
    }
}

/// `saved` is a file without which the printed command does nothing.
pub fn delete(oc: &str, title: &str, object: &Target, saved: Option<&str>) -> Action {
    let action = Action::new(ActionKind::Delete, object, risk_of_deleting(object), title)
        .changing(oc, &format!("delete {object} --ignore-not-found"), call("delete_object").identity(object))
        .needing([may("delete", object)]);
    saved.iter().fold(action, |action, file| action.only_if(&format!("test -s {file}")))
}
