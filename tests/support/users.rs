//! Users with only the permissions that a test grants, and the server's record of what they asked.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Cluster, eventually};

const RBAC: &str = "rbac.authorization.k8s.io";

pub struct User<'c> {
    cluster: &'c Cluster,
    account: String,
    /// The name that RBAC and `--as` know.
    pub name: String,
    pub token: String,
    pub kubeconfig: PathBuf,
}

/// One request, as the API server logged it.
#[derive(Debug, Deserialize)]
pub struct AuditEvent {
    pub verb: String,
    #[serde(rename = "requestURI")]
    pub uri: String,
    #[serde(default, rename = "objectRef")]
    pub object: AuditObject,
    user: AuditUser,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuditObject {
    pub api_group: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
}

#[derive(Debug, Deserialize)]
struct AuditUser {
    username: String,
}

impl Cluster {
    /// A new user with no permissions.
    pub fn user(&self, account: &str) -> User<'_> {
        let accounts = "/api/v1/namespaces/default/serviceaccounts";
        self.api.post(accounts, &json!({"metadata": {"name": account}}));
        let issued = self.api.post(&format!("{accounts}/{account}/token"), &json!({"spec": {}}));
        let token = issued["status"]["token"].as_str().expect("a token").to_owned();
        User {
            cluster: self,
            account: account.to_owned(),
            name: format!("system:serviceaccount:default:{account}"),
            kubeconfig: self.write_kubeconfig(&format!("{account}.kubeconfig"), &token),
            token,
        }
    }
}

impl User<'_> {
    /// Grants RBAC `rules` in one namespace, or with `None` in all, and waits until they hold.
    pub fn grant(&self, namespace: Option<&str>, rules: &Value) {
        let role = self.cluster.api.create(&json!({
            "apiVersion": format!("{RBAC}/v1"),
            "kind": "ClusterRole",
            "metadata": {"generateName": format!("{}-", self.account)},
            "rules": rules,
        }));
        self.cluster.api.create(&json!({
            "apiVersion": format!("{RBAC}/v1"),
            "kind": if namespace.is_some() { "RoleBinding" } else { "ClusterRoleBinding" },
            "metadata": {"name": role["metadata"]["name"], "namespace": namespace},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": role["metadata"]["name"]},
            "subjects": [{"kind": "User", "name": self.name}],
        }));
        let rule = &rules[0];
        let review = json!({"spec": {"user": self.name, "resourceAttributes": {
            "namespace": namespace,
            "verb": rule["verbs"][0],
            "group": rule["apiGroups"][0],
            "resource": rule["resources"][0],
            "name": rule["resourceNames"][0],
        }}});
        let ask = || self.cluster.api.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", &review);
        eventually("the grant to hold", || (ask()["status"]["allowed"] == true).then_some(()));
    }

    /// Every request that this user has sent.
    pub fn requests(&self) -> Vec<AuditEvent> {
        let log = self.cluster.control_plane.read("audit.log");
        let whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let events = whole_lines.map(|line| serde_json::from_str::<AuditEvent>(line).expect("an audit event"));
        events.filter(|event| event.user.username == self.name).collect()
    }
}
