//! Sums up the reads that failed or were cut, in a few "unchecked" entries.

use std::collections::{BTreeMap, BTreeSet};

use http::StatusCode;

use super::collection::{Collection, Outcome};
use super::failure::Failure;
use super::read::{Extent, Filter, Read};
use crate::model::Kind;
use crate::model::coverage::{Gap, Unchecked};

const MAX_NAMES_SHOWN: usize = 4;
const MAX_REASON_CHARS: usize = 240;
/// Every release of OLM v0 has all three, so the lack of one alone is a fault.
const ESSENTIAL_KINDS: [Kind; 3] = [Kind::Subscription, Kind::InstallPlan, Kind::Csv];

/// Reads of one sort that went the same way share an entry.
pub fn unchecked(collection: &Collection) -> Vec<Unchecked> {
    let mut groups: BTreeMap<(Gap, String, String), BTreeSet<&str>> = BTreeMap::new();
    for (read, outcome) in &collection.outcomes {
        let reason = match outcome {
            Outcome::Failed(failure) => of_failure(collection, read, failure),
            Outcome::Part(count) => of_limit(collection, read, *count),
            Outcome::Whole | Outcome::Pending => None,
        };
        if let Some((gap, why)) = reason {
            let (sort, name) = describe(read);
            groups.entry((gap, sort, why)).or_default().extend(name);
        }
    }
    let entry = |((gap, sort, why), names)| Unchecked { what: with_names(sort, &names), why, gap };
    groups.into_iter().map(entry).collect()
}

fn of_failure(collection: &Collection, read: &Read, failure: &Failure) -> Option<(Gap, String)> {
    match read {
        Read::List { kind, namespace, .. } if collection.is_unserved(read) => {
            let is_served = |other: &Kind| collection.snapshot.coverage.is_listed(other.name(), namespace);
            let is_fault = ESSENTIAL_KINDS.contains(kind) && ESSENTIAL_KINDS.iter().any(is_served);
            is_fault.then(|| (Gap::Broken, "the cluster does not serve them".to_owned()))
        }
        // No diagnosis rests on what the user may do.
        Read::Review(access) if access.user.is_empty() => None,
        Read::Get { .. } if *failure == Failure::NotFound || collection.is_unserved(read) => None,
        // The kubelet's way of saying that it has cleared the container away.
        Read::Log(log) if failure.has_status(StatusCode::BAD_REQUEST) => {
            (!log.previous).then(|| (Gap::Unavailable, reason(failure)))
        }
        _ => Some((failure.gap(), reason(failure))),
    }
}

fn of_limit(collection: &Collection, read: &Read, count: usize) -> Option<(Gap, String)> {
    let why = match read {
        Read::Log(_) => format!("cut to the newest {count} lines"),
        Read::Objects { resource, extent: Extent::FirstPage }
            if collection.is_closed(&Read::Objects { resource: resource.clone(), extent: Extent::Whole }) =>
        {
            return None;
        }
        _ => format!("only the first {count} were read"),
    };
    Some((Gap::Limit, why))
}

fn reason(failure: &Failure) -> String {
    let text = failure.to_string();
    text.char_indices().nth(MAX_REASON_CHARS).map(|(end, _)| format!("{}...", &text[..end])).unwrap_or(text)
}

/// The sort of thing that a read is for, and which one.
fn describe(read: &Read) -> (String, Option<&str>) {
    let (sort, name) = match read {
        Read::Version => ("the cluster's version", None),
        Read::CrdNames => ("the list of CRDs", None),
        Read::List { filter: Filter::OfExtensions, .. } => ("the CRDs of ClusterExtensions", None),
        Read::List { kind, namespace, .. } if !namespace.is_empty() => {
            return (format!("{}s in", kind.name()), Some(namespace));
        }
        Read::List { kind, .. } => {
            return (format!("{}s{}", kind.name(), if kind.is_namespaced() { " in all namespaces" } else { "" }), None);
        }
        Read::Get { kind: Kind::Crd, name, .. } => ("CRD", Some(name)),
        Read::Get { kind, name, .. } => (kind.name(), Some(name)),
        Read::Objects { resource, .. } => ("objects of", Some(&resource.crd)),
        Read::Log(log) => ("logs of pod", Some(&log.pod)),
        Read::Served(api_version) => ("the kinds served by", Some(api_version)),
        Read::Review(access) => ("the present permissions of", Some(&access.user)),
    };
    (sort.to_owned(), name.map(String::as_str))
}

fn with_names(sort: String, names: &BTreeSet<&str>) -> String {
    let shown = names.iter().copied().take(MAX_NAMES_SHOWN).collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => sort,
        1..=MAX_NAMES_SHOWN => format!("{sort} {shown}"),
        count => format!("{sort} {shown} and {} more", count - MAX_NAMES_SHOWN),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alike_failures_share_an_entry_and_an_absence_needs_none() {
        let mut collection = Collection::default();
        for name in ["a", "b", "c", "d", "e", "f"] {
            collection.close(Read::crd(name), Err(Failure::Forbidden(format!("not {name}"))));
        }
        collection.close(Read::crd("gone"), Err(Failure::NotFound));
        collection.close(Read::list(Kind::ClusterVersion, ""), Err(Failure::NotFound));
        collection.close(Read::list(Kind::Pod, "shop"), Err(Failure::Cut));
        let entries: Vec<_> =
            unchecked(&collection).iter().map(|it| format!("{}: {} {:?}", it.what, it.why, it.gap)).collect();
        assert_eq!(
            entries,
            ["CRD a, b, c, d and 2 more: forbidden Forbidden", "Pods in shop: the reply was cut short Broken"]
        );
    }
}
