//! Puts masking, anonymizing and the removal of control characters together.

use std::collections::BTreeSet;

use super::anonymize::Anonymizer;
use super::controls::without_controls;
use super::credentials;
use crate::model::Snapshot;
use crate::model::objects::{Csv, InstallPlan};

pub struct Redactor {
    /// The names of objects and namespaces, which are never masked.
    names: BTreeSet<String>,
    anonymizer: Option<Anonymizer>,
}

impl Redactor {
    /// The snapshot tells which words are object names and API groups, which are never masked.
    pub fn new(snapshot: &Snapshot, anonymize: bool) -> Self {
        let names = names(snapshot);
        Redactor { anonymizer: anonymize.then(|| Anonymizer::new(snapshot, &names)), names }
    }

    /// Masks credentials, strips terminal control characters, and anonymizes if asked to.
    pub fn text(&self, text: &str) -> String {
        let masked = credentials::mask(&without_controls(text), &self.names);
        match &self.anonymizer {
            Some(anonymizer) => anonymizer.text(&masked),
            None => masked,
        }
    }

    pub fn anonymizes(&self) -> bool {
        self.anonymizer.is_some()
    }

    /// Like [`Self::text`] for a command, which holds no credential and must still run.
    pub fn command(&self, command: &str) -> String {
        let plain = without_controls(command);
        match &self.anonymizer {
            Some(anonymizer) => anonymizer.command(&plain),
            None => plain.into_owned(),
        }
    }
}

fn names(snapshot: &Snapshot) -> BTreeSet<String> {
    let objects = snapshot.objects.metadata().map(|(_, metadata)| metadata);
    let all = objects.chain(snapshot.objects.all_custom().map(|object| &object.metadata));
    let apis =
        snapshot.all::<Csv>().flat_map(|csv| [&csv.spec.customresourcedefinitions, &csv.spec.apiservicedefinitions]);
    let described =
        apis.flat_map(|apis| apis.owned.iter().chain(&apis.required)).flat_map(|api| [&api.name, &api.group]);
    let required = snapshot.all::<Csv>().flat_map(|csv| &csv.status.requirement_status).map(|it| &it.name);
    let planned = snapshot.all::<InstallPlan>().flat_map(|plan| &plan.status.plan).map(|step| &step.resource.name);
    all.flat_map(|it| [&it.name, &it.namespace]).chain(described).chain(required).chain(planned).cloned().collect()
}

/// For text that is about to be cut, since a cut can part a credential from the words by which it is known.
pub fn mask_credentials(text: &str) -> String {
    credentials::mask(&without_controls(text), &BTreeSet::new())
}
