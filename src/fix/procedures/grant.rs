//! Grant: one separate, labelled role for each resource that an account was denied.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::fix::shell::{Name, fingerprint};
use crate::fix::{Action, Draft, Step, Target};
use crate::rules::Risk;
use crate::snapshot::access::Access;
use crate::snapshot::objects::is_valid_name;
use crate::snapshot::operator::Operator;
use crate::snapshot::{Kind, Origin};

const LABEL: (&str, &str) = ("app.kubernetes.io/created-by", "upgrade-doctor");
const READS: [&str; 3] = ["get", "list", "watch"];
const WRITES: [&str; 5] = ["create", "update", "patch", "delete", "deletecollection"];

/// One role.
struct Grant {
    /// With no verb and no name.
    access: Access,
    verbs: BTreeSet<String>,
    /// The objects that it is limited to, if any.
    names: BTreeSet<String>,
}

impl Draft<'_> {
    pub(super) fn grant(&mut self, denied: &BTreeSet<Access>, trusted: bool) {
        for grant in group(denied, &self.operator.map(Operator::owned_crds).unwrap_or_default()) {
            let is_doubtful = !trusted && self.snapshot.origin != Origin::Paste;
            let doubt = is_doubtful.then_some("the pod that logged the denial does not run as that account");
            match grant.danger().or(doubt) {
                Some(reason) => {
                    let title = format!("If the vendor confirms the need, {}. Take care: {reason}", grant.phrase());
                    self.add(Step::by_hand(Risk::Privilege, title));
                }
                None => self.create_role(&grant),
            }
        }
        self.note("Denials come one at a time, so another may follow. Remove the grant once a release asks for it.");
    }

    fn create_role(&mut self, grant: &Grant) {
        let (home, account) = grant.access.account().unwrap_or_default();
        let (role_kind, binding_kind) = grant.kinds();
        let name = grant.role_name();
        let role = Target::named(role_kind, &grant.access.namespace, &name);
        let binding = Target::named(binding_kind, &grant.access.namespace, &name);

        let (oc, scope, kind) = (&self.oc, role.scope(), role_kind.name().to_lowercase());
        let limits: String = grant.names.iter().map(|name| format!(" --resource-name={name}")).collect();
        let (verbs, resource) = (grant.verb_list().join(","), grant.access.qualified_resource());
        let both = format!("{kind},{kind}binding {name}{scope}");
        let command = format!(
            "{oc} create {kind} {name}{scope} --verb={verbs} --resource={resource}{limits} && \
             {oc} create {kind}binding {name}{scope} --{kind}={name} --serviceaccount={home}:{account} && \
             {oc} label {both} {}={}",
            LABEL.0, LABEL.1
        );
        let (role_manifest, binding_manifest) = grant.manifests();
        let action = Action::Grant { role, binding, role_manifest, binding_manifest };
        let step = Step::run(Risk::Privilege, format!("In a role of its own, {}", grant.phrase()), command, action);
        self.add(step.shows("the denials stop; no restart is needed").undone_by(format!("`{oc} delete {both}`")));
    }
}

