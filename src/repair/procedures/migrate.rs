//! Migrate storage: rewrite every object at the storage version, and only then prune `storedVersions`.

use super::{backup, neighbours};
use crate::model::objects::{Crd, Resource};
use crate::repair::action::Action;
use crate::repair::actions::storage::{self, read_storage_version};
use crate::repair::draft::Draft;
use crate::repair::guards::{Goal, Premise};
use crate::repair::instances::{Instances, Loss};
use crate::repair::shell::Name;
use crate::repair::target::Target;
use crate::rules::Risk;
use crate::words;

/// `dropped` are the versions that must go, for when the CRD is not in view. `next` is the CRD that is to replace it.
pub fn storage(draft: &mut Draft, crd: &str, dropped: &[String], next: Option<&Crd>) {
    let instances = Instances::of(draft.view, crd);
    let Some((live, version)) = instances.definition.and_then(|live| Some((live, live.storage_version()?))) else {
        return unseen(draft, &instances, dropped);
    };
    let loss = match (instances.loss_at(version), live.readable_version()) {
        // A storage version that is not served is written through another, whose schema applies too.
        (Loss::None, Some(served)) => instances.loss_at(served),
        (loss, _) => loss,
    };
    prepare(draft, &instances, live, &loss, 0);
    rewrite(draft, &instances, None, &loss, &None);
    move_field_owners(draft, &instances, outgoing_versions(live, next, version), None);
    draft.add(storage::prune(draft.oc, &instances.crd, Some(version)));
}

fn unseen(draft: &mut Draft, instances: &Instances, dropped: &[String]) {
    let versions: Vec<_> = dropped.iter().filter_map(|it| Name::known(it)).collect();
    if !versions.is_empty() {
        let names = words::list(&versions);
        let title =
            format!("Read the storage version. If it is {names}, stop: first install a release that has both versions");
        draft.add(Action::look(title, read_storage_version(draft.oc, &instances.crd)));
        draft.rest_on(Premise::StoresNoneOf { crd: instances.crd.name.clone(), versions });
    }
    backup::crd(draft, instances, None);
    rewrite(draft, instances, None, &Loss::Unknown, &None);
    move_field_owners(draft, instances, dropped.iter().map(String::as_str), None);
    draft.add(storage::prune(draft.oc, &instances.crd, None));
}

/// Rests the fix on the schemas that were compared, and backs up. `own_changes` is how many times the fix itself
/// changes the CRD's spec.
pub fn prepare(draft: &mut Draft, instances: &Instances, live: &Crd, loss: &Loss, own_changes: i64) {
    draft.rest_on_same(&instances.crd);
    let first = live.metadata.generation;
    if first > 0 {
        let generations = (first..=first.saturating_add(own_changes)).collect();
        draft.rest_on(Premise::SchemasUnchanged { crd: instances.crd.name.clone(), generations });
    }
    let users = neighbours::users_of_crd(draft, live);
    if !users.is_empty() {
        draft.note(format!(
            "{} is used by {} too, which must not need the old version.",
            live.name(),
            words::list(users)
        ));
    }
    // Fields that a rewrite would drop show only at the version that has them.
    let oldest = live.status.stored_versions.first().and_then(|name| live.version(name));
    let oldest = oldest.filter(|_| matches!(loss, Loss::Fields(_)));
    if let Some(hidden) = oldest.filter(|version| !version.served) {
        let (version, crd) = (&hidden.name, live.name());
        let why = "only then can a backup hold the fields that are dropped";
        draft.add(Action::by_hand(Risk::Safe, format!("Serve {version} of {crd} again and diagnose anew: {why}")));
    }
    backup::crd(draft, instances, oldest.map(|version| version.name.as_str()));
}

pub fn rewrite(draft: &mut Draft, instances: &Instances, at: Option<&str>, loss: &Loss, revived: &Option<Name>) {
    draft.add(storage::rewrite(draft.oc, instances, at, loss, revived));
    draft.aim_at(Goal::Readable(instances.crd.name.clone()));
}

/// The versions that the next CRD lacks or, where that is not known, those that are stored beside `kept`.
pub fn outgoing_versions<'c>(live: &'c Crd, next: Option<&'c Crd>, kept: &'c str) -> impl Iterator<Item = &'c str> {
    let is_stored = |name: &str| live.status.stored_versions.iter().any(|stored| stored == name);
    let names = live.spec.versions.iter().map(|version| version.name.as_str());
    names.filter(move |name| *name != kept && next.map_or(is_stored(name), |next| next.version(name).is_none()))
}

pub fn move_field_owners<'v>(
    draft: &mut Draft,
    instances: &Instances,
    from: impl Iterator<Item = &'v str>,
    to: Option<&str>,
) {
    let versions: Vec<_> = from.filter_map(Name::known).collect();
    if !versions.is_empty() {
        draft.add(storage::move_field_owners(draft.oc, instances, &versions, to));
        draft.aim_at(Goal::Appliable { crd: instances.crd.name.clone(), versions });
    }
}

pub fn stop_serving(draft: &mut Draft, crd: &str, version: &str) {
    let Some(live) = draft.view.crd(crd) else { return };
    let target = Target::of(live);
    draft.rest_on_same(&target);
    backup::object(draft, "the CRD", &target);
    draft.pause_gitops(&target, "change nothing");
    storage::stop_serving(draft.oc, live, version).into_iter().for_each(|action| draft.add(action));
}
