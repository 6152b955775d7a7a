//! Changing a CRD's versions, and moving its objects between them.

use serde_json::{Value, json};

use super::backup::may_on_objects;
use super::objects::{self, may, may_patch_status};
use crate::model::objects::{Crd, REVIVED_SCHEMA_TITLE, group_of_crd};
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::call;
use crate::repair::instances::{Instances, Loss};
use crate::repair::shell::{Name, quote};
use crate::repair::target::Target;
use crate::rules::Risk;
use crate::words;

/// Stands in JSON for the storage version at the time when a command runs. No valid name has a space.
pub const STORAGE_VERSION: &str = "the storage version";

/// The file that a printed rewrite leaves if it succeeds, and without which no version is dropped.
fn proof_of_rewrite(crd: &Target) -> String {
    format!("{}.rewritten", crd.name)
}

pub fn read_storage_version(oc: &str, crd: &Target) -> String {
    format!("{oc} get {crd} -o jsonpath='{{.spec.versions[?(@.storage==true)].name}}'")
}

/// Quotes a patch so that the shell fills in [`STORAGE_VERSION`].
pub fn with_storage_version(oc: &str, patch: &Value, crd: &Target) -> String {
    let parts: Vec<_> = patch.to_string().split(STORAGE_VERSION).map(quote).collect();
    parts.join(&format!("\"$({})\"", read_storage_version(oc, crd)))
}

/// An empty patch makes the server store an object again, and cannot conflict with other writers.
/// `at` is a version that the fix has just added; `revived` is one that `storedVersions` does not list.
pub fn rewrite(oc: &str, instances: &Instances, at: Option<&str>, loss: &Loss, revived: &Option<Name>) -> Action {
    let crd = &instances.crd;
    // Listing into a file keeps the status of a list that fails halfway, and `patch` refuses an empty list.
    let patch = format!("{oc} patch -f doctor.tmp --type=merge -p '{{}}'");
    let patch = if instances.seen == 0 { format!("{{ ! grep -q '\"uid\"' doctor.tmp || {patch}; }}") } else { patch };
    let list = format!("{oc} get {} -o json > doctor.tmp", instances.listing(at));
    let warning = match loss {
        Loss::None => String::new(),
        Loss::Fields(fields) => format!("; this drops {}", words::list(fields)),
        Loss::Unknown => "; this drops any field that its schema lacks, which could not be checked".to_owned(),
    };
    let title = format!("Rewrite {} at the storage version{warning}", instances.phrase());
    let action = Action::new(ActionKind::Rewrite, crd, loss.risk(), title)
        .printed(format!("{list} && {patch} && mv doctor.tmp {}", proof_of_rewrite(crd)))
        .scripted(call("rewrite_objects").name(&crd.name).optional(revived))
        .needing([may_on_objects("patch", crd)])
        .shows("no error; if there is one, run it again");
    if loss.risk() == Risk::Safe { action } else { action.scripted(call("name_altered_objects").name(&crd.name)) }
}

/// Points the objects' `managedFields` away from versions that are to go. Who owns which field stays as it was.
pub fn move_field_owners(oc: &str, instances: &Instances, from: &[Name], to: Option<&str>) -> Action {
    let (crd, group) = (&instances.crd, Name::new(group_of_crd(instances.crd.name.as_str()), "group"));
    let named = from.iter().map(|version| format!(" \"{}/{}\"", group.as_str(), version.as_str()));
    let entries = format!(
        "{{{{range $o := .items}}}}{{{{range $i, $f := .metadata.managedFields}}}}{{{{if eq .apiVersion{}}}}}\
         {{{{println $i $o.apiVersion $o.metadata.name (or $o.metadata.namespace \"default\")}}}}{{{{end}}}}{{{{end}}}}{{{{end}}}}",
        String::from_iter(named)
    );
    let patch = r#"'[{"op":"replace","path":"/metadata/managedFields/'"$i"'/apiVersion","value":"'"$version"'"}]'"#;
    let title = format!("Take {} out of their managedFields, or server-side apply will fail", words::list(from));
    Action::new(ActionKind::MoveFieldOwners, crd, Risk::Safe, title)
        .printed(format!(
            "{oc} get {} -o go-template={} | while read -r i version name namespace; do \
             {oc} patch {} \"$name\" -n \"$namespace\" --type=json -p {patch}; done",
            instances.listing(to),
            quote(&entries),
            instances.resource(to),
        ))
        .scripted(call("move_field_owners").name(&crd.name).words(from))
        .needing([may_on_objects("patch", crd)])
}

