//! Which steps each state of a cluster gets. `tests/script` runs them.

use serde_json::{Value, json};

use super::*;
use crate::model::access::Access;
use crate::model::objects::Subscription;
use crate::model::operator::OperatorId;
use crate::model::source::Source;
use crate::model::{Kind, Origin, Snapshot, View};
use crate::rules::Risk;

pub const CRD: &str = "ledgers.example.com";

/// The upgrade of `ledger` in `books` from v1 to v2 has failed on a CRD that drops v1alpha1.
pub struct Stuck(Value);

impl Stuck {
    pub fn new() -> Self {
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"size": {"type": "integer"}}}});
        let version = |name| json!({"name": name, "served": true, "storage": name == "v1", "schema": schema});
        let pointer = json!({"kind": "ConfigMap", "namespace": "books", "name": "bundle"}).to_string();
        let step = json!({"status": "Created", "resource": {"name": "ledger.v2.0.0", "manifest": pointer}});
        let object = |kind: Kind, name: &str, spec: Value, status: Value| {
            let namespace = if kind.is_namespaced() { "books" } else { "" };
            let metadata = json!({"name": name, "namespace": namespace, "uid": format!("uid-{name}"), "generation": 1});
            json!({"kind": kind.name(), "metadata": metadata, "spec": spec, "status": status})
        };
        let wanted = json!({"currentCSV": "ledger.v2.0.0", "installPlanRef": {"name": "install-1"}});
        let owned = json!({"customresourcedefinitions": {"owned": [{"name": CRD}]}});
        let crd = json!({"group": "example.com", "versions": [version("v1alpha1"), version("v1")]});
        Stuck(json!({
            "subscription": object(Kind::Subscription, "ledger", json!({"name": "ledger"}), wanted),
            "plan": object(Kind::InstallPlan, "install-1", json!({"approved": true}), json!({"phase": "Failed", "plan": [step]})),
            "old": object(Kind::Csv, "ledger.v1.0.0", owned, json!({"phase": "Replacing"})),
            "new": object(Kind::Csv, "ledger.v2.0.0", json!({"replaces": "ledger.v1.0.0"}), json!({"phase": "Pending"})),
            "crd": object(Kind::Crd, CRD, crd, json!({"storedVersions": ["v1alpha1", "v1"]})),
            "bundle": object(Kind::ConfigMap, "bundle", Value::Null, Value::Null),
        }))
    }

    /// Sets a value such as `plan/status/phase`. Setting a whole object to null deletes it.
    pub fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        let place = path.split('/').fold(&mut self.0, |parent, key| match key.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[key],
        });
        *place = value.into();
        self
    }

    pub fn remedy(&self, repairs: &[Repair]) -> Remedy {
        remedy(&self.snapshot(), repairs)
    }

    fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot { origin: Origin::Live, ..Snapshot::default() };
        Kind::ALL.iter().for_each(|kind| snapshot.coverage.mark_listed(kind.name(), ""));
        for object in self.0.as_object().unwrap().values().filter(|object| !object.is_null()) {
            let kind = Kind::of(None, object["kind"].as_str().unwrap()).unwrap();
            snapshot.objects.insert_document(kind, object.clone(), Source::default()).unwrap();
        }
        snapshot
    }
}

pub fn client() -> Client {
    Client { program: "oc".into(), flags: vec!["--context=my prod".into()] }
}

fn remedy(snapshot: &Snapshot, repairs: &[Repair]) -> Remedy {
    let operators = snapshot.operators();
    super::remedy(&View::new(snapshot), &operators, &client(), operators.first(), repairs)
}

pub fn ledger() -> OperatorId {
    OperatorId { namespace: "books".into(), package: "ledger".into(), extension: String::new() }
}

pub fn drop_version(crd: &str, is_named_by_olm: bool) -> Repair {
    let blockers = vec![Blocker {
        crd: crd.into(),
        versions: vec!["v1alpha1".into()],
        is_named_by_olm,
        documented: None,
        next: None,
    }];
    Repair::DropStoredVersions { blockers, successor: Successor::Comes }
}

pub fn grant(verb: &str, resource: &str) -> Repair {
    let user = "system:serviceaccount:books:ledger".to_owned();
    let denied = [Access { user, verb: verb.into(), resource: resource.into(), ..Access::default() }].into();
    Repair::Grant { denied, trusted: true }
}

/// The name of each step's action, or `Person`.
fn outline(fix: &Fix) -> String {
    let name = |step: &Action| if step.command.is_some() { format!("{:?}", step.kind) } else { "Person".to_owned() };
    fix.steps.iter().map(name).collect::<Vec<_>>().join(" ")
}

