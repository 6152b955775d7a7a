//! Back up: a copy of whatever a fix will touch.

use crate::fix::shell::Name;
use crate::fix::{Action, Draft, Step, Target};
use crate::rules::Risk;
use crate::snapshot::coverage::Census;
use crate::snapshot::objects::Crd;

/// A CRD's objects, as far as the snapshot shows them.
pub struct Objects<'a> {
    pub crd: Name,
    pub definition: Option<&'a Crd>,
    /// How many were seen. There may be more.
    pub seen: usize,
    pub census: Option<&'a Census>,
}

impl Objects<'_> {
    /// `plural.version.group`, which gets past a client's stale discovery cache.
    pub fn at(&self, version: &str) -> Name {
        let (plural, group) = self.crd.as_str().split_once('.').unwrap_or_default();
        Name::new(&format!("{plural}.{version}.{group}"), "crd")
    }

    /// The resource at `version`, or else at the storage version. The client's own choice could hide fields.
    pub fn resource(&self, version: Option<&str>) -> Name {
        let has_choice = |crd: &&Crd| crd.spec.versions.iter().filter(|version| version.served).count() > 1;
        let version = version.or_else(|| self.definition.filter(has_choice)?.readable_version());
        version.map_or_else(|| self.crd.clone(), |version| self.at(version))
    }

    pub fn everywhere(&self) -> &'static str {
        if self.definition.is_none_or(Crd::is_namespaced) { " -A" } else { "" }
    }

    pub fn are_unreadable(&self) -> bool {
        matches!(self.census, Some(Census::Failed(_)))
    }

    /// The file that a pasted rewrite leaves if it succeeds, and without which no version is dropped.
    pub fn proof_of_rewrite(&self) -> String {
        format!("{}.rewritten", self.crd)
    }

    /// Such as "the 3 Ledger objects".
    pub fn phrase(&self) -> String {
        let kind = self.definition.map(|crd| crd.spec.names.kind.as_str()).filter(|kind| !kind.is_empty());
        let kind = kind.unwrap_or(self.crd.as_str());
        match self.census {
            Some(Census::Counted(0)) => format!("any {kind} objects (there are none now)"),
            Some(Census::Counted(1)) => format!("the one {kind} object"),
            Some(Census::Counted(count)) => format!("the {count} {kind} objects"),
            _ => format!("all {kind} objects"),
        }
    }
}

impl<'a> Draft<'a> {
    pub(super) fn objects_of(&self, crd: &str) -> Objects<'a> {
        let snapshot = self.snapshot;
        let definition = snapshot.crd(crd);
        let census = snapshot.coverage.census.get(crd);
        let seen = match census {
            Some(Census::Counted(count) | Census::AtLeast(count)) => *count,
            _ => definition.map_or(0, |crd| snapshot.instances(crd).len()),
        };
        // A CRD's name always has a dot. Without this, a forged one could stand for `secrets`.
        Objects { crd: Name::new(if crd.contains('.') { crd } else { "" }, "crd"), definition, seen, census }
    }

    /// Saves the objects, at `version` if one is given. Returns the file.
    pub(super) fn back_up(&mut self, objects: &Objects, version: Option<&str>) -> String {
        let resource = objects.resource(version);
        let file = self.backup_file(&objects.crd.to_string());
        let command = self.write_once(&format!("{resource}{}", objects.everywhere()), &file);
        let title = format!("Back up {}", objects.phrase());
        let action = Action::BackUp { crd: objects.crd.clone(), version: version.and_then(Name::known) };
        self.add(Step::run(Risk::Safe, title, command, action));
        file
    }

    /// Saves one object. Returns the file.
    pub(super) fn save(&mut self, what: &str, object: &Target) -> String {
        let resource = object.resource.as_str().split('.').next().unwrap_or_default();
        let is_saved = self.fix.steps.iter().any(|step| step.action == Action::Save(object.clone()));
        let again = if is_saved { "-2" } else { "" };
        let file = self.backup_file(&format!("{}-{}{again}", Name::new(resource, "resource"), object.name));
        let command = self.write_once(&object.to_string(), &file);
        self.add(Step::run(Risk::Safe, format!("Save {what}"), command, Action::Save(object.clone())));
        file
    }

    /// With the day in its name, so that a file left by an older fix cannot pass for this one's backup.
    fn backup_file(&self, stem: &str) -> String {
        let day = self.snapshot.now.map(|now| now.strftime("-%Y%m%d").to_string()).unwrap_or_default();
        format!("{stem}-backup{day}.yaml")
    }

    /// A `get` that fails still prints an empty list. This way the file exists only if it is whole, so later commands
    /// can test for it, and pasting the fix again does not overwrite it.
    fn write_once(&self, what: &str, file: &str) -> String {
        format!("{} get {what} -o yaml > doctor.tmp && mv -n doctor.tmp {file}", self.oc)
    }
}
