//! Migrate storage: rewrite every object at the storage version, and only then prune `storedVersions`.

use super::backup;
use crate::model::objects::{Crd, Resource};
use crate::repair::action::Action;
use crate::repair::actions::storage::{self, read_storage_version};
use crate::repair::draft::Draft;
use crate::repair::guards::{Goal, Premise};
use crate::repair::instances::{Instances, Loss};
use crate::repair::shell::Name;
use crate::rules::Risk;
use crate::words;

/// `dropped` are the versions that must go, for when the CRD is not in view.
pub fn storage(draft: &mut Draft, crd: &str, dropped: &[String]) {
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
