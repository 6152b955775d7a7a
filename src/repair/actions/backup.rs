//! Copies of whatever a fix will touch.

use super::objects::may;
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::{Call, call};
use crate::repair::instances::Instances;
use crate::repair::shell::Name;
use crate::repair::target::Target;
use crate::rules::Risk;

/// The files that a printed backup of a CRD writes.
pub struct CrdBackup {
    pub definition: String,
    pub objects: String,
}

pub fn may_on_objects(verb: &str, crd: &Target) -> Call {
    call("may_on_objects").text(verb).name(&crd.name)
}

pub fn save(oc: &str, what: &str, object: &Target, file: &str) -> Action {
    Action::new(ActionKind::Save, object, Risk::Safe, format!("Save {what}"))
        .printed(write_once(oc, &object.to_string(), file))
        .scripted(call("save_object").object(object))
        .needing([may("get", object)])
}

/// A CRD and all its objects, at `version` too if one is given. Without the CRD they could not be put back.
pub fn back_up(oc: &str, instances: &Instances, version: Option<&str>, files: &CrdBackup) -> Action {
    let crd = &instances.crd;
    Action::new(ActionKind::BackUp, crd, Risk::Safe, format!("Back up the CRD and {}", instances.phrase()))
        .printed(write_once(oc, &instances.listing(version), &files.objects))
        .scripted(call("back_up_objects").name(&crd.name).optional(&version.and_then(Name::known)))
        .needing([may_on_objects("list", crd)])
        .after(save(oc, "the CRD", crd, &files.definition))
}

/// A `get` that fails still prints an empty list. This way the file exists only if it is whole, so later commands
/// can test for it, and pasting the fix again does not overwrite it.
fn write_once(oc: &str, what: &str, file: &str) -> String {
    format!("{oc} get {what} -o yaml > doctor.tmp && mv -n doctor.tmp {file}")
}