/// Writes to CRDs get a role of their own, because they are limited by name and `list` cannot be.
fn group(denied: &BTreeSet<Access>, own_crds: &BTreeSet<&str>) -> Vec<Grant> {
    let mut grants = BTreeMap::new();
    for denial in denied {
        let access = Access { verb: String::new(), name: String::new(), ..denial.clone() };
        let by_name = is_about_crds(denial) && matches!(denial.verb.as_str(), "update" | "patch");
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

fn is_about_crds(access: &Access) -> bool {
    access.resource.starts_with("customresourcedefinition") || access.resource.starts_with("crd")
}

impl Grant {
    /// Why a person must decide. The group plays no part, since `create role` would fill in one that is left out.
    fn danger(&self) -> Option<&'static str> {
        let resource = self.access.resource.as_str();
        let (plural, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        let writes = self.verbs.iter().any(|verb| !READS.contains(&verb.as_str()));
        let has_any = |words: &[&str]| words.iter().any(|word| resource.contains(word));
        if resource.contains('*') || self.access.group.contains('*') {
            Some("it has a wildcard")
        } else if self.verbs.iter().any(|verb| !READS.contains(&verb.as_str()) && !WRITES.contains(&verb.as_str())) {
            Some("that verb can give the account further rights")
        } else if has_any(&["secret", "token", "certificatesigningrequests/"]) {
            Some("it reaches credentials")
        } else if ["exec", "attach", "portforward", "proxy", "ephemeralcontainers"].contains(&subresource) {
            Some("it reaches into running pods or nodes")
        } else if has_any(&["securitycontextconstraint", "podsecuritypolic"]) {
            Some("it decides how privileged pods may be")
        } else if writes && (plural.ends_with("roles") || has_any(&["rolebinding", "webhookconfig", "admissionpolic"]))
        {
            Some("it can change what anyone in the cluster may do")
        } else if writes && is_about_crds(&self.access) && self.names.is_empty() {
            Some("it is not limited to the operator's own CRDs")
        } else if !self.is_well_formed(plural, subresource) {
            Some("the denial does not name a service account and a resource")
        } else {
            None
        }
    }

    fn is_well_formed(&self, plural: &str, subresource: &str) -> bool {
        let Access { group, namespace, .. } = &self.access;
        let is_word = |text: &str| text.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-');
        let is_account =
            |(home, name): (&str, &str)| [home, name].iter().all(|it| is_valid_name(it) && !it.contains(':'));
        self.access.account().is_some_and(is_account)
            && is_valid_name(plural)
            && is_word(plural)
            && is_word(subresource)
            && [group, namespace].iter().all(|it| it.is_empty() || is_valid_name(it))
            && self.names.iter().all(|name| is_valid_name(name))
    }

    fn kinds(&self) -> (Kind, Kind) {
        match self.access.namespace.as_str() {
            "" => (Kind::ClusterRole, Kind::ClusterRoleBinding),
            _ => (Kind::Role, Kind::RoleBinding),
        }
    }

    /// Reads first, as people write them.
    fn verb_list(&self) -> Vec<&str> {
        let mut verbs: Vec<_> = self.verbs.iter().map(String::as_str).collect();
        verbs.sort_by_key(|verb| READS.iter().chain(&WRITES).position(|it| it == verb));
        verbs
    }

    /// Another account, resource or verb gives another name, so one grant never overwrites another.
    fn role_name(&self) -> String {
        let account = Name::new(self.access.account().unwrap_or_default().1, "account");
        let plural = self.access.resource.split('/').next().unwrap_or_default();
        let content = format!("{} {}", self.access.user, self.rule());
        format!("{:.100}-{plural:.63}-{}", account.as_str(), fingerprint(&content))
    }

    fn rule(&self) -> serde_json::Value {
        let Access { group, resource, .. } = &self.access;
        json!({"apiGroups": [group], "resources": [resource], "verbs": self.verb_list(), "resourceNames": self.names})
    }

    fn manifests(&self) -> (String, String) {
        let (home, account) = self.access.account().unwrap_or_default();
        let ((role, binding), name) = (self.kinds(), self.role_name());
        let metadata = json!({"name": name, "labels": {LABEL.0: LABEL.1}});
        let object = |kind: Kind| json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata});
        let (mut role_object, mut binding_object) = (object(role), object(binding));
        role_object["rules"] = json!([self.rule()]);
        binding_object["roleRef"] = json!({"apiGroup": role.group(), "kind": role.name(), "name": name});
        binding_object["subjects"] = json!([{"kind": "ServiceAccount", "namespace": home, "name": account}]);
        (role_object.to_string(), binding_object.to_string())
    }

    fn phrase(&self) -> String {
        let account = self.access.account().map_or(self.access.user.as_str(), |(_, name)| name);
        let place = match (self.access.namespace.as_str(), Vec::from_iter(&self.names)) {
            (_, names) if !names.is_empty() => format!("named {}", super::some_of(&names)),
            ("", _) => "in the whole cluster".to_owned(),
            (namespace, _) => format!("in {namespace}"),
        };
        format!("let {account} {} {} {place}", self.verb_list().join(", "), self.access.qualified_resource())
    }
}