fn commands(fix: &Fix) -> String {
    fix.steps.iter().filter_map(|step| step.command.as_deref()).collect::<Vec<_>>().join("\n")
}

fn worst(fix: &Fix) -> Risk {
    fix.steps.iter().map(|step| step.risk).max().unwrap()
}

#[test]
fn a_dropped_version_is_a_few_safe_steps_with_reinstall_beside_them() {
    let remedy = Stuck::new().remedy(&[drop_version(CRD, true), Repair::RetryPlan(ledger())]);
    assert_eq!(
        (outline(&remedy.fix).as_str(), worst(&remedy.fix)),
        ("BackUp Rewrite MoveFieldOwners Prune Resume", Risk::Safe)
    );
    assert!(commands(&remedy.fix).lines().all(|command| command.contains("oc '--context=my prod' ")));
    let documented = outline(&remedy.alternatives[0].fix);
    assert_eq!(documented, "BackUp Rewrite MoveFieldOwners Prune Save Delete Delete Delete Delete Resubscribe");
}

#[test]
fn the_retry_is_chosen_from_the_state() {
    let stuck = Stuck::new;
    let unstarted = || stuck().with("new", ()).with("plan/status/plan/0/status", "Unknown");
    let manual = |state: Stuck| state.with("subscription/spec/installPlanApproval", "Manual");
    for (state, expected) in [
        (stuck(), "Resume"),
        (stuck().with("plan/status/phase", "Installing"), "Resume"),
        (stuck().with("plan/status/phase", "RequiresApproval").with("plan/spec/approved", false), ""),
        (unstarted(), "Save Delete"),
        (manual(unstarted()), "Save Delete ApproveNext"),
        (stuck().with("bundle", ()), "Save Save Delete Rewind"),
        (stuck().with("plan", ()), "Save Save Delete Rewind"),
        (stuck().with("new", ()), "Save Rewind"),
        (stuck().with("bundle", ()).with("old", ()), "Save Delete Delete Delete Resubscribe"),
    ] {
        assert_eq!(outline(&state.remedy(&[Repair::RetryPlan(ledger())]).fix), expected);
    }
}

