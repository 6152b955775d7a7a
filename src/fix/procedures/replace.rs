//! Clears the way for a CRD that drops stored versions. When the storage version itself goes, this moves the objects
//! off it, and as the last resort deletes the CRD and restores them.

use serde_json::{Value, json};

use super::backup::Objects;
use super::migrate::Loss;
use super::some_of;
use crate::fix::gitops::Manager;
use crate::fix::shell::{Name, quote, until_it_succeeds};
use crate::fix::{Action, Blocker, Draft, Goal, Premise, Route, Step, Successor, Target, VersionEdit};
use crate::rules::Risk;
use crate::snapshot::bundle::Bundle;
use crate::snapshot::objects::{Crd, Resource};

const KUEUE: &str = "kueue.x-k8s.io";

impl Draft<'_> {
    pub(super) fn drop_stored_versions(&mut self, blockers: &[Blocker], successor: &Successor) {
        let mut bundle = None;
        let mut doomed = Vec::new();
        for blocker in blockers {
            let loses_storage = |live: &&Crd| blocker.versions.iter().any(|it| Some(&**it) == live.storage_version());
            match self.snapshot.crd(&blocker.crd).filter(loses_storage) {
                None if self.snapshot.crd(&blocker.crd).is_none() && is_kueues(blocker) => self.replace_unseen(blocker),
                None => self.migrate_storage(&blocker.crd, &blocker.versions),
                Some(live) => {
                    let next = bundle.get_or_insert_with(|| self.bundle_of(successor)).crd(&blocker.crd);
                    if !next.is_some_and(|next| self.move_off_storage(live, next)) {
                        doomed.push((live, blocker));
                    }
                }
            }
        }
        if !doomed.is_empty() {
            self.replace(&doomed);
        }
    }

    fn bundle_of(&self, successor: &Successor) -> Bundle {
        let Successor::Plan(id) = successor else { return Bundle::default() };
        let plan = self.operators.iter().find(|operator| operator.id == *id).and_then(|operator| operator.plan);
        plan.map(|plan| self.snapshot.bundle(plan)).unwrap_or_default()
    }

    /// Makes a version of the bundle's CRD the live storage version and migrates to it, if the schemas allow that.
    fn move_off_storage(&mut self, live: &Crd, next: &Crd) -> bool {
        let objects = self.objects_of(live.name());
        let shared = next.spec.versions.iter().map(|it| it.name.as_str()).filter(|it| live.version(it).is_some());
        let version = shared.min_by_key(|it| Some(*it) != next.storage_version()).or(next.storage_version());
        let Some(version) = version else { return false };
        let stored: Vec<_> = live.status.stored_versions.iter().map(String::as_str).collect();
        let loss = match live.version(version) {
            Some(_) => Loss::within(&objects, live, version),
            // The webhook that is running has never heard of the version.
            None if live.converts_by_webhook() => return false,
            None => Loss::between(live, &stored, next, version),
        };
        if loss.risk() != Risk::Safe && live.version(version).is_none() && self.route != Route::KeepCrd {
            self.other_routes.insert(Route::KeepCrd);
            return false;
        }
        self.rest_on_schemas(&objects, live, 1);
        self.back_up_before_rewrite(&objects, live, &loss);
        self.switch_storage(&objects, live, &Name::new(version, "version"));
        self.rewrite(&objects, Some(version), &loss, None);
        self.prune(&objects, Some(version));
        true
    }

    fn switch_storage(&mut self, objects: &Objects, live: &Crd, version: &Name) {
        let (crd, to) = (&objects.crd, version.as_str());
        let title = format!("Make {to} the storage version of {}", crd.as_str());
        self.pause_gitops(&format!("CRD {}", crd.as_str()), &live.metadata, "take the new release's CRD");
        let patch = storage_patch(live, to).to_string();
        // Every API server must have seen the change, or a rewrite would store the old version again.
        let command = format!("{} patch crd {crd} --type=json -p {} && sleep 10", self.oc, quote(&patch));
        let action = Action::SwitchStorage(VersionEdit { crd: crd.clone(), version: version.clone(), patch });
        self.add(Step::run(Risk::Safe, title, command, action));
        self.note("Changing the storage version by hand follows Kubernetes' documentation, not the vendor's.");
    }

    /// In the case that Red Hat describes, the CRD has no other version to migrate to.
    fn replace_unseen(&mut self, blocker: &Blocker) {
        let title = format!(
            "Read the storage version. Go on only if it is {}; any other needs a migration and no deletion",
            some_of(&blocker.versions)
        );
        let command = self.storage_version_command(&self.objects_of(&blocker.crd).crd);
        self.add(Step::run(Risk::Safe, title, command, Action::Look));
        let mut unseen = Crd::default();
        (unseen.metadata.name, unseen.spec.group) = (blocker.crd.clone(), KUEUE.to_owned());
        self.replace(&[(&unseen, blocker)]);
    }

    fn replace(&mut self, doomed: &[(&Crd, &Blocker)]) {
        let crds: Vec<_> = doomed.iter().map(|(live, _)| *live).collect();
        let objects: Vec<_> = crds.iter().map(|live| self.objects_of(live.name())).collect();
        let files: Vec<_> = objects.iter().map(|objects| self.back_up(objects, None)).collect();
        self.rest_on(Premise::Replaceable(crds.iter().map(|live| Target::of(*live)).collect()));
        for (((live, blocker), objects), file) in doomed.iter().zip(&objects).zip(&files) {
            self.warn_of_deletion(live, &crds);
            self.delete_crd(live, objects, blocker.may_delete, file);
            self.restore(live, objects, file);
        }
        self.note(
            "The version that is dropped is the storage version, so there is nothing to migrate to. Deleting the CRD \
             is the last resort: it deletes its objects and whatever they own, so no running workload may depend on \
             them. Restored objects have new UIDs and no status, and their fields may not fit the new version.",
        );
        if doomed.iter().all(|(_, blocker)| is_kueues(blocker)) {
            self.note("Red Hat documents this remedy for Kueue.");
        }
    }

    fn warn_of_deletion(&mut self, live: &Crd, doomed: &[&Crd]) {
        let (instances, kind) = (self.snapshot.instances(live), &live.spec.names.kind);
        let held: Vec<_> =
            instances.iter().filter(|it| !it.metadata.finalizers.is_empty()).map(|it| it.name()).collect();
        if !held.is_empty() {
            let title = format!(
                "Find out from the vendor what the finalizers of {kind} {} would tear down: deleting the CRD runs \
                 them, or hangs on them",
                some_of(&held)
            );
            self.add(Step::by_hand(Risk::DataLoss, title));
        }
        let is_doomed = |kind: &str| doomed.iter().any(|crd| crd.spec.names.kind == kind);
        if instances.iter().flat_map(|it| &it.metadata.owner_references).any(|owner| is_doomed(&owner.kind)) {
            let title = format!(
                "Remove ownerReferences from the backed-up {kind} objects: their owners get new UIDs, so they would \
                 be deleted as soon as they are restored"
            );
            self.add(Step::by_hand(Risk::DataLoss, title));
        }
        if let Some(manager) = instances.iter().find_map(|it| Manager::of(&it.metadata)) {
            self.note(format!("{manager} manages {kind} objects: change their apiVersion at the source too."));
        }
        self.pause_gitops(&format!("CRD {}", live.name()), &live.metadata, "remove it or take the new release's CRD");
    }

    fn delete_crd(&mut self, live: &Crd, objects: &Objects, may_delete: bool, backup: &str) {
        let title = format!("Delete the CRD {}, and with it {}", objects.crd.as_str(), objects.phrase());
        let step = if may_delete {
            let command = format!("find {backup} -mmin -15 | grep . && {} delete crd {}", self.oc, objects.crd);
            Step::run(Risk::DataLoss, title, command, Action::DeleteCrd(Target::of(live)))
                .shows("\"deleted\"; nothing happens unless the backup is less than 15 minutes old")
        } else {
            let why = "only if its vendor agrees: nothing but a log line says that it is in the way";
            Step::by_hand(Risk::DataLoss, format!("{title}, {why}"))
        };
        self.add(step.undone_by("only the objects come back, from the backup"));
    }

    fn restore(&mut self, live: &Crd, objects: &Objects, backup: &str) {
        let (oc, crd) = (&self.oc, &objects.crd);
        let wait = until_it_succeeds(&format!("{oc} wait --for=condition=Established crd/{crd}"));
        let title = format!("Wait for {} to be recreated", crd.as_str());
        let recreated = Step::run(Risk::Safe, title, wait, Action::AwaitCrd(Target::of(live)));

        let api_version = format!("{}/STORAGE", Name::new(&live.spec.group, "group").as_str());
        let patch = json!({"apiVersion": api_version, "metadata": {"uid": null, "resourceVersion": null}});
        let patch = self.with_storage_version(&patch.to_string(), crd);
        let unless_empty = if objects.seen == 0 { format!("! grep -q uid: {backup} || ") } else { String::new() };
        let command =
            format!("{unless_empty}{oc} patch --local -f {backup} --type=merge -p {patch} -o json | {oc} create -f -");
        let title = format!("Restore the backup of {} at the version that the new CRD stores", crd.as_str());
        let action = Action::Restore { crd: Target::of(live), objects: objects.seen };
        let restored = Step::run(Risk::DataLoss, title, command, action)
            .shows("\"created\" for each object; an error or a warning names a field that does not fit");

        self.closing.extend([recreated.shows("condition met"), restored]);
        self.aim_at(Goal::Readable(crd.clone()));
    }
}

