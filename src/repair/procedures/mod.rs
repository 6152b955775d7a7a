//! The shared procedures: which actions a repair takes, and in what order. `docs/fixes.md` describes them for admins.

mod backup;
mod edit;
mod grant;
mod migrate;
mod neighbours;
mod reinstall;
mod replace;
mod resolve;
mod restore_version;
mod retry;
mod successor;

use super::actions::{objects, olm, pending};
use super::draft::Draft;
use super::request::Repair;
use crate::model::Kind;
use crate::model::operator::{Operator, OperatorId};
use crate::rules::Risk;
pub use grant::worry_about;
use reinstall::Version;

pub fn apply(draft: &mut Draft, repair: &Repair) {
    match repair {
        Repair::Advice { title, command, risk, changes } => edit::advise(draft, title, command.clone(), *risk, changes),
        Repair::BackUp { crd } => backup::crd_by_name(draft, crd),
        Repair::DropStoredVersions { blockers, successor } => {
            replace::drop_stored_versions(draft, blockers, *successor)
        }
        Repair::MigrateStorage { crd } => migrate::storage(draft, crd, &[], None),
        Repair::RestoreVersion { crd, version } => restore_version::of(draft, crd, version),
        Repair::StopServing { crd, version } => migrate::stop_serving(draft, crd, version),
        Repair::RetryPlan(id) => on(draft, id, retry::plan),
        Repair::Reinstall(id) => on(draft, id, |draft, it| reinstall::operator(draft, it, Version::Wanted)),
        Repair::ReinstallOnChannel(id) => on(draft, id, |draft, it| reinstall::operator(draft, it, Version::Head)),
        Repair::Nudge(id) => on(draft, id, resolve::nudge),
        Repair::NudgeExtension(extension) => draft.add(olm::nudge_extension(draft.oc, extension)),
        Repair::RetryCsv(csv) => {
            draft.rest_on_same(csv);
            draft.add(olm::retry_csv(draft.oc, csv));
        }
        Repair::DiscardPlan(id) => on(draft, id, retry::discard_plan),
        Repair::ForgetOrigin(subscription) => resolve::forget_origin(draft, subscription),
        Repair::ReplaceDeployment { operator, deployment } => {
            on(draft, operator, |draft, it| successor::replace_deployment(draft, it, deployment));
        }
        Repair::CreateAccount(account) => draft.add(objects::create_account(draft.oc, account)),
        Repair::FinishRun { deleted, namespace, folder } => {
            let risk = if deleted.kind == Some(Kind::Crd) { Risk::Safe } else { Risk::Outage };
            draft.add(pending::finish_run(&draft.client.plugin(namespace.name.as_str()), deleted, folder, risk));
        }
        Repair::Approve(id) => on(draft, id, resolve::approve),
        Repair::Grant { denied, trusted } => grant::denied(draft, denied, *trusted),
        Repair::GrantInstaller { lacking } => grant::installer(draft, lacking),
        Repair::ShareServiceAccount { account, csv } => edit::share_account(draft, account, csv),
        Repair::CreateOperatorGroup { namespace, targets } => edit::create_group(draft, namespace, targets),
        Repair::AdoptOrphan { operator, csv } => on(draft, operator, |draft, it| reinstall::orphan(draft, it, csv)),
        Repair::RaiseMemory { operator, deployment, container, limit } => {
            on(draft, operator, |draft, it| edit::raise_memory(draft, it, deployment, container, limit));
        }
        Repair::Patch { title, object, patch, risk } => edit::patch(draft, title, object, patch, *risk),
        Repair::Delete { title, object } => edit::delete(draft, title, object),
    }
}

/// Calls a procedure with the operator, or with an empty one if only its name is known.
fn on(draft: &mut Draft, id: &OperatorId, procedure: impl FnOnce(&mut Draft, &Operator)) {
    let (operators, unseen) = (draft.operators, Operator { id: id.clone(), ..Operator::default() });
    let found = operators.binary_search_by(|operator| operator.id.cmp(id));
    procedure(draft, found.map_or(&unseen, |index| &operators[index]));
}
