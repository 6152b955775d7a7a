//! What keeps the new CSV from succeeding once its plan has run: its Deployments, its accounts and its install modes.

use super::proposal::{Proposal, Stage, advising};
use crate::diagnoses::groups::modes::sole_group;
use crate::diagnoses::prelude::*;

pub fn foresee<'a>(proposal: &Proposal<'_, 'a>) -> Vec<Problem<'a>> {
    let of_csv = |csv: &Csv| {
        let mut problems = selectors(proposal, csv);
        if !proposal.is_under_v1() {
            problems.extend(install_mode(proposal, csv));
            problems.extend(csv.declared_accounts().find_map(|account| newly_shipped(proposal, csv, account)));
            problems.extend(csv.undeclared_accounts().find_map(|account| unprovided(proposal, csv, account)));
        }
        problems
    };
    proposal.bundle.csvs().flat_map(of_csv).collect()
}

fn sight<'a>(proposal: &Proposal<'_, 'a>, rule: RuleId, csv: &Csv) -> Sighting<'a> {
    proposal.sight(rule, Stage::Csv, csv.name()).with(Fact::Csv, csv.name())
}

fn selectors<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv) -> Vec<Problem<'a>> {
    let changed = |NamedDeployment { name, spec }: &NamedDeployment| {
        let live = proposal.cx.find::<Deployment>(proposal.namespace(), name);
        if matches!(live, Presence::Unseen) && proposal.operator.deployments.is_empty() {
            proposal.cannot_judge(format!("the selector of Deployment {name}"));
        }
        let is_changed =
            matches!(live, Presence::Found(live) if live.is_whole() && live.spec.selector != spec.selector);
        is_changed
            .then(|| sight(proposal, rule::DEPLOYMENT_SELECTOR_IMMUTABLE, csv).with(Fact::Deployment, name).into())
    };
    csv.spec.install.spec.deployments.iter().filter_map(changed).collect()
}

fn install_mode<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv) -> Option<Problem<'a>> {
    let seen = sight(proposal, rule::INSTALL_MODE_UNSUPPORTED, csv);
    if csv.spec.install_modes.is_empty() {
        return None;
    }
    let Some(old) = proposal.cx.imagined_from().and_then(Bundle::csv) else {
        let Some(mode) = sole_group(proposal.cx, proposal.namespace()).and_then(OperatorGroup::install_mode) else {
            proposal.cannot_judge("the install mode that the OperatorGroup needs");
            return None;
        };
        return (!csv.supports(mode)).then(|| seen.with(Fact::Mode, mode).into());
    };
    let supported = old.spec.install_modes.iter().filter(|it| it.supported).map(|it| it.mode.as_str());
    let (kept, dropped): (Vec<_>, Vec<_>) = supported.partition(|mode| csv.supports(mode));
    let dropped = Some(words::list(dropped)).filter(|modes| !modes.is_empty())?;
    let seen = seen.with(Fact::Mode, &dropped).showing(proposal.source(), format!("no longer supports {dropped}"));
    let what = format!("it drops the install mode {dropped}");
    Some(match kept.is_empty() {
        true => proposal.fails(seen, &what, Assessment::default()),
        false => proposal.may_fail(seen, &what, "what a cluster's OperatorGroup targets", Assessment::default()),
    })
}

/// The plan then has two steps for the account, and both apply the bundle's copy, which does not add the new owner.
fn newly_shipped<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv, name: &str) -> Option<Problem<'a>> {
    let account = proposal
        .bundle
        .ships(Kind::ServiceAccount, name)
        .then(|| proposal.cx.get::<ServiceAccount>(proposal.namespace(), name))??;
    let owners: Vec<_> = account.metadata.owners(Kind::Csv.name()).map(|owner| owner.name.as_str()).collect();
    if owners.is_empty() || owners.contains(&csv.name()) {
        return None;
    }
    let seen = sight(proposal, rule::SERVICE_ACCOUNT_OWNED_BY_OTHER_CSV, csv).with(Fact::Account, name);
    let seen = seen
        .showing(account.reference(), format!("is owned by {}, and the bundle ships its own", words::list(&owners)));
    let later = advising(
        Risk::Safe,
        "Upgrade, and diagnose again: the new CSV must be added to the account's owners, which a script can do",
    );
    Some(proposal.fails(seen, &format!("it starts to ship the service account {name}, which another CSV owns"), later))
}

fn unprovided<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv, name: &str) -> Option<Problem<'a>> {
    let (cx, bundle) = (proposal.cx, &proposal.bundle);
    if !bundle.is_complete
        || bundle.ships(Kind::ServiceAccount, name)
        || !cx.is_missing::<ServiceAccount>(proposal.namespace(), name)
    {
        return None;
    }
    let seen = sight(proposal, rule::POD_CREATION_REFUSED, csv).with(Fact::Account, name);
    let seen = seen.showing(
        proposal.source(),
        format!("runs a pod as {name}, and neither ships that account nor asks for rights for it"),
    );
    let mut found = advising(
        Risk::Privilege,
        format!("Have the vendor ship the service account {name}, or create it with its rights"),
    );
    found.explain("The API server creates no pod whose service account does not exist.");
    Some(proposal.fails(seen, &format!("its pod needs the service account {name}, which nothing creates"), found))
}
