//! Clears the way for a CRD that drops stored versions. When the storage version itself goes, this moves the objects
//! off it, and as the last resort deletes the CRD and restores them.

use super::{backup, migrate, neighbours};
use crate::model::Depth;
use crate::model::objects::{Crd, Resource};
use crate::repair::action::Action;
use crate::repair::actions::{replace, storage};
use crate::repair::draft::{Draft, Route};
use crate::repair::gitops::Manager;
use crate::repair::guards::{Goal, Premise};
use crate::repair::instances::{Instances, Loss};
use crate::repair::request::{Blocker, Successor};
use crate::repair::shell::Name;
use crate::rules::Risk;
use crate::words;

pub fn drop_stored_versions(draft: &mut Draft, blockers: &[Blocker], successor: Successor) {
    let mut doomed = Vec::new();
    for blocker in blockers {
        let instances = Instances::of(draft.view, &blocker.crd);
        let loses_storage = |live: &Crd| blocker.versions.iter().any(|it| Some(&**it) == live.storage_version());
        match instances.definition {
            None if blocker.documented.is_some() => {
                // In the case that the vendor describes, the CRD has no other version to migrate to.
                let versions = words::list(&blocker.versions);
                let title = format!(
                    "Read the storage version. Go on only if it is {versions}; any other needs a migration and no deletion"
                );
                draft.add(Action::look(title, storage::read_storage_version(draft.oc, &instances.crd)));
                doomed.push((instances, blocker));
            }
            Some(live) if loses_storage(live) => {
                if !blocker.next.as_ref().is_some_and(|next| move_off_storage(draft, &instances, live, next)) {
                    doomed.push((instances, blocker));
                }
            }
            _ => migrate::storage(draft, &blocker.crd, &blocker.versions, blocker.next.as_ref()),
        }
    }
    match successor {
        _ if doomed.is_empty() => {}
        Successor::Comes => delete_and_restore(draft, &doomed),
        Successor::Waits => {
            let crds = words::list(doomed.iter().map(|(_, blocker)| &blocker.crd));
            let title = format!(
                "Get a release in between that has both versions of {crds}. Without one, the upgrade takes deleting \
                 the CRD and restoring its objects, which a diagnosis offers once it has failed"
            );
            draft.add(Action::by_hand(Risk::DataLoss, title));
        }
    }
}

/// Makes a version of the bundle's CRD the live storage version and migrates to it, if the schemas allow that.
fn move_off_storage(draft: &mut Draft, instances: &Instances, live: &Crd, next: &Crd) -> bool {
    let shared = next.spec.versions.iter().map(|it| it.name.as_str()).filter(|it| live.version(it).is_some());
    let version = shared.min_by_key(|it| Some(*it) != next.storage_version()).or(next.storage_version());
    let Some(version) = version else { return false };
    let loss = match live.version(version) {
        Some(_) => instances.loss_at(version),
        // The webhook that is running has never heard of the version.
        None if live.converts_by_webhook() => return false,
        None => Loss::between(live, next, version),
    };
    if loss.risk() != Risk::Safe && live.version(version).is_none() && draft.route != Route::KeepCrd {
        draft.other_routes.insert(Route::KeepCrd);
        return false;
    }
    migrate::prepare(draft, instances, live, &loss, 1);
    draft.pause_gitops(&instances.crd, "take the new release's CRD");
    draft.add(storage::switch_storage(draft.oc, live, &Name::new(version, "version")));
    draft.note("Changing the storage version by hand follows Kubernetes' documentation, not the vendor's.");
    migrate::rewrite(draft, instances, Some(version), &loss, &None);
    migrate::move_field_owners(draft, instances, migrate::outgoing_versions(live, Some(next), version), Some(version));
    draft.add(storage::prune(draft.oc, &instances.crd, Some(version)));
    true
}

fn delete_and_restore(draft: &mut Draft, doomed: &[(Instances, &Blocker)]) {
    let backups: Vec<_> = doomed.iter().map(|(instances, _)| backup::crd(draft, instances, None)).collect();
    let definitions: Vec<_> = doomed.iter().filter_map(|(instances, _)| instances.definition).collect();
    draft.rest_on(Premise::Replaceable(doomed.iter().map(|(instances, _)| instances.crd.clone()).collect()));
    for ((instances, blocker), backup) in doomed.iter().zip(&backups) {
        instances.definition.iter().for_each(|live| warn_of_deletion(draft, live, &definitions));
        draft.pause_gitops(&instances.crd, "remove it or take the new release's CRD");
        draft.add(replace::delete_crd(draft.oc, instances, backup, blocker.may_delete()));
        draft
            .closing
            .extend([replace::await_crd(draft.oc, &instances.crd), replace::restore(draft.oc, instances, backup)]);
        draft.aim_at(Goal::Readable(instances.crd.name.clone()));
    }
    draft.note(
        "The version that is dropped is the storage version, so there is nothing to migrate to. Deleting the CRD \
         is the last resort: it deletes its objects and whatever they own, so no running workload may depend on \
         them. Restored objects have new UIDs and no status, and their fields may not fit the new version.",
    );
    let documented: Option<Vec<_>> = doomed.iter().map(|(_, blocker)| blocker.documented.as_ref()).collect();
    documented.into_iter().flatten().for_each(|sentence| draft.note(sentence));
}

fn warn_of_deletion(draft: &mut Draft, live: &Crd, doomed: &[&Crd]) {
    let (objects, kind) = (draft.view.instances(live, Depth::All), &live.spec.names.kind);
    let held = words::list(objects.iter().filter(|it| !it.metadata.finalizers.is_empty()).map(|it| it.name()));
    if !held.is_empty() {
        let why = "deleting the CRD runs them, or hangs on them";
        let title = format!("Find out from the vendor what the finalizers of {kind} {held} would tear down: {why}");
        draft.add(Action::by_hand(Risk::DataLoss, title));
    }
    let users = words::list(neighbours::users_of_crd(draft, live));
    if !users.is_empty() {
        draft.add(Action::by_hand(
            Risk::Outage,
            format!("Agree the deletion with whoever runs {users}, which uses {kind} too"),
        ));
    }
    let is_doomed = |kind: &str| doomed.iter().any(|crd| crd.spec.names.kind == kind);
    if objects.iter().flat_map(|it| &it.metadata.owner_references).any(|owner| is_doomed(&owner.kind)) {
        let why = "their owners get new UIDs, so they would be deleted as soon as they are restored";
        draft.add(Action::by_hand(
            Risk::DataLoss,
            format!("Remove ownerReferences from the backed-up {kind} objects: {why}"),
        ));
    }
    if let Some(manager) = objects.iter().find_map(|it| Manager::of(&it.metadata)) {
        draft.note(format!("{manager} manages {kind} objects: change their apiVersion at the source too."));
    }
}
