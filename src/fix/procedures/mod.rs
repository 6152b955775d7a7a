//! The shared procedures, each written once. `docs/fixes.md` describes them for admins.

mod backup;
mod edit;
mod grant;
mod migrate;
mod reinstall;
mod replace;
mod retry;
mod revive;

use reinstall::Version;

use super::{Draft, Repair};

impl Draft<'_> {
    pub(super) fn repair(&mut self, repair: &Repair) {
        match repair {
            Repair::Advice { title, command, risk } => self.advise(title, command.as_deref(), *risk),
            Repair::DropStoredVersions { blockers, successor } => self.drop_stored_versions(blockers, successor),
            Repair::MigrateStorage { crd } => self.migrate_storage(crd, &[]),
            Repair::RestoreVersion { crd, version } => self.revive_version(crd, version),
            Repair::RetryPlan(id) => self.with_operator(id, Self::retry),
            Repair::Reinstall(id) => self.with_operator(id, |draft, it| draft.reinstall(it, Version::Wanted)),
            Repair::ReinstallOnChannel(id) => self.with_operator(id, |draft, it| draft.reinstall(it, Version::Head)),
            Repair::Nudge(id) => self.with_operator(id, Self::nudge),
            Repair::Approve(id) => self.with_operator(id, Self::approve),
            Repair::Grant { denied, trusted } => self.grant(denied, *trusted),
            Repair::ShareServiceAccount { operator, account, csv } => self.share_account(operator, account, csv),
            Repair::CreateOperatorGroup { namespace, targets } => self.create_group(namespace, targets),
            Repair::AdoptOrphan { operator, csv } => self.with_operator(operator, |draft, it| draft.adopt(it, csv)),
            Repair::RaiseMemory { operator, deployment, container, limit } => {
                self.with_operator(operator, |draft, it| draft.raise_memory(it, deployment, container, limit));
            }
            Repair::Patch { title, resource, object, patch, risk } => {
                self.patch(title, &self.subject(resource, object), patch, *risk);
            }
            Repair::Delete { title, resource, object, risk } => {
                self.delete(title, &self.subject(resource, object), *risk);
            }
        }
    }
}

/// Up to five names, and how many more there are.
fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(5).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > 5 { format!("{shown} and {} more", names.len() - 5) } else { shown }
}
