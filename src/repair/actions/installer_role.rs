//! All that an installing account lacks, as one manifest to review: a ClusterRole, and a Role for what is namespaced.

use std::collections::BTreeMap;

use serde_json::json;

use super::grant::{Grant, LABEL};
use super::objects::{may, may_create};
use crate::model::Kind;
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::call;
use crate::repair::shell::{Name, fingerprint};
use crate::repair::target::Target;
use crate::rules::Risk;

pub struct InstallerRole {
    account: Name,
    name: String,
    /// Each role and its binding, with their YAML.
    parts: Vec<[(Target, String); 2]>,
}

impl InstallerRole {
    pub fn new(grants: &[Grant]) -> Self {
        let (home, account) = grants.first().and_then(|grant| grant.access.account()).unwrap_or_default();
        let mut rules: BTreeMap<&str, String> = BTreeMap::new();
        grants.iter().for_each(|grant| *rules.entry(&grant.access.namespace).or_default() += &rule(grant));
        let account = Name::new(account, "account");
        let name = format!("{:.100}-{}", account.as_str(), fingerprint(&format!("{home} {rules:?}")));
        let part = |(namespace, rules): (&str, String)| {
            let kinds = if namespace.is_empty() {
                [Kind::ClusterRole, Kind::ClusterRoleBinding]
            } else {
                [Kind::Role, Kind::RoleBinding]
            };
            let object = |kind: Kind, rest: String| {
                let place =
                    if namespace.is_empty() { String::new() } else { format!("  namespace: {}\n", json!(namespace)) };
                let metadata =
                    format!("metadata:\n  name: {}\n{place}  labels: {{{}: {}}}", json!(name), LABEL.0, LABEL.1);
                let manifest = format!("apiVersion: {}\nkind: {}\n{metadata}\n{rest}", kind.api_version(), kind.name());
                (Target::named(kind, namespace, &name), manifest)
            };
            let role = json!({"apiGroup": kinds[0].group(), "kind": kinds[0].name(), "name": name});
            let subject = json!({"kind": "ServiceAccount", "namespace": home, "name": account.as_str()});
            [
                object(kinds[0], format!("rules:\n{rules}")),
                object(kinds[1], format!("roleRef: {role}\nsubjects: [{subject}]\n")),
            ]
        };
        InstallerRole { parts: rules.into_iter().map(part).collect(), name, account }
    }

    fn here_document(&self) -> String {
        let manifests: Vec<_> = self.parts.iter().flatten().map(|(_, manifest)| manifest.as_str()).collect();
        format!("<<'EOF'\n{}EOF", manifests.join("---\n"))
    }

    fn undoing(&self, oc: &str) -> String {
        let deletions =
            self.parts.iter().map(|[(role, _), (binding, _)]| format!("{oc} delete {},{binding}", role.resource));
        format!("`{}`", Vec::from_iter(deletions).join(" && "))
    }

    pub fn apply(&self, oc: &str) -> Option<Action> {
        let title = format!("Give {} all that it is known to lack, in a role of its own", self.account.as_str());
        let mut action = Action::new(ActionKind::Grant, &self.parts.first()?[0].0, Risk::Privilege, title)
            .printed(format!("{oc} apply -f - {}", self.here_document()))
            .undone_by(self.undoing(oc));
        for part @ [(role, rules), (binding, _)] in &self.parts {
            let is_grantable = call("expect_grantable").namespace(role).text(rules);
            action = action.needing([may_create(role), may("get", binding), may_create(binding), is_grantable]);
            action = part.iter().fold(action, |it, (object, manifest)| {
                it.scripted(call("apply_manifest").object(object).text(manifest))
            });
        }
        Some(action)
    }

    /// The manifest goes to a file, and the decision to a person.
    pub fn for_review(&self, oc: &str, danger: &str) -> [Action; 2] {
        let file = Name::new(&format!("{}.yaml", self.name), "file");
        let title = format!("Write down all that {} is known to lack, as a role of its own", self.account.as_str());
        let review = format!("Review it, and then run `{oc} apply -f {file}`. Take care: {danger}");
        [
            Action::look(title, format!("cat > {file} {}", self.here_document())),
            Action::by_hand(Risk::Privilege, review).undone_by(self.undoing(oc)),
        ]
    }
}

/// JSON's quoting keeps any text on its line.
fn rule(grant @ Grant { access, names, .. }: &Grant) -> String {
    let what = match access.is_url() {
        true => format!("nonResourceURLs: [{}]", json!(access.resource)),
        false => format!("apiGroups: [{}], resources: [{}]", json!(access.group), json!(access.resource)),
    };
    let names = if names.is_empty() { String::new() } else { format!(", resourceNames: {}", json!(names)) };
    format!("  - {{{what}{names}, verbs: {}}}\n", json!(grant.verb_list()))
}
