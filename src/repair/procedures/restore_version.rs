//! Restore a version: make objects readable again that are stored in a version which their CRD no longer has.

use super::{backup, migrate, neighbours};
use crate::repair::action::Action;
use crate::repair::actions::storage;
use crate::repair::draft::Draft;
use crate::repair::instances::{Instances, Loss};
use crate::repair::shell::{Name, until_it_succeeds};
use crate::words;

pub fn of(draft: &mut Draft, crd: &str, version: &str) {
    let (instances, version) = (Instances::of(draft.view, crd), Name::new(version, "version"));
    let crd = &instances.crd;
    draft.rest_on_same(crd);
    let others = instances.definition.map(|live| neighbours::users_of_crd(draft, live)).unwrap_or_default();
    if !others.is_empty() {
        draft.note(format!("The CRD is also used by {}.", words::list(others)));
    }
    backup::object(draft, "the CRD", crd);
    draft.pause_gitops(crd, "change nothing");
    draft.add(storage::revive(draft.oc, crd, &version));
    let list = format!("{} get {}", draft.oc, instances.listing(Some(version.as_str())));
    draft.add(Action::look("Wait until the objects can be listed", until_it_succeeds(&list)));
    backup::crd(draft, &instances, Some(version.as_str()));
    let readable = instances.definition.and_then(|live| live.readable_version());
    migrate::rewrite(draft, &instances, readable, &Loss::Unknown, &Some(version.clone()));
    migrate::move_field_owners(draft, &instances, [version.as_str()].into_iter(), readable);
    draft.add(storage::retire(draft.oc, crd, &version));
    draft.note("The objects are not lost: they are still stored, and only cannot be decoded. Do not delete the CRD.");
}
