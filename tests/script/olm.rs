//! A stand-in for OLM and the operator: as much of them as reacts to a repair.

use serde_json::{Value, json};

use crate::scene::Scene;
use crate::support::objects::Installation;

impl Scene {
    /// Does what they would do next.
    pub fn reconcile(&self) {
        if self.owns_its_crd {
            self.apply_next_crd();
            return;
        }
        let subscription = self.get(&self.subscription_path());
        let status = &subscription["status"];
        let is_stalled = !subscription["metadata"]["annotations"]["olm.generated-by"].is_null();
        match status["installPlanRef"]["name"].as_str().map(|name| self.olm_path(&format!("installplans/{name}"))) {
            _ if subscription.is_null() => {}
            Some(plan) => self.follow_plan(&plan),
            None if is_stalled => {}
            None if status["installedCSV"].is_null() => self.install(&subscription),
            None if self.plans_anew => self.make_plan(&subscription),
            None => {}
        }
    }

    fn set_status(&self, path: &str, status: &Value) {
        self.cluster.api.patch(&format!("{path}/status"), &json!({"status": status}));
    }

    fn follow_plan(&self, path: &str) {
        let plan = self.get(path);
        if plan.is_null() && self.plans_anew {
            self.set_status(&self.subscription_path(), &json!({"installPlanRef": null}));
        }
        if plan["spec"]["approved"] != true
            || !matches!(plan["status"]["phase"].as_str(), Some("Installing" | "RequiresApproval"))
        {
            return;
        }
        if !self.apply_next_crd() {
            return self.set_status(path, &json!({"phase": "Failed"}));
        }
        self.succeed(&self.new_csv());
        self.set_status(path, &json!({"phase": "Complete"}));
        self.cluster.api.delete(&self.csv_path("1.0.0"));
    }

    fn make_plan(&self, subscription: &Value) {
        let is_approved = subscription["spec"]["installPlanApproval"] == "Automatic";
        let mut plan = Installation::healthy(self.name).plan;
        plan["metadata"]["name"] = json!("install-2");
        plan["spec"] = json!({"approved": is_approved, "clusterServiceVersionNames": [self.new_csv()]});
        plan["status"] = json!({"phase": if is_approved { "Installing" } else { "RequiresApproval" }});
        self.cluster.api.create(&plan);
        let status =
            json!({"state": "UpgradePending", "currentCSV": self.new_csv(), "installPlanRef": {"name": "install-2"}});
        self.set_status(&self.subscription_path(), &status);
    }

    /// A Subscription with nothing installed gets the CSV that it starts at, or else 9.0.0, unless one is in its way.
    fn install(&self, subscription: &Value) {
        if self.get(&self.olm_path("clusterserviceversions"))["items"] == json!([]) {
            let head = format!("{}.v9.0.0", self.name);
            self.succeed(subscription["spec"]["startingCSV"].as_str().unwrap_or(&head));
        }
    }

    fn succeed(&self, name: &str) {
        let (mut csv, path) =
            (Installation::healthy(self.name).csv, self.olm_path(&format!("clusterserviceversions/{name}")));
        csv["metadata"]["name"] = json!(name);
        match self.get(&path) {
            Value::Null => drop(self.cluster.api.create(&csv)),
            _ => self.set_status(&path, &csv["status"]),
        }
        let status = json!({"state": "AtLatestKnown", "currentCSV": name, "installedCSV": name, "conditions": null});
        self.set_status(&self.subscription_path(), &status);
    }

    fn apply_next_crd(&self) -> bool {
        let live = self.get(&self.crd_path());
        if live.is_null() {
            self.cluster.api.create(&self.next_crd);
        } else if live["status"]["storedVersions"] == json!(["v1"]) {
            self.cluster.api.patch(&self.crd_path(), &json!({"spec": self.next_crd["spec"]}));
        } else {
            return false;
        }
        true
    }
}
