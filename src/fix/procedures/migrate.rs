//! Migrate storage: rewrite every object at the storage version, and only then prune `storedVersions`.

use serde_json::json;

use super::backup::Objects;
use super::some_of;
use crate::fix::schema::lost_fields;
use crate::fix::shell::{Name, quote};
use crate::fix::{Action, Draft, Goal, Premise, Step, Target};
use crate::rules::Risk;
use crate::snapshot::objects::{Crd, Resource};

/// What rewriting objects at another version does to their fields.
pub enum Loss {
    None,
    Fields(Vec<String>),
    /// The schemas, or whether the webhook works, could not be seen.
    Unknown,
}

impl Loss {
    /// Of converting from the versions `from` of a live CRD to the version `to` of it, or of its successor.
    pub fn between(live: &Crd, from: &[&str], successor: &Crd, to: &str) -> Loss {
        let Some(new) = successor.schema(to).filter(|_| live.is_whole()) else { return Loss::Unknown };
        let lost: Option<Vec<_>> = from.iter().map(|version| Some(lost_fields(live.schema(version)?, new))).collect();
        match lost.map(|lost| lost.concat()) {
            Some(fields) if fields.is_empty() => Loss::None,
            Some(fields) => Loss::Fields(fields),
            None => Loss::Unknown,
        }
    }

    /// Of rewriting every stored version of a live CRD at `to`, which it already has.
    pub fn within(objects: &Objects, live: &Crd, to: &str) -> Loss {
        if live.converts_by_webhook() {
            // The objects were listed, so the webhook answers.
            let works = !objects.are_unreadable() && (objects.census.is_some() || objects.seen > 0);
            return if works { Loss::None } else { Loss::Unknown };
        }
        let others: Vec<_> = live.status.stored_versions.iter().map(String::as_str).filter(|it| *it != to).collect();
        Loss::between(live, &others, live, to)
    }

    pub fn risk(&self) -> Risk {
        if matches!(self, Loss::None) { Risk::Safe } else { Risk::DataLoss }
    }

    fn warning(&self) -> String {
        match self {
            Loss::None => String::new(),
            Loss::Fields(fields) => format!("; this drops {}", some_of(fields)),
            Loss::Unknown => "; this drops any field that its schema lacks, which could not be checked".to_owned(),
        }
    }
}

