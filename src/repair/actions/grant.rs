//! One separate, labelled role, bound to one account.

use std::collections::BTreeSet;

use serde_json::json;

use super::objects::{may, may_create};
use crate::model::Kind;
use crate::model::access::Access;
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::call;
use crate::repair::shell::{Name, fingerprint};
use crate::repair::target::Target;
use crate::rules::Risk;
use crate::words;

pub(super) const LABEL: (&str, &str) = ("app.kubernetes.io/created-by", "upgrade-doctor");
pub const READS: [&str; 3] = ["get", "list", "watch"];
pub const WRITES: [&str; 5] = ["create", "update", "patch", "delete", "deletecollection"];

pub struct Grant {
    /// With no verb and no name.
    pub access: Access,
    pub verbs: BTreeSet<String>,
    /// The objects that it is limited to, if any.
    pub names: BTreeSet<String>,
}

/// The script applies manifests, which can be repeated; a person gets the commands, which can be read.
pub fn create_role(oc: &str, grant: &Grant) -> Action {
    let (home, account) = grant.access.account().unwrap_or_default();
    let ((role_kind, binding_kind), name) = (grant.kinds(), grant.role_name());
    let [role, binding] = [role_kind, binding_kind].map(|kind| Target::named(kind, &grant.access.namespace, &name));
    let limits: String = grant.names.iter().map(|name| format!(" --resource-name={name}")).collect();
    let (verbs, resource) = (grant.verb_list().join(","), grant.access.qualified_resource());
    let (both, kind) = (format!("{},{binding}", role.resource), &role.resource);
    let (role_manifest, binding_manifest) = grant.manifests();
    let apply = |object: &Target, manifest: &str| call("apply_manifest").object(object).text(manifest);
    let is_grantable = call("expect_grantable").namespace(&role).text(&role_manifest);
    Action::new(ActionKind::Grant, &role, Risk::Privilege, format!("In a role of its own, {}", grant.phrase()))
        .printed(format!(
            "{oc} create {role} --verb={verbs} --resource={resource}{limits} && \
             {oc} create {binding} --{kind}={name} --serviceaccount={home}:{account} && \
             {oc} label {both} {}={}",
            LABEL.0, LABEL.1
        ))
        .scripted(apply(&role, &role_manifest))
        .scripted(apply(&binding, &binding_manifest))
        .needing([may_create(&role), may("get", &binding), may_create(&binding), is_grantable])
        .shows("the denials stop; no restart is needed")
        .undone_by(format!("`{oc} delete {both}`"))
}

impl Grant {
    fn kinds(&self) -> (Kind, Kind) {
        match self.access.namespace.as_str() {
            "" => (Kind::ClusterRole, Kind::ClusterRoleBinding),
            _ => (Kind::Role, Kind::RoleBinding),
        }
    }

    /// Reads first, as people write them.
    pub(super) fn verb_list(&self) -> Vec<&str> {
        let mut verbs: Vec<_> = self.verbs.iter().map(String::as_str).collect();
        verbs.sort_by_key(|verb| READS.iter().chain(&WRITES).position(|it| it == verb));
        verbs
    }

    /// Another account, resource or verb gives another name, so one grant never overwrites another.
    fn role_name(&self) -> String {
        let account = Name::new(self.access.account().unwrap_or_default().1, "account");
        let plural = self.access.plural();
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

    pub fn phrase(&self) -> String {
        let account = self.access.account().map_or(self.access.user.as_str(), |(_, name)| name);
        let place = match (self.access.namespace.as_str(), Vec::from_iter(&self.names)) {
            (_, names) if !names.is_empty() => format!("named {}", words::list(names)),
            ("", _) => "in the whole cluster".to_owned(),
            (namespace, _) => format!("in {namespace}"),
        };
        format!("let {account} {} {} {place}", self.verb_list().join(", "), self.access.qualified_resource())
    }
}
