//! Grant: one separate, labelled role for each resource that an account was denied.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Origin;
use crate::model::access::Access;
use crate::model::objects::is_valid_name;
use crate::model::operator::Operator;
use crate::repair::action::Action;
use crate::repair::actions::grant::{Grant, READS, WRITES, create_role};
use crate::repair::actions::installer_role::InstallerRole;
use crate::repair::draft::Draft;
use crate::rules::Risk;

/// `oc create role` also takes a resource's singular and its short name, so each list has those too.
const CREDENTIALS: &str = "secret serviceaccount/token sa/token tokenreview oauthaccesstoken oauthauthorizetoken \
    useroauthaccesstoken certificatesigningrequest/approval certificatesigningrequest/status csr/approval csr/status";
const POD_PRIVILEGES: &str = "securitycontextconstraint scc podsecuritypolicy podsecuritypolicie psp";
const ACCESS_CONTROLS: &str = "role clusterrole rolebinding clusterrolebinding validatingwebhookconfiguration \
    mutatingwebhookconfiguration validatingadmissionpolicy validatingadmissionpolicie validatingadmissionpolicybinding \
    mutatingadmissionpolicy mutatingadmissionpolicie mutatingadmissionpolicybinding";
const CRDS: &str = "customresourcedefinition crd";

pub fn denied(draft: &mut Draft, denied: &BTreeSet<Access>, trusted: bool) {
    for grant in group(denied, &draft.operator.map(Operator::owned_crds).unwrap_or_default()) {
        let is_doubtful = !trusted && draft.view.origin() != Origin::Paste;
        let doubt = is_doubtful.then_some("the pod that logged the denial does not run as that account");
        let for_a_person = |reason| format!("If the vendor confirms the need, {}. Take care: {reason}", grant.phrase());
        draft.add(match danger(&grant).or(doubt) {
            Some(reason) => Action::by_hand(Risk::Privilege, for_a_person(reason)),
            None => create_role(draft.oc, &grant),
        });
    }
    draft.note("Denials come one at a time, so another may follow. Remove the grant once a release asks for it.");
}

pub fn installer(draft: &mut Draft, lacking: &BTreeSet<Access>) {
    let mut grants = BTreeMap::new();
    for right in lacking {
        let access = Access { verb: String::new(), name: String::new(), ..right.clone() };
        let names = BTreeSet::from_iter(Some(right.name.clone()).filter(|name| !name.is_empty()));
        let empty = Grant { access: access.clone(), verbs: BTreeSet::new(), names };
        grants.entry((access, &right.name)).or_insert(empty).verbs.insert(right.verb.clone());
    }
    let grants: Vec<_> = grants.into_values().collect();
    let role = InstallerRole::new(&grants);
    let worry = grants.iter().find_map(|it| Some(format!("for {}, {}", it.access.qualified_resource(), danger(it)?)));
    match worry {
        Some(worry) => role.for_review(draft.oc, &worry).into_iter().for_each(|action| draft.add(action)),
        None => role.apply(draft.oc).into_iter().for_each(|action| draft.add(action)),
    }
}

/// Why a person should look twice at a right, if there is a reason.
pub fn worry_about(right: &Access) -> Option<&'static str> {
    let access = Access { user: "system:serviceaccount:any:one".to_owned(), namespace: String::new(), ..right.clone() };
    let names = BTreeSet::from_iter(Some(right.name.clone()).filter(|name| !name.is_empty()));
    danger(&Grant { access, verbs: [right.verb.clone()].into(), names })
}

