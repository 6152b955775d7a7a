//! Deleting a CRD, and restoring its objects once it is back.

use serde_json::json;

use super::backup::{CrdBackup, may_on_objects};
use super::objects::may;
use super::storage::{STORAGE_VERSION, with_storage_version};
use crate::model::objects::group_of_crd;
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::call;
use crate::repair::instances::Instances;
use crate::repair::shell::{Name, until_it_succeeds};
use crate::repair::target::Target;
use crate::rules::Risk;

/// `may_delete` is false where nothing but a log line, which anyone can forge, asks for it.
pub fn delete_crd(oc: &str, instances: &Instances, backup: &CrdBackup, may_delete: bool) -> Action {
    let crd = &instances.crd;
    let title = format!("Delete the CRD {}, and with it {}", crd.name.as_str(), instances.phrase());
    let action = match may_delete {
        true => Action::new(ActionKind::DeleteCrd, crd, Risk::DataLoss, title)
            .changing(oc, &format!("delete {crd}"), call("delete_crd").crd(crd).text(crd.generation.to_string()))
            .only_if(&format!("test -s {} && find {} -mmin -15 | grep .", backup.definition, backup.objects))
            .needing([may("delete", crd)])
            .shows("\"deleted\"; nothing happens unless the backup is less than 15 minutes old"),
        false => Action::by_hand(
            Risk::DataLoss,
            format!("{title}, only if its vendor agrees: OLM's own status does not name it"),
        ),
    };
    action.undone_by("only the objects come back, from the backup")
}

pub fn await_crd(oc: &str, crd: &Target) -> Action {
    Action::new(ActionKind::AwaitCrd, crd, Risk::Safe, format!("Wait for {} to be recreated", crd.name.as_str()))
        .printed(until_it_succeeds(&format!("{oc} wait --for=condition=Established crd/{}", crd.name)))
        .scripted(call("await_crd").crd(crd))
        .shows("condition met")
}

pub fn restore(oc: &str, instances: &Instances, backup: &CrdBackup) -> Action {
    let (crd, file) = (&instances.crd, &backup.objects);
    let api_version = format!("{}/{STORAGE_VERSION}", Name::new(group_of_crd(crd.name.as_str()), "group").as_str());
    let patch = json!({"apiVersion": api_version, "metadata": {"uid": null, "resourceVersion": null}});
    let patch = with_storage_version(oc, &patch, crd);
    let unless_empty = if instances.seen == 0 { format!("! grep -q uid: {file} || ") } else { String::new() };
    let title = format!("Restore the backup of {} at the version that the new CRD stores", crd.name.as_str());
    Action::new(ActionKind::Restore, crd, Risk::DataLoss, title)
        .printed(format!(
            "{unless_empty}{oc} patch --local -f {file} --type=merge -p {patch} -o json | {oc} create -f -"
        ))
        .scripted(call("restore_objects").crd(crd).text(instances.seen.to_string()))
        .needing([may_on_objects("create", crd)])
        .shows("\"created\" for each object; an error or a warning names a field that does not fit")
}
