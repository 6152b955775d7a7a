//! Restore a version: make objects readable again that are stored in a version which their CRD no longer has.

use serde_json::json;

use super::migrate::Loss;
use crate::fix::shell::{Name, quote, until_it_succeeds};
use crate::fix::{Action, Draft, Step, Target, VersionEdit};
use crate::rules::Risk;
use crate::snapshot::Kind;

impl Draft<'_> {
    pub(super) fn revive_version(&mut self, crd: &str, version: &str) {
        let objects = self.objects_of(crd);
        let (crd, version) = (objects.crd.clone(), Name::new(version, "version"));
        let target = objects.definition.map_or_else(|| Target::named(Kind::Crd, "", crd.as_str()), Target::of);
        self.rest_on_same(&target);
        self.save("the CRD", &target);
        if let Some(live) = objects.definition {
            self.pause_gitops(&format!("CRD {}", crd.as_str()), &live.metadata, "change nothing");
        }
        self.put_back(&crd, &version);

        let list = format!("{} get {}{}", self.oc, objects.at(version.as_str()), objects.everywhere());
        self.add(Step::run(Risk::Safe, "Wait until the objects can be listed", until_it_succeeds(&list), Action::Look));
        self.back_up(&objects, Some(version.as_str()));
        let storage = objects.definition.and_then(|live| live.readable_version());
        self.rewrite(&objects, storage, &Loss::Unknown, Some(version.clone()));
        self.take_out(&crd, &version, &objects.proof_of_rewrite());
        self.note(
            "The objects are not lost: they are still stored, and only cannot be decoded. Do not delete the CRD.",
        );
    }

    /// The old schema is gone, so the version gets one that keeps every field, and the backup holds them all.
    /// It goes first in the list, where its index is known even if the CRD is not in view.
    fn put_back(&mut self, crd: &Name, version: &Name) {
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let entry = json!({"name": version.as_str(), "served": true, "storage": false, "schema": schema});
        let patch = json!([{"op": "add", "path": "/spec/versions/0", "value": entry}]).to_string();
        let command = format!("{} patch crd {crd} --type=json -p {}", self.oc, quote(&patch));
        let title = format!("Put {} back into the CRD for a while", version.as_str());
        let edit = VersionEdit { crd: crd.clone(), version: version.clone(), patch };
        self.add(Step::run(Risk::Safe, title, command, Action::Revive(edit)));
    }

    fn take_out(&mut self, crd: &Name, version: &Name, proof: &str) {
        let patch = json!([
            {"op": "test", "path": "/spec/versions/0/name", "value": version.as_str()},
            {"op": "remove", "path": "/spec/versions/0"},
        ]);
        let patch = patch.to_string();
        let command = format!("rm {proof} && {} patch crd {crd} --type=json -p {}", self.oc, quote(&patch));
        let title = format!("Take {} out again; this refuses to run unless the rewrite succeeded", version.as_str());
        let edit = VersionEdit { crd: crd.clone(), version: version.clone(), patch };
        self.add(Step::run(Risk::Safe, title, command, Action::Retire(edit)));
    }
}