impl Draft<'_> {
    /// `dropped` are the versions that must go, for when the CRD is not in view.
    pub(super) fn migrate_storage(&mut self, crd: &str, dropped: &[String]) {
        let objects = self.objects_of(crd);
        let Some((live, storage)) = objects.definition.and_then(|live| Some((live, live.storage_version()?))) else {
            return self.migrate_unseen(&objects, dropped);
        };
        let loss = match (Loss::within(&objects, live, storage), live.readable_version()) {
            // A storage version that is not served is written through another, whose schema applies too.
            (Loss::None, Some(served)) => Loss::within(&objects, live, served),
            (loss, _) => loss,
        };
        self.rest_on_schemas(&objects, live, 0);
        self.back_up_before_rewrite(&objects, live, &loss);
        self.rewrite(&objects, None, &loss, None);
        self.prune(&objects, Some(storage));
    }

    fn migrate_unseen(&mut self, objects: &Objects, dropped: &[String]) {
        let versions: Vec<_> = dropped.iter().filter_map(|it| Name::known(it)).collect();
        if !versions.is_empty() {
            let names = some_of(&versions.iter().map(Name::as_str).collect::<Vec<_>>());
            let title = format!(
                "Read the storage version. If it is {names}, stop: first install a release that has both versions"
            );
            self.add(Step::run(Risk::Safe, title, self.storage_version_command(&objects.crd), Action::Look));
            self.rest_on(Premise::StoresNoneOf { crd: objects.crd.clone(), versions });
        }
        self.back_up(objects, None);
        self.rewrite(objects, None, &Loss::Unknown, None);
        self.prune(objects, None);
    }

    /// `own_changes` is how many times the fix itself changes the CRD's spec.
    pub(super) fn rest_on_schemas(&mut self, objects: &Objects, live: &Crd, own_changes: i64) {
        self.rest_on_same(&Target::of(live));
        let first = live.metadata.generation;
        if first > 0 {
            let generations = (first..=first.saturating_add(own_changes)).collect();
            self.rest_on(Premise::SchemasUnchanged { crd: objects.crd.clone(), generations });
        }
    }

    /// Fields that a rewrite would drop show only at the version that has them.
    pub(super) fn back_up_before_rewrite(&mut self, objects: &Objects, live: &Crd, loss: &Loss) {
        let Loss::Fields(_) = loss else {
            self.back_up(objects, None);
            return;
        };
        let oldest = live.status.stored_versions.first().and_then(|name| live.version(name));
        if let Some(hidden) = oldest.filter(|version| !version.served) {
            let title = format!(
                "Serve {} of {} again and diagnose anew: only then can a backup hold the fields that are dropped",
                hidden.name,
                live.name()
            );
            self.add(Step::by_hand(Risk::Safe, title));
        }
        self.back_up(objects, oldest.map(|version| version.name.as_str()));
    }

    /// An empty patch makes the server store an object again, and cannot conflict with other writers.
    /// `at` is for a version that the fix has just added.
    pub(super) fn rewrite(&mut self, objects: &Objects, at: Option<&str>, loss: &Loss, revived: Option<Name>) {
        let oc = &self.oc;
        let resource = objects.resource(at);
        let (list, patch) = (format!("{oc} get {resource}{} -o json", objects.everywhere()), "--type=merge -p '{}'");
        // Listing into a file keeps the status of a list that fails halfway, and `patch` refuses an empty list.
        let rewrite = match objects.seen {
            0 => format!("{{ ! grep -q '\"uid\"' doctor.tmp || {oc} patch -f doctor.tmp {patch}; }}"),
            _ => format!("{oc} patch -f doctor.tmp {patch}"),
        };
        let command = format!("{list} > doctor.tmp && {rewrite} && mv doctor.tmp {}", objects.proof_of_rewrite());
        let title = format!("Rewrite {} at the storage version{}", objects.phrase(), loss.warning());
        let action = Action::Rewrite { crd: objects.crd.clone(), revived, may_lose_fields: loss.risk() != Risk::Safe };
        let step = Step::run(loss.risk(), title, command, action).shows("no error; if there is one, run it again");
        self.add(step);
        self.aim_at(Goal::Readable(objects.crd.clone()));
    }

    pub(super) fn prune(&mut self, objects: &Objects, storage: Option<&str>) {
        let patch = match storage {
            Some(version) => {
                json!({"status": {"storedVersions": [Name::new(version, "version").as_str()]}}).to_string()
            }
            None => json!({"status": {"storedVersions": ["STORAGE"]}}).to_string(),
        };
        let patch = self.with_storage_version(&patch, &objects.crd);
        let command = format!(
            "rm {} && {} patch crd {} --subresource=status --type=merge -p {patch}",
            objects.proof_of_rewrite(),
            self.oc,
            objects.crd
        );
        let title = format!(
            "Prune storedVersions of {} to {}; this refuses to run unless the rewrite succeeded",
            objects.crd.as_str(),
            storage.unwrap_or("the storage version")
        );
        self.add(Step::run(Risk::Safe, title, command, Action::Prune(objects.crd.clone())));
    }

    /// Quotes JSON so that the shell replaces the word STORAGE with the CRD's storage version at that time.
    pub(super) fn with_storage_version(&self, json: &str, crd: &Name) -> String {
        let parts: Vec<_> = json.split("STORAGE").map(quote).collect();
        parts.join(&format!("\"$({})\"", self.storage_version_command(crd)))
    }

    pub(super) fn storage_version_command(&self, crd: &Name) -> String {
        format!("{} get crd {crd} -o jsonpath='{{.spec.versions[?(@.storage==true)].name}}'", self.oc)
    }
}