/// Writes to CRDs get a role of their own, because they are limited by name and `list` cannot be.
fn group(denied: &BTreeSet<Access>, own_crds: &BTreeSet<&str>) -> Vec<Grant> {
    let mut grants = BTreeMap::new();
    for denial in denied {
        let access = Access { verb: String::new(), name: String::new(), ..denial.clone() };
        let by_name = is_one_of(CRDS, denial) && matches!(denial.verb.as_str(), "update" | "patch");
        let empty = Grant { access: access.clone(), verbs: BTreeSet::new(), names: BTreeSet::new() };
        let grant = grants.entry((access, by_name)).or_insert(empty);
        grant.verbs.extend(verbs_with(denial).into_iter().map(str::to_owned));
        match (by_name, denial.name.as_str()) {
            (false, _) => {}
            (true, "") => grant.names.extend(own_crds.iter().map(|name| (*name).to_owned())),
            (true, name) => grant.names.extend([name.to_owned()]),
        }
    }
    grants.into_values().collect()
}

/// A log names only the first verb that was refused.
fn verbs_with(denial: &Access) -> Vec<&str> {
    let verb = denial.verb.as_str();
    let companions: &[&str] = match (denial.resource.as_str(), verb) {
        ("storageversionmigrations", "get" | "list" | "watch" | "create") => &["get", "list", "watch", "create"],
        ("leases", "get" | "create" | "update") => &["get", "create", "update"],
        (_, "update" | "patch") => &["update", "patch"],
        (resource, _) if READS.contains(&verb) && !resource.contains('/') => &READS,
        _ => &[],
    };
    companions.iter().copied().chain([verb]).collect()
}

/// Whether a list has the resource, with its subresource or with any. The names in it lack the plural's last `s`.
fn is_one_of(list: &str, access: &Access) -> bool {
    let stem = access.plural().strip_suffix('s').unwrap_or(access.plural());
    let with_subresource = format!("{stem}{}", &access.resource[access.plural().len()..]);
    list.split(' ').any(|entry| entry == stem || entry == with_subresource)
}

/// Why a person must decide. The group plays no part, since `create role` would fill in one that is left out.
fn danger(grant: &Grant) -> Option<&'static str> {
    let access = &grant.access;
    let subresource = access.resource.split_once('/').map_or("", |(_, subresource)| subresource);
    let writes = grant.verbs.iter().any(|verb| !READS.contains(&verb.as_str()));
    if access.resource.contains('*') || access.group.contains('*') {
        Some("it has a wildcard")
    } else if access.is_url() {
        (writes || access.resource != "/metrics").then_some("it reaches the API server's own endpoints")
    } else if grant.verbs.iter().any(|verb| !READS.contains(&verb.as_str()) && !WRITES.contains(&verb.as_str())) {
        Some("that verb can give the account further rights")
    } else if is_one_of(CREDENTIALS, access) || ["secrets", "token"].contains(&subresource) {
        Some("it reaches credentials")
    } else if ["exec", "attach", "portforward", "proxy", "ephemeralcontainers"].contains(&subresource) {
        Some("it reaches into running pods or nodes")
    } else if is_one_of(POD_PRIVILEGES, access) {
        Some("it decides how privileged pods may be")
    } else if writes && is_one_of(ACCESS_CONTROLS, access) {
        Some("it can change what anyone in the cluster may do")
    } else if writes && is_one_of(CRDS, access) && grant.names.is_empty() {
        Some("it is not limited to the operator's own CRDs")
    } else if access.account().is_some_and(|(_, name)| name == "default") {
        Some("every pod in its namespace that names no account runs as default, and would gain it too")
    } else if !is_well_formed(grant, subresource) {
        Some("the denial does not name a service account and a resource")
    } else {
        None
    }
}

fn is_well_formed(Grant { access, names, .. }: &Grant, subresource: &str) -> bool {
    let is_word = |text: &str| text.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-');
    let is_account = |(home, name): (&str, &str)| [home, name].iter().all(|it| is_valid_name(it) && !it.contains(':'));
    access.account().is_some_and(is_account)
        && is_valid_name(access.plural())
        && is_word(access.plural())
        && is_word(subresource)
        && [&access.group, &access.namespace].iter().all(|it| it.is_empty() || is_valid_name(it))
        && names.iter().all(|name| is_valid_name(name))
}