#[test]
fn a_reinstall_does_not_take_an_upgrade_that_awaits_approval() {
    let waiting = Stuck::new().with("new", ()).with("subscription/status/installedCSV", "ledger.v1.0.0");
    let waiting = waiting.with("plan/status/phase", "RequiresApproval").with("plan/spec/approved", false);
    let fix = waiting.remedy(&[Repair::Reinstall(ledger())]).fix;
    assert!(commands(&fix).contains(r#""startingCSV":"ledger.v1.0.0""#));
}

#[test]
fn a_rewrite_is_safe_only_if_no_field_can_be_lost() {
    let migrate = |state: Stuck| state.remedy(&[Repair::MigrateStorage { crd: CRD.into() }]).fix;
    let narrowed = || Stuck::new().with("crd/spec/versions/1/schema/openAPIV3Schema/properties", json!({}));
    let fix = migrate(narrowed());
    assert_eq!(worst(&fix), Risk::DataLoss);
    assert!(fix.steps[1].title.contains("drops size") && commands(&fix).contains("get ledgers.v1alpha1.example.com"));
    assert!(outline(&migrate(narrowed().with("crd/spec/versions/0/served", false))).starts_with("Person"));
    assert_eq!(worst(&migrate(Stuck::new().with("crd", ()))), Risk::DataLoss);
    assert_eq!(worst(&migrate(Stuck::new().with("crd/spec/conversion/strategy", "Webhook"))), Risk::DataLoss);
}

#[test]
fn a_migration_names_who_else_needs_the_crd_and_no_copy() {
    let names_audit = |crd: &str, labels: Value| {
        let metadata = json!({"name": "audit.v1.0.0", "namespace": "office", "labels": labels});
        let spec = json!({"customresourcedefinitions": {"required": [{"name": crd}]}});
        let state = Stuck::new().with("audit", json!({"kind": Kind::Csv.name(), "metadata": metadata, "spec": spec}));
        let notes = state.remedy(&[Repair::MigrateStorage { crd: CRD.into() }]).notes;
        notes.iter().any(|note| note.contains("office/audit.v1.0.0"))
    };
    assert!(names_audit(CRD, json!({})));
    assert!(!names_audit(CRD, json!({"olm.copiedFrom": "elsewhere"})));
    assert!(!names_audit("journals.example.com", json!({})));
}

#[test]
fn objects_are_restored_after_the_plan_has_recreated_their_crd() {
    let only_old = || Stuck::new().with("crd/spec/versions", json!([{"name": "v1alpha1", "storage": true}]));
    let fix = |may_delete| only_old().remedy(&[drop_version(CRD, may_delete), Repair::RetryPlan(ledger())]).fix;
    assert_eq!(outline(&fix(true)), "BackUp DeleteCrd Resume AwaitCrd Restore");
    assert_eq!(outline(&fix(false)), "BackUp Person Resume AwaitCrd Restore");
}

#[test]
fn a_pasted_failure_gets_the_vendors_remedy_after_a_look() {
    let fix = |documented: Option<&str>| {
        let (crd, versions, documented) = (CRD.into(), vec!["v1alpha1".into()], documented.map(Into::into));
        let blockers = vec![Blocker { crd, versions, is_named_by_olm: true, documented, next: None }];
        remedy(&Snapshot::default(), &[Repair::DropStoredVersions { blockers, successor: Successor::Comes }]).fix
    };
    assert_eq!(outline(&fix(Some("The vendor says so."))), "Look BackUp DeleteCrd AwaitCrd Restore");
    assert_eq!(outline(&fix(None)), "Look BackUp Rewrite MoveFieldOwners Prune");
}

#[test]
fn grants_bring_the_verbs_that_go_together_and_name_the_crds() {
    for (verb, resource, expected) in [
        ("watch", "nodes", "--verb=get,list,watch --resource=nodes "),
        ("get", "leases", "--verb=get,create,update "),
        ("get", "storageversionmigrations", "--verb=get,list,watch,create "),
        ("patch", "customresourcedefinitions/status", "/status --resource-name=ledgers.example.com "),
    ] {
        let commands = commands(&Stuck::new().remedy(&[grant(verb, resource)]).fix);
        assert!(commands.contains(expected), "{commands}");
    }
}

#[test]
fn dangerous_grants_are_left_to_a_person() {
    let verbs = ["*", "escalate", "bind", "impersonate"].map(|verb| (verb, "users"));
    let reached = ["*", "secrets", "Secrets", "serviceaccounts/token", "pods/exec", "nodes/proxy", "a;b"];
    let written = ["roles", "clusterrolebindings", "mutatingwebhookconfigurations", "customresourcedefinitions"];
    let cases = verbs.into_iter().chain(reached.map(|it| ("get", it))).chain(written.map(|it| ("delete", it)));
    for (verb, resource) in cases.chain([("use", "securitycontextconstraints")]) {
        assert_eq!(outline(&Stuck::new().remedy(&[grant(verb, resource)]).fix), "Person", "{verb} {resource}");
    }
}

#[test]
fn a_patch_that_gitops_would_revert_is_named_at_the_source() {
    let patch = |state: Stuck| {
        let object = Target::of(state.snapshot().get::<Subscription>("books", "ledger").unwrap());
        let (title, patch) = ("Change the channel".into(), json!({"spec": {"channel": "fast"}}));
        state.remedy(&[Repair::Patch { title, object, patch, risk: Risk::Upgrade }]).fix
    };
    assert_eq!(outline(&patch(Stuck::new())), "Save Patch");
    for (field, value, manager) in [
        ("labels", json!({"kustomize.toolkit.fluxcd.io/name": "apps"}), "Flux (Kustomization apps)"),
        ("annotations", json!({"argocd.argoproj.io/tracking-id": "a:b/c:d/e"}), "Argo CD (Application a)"),
        ("managedFields", json!([{"manager": "config-policy-controller"}]), "ACM"),
    ] {
        let fix = patch(Stuck::new().with(&format!("subscription/metadata/{field}"), value));
        assert_eq!(outline(&fix), "Person");
        assert!(fix.steps[0].title.contains(manager) && fix.steps[0].title.contains(r#""channel":"fast""#));
    }
}

#[test]
fn an_unknown_or_forged_name_is_a_placeholder_only_in_a_paste() {
    let repairs = [drop_version("$(reboot).example.com", true), Repair::RetryPlan(ledger())];
    let pasted = commands(&remedy(&Snapshot::default(), &repairs).fix);
    assert!(pasted.contains("patch installplan '<plan>' -n books") && !pasted.contains("reboot"), "{pasted}");
    let gathered = remedy(&Snapshot { origin: Origin::Gather, ..Snapshot::default() }, &repairs).fix;
    assert_eq!(commands(&gathered), "");
}
