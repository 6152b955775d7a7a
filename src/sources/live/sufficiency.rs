//! Decides whether enough was read to diagnose at all.

use super::collection::Collection;
use super::connect::Endpoint;
use super::error::Error;
use super::failure::Failure;
use super::read::Read;
use crate::model::Kind;
use crate::model::Scope;
use crate::model::objects::ClusterExtension;

pub fn check(collection: &Collection, scope: &Scope, endpoint: &Endpoint) -> Result<(), Error> {
    let namespace = scope.namespace.as_deref().unwrap_or_default();
    // An extension can name a namespace that does not exist, and that is a diagnosis.
    if collection.snapshot.all::<ClusterExtension>().any(|it| namespace.is_empty() || it.spec.namespace == namespace) {
        return Ok(());
    }
    let v0 = [Read::list(Kind::Subscription, namespace), Read::list(Kind::Csv, namespace)];
    let mut served: Vec<Read> = v0.into_iter().filter(|read| !collection.is_unserved(read)).collect();
    if served.is_empty() {
        served.extend(Some(Read::list(Kind::ClusterExtension, "")).filter(|read| !collection.is_unserved(read)));
    }
    let failures: Option<Vec<&Failure>> = served.iter().map(|read| collection.failure(read)).collect();
    let is_kubernetes = !matches!(collection.failure(&Read::Version), Some(Failure::NotFound | Failure::Malformed));
    match failures.as_deref() {
        Some([] | [Failure::Malformed, ..]) if !is_kubernetes => {
            Err(Error::NotKubernetes { server: endpoint.server() })
        }
        Some([]) => Err(Error::NoOlm { server: endpoint.server() }),
        Some([failure, ..]) => Err(explain(failure, scope, endpoint)),
        None if collection.failure(&Read::get(Kind::Namespace, "", namespace)) == Some(&Failure::NotFound) => {
            Err(Error::NoSuchNamespace { name: namespace.to_owned(), nearest: None })
        }
        None => Ok(()),
    }
}

/// What it means when a read that nothing can do without has failed.
pub fn explain(failure: &Failure, scope: &Scope, endpoint: &Endpoint) -> Error {
    let server = endpoint.server();
    match failure {
        Failure::Unauthorized => Error::NotLoggedIn { server },
        Failure::Forbidden(message) if message.contains("cannot impersonate") => {
            Error::ImpersonationForbidden(message.clone())
        }
        Failure::Forbidden(message) if message.contains("\"system:anonymous\"") => Error::NotLoggedIn { server },
        Failure::Forbidden(_) => Error::Forbidden { namespace: scope.namespace.clone() },
        Failure::Unreachable(_) => Error::Unreachable { route: endpoint.route(), why: failure.clone() },
        _ => Error::Broken { server, why: failure.clone() },
    }
}