pub fn prune(oc: &str, crd: &Target, storage: Option<&str>) -> Action {
    let storage = storage.map(|version| Name::new(version, "version"));
    let storage = storage.as_ref().map_or(STORAGE_VERSION, Name::as_str);
    let patch = with_storage_version(oc, &json!({"status": {"storedVersions": [storage]}}), crd);
    let name = crd.name.as_str();
    let title =
        format!("Prune storedVersions of {name} to {storage}; this refuses to run unless the rewrite succeeded");
    Action::new(ActionKind::Prune, crd, Risk::Safe, title)
        .printed(format!("{oc} patch {crd} --subresource=status --type=merge -p {patch}"))
        .only_if(&format!("rm {}", proof_of_rewrite(crd)))
        .scripted(call("prune_stored_versions").name(&crd.name))
        .needing(may_patch_status(crd))
}

/// A version that the CRD lacks starts as a copy of the storage version, so that no field is lost on the way.
pub fn switch_storage(oc: &str, live: &Crd, version: &Name) -> Action {
    let (crd, versions, to) = (Target::of(live), &live.spec.versions, version.as_str());
    let old = format!("/spec/versions/{}", versions.iter().position(|it| it.storage).unwrap_or_default());
    let existing = versions.iter().position(|it| it.name == to);
    let new = format!("/spec/versions/{}", existing.unwrap_or(versions.len()));
    let test = |path: String, value: Value| json!({"op": "test", "path": path, "value": value});
    let set = |path: String, value: Value| json!({"op": "replace", "path": path, "value": value});
    let mut patch = vec![test(format!("{old}/storage"), true.into())];
    patch.extend(match existing {
        Some(_) => [test(format!("{new}/name"), to.into()), set(format!("{new}/storage"), true.into())],
        None => [json!({"op": "copy", "from": old, "path": new}), set(format!("{new}/name"), to.into())],
    });
    if !live.version(to).or(versions.iter().find(|it| it.storage)).is_some_and(|it| it.served) {
        patch.push(set(format!("{new}/served"), true.into()));
    }
    patch.push(set(format!("{old}/storage"), false.into()));
    let title = format!("Make {to} the storage version of {}", crd.name.as_str());
    let action = edit_version(
        oc,
        Action::new(ActionKind::SwitchStorage, &crd, Risk::Safe, title),
        "switch_storage",
        &crd,
        version,
        &patch.into(),
    );
    // Every API server must have seen the change, or a rewrite would store the old version again.
    Action { command: action.command.map(|command| command + " && sleep 10"), ..action }
}

pub fn stop_serving(oc: &str, live: &Crd, version: &str) -> Option<Action> {
    let (crd, path) =
        (Target::of(live), format!("/spec/versions/{}", live.spec.versions.iter().position(|it| it.name == version)?));
    let patch = json!([
        {"op": "test", "path": format!("{path}/name"), "value": Name::known(version)?.as_str()},
        {"op": "replace", "path": format!("{path}/served"), "value": false},
    ]);
    let title = format!("Stop serving {version} until the upgrade serves it again; its clients fail meanwhile");
    Some(objects::patch(
        oc,
        &title,
        &crd,
        &format!("patch {crd} --type=json -p {}", quote(&patch.to_string())),
        Risk::Outage,
    ))
}

/// The old schema is gone, so the version gets one that keeps every field, and the backup holds them all.
/// It goes first in the list, where its index is known even if the CRD is not in view.
pub fn revive(oc: &str, crd: &Target, version: &Name) -> Action {
    let root = json!({"type": "object", "title": REVIVED_SCHEMA_TITLE, "x-kubernetes-preserve-unknown-fields": true});
    let schema = json!({"openAPIV3Schema": root});
    let entry = json!({"name": version.as_str(), "served": true, "storage": false, "schema": schema});
    let patch = json!([{"op": "add", "path": "/spec/versions/0", "value": entry}]);
    let title = format!("Put {} back into the CRD for a while", version.as_str());
    edit_version(oc, Action::new(ActionKind::Revive, crd, Risk::Safe, title), "revive_version", crd, version, &patch)
}

pub fn retire(oc: &str, crd: &Target, version: &Name) -> Action {
    let patch = json!([
        {"op": "test", "path": "/spec/versions/0/name", "value": version.as_str()},
        {"op": "remove", "path": "/spec/versions/0"},
    ]);
    let title = format!("Take {} out again; this refuses to run unless the rewrite succeeded", version.as_str());
    edit_version(oc, Action::new(ActionKind::Retire, crd, Risk::Safe, title), "retire_version", crd, version, &patch)
        .only_if(&format!("rm {}", proof_of_rewrite(crd)))
}

fn edit_version(oc: &str, action: Action, guard: &'static str, crd: &Target, version: &Name, patch: &Value) -> Action {
    let change = format!("patch {crd} --type=json -p {}", quote(&patch.to_string()));
    action.changing(oc, &change, call(guard).name(&crd.name).name(version)).needing([may("patch", crd)])
}
