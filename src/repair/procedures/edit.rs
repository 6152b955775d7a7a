//! Changes to single objects, which give way to a GitOps tool that would revert them.

use serde_json::{Value, json};

use super::backup;
use crate::model::Kind;
use crate::model::objects::Deployment;
use crate::model::operator::Operator;
use crate::repair::action::Action;
use crate::repair::actions::{objects, olm};
use crate::repair::draft::Draft;
use crate::repair::guards::Goal;
use crate::repair::shell::{Name, quote};
use crate::repair::target::Target;
use crate::rules::Risk;

pub fn advise(draft: &mut Draft, title: &str, command: Option<String>, risk: Risk, changes: &[Target]) {
    if !changes.iter().any(|object| draft.defer_to_gitops(object, title, risk)) {
        draft.add(Action::advice(risk, title, command));
    }
}

pub fn patch(draft: &mut Draft, title: &str, object: &Target, patch: &Value, risk: Risk) {
    if draft.defer_to_gitops(object, &format!("{title}, by merging in `{patch}`"), risk) {
        return;
    }
    draft.rest_on_same(object);
    let saved = backup::object(draft, &object.phrase(), object);
    let action = objects::merge(draft.oc, title, object, patch, risk);
    draft.add(if risk == Risk::Upgrade { action } else { action.undone_by(format!("the old values are in {saved}")) });
}

pub fn delete(draft: &mut Draft, title: &str, object: &Target) {
    let risk = objects::risk_of_deleting(object);
    if draft.defer_to_gitops(object, &format!("{title}, by removing its manifest"), risk) {
        return;
    }
    let action = match risk {
        Risk::DataLoss => Action::by_hand(risk, title),
        // OLM makes it again, so there is nothing to save.
        Risk::Safe => objects::delete(draft.oc, title, object, None),
        _ => {
            let saved = backup::object(draft, &object.phrase(), object);
            let is_replaced = object.kind == Some(Kind::Deployment);
            let undo = if is_replaced {
                "not possible once OLM has made the new one".to_owned()
            } else {
                format!("create it again from {saved}")
            };
            objects::delete(draft.oc, title, object, Some(&saved)).undone_by(undo)
        }
    };
    draft.add(action);
}

pub fn share_account(draft: &mut Draft, account: &Target, csv: &Target) {
    let uid = csv.uid.clone().unwrap_or_else(|| Name::new("", "uid-of-the-csv"));
    let owner = json!({"apiVersion": Kind::Csv.api_version(), "kind": Kind::Csv.name(), "name": csv.name.as_str(), "uid": uid.as_str()});
    // A strategic patch, the default for built-in kinds, merges owners by UID and so keeps the others.
    let change =
        format!("patch {account} -p {}", quote(&json!({"metadata": {"ownerReferences": [owner]}}).to_string()));
    draft.rest_on_same(account);
    draft.rest_on_same(csv);
    backup::object(draft, "the service account", account);
    let title = format!("Add {} to the account's owners, beside the others", csv.name.as_str());
    let action = objects::patch(draft.oc, &title, account, &change, Risk::Safe);
    draft.add(action.shows("the CSV reaches Succeeded within a minute").undone_by("remove that one owner again"));
}

pub fn create_group(draft: &mut Draft, namespace: &str, targets: &[String]) {
    draft.add(olm::create_group(draft.oc, namespace, targets));
    if let Some(manager) = draft.operator.and_then(|operator| Target::subscription_of(operator).manager) {
        draft.note(format!("{manager} manages the Subscription, so add the OperatorGroup to the same source."));
    }
}

/// The Subscription's config has no effect until the CSV succeeds, and a Deployment changed alone is reverted.
pub fn raise_memory(draft: &mut Draft, operator: &Operator, deployment: &str, container: &str, limit: &str) {
    let live = draft.view.get::<Deployment>(&operator.id.namespace, deployment);
    let target = Target::of_or_named(live, &operator.id.namespace, deployment);
    let mut containers = live.into_iter().flat_map(|it| &it.spec.template.spec.containers);
    let mut resources = containers.find(|it| it.name == container).map(|it| it.resources.clone()).unwrap_or_default();
    let limit = Name::new(limit, "limit");
    resources.limits.insert("memory".to_owned(), limit.as_str().to_owned());
    let title = format!("Raise the memory limit to {} on the Subscription, so that it lasts", limit.as_str());
    let config = json!({"spec": {"config": {"resources": resources}}});
    patch(draft, &title, &Target::subscription_of(operator), &config, Risk::Outage);

    if live.is_some_and(|it| it.spec.template.spec.containers.len() > 1) {
        draft.note("OLM gives the Subscription's resources to every container of the operator.");
    }
    backup::object(draft, &target.phrase(), &target);
    let change = format!("set resources {target} -c {} --limits=memory={limit}", Name::new(container, "container"));
    let title = "Raise it on the Deployment too, since OLM applies the Subscription's only to a healthy CSV";
    draft
        .add(objects::patch(draft.oc, title, &target, &change, Risk::Outage).shows("a new pod starts and stays ready"));
    draft.aim_at(Goal::RolledOut(target));
}
