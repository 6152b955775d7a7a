//! Why a cluster could not be diagnosed at all. Each message is one sentence that says what to do.

use super::connect::SettingsError;
use super::failure::Failure;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("cannot start to talk to the cluster: {0}")]
    Runtime(std::io::Error),
    #[error("cannot reach {route}: {why}; {}", remedy(why))]
    Unreachable { route: String, why: Failure },
    #[error("you are not logged in to {server}, or your login has expired; log in again with `oc login`")]
    NotLoggedIn { server: String },
    #[error("{0}; leave out --as, or use an account that may impersonate")]
    ImpersonationForbidden(String),
    #[error(
        "you are forbidden to list OLM's objects {}; {}ask an admin for the right to view Subscriptions and CSVs",
        place(namespace),
        if namespace.is_some() { "check the name, or " } else { "name one namespace, or " }
    )]
    Forbidden { namespace: Option<String> },
    #[error("there is no namespace \"{name}\"; {}", suggestion(nearest))]
    NoSuchNamespace { name: String, nearest: Option<String> },
    #[error(
        "{server} has no Operator Lifecycle Manager (OLM v0 or v1); check the cluster with `oc config current-context`"
    )]
    NoOlm { server: String },
    #[error(
        "{server} does not answer as a Kubernetes API server does; check the address with `oc whoami --show-server`"
    )]
    NotKubernetes { server: String },
    #[error("cannot list OLM's objects on {server}: {why}; try again, or allow more time with --request-timeout")]
    Broken { server: String, why: Failure },
}

impl Error {
    /// Whether trying again later could help.
    pub fn may_pass(&self) -> bool {
        matches!(self, Error::Broken { why, .. } | Error::Unreachable { why, .. } if why.may_pass())
    }
}

fn remedy(why: &Failure) -> &'static str {
    match why {
        Failure::Unreachable(cause) if cause.contains("peer certificate") => {
            "name the cluster's authority with --certificate-authority, or log in again with `oc login`"
        }
        Failure::Timeout(_) => "check your network, proxy and kubeconfig context, or raise --request-timeout",
        _ => "check your network, proxy and kubeconfig context, or diagnose saved files with -f",
    }
}

fn place(namespace: &Option<String>) -> String {
    namespace.as_ref().map_or_else(|| "in all namespaces".to_owned(), |name| format!("in the namespace \"{name}\""))
}

fn suggestion(nearest: &Option<String>) -> String {
    match nearest {
        Some(name) => format!("did you mean {name}?"),
        None => "`oc get namespaces` lists them, and -A checks them all".to_owned(),
    }
}
