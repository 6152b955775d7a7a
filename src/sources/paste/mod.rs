//! Reads text as it lands in a ticket: objects, parts of objects, tables, logs and prose, in any mix.
//!
//! What shows an object becomes one, so that the diagnosis can tell its history from its state. The rest stays text.

mod assemble;
mod clean;
mod describe;
mod events;
mod found;
mod fragment;
pub mod history;
mod narrative;
mod outline;
mod passages;
mod prompt;
mod reindent;
mod table;

use std::collections::BTreeSet;

use serde_json::Value;

use super::documents::fields::text_at;
use crate::sources::logs::Tally;
use found::lacks_namespace;

use crate::model::objects::{GLOBAL_CATALOG_NAMESPACES, OLM_NAMESPACES};
use prompt::Prompt;

pub struct Paste {
    pub objects: Vec<Value>,
    /// The one namespace that its commands name, apart from OLM's own.
    pub namespace: Option<String>,
    /// When it ends, if it is one whole log.
    pub end: Option<jiff::Timestamp>,
    pub narrative: Vec<String>,
}

/// Reads the objects in a text, and hands the messages that are in none of them to the tally.
pub fn read(text: &str, tally: &mut Tally) -> Paste {
    let text = clean::clean(text);
    let mut lines: Vec<&str> = text.lines().collect();
    let mut found = assemble::objects(&mut lines);
    found.extend(table::objects(&mut lines));
    found.sort_by_key(|it| it.line);
    let rest = history::without_what_is_over(&lines.join("\n"));
    let end = passages::read(&rest, tally);

    let commanded = lines.iter().filter_map(|line| Prompt::parse(line)?.namespace);
    let namespace = only_operator_namespace(commanded).map(str::to_owned);
    let mut objects: Vec<Value> = found.into_iter().map(|it| it.object).collect();
    let shown = only_operator_namespace(objects.iter().map(|it| text_at(it, "/metadata/namespace")));
    if let Some(home) = namespace.clone().or(shown.map(str::to_owned)) {
        for object in objects.iter_mut().filter(|it| lacks_namespace(it)) {
            object["metadata"]["namespace"] = home.as_str().into();
        }
    }
    Paste { objects, namespace, end, narrative: narrative::of(&rest) }
}

/// Whether a text that may well parse has been through an editor: its quotes curled, or parts of it left out.
pub fn is_edited(text: &str) -> bool {
    text.contains(": \u{201c}") || text.lines().any(|line| !line.starts_with("    ") && outline::is_elision(line))
}

fn only_operator_namespace<'a>(namespaces: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let is_olm_s = |it: &&str| OLM_NAMESPACES.contains(it) || GLOBAL_CATALOG_NAMESPACES.contains(it);
    let distinct: BTreeSet<&str> = namespaces.filter(|it| !it.is_empty() && !is_olm_s(it)).collect();
    distinct.first().copied().filter(|_| distinct.len() == 1)
}
