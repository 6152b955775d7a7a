//! Back up: a copy of whatever a fix will touch.

use crate::repair::action::ActionKind;
use crate::repair::actions::backup::{CrdBackup, back_up, save};
use crate::repair::draft::Draft;
use crate::repair::instances::Instances;
use crate::repair::shell::Name;
use crate::repair::target::Target;

pub fn crd_by_name(draft: &mut Draft, name: &str) {
    crd(draft, &Instances::of(draft.view, name), None);
}

/// Saves a CRD and its objects, at `version` if one is given.
pub fn crd(draft: &mut Draft, instances: &Instances, version: Option<&str>) -> CrdBackup {
    let name = &instances.crd.name;
    let files = CrdBackup { definition: file(draft, &format!("crd-{name}")), objects: file(draft, &name.to_string()) };
    draft.add(back_up(draft.oc, instances, version, &files));
    files
}

/// Saves one object. Returns the file.
pub fn object(draft: &mut Draft, what: &str, object: &Target) -> String {
    let resource = Name::new(object.resource.as_str().split('.').next().unwrap_or_default(), "resource");
    let again = if draft.has(ActionKind::Save, object) { "-2" } else { "" };
    let file = file(draft, &format!("{resource}-{}{again}", object.name));
    draft.add(save(draft.oc, what, object, &file));
    file
}

/// With the day in its name, so that a file left by an older fix cannot pass for this one's backup.
fn file(draft: &Draft, stem: &str) -> String {
    let day = draft.view.now().map(|now| now.strftime("-%Y%m%d").to_string()).unwrap_or_default();
    format!("{stem}-backup{day}.yaml")
}
