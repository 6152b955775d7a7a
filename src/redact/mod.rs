//! Makes text from clusters and files safe to show and to pass on.

mod anonymize;
mod credentials;
mod document;

use std::borrow::Cow;
use std::collections::BTreeSet;

use regex::regex;

use crate::snapshot::Snapshot;
use crate::snapshot::objects::{Csv, InstallPlan};
use anonymize::Anonymizer;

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

    /// Like [`Self::text`] for a command, which holds no credential and must still run.
    pub fn command(&self, command: &str) -> String {
        let plain = without_controls(command);
        match &self.anonymizer {
            Some(anonymizer) => anonymizer.command(&plain),
            None => plain.into_owned(),
        }
    }
}

/// For text that is about to be cut, since a cut can part a credential from the words by which it is known.
pub fn mask_credentials(text: &str) -> String {
    credentials::mask(&without_controls(text), &BTreeSet::new())
}

/// Drops escape sequences whole, then all other control characters but the line feed and the tab, and the invisible
/// characters that reorder or hide text.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    let controls = regex!(
        r"(?x)
          (?: \x1b\[ | \x9b ) [0-?]* [\x20-/]* [@-~]
        | (?: \x1b[\]PX^_] | [\x90\x98\x9d-\x9f] ) [^\x07\x1b\x9c\n]* (?: \x07 | \x1b\\ | \x9c )
        | \x1b [()] [0-9A-B]
        | [\x00-\x08\x0b-\x1f\x7f-\x9f]
        | [\u{61c}\u{200b}-\u{200f}\u{2028}-\u{202e}\u{2060}-\u{2069}\u{feff}\u{e0000}-\u{e007f}]"
    );
    controls.replace_all(text, "")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_steers_a_terminal_is_left() {
        let text =
            "a\x1b[2J\x1b]8;;http://x\x1b\\b\x1b]0;title\x07c\u{9b}31md\u{202e}e\r\x08\u{85}f\n\tg\x1b]never ends";
        assert_eq!(without_controls(text), "abcdef\n\tg]never ends");
    }
}
