//! What a pattern captures and a template is filled with.

use std::collections::BTreeMap;

include!(concat!(env!("OUT_DIR"), "/facts.rs"));

/// An empty value counts as unknown. Code names a fact by [`Fact`]; a user's rule may have others.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Facts(BTreeMap<String, String>);

impl Facts {
    pub fn get(&self, fact: Fact) -> Option<&str> {
        self.named(fact.name())
    }

    /// The fact, or an empty text.
    pub fn text(&self, fact: Fact) -> &str {
        self.get(fact).unwrap_or_default()
    }

    pub fn set(&mut self, fact: Fact, value: impl ToString) {
        self.set_named(fact.name(), value.to_string());
    }

    pub fn set_if_unknown(&mut self, fact: Fact, value: impl ToString) {
        if self.get(fact).is_none() {
            self.set(fact, value);
        }
    }

    pub fn forget(&mut self, fact: Fact) {
        self.0.remove(fact.name());
    }

    /// Takes from `other` what is still unknown.
    pub fn fill_from(&mut self, other: &Facts) {
        for (name, value) in &other.0 {
            self.0.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }

    pub fn overlay(&mut self, other: Facts) {
        self.0.extend(other.0);
    }

    /// Whether it has more than the free text of an error.
    pub fn names_something(&self) -> bool {
        self.0.keys().any(|name| name != Fact::Error.name())
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }

    pub(super) fn named(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn set_named(&mut self, name: &str, value: String) {
        if !value.is_empty() {
            self.0.insert(name.to_owned(), value);
        }
    }
}

pub(super) fn is_fact_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_lowercase()) && name.chars().all(|it| it.is_ascii_lowercase() || it == '_')
}
