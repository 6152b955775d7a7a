//! What is known to be missing, as opposed to not seen, and what could not be read.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::objects::ObjectRef;

/// The outcome of looking an object up.
#[derive(Debug)]
pub enum Presence<'a, T> {
    Found(&'a T),
    /// The cluster was asked, and has none.
    Missing,
    /// Nobody looked, or the read failed.
    Unseen,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Coverage {
    /// Lists that were read to their end.
    pub listed: BTreeSet<Listing>,
    /// Objects for which the cluster answered "not found".
    pub absent: BTreeSet<ObjectRef>,
    /// What listing a CRD's objects in all namespaces gave, by CRD name. A CRD that is not here was not counted.
    pub census: BTreeMap<String, Census>,
    /// The kinds that a `group/version` serves, for those that were asked about. Empty if it is not served.
    pub served: BTreeMap<String, BTreeSet<String>>,
    pub unchecked: Vec<Unchecked>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Listing {
    pub kind: String,
    /// Empty for all namespaces, and for a cluster-scoped kind.
    pub namespace: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Census {
    /// The exact number of objects. The snapshot may hold fewer of them.
    Counted(usize),
    /// The list worked, but was not read to its end.
    AtLeast(usize),
    /// The API server could not list the objects, and said this. Not for a read that was forbidden.
    Failed(String),
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Unchecked {
    /// What was not read.
    pub what: String,
    /// Why not.
    pub why: String,
    /// The kind of reason.
    pub gap: Gap,
}

/// The kind of reason why something was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Gap {
    /// The user may not read it.
    Forbidden,
    /// A read broke: a timeout, a 5xx, or a reply or an archive that was cut short or would not open. No all-clear can
    /// follow.
    Broken,
    /// Only a part was read, because of a stated limit.
    Limit,
    /// A file is damaged, or the input does not hold it.
    Unavailable,
}

impl Coverage {
    pub fn mark_listed(&mut self, kind: &str, namespace: &str) {
        self.listed.insert(Listing { kind: kind.to_owned(), namespace: namespace.to_owned() });
    }

    pub fn mark_unchecked(&mut self, what: impl Into<String>, why: impl Into<String>, gap: Gap) {
        self.unchecked.push(Unchecked { what: what.into(), why: why.into(), gap });
    }

    pub fn is_listed(&self, kind: &str, namespace: &str) -> bool {
        let listing = |namespace: &str| Listing { kind: kind.to_owned(), namespace: namespace.to_owned() };
        self.listed.contains(&listing(namespace)) || self.listed.contains(&listing(""))
    }

    /// For an object that is not in the snapshot: whether it is known not to exist.
    pub fn is_absent(&self, object: &ObjectRef) -> bool {
        self.absent.contains(object) || self.is_listed(&object.kind, &object.namespace)
    }

    /// Whether the cluster serves a kind at `api_version`, if it was asked.
    pub fn serves(&self, api_version: &str, kind: &str) -> Option<bool> {
        self.served.get(api_version).map(|kinds| kinds.contains(kind))
    }
}
