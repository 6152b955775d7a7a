//! The names that a paste's fix lacks: filled in where the paste has them, and otherwise given a command that finds them.

use std::collections::BTreeMap;

use regex::{Captures, regex};

use super::action::Action;
use super::fix::Fix;
use super::shell::Name;
use super::target::Target;
use crate::model::Kind;
use crate::rules::{Fact, Facts};
use crate::words;

/// Each placeholder, with the fact that would fill it and the kind whose list shows it.
const KNOWN: [(&str, Fact, Kind); 9] = [
    ("subscription", Fact::Subscription, Kind::Subscription),
    ("plan", Fact::Plan, Kind::InstallPlan),
    ("csv", Fact::Csv, Kind::Csv),
    ("pod", Fact::Pod, Kind::Pod),
    ("deployment", Fact::Deployment, Kind::Deployment),
    ("job", Fact::Job, Kind::Job),
    ("crd", Fact::Crd, Kind::Crd),
    ("catalog", Fact::Catalog, Kind::CatalogSource),
    ("extension", Fact::Extension, Kind::ClusterExtension),
];

impl Fix {
    /// Only for a fix that no script runs, since the scripted forms keep their placeholders.
    pub fn settle_placeholders(&mut self, facts: &Facts, oc: &str) {
        let fill = |found: &Captures| {
            let fact = KNOWN
                .iter()
                .find(|(word, ..)| *word == &found[1])
                .and_then(|(_, fact, _)| Name::known(facts.text(*fact)));
            fact.map_or(found[0].to_owned(), |name| name.as_str().to_owned())
        };
        let mut lacking: BTreeMap<Kind, Vec<String>> = BTreeMap::new();
        for Action { command, target, .. } in &mut self.steps {
            let Some(command) = command else { continue };
            *command = regex!("'<([a-z-]+)>'").replace_all(command, fill).into_owned();
            let left: Vec<_> = regex!("<([a-z-]+)>").captures_iter(command).map(|found| found[1].to_owned()).collect();
            let named =
                left.iter().find_map(|left| KNOWN.iter().find(|(word, ..)| word == left)).map(|(.., kind)| *kind);
            let kind = named
                .or(target.as_ref().and_then(|it| it.kind))
                .filter(|kind| kind.is_namespaced() || !left.contains(&"namespace".into()));
            let is_new = |word: &String| lacking.values().flatten().all(|known| known != word);
            for word in left.into_iter().filter(is_new).collect::<Vec<_>>() {
                let words = lacking.entry(kind.unwrap_or(Kind::Subscription)).or_default();
                words.extend((!words.contains(&word)).then_some(word));
            }
        }
        self.steps.splice(0..0, lacking.iter().map(|(kind, words)| finder(*kind, words, facts, oc)));
    }
}

fn finder(kind: Kind, placeholders: &[String], facts: &Facts, oc: &str) -> Action {
    let place =
        match Name::known(facts.text(Fact::Namespace)).filter(|_| !matches!(kind, Kind::Job | Kind::CatalogSource)) {
            _ if !kind.is_namespaced() => String::new(),
            Some(namespace) => format!(" -n {namespace}"),
            None => " -A".to_owned(),
        };
    let title =
        format!("Find the {} for the steps below", words::list(placeholders.iter().map(|word| format!("<{word}>"))));
    Action::look(title, format!("{oc} get {}{place}", Target::named(kind, "", "").resource))
}
