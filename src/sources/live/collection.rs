//! The snapshot in the making, and what became of each read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::failure::Failure;
use super::fetch::Reply;
use super::pages::{Items, Rest};
use super::read::{Extent, Filter, Read, is_optional};
use crate::model::access::AccessReview;
use crate::model::coverage::Census;
use crate::model::objects::ObjectRef;
use crate::model::source::{InputId, Source};
use crate::model::{Kind, Objects, Snapshot};

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Pending,
    Whole,
    /// A limit stopped it after this many objects or lines.
    Part(usize),
    Failed(Failure),
}

#[derive(Debug, Default)]
pub struct Collection {
    pub snapshot: Snapshot,
    pub outcomes: BTreeMap<Read, Outcome>,
    pub crd_names: BTreeSet<String>,
}

impl Collection {
    /// Enters a read, and tells whether it is a new one.
    pub fn open(&mut self, read: &Read) -> bool {
        !self.outcomes.contains_key(read) && self.outcomes.insert(read.clone(), Outcome::Pending).is_none()
    }

    pub fn close(&mut self, read: Read, reply: Result<Reply, Failure>) {
        let outcome = reply.and_then(|reply| self.store(&read, reply)).unwrap_or_else(|failure| {
            self.learn_from(&read, &failure);
            Outcome::Failed(failure)
        });
        self.outcomes.insert(read, outcome);
    }

    pub fn is_closed(&self, read: &Read) -> bool {
        self.outcomes.get(read).is_some_and(|outcome| *outcome != Outcome::Pending)
    }

    pub fn is_part(&self, read: &Read) -> bool {
        matches!(self.outcomes.get(read), Some(Outcome::Part(_)))
    }

    pub fn failure(&self, read: &Read) -> Option<&Failure> {
        if let Outcome::Failed(failure) = self.outcomes.get(read)? { Some(failure) } else { None }
    }

    pub fn is_forbidden(&self, read: &Read) -> bool {
        matches!(self.failure(read), Some(Failure::Forbidden(_)))
    }

    /// Whether a read failed because the cluster has no such kind. Someone who may not list it is told "forbidden"
    /// all the same, and only discovery tells the difference.
    pub fn is_unserved(&self, read: &Read) -> bool {
        match (read, self.failure(read)) {
            (Read::List { kind, .. }, Some(Failure::NotFound)) => is_optional(*kind),
            (Read::List { kind, .. } | Read::Get { kind, .. }, Some(Failure::Forbidden(_))) => {
                self.snapshot.coverage.serves(kind.api_version(), kind.name()) == Some(false)
            }
            _ => false,
        }
    }

    fn store(&mut self, read: &Read, reply: Reply) -> Result<Outcome, Failure> {
        let snapshot = &mut self.snapshot;
        match (read, reply) {
            (Read::List { kind, namespace, filter }, Reply::Items(items)) => {
                return self.store_list(*kind, namespace, filter, items);
            }
            (Read::Objects { resource, extent }, Reply::Items(items)) => {
                return self.store_custom(&resource.crd, extent, items);
            }
            (Read::Get { kind, .. }, Reply::Object(document)) if document["metadata"]["name"].is_string() => {
                insert(&mut snapshot.objects, Some(*kind), Ok(document))?;
            }
            (_, Reply::Log(tail)) => {
                // Replies come in any order, and a report must not depend on it.
                let place = snapshot.logs.partition_point(|log| log.source < tail.log.source);
                snapshot.logs.insert(place, tail.log);
                return Ok(tail.cut_at.map_or(Outcome::Whole, Outcome::Part));
            }
            (_, Reply::Version(version)) => snapshot.cluster.kubernetes = Some(version),
            (Read::CrdNames, Reply::Items(items)) => self.crd_names = items.into_names().collect(),
            (Read::Served(api_version), Reply::Served(kinds)) => {
                snapshot.coverage.served.insert(api_version.clone(), kinds);
            }
            (Read::Review(access), Reply::Allowed(allowed)) => {
                snapshot.reviews.push(AccessReview { access: access.clone(), allowed });
            }
            _ => return Err(Failure::Malformed),
        }
        Ok(Outcome::Whole)
    }

    fn store_list(&mut self, kind: Kind, namespace: &str, filter: &Filter, items: Items) -> Result<Outcome, Failure> {
        let Snapshot { objects, coverage, .. } = &mut self.snapshot;
        let (outcome, is_empty) = (outcome_of(&items), items.count() == 0);
        for document in items.into_documents() {
            insert(objects, Some(kind), document.map(|it| as_listed_by(filter, it)))?;
        }
        match filter {
            Filter::Package(name) if is_empty => {
                coverage.absent.insert(ObjectRef::new(kind.name(), namespace, name));
            }
            _ if filter.is_exhaustive() && outcome == Outcome::Whole => coverage.mark_listed(kind.name(), namespace),
            _ => {}
        }
        Ok(outcome)
    }

    fn store_custom(&mut self, crd: &str, extent: &Extent, items: Items) -> Result<Outcome, Failure> {
        if *extent == Extent::Probe {
            return Ok(Outcome::Whole);
        }
        let outcome = outcome_of(&items);
        let census = match items.rest {
            Rest::Nothing => Census::Counted(items.count()),
            Rest::Counted(rest) => Census::Counted(items.count().saturating_add(rest)),
            Rest::Uncounted => Census::AtLeast(items.count()),
        };
        for document in items.into_documents() {
            insert(&mut self.snapshot.objects, None, document)?;
        }
        // One version that cannot be served outweighs another that can, whichever is answered first.
        let known = &mut self.snapshot.coverage.census;
        if extent.namespace().is_empty() && !matches!(known.get(crd), Some(Census::Failed(_))) {
            known.insert(crd.to_owned(), census);
        }
        Ok(outcome)
    }

    fn learn_from(&mut self, read: &Read, failure: &Failure) {
        let coverage = &mut self.snapshot.coverage;
        match (read, failure.unreadable_objects()) {
            (Read::Get { kind, namespace, name }, _) if *failure == Failure::NotFound => {
                coverage.absent.insert(ObjectRef::new(kind.name(), namespace, name));
            }
            (Read::Objects { resource, .. }, Some(message)) => {
                coverage.census.insert(resource.crd.clone(), Census::Failed(message.to_owned()));
            }
            _ => {}
        }
    }
}

fn outcome_of(items: &Items) -> Outcome {
    if items.rest == Rest::Nothing { Outcome::Whole } else { Outcome::Part(items.count()) }
}

/// The API server is a live snapshot's only input. With no kind, the object is a custom one.
fn insert(objects: &mut Objects, kind: Option<Kind>, document: serde_json::Result<Value>) -> Result<(), Failure> {
    let document = document.map_err(|_| Failure::Malformed)?;
    let source = Source::observed(InputId::default(), &document);
    let inserted = match kind {
        Some(kind) => objects.insert_document(kind, document, source),
        None => objects.insert_custom(document, source),
    };
    inserted.map_err(|_| Failure::Malformed)
}

/// A catalog's packages are listed as metadata alone, so the filter must tell whose they are.
fn as_listed_by(filter: &Filter, mut document: Value) -> Value {
    if let (Filter::PackagesOf { catalog, namespace }, true) = (filter, document["metadata"].is_object()) {
        let package = &document["metadata"]["name"];
        document["status"] =
            json!({"packageName": package, "catalogSource": catalog, "catalogSourceNamespace": namespace});
        document["metadata"]["partial"] = true.into();
    }
    document
}
