//! Reads a live cluster into a snapshot, with GET requests and access reviews alone.
//!
//! `plan` says what to read next, `rounds` has `fetch` carry those reads out side by side, and the `collection` takes in
//! the replies. When nothing more is wanted, `sufficiency` and `gaps` judge what failed.

mod api;
mod collection;
mod connect;
mod error;
mod failure;
mod fetch;
mod gaps;
mod limits;
mod pages;
mod plan;
mod read;
mod rounds;
mod sufficiency;
mod tail;
#[cfg(test)]
mod tests;

use super::progress::Progress;
use crate::model::Scope;
use crate::model::objects::is_valid_name;
use crate::model::{Kind, Origin, Snapshot};
use crate::rules::RuleTable;
use api::Api;
use collection::Collection;
pub use connect::ConnectionFlags;
use connect::Endpoint;
pub use error::Error;
use failure::Failure;
use limits::Patience;
use plan::Inquiry;

/// How alike two names must be for one to be suggested as the other, from 0 to 1.
const MIN_LIKENESS: f64 = 0.6;

/// A connection to a cluster. It makes its own runtime, so callers need none.
pub struct Session {
    endpoint: Endpoint,
    patience: Patience,
}

impl Session {
    /// An exec credential plugin may prompt on the terminal here, and never later.
    pub fn connect(flags: &ConnectionFlags) -> Result<Session, Error> {
        Ok(Session { endpoint: Endpoint::find(flags)?, patience: Patience::new(flags.request_timeout()) })
    }

    /// The namespace of the kubeconfig's context.
    pub fn default_namespace(&self) -> &str {
        self.endpoint.namespace()
    }

    pub fn collect(
        &self,
        scope: &Scope,
        table: &RuleTable,
        inquire: Inquiry,
        progress: Progress,
    ) -> Result<Snapshot, Error> {
        if let Some(name) = scope.namespace.as_ref().filter(|name| !is_valid_name(name)) {
            return Err(Error::NoSuchNamespace { name: name.escape_debug().to_string(), nearest: None });
        }
        self.with_api(async |api| {
            let mut collection = self.start(scope);
            rounds::run(api, &mut collection, scope, table, inquire, progress).await;
            match sufficiency::check(&collection, scope, &self.endpoint) {
                Ok(()) => Ok(finish(collection)),
                Err(Error::NoSuchNamespace { name, .. }) => {
                    Err(Error::NoSuchNamespace { nearest: nearest_namespace(api, &name).await, name })
                }
                Err(error) => Err(error),
            }
        })
    }

    /// The names of the namespaces that the user can see, for tab completion.
    pub fn namespaces(&self) -> Result<Vec<String>, Error> {
        let explain = |failure| sufficiency::explain(&failure, &Scope::default(), &self.endpoint);
        self.with_api(async |api| namespace_names(api).await.map_err(explain))
    }

    /// Runs `work`, but gives up early on a server that says nothing at all.
    fn with_api<T>(&self, work: impl AsyncFnOnce(&Api) -> Result<T, Error>) -> Result<T, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::Runtime)?;
        let outcome = runtime.block_on(async {
            let api = Api::new(self.endpoint.link()?, self.patience);
            tokio::select! {
                biased;
                why = api.silence() => Err(Error::Unreachable { route: self.endpoint.route(), why }),
                outcome = work(&api) => outcome,
            }
        });
        // Dropping it would wait for any name look-up that hangs.
        runtime.shutdown_background();
        outcome
    }

    fn start(&self, scope: &Scope) -> Collection {
        let mut snapshot = Snapshot { origin: Origin::Live, focus: scope.namespace.clone(), ..Snapshot::default() };
        snapshot.chosen.clone_from(&scope.operators);
        snapshot.cluster.server = Some(self.endpoint.server());
        snapshot.add_input(self.endpoint.server());
        Collection { snapshot, ..Collection::default() }
    }
}

fn finish(mut collection: Collection) -> Snapshot {
    collection.snapshot.coverage.unchecked = gaps::unchecked(&collection);
    collection.snapshot.reviews.sort_by(|a, b| a.access.cmp(&b.access));
    collection.snapshot
}

async fn namespace_names(api: &Api) -> Result<Vec<String>, Failure> {
    Ok(fetch::names(Kind::Namespace).send(api).await?.into_names().collect())
}

async fn nearest_namespace(api: &Api, mistyped: &str) -> Option<String> {
    let names = namespace_names(api).await.ok()?.into_iter();
    let rated = names.map(|name| (strsim::normalized_damerau_levenshtein(mistyped, &name), name));
    rated.filter(|(likeness, _)| *likeness >= MIN_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
