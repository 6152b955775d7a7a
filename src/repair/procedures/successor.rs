//! A step that stops a running operator is taken only if what replaces it can run.

use super::edit;
use crate::model::Kind;
use crate::model::objects::{Resource, ServiceAccount};
use crate::model::operator::Operator;
use crate::repair::action::Action;
use crate::repair::draft::Draft;
use crate::repair::guards::Premise;
use crate::repair::shell::Name;
use crate::repair::target::Target;
use crate::rules::Risk;

pub fn replace_deployment(draft: &mut Draft, operator: &Operator, deployment: &Target) {
    expect_accounts(draft, operator, false);
    match operator.wanted_csv() {
        Some(csv) => draft.rest_on(Premise::Startable { csv: Target::of(csv), deployment: deployment.name.clone() }),
        None => draft.note("The new release's pod is nowhere in the cluster, so whether it can start was not checked."),
    }
    let doubt = if operator.wanted_csv().is_none() { ". If its pod cannot start, the operator stays down" } else { "" };
    let title = format!("Delete {} only; OLM recreates it from the new release{doubt}", deployment.phrase());
    edit::delete(draft, &title, deployment);
}

/// For a reinstall, whose new plan creates the accounts that the old one did, and no others.
pub fn expect_installable(draft: &mut Draft, operator: &Operator, csv: &str) {
    if operator.running_csv().is_none() {
        return;
    }
    expect_accounts(draft, operator, true);
    let Some(subscription) = operator.subscription() else { return };
    let offer = draft.view.offers(subscription).into_iter().find(|offer| offer.serves(subscription));
    let entries = offer.and_then(|offer| offer.channel(&subscription.spec.channel)).map_or(&[][..], |it| &it.entries);
    if !entries.is_empty() && entries.iter().all(|entry| entry.name != csv) {
        let title =
            format!("Find a channel or catalog that has {csv}: this one does not, so nothing would be installed");
        draft.add(Action::by_hand(Risk::Upgrade, title));
    }
}

fn expect_accounts(draft: &mut Draft, operator: &Operator, plan_runs_again: bool) {
    let Some(csv) = operator.wanted_csv() else { return };
    let steps = operator.plan.into_iter().flat_map(|plan| &plan.status.plan).map(|step| &step.resource);
    let shipped: Vec<_> =
        steps.filter(|it| it.kind == Kind::ServiceAccount.name()).map(|it| it.name.as_str()).collect();
    for account in csv.undeclared_accounts().filter(|name| !(plan_runs_again && shipped.contains(name))) {
        let is_missing = draft.view.is_missing::<ServiceAccount>(csv.namespace(), account);
        if is_missing || (operator.plan.is_some() && is_doomed(draft, csv.namespace(), account, &shipped)) {
            let account = Name::new(account, "account");
            draft.note(format!(
                "The new pod could not start either: it runs as the service account {}, which the release does not create.",
                account.as_str()
            ));
            let title = format!(
                "Have the vendor ship the service account {0}, or create {0} with its rights",
                account.as_str()
            );
            draft.add(Action::by_hand(Risk::Privilege, title));
        }
    }
}

/// Whether the account is not there, or goes with the old CSV that owns it, and the plan does not bring it.
fn is_doomed(draft: &Draft, namespace: &str, account: &str, shipped: &[&str]) -> bool {
    let live = draft.view.get::<ServiceAccount>(namespace, account);
    // Any list of a namespace's accounts has this one.
    let sees_others = draft.view.get::<ServiceAccount>(namespace, "default").is_some();
    !shipped.contains(&account) && live.map_or(sees_others, |it| it.metadata.owners(Kind::Csv.name()).next().is_some())
}