/// Whether it is one of the CRDs whose deletion Red Hat documents.
fn is_kueues(blocker: &Blocker) -> bool {
    blocker.may_delete
        && blocker.versions == ["v1alpha1"]
        && matches!(blocker.crd.split_once('.'), Some(("cohorts" | "topologies", KUEUE)))
}

/// A version that the CRD lacks starts as a copy of the storage version, so that no field is lost on the way.
fn storage_patch(live: &Crd, to: &str) -> Value {
    let versions = &live.spec.versions;
    let old = format!("/spec/versions/{}", versions.iter().position(|it| it.storage).unwrap_or_default());
    let existing = versions.iter().position(|it| it.name == to);
    let new = format!("/spec/versions/{}", existing.unwrap_or(versions.len()));
    let mut operations = vec![json!({"op": "test", "path": format!("{old}/storage"), "value": true})];
    let set = |path: String, value: Value| json!({"op": "replace", "path": path, "value": value});
    match existing {
        Some(_) => operations.extend([
            json!({"op": "test", "path": format!("{new}/name"), "value": to}),
            set(format!("{new}/storage"), true.into()),
        ]),
        None => {
            operations.extend([json!({"op": "copy", "from": old, "path": new}), set(format!("{new}/name"), to.into())])
        }
    }
    if !live.version(to).or(versions.iter().find(|it| it.storage)).is_some_and(|it| it.served) {
        operations.push(set(format!("{new}/served"), true.into()));
    }
    operations.push(set(format!("{old}/storage"), false.into()));
    operations.into()
}
