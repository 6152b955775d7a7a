//! Why one request gave nothing.

use std::time::Duration;

use http::StatusCode;

use super::limits::{BACKOFF, MAX_INVITED_RETRIES, MAX_REPLY_BYTES};
use crate::model::coverage::Gap;

/// What the API server says when it cannot make a CRD's stored objects into the version that was asked for.
const UNREADABLE_OBJECTS: [&str; 3] = ["conversion webhook for", "request to convert CR", "StorageReadError"];

/// Displays as the reason in an "unchecked" entry.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("the login was not accepted (401)")]
    Unauthorized,
    /// With the server's message.
    #[error("forbidden")]
    Forbidden(String),
    #[error("not found; it may have been deleted meanwhile")]
    NotFound,
    #[error("the server answered {status}{}{message}", if message.is_empty() { "" } else { ": " })]
    Refused { status: StatusCode, message: String, retry_after: Option<Duration> },
    #[error("{0}")]
    Unreachable(String),
    #[error("the reply was cut short")]
    Cut,
    #[error("the reply was not what an API server sends")]
    Malformed,
    #[error("the reply was larger than {} MiB", MAX_REPLY_BYTES >> 20)]
    TooLarge,
    #[error("timed out after {0:?}")]
    Timeout(Duration),
    #[error("the run's time was used up; a longer --request-timeout extends it")]
    OutOfTime,
}

impl Failure {
    pub fn gap(&self) -> Gap {
        match self {
            Failure::Forbidden(_) => Gap::Forbidden,
            Failure::NotFound => Gap::Unavailable,
            _ => Gap::Broken,
        }
    }

    pub fn has_status(&self, wanted: StatusCode) -> bool {
        matches!(self, Failure::Refused { status, .. } if *status == wanted)
    }

    /// The server's message, if the fault lies with a CRD's objects and not with the server.
    pub fn unreadable_objects(&self) -> Option<&str> {
        let Failure::Refused { message, .. } = self else { return None };
        UNREADABLE_OBJECTS.iter().any(|phrase| message.contains(phrase)).then_some(message)
    }

    /// Whether it is the kind of trouble that a busy or restarting server gets over.
    pub fn may_pass(&self) -> bool {
        match self {
            Failure::Refused { status, .. } => status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS,
            Failure::Cut | Failure::Timeout(_) | Failure::OutOfTime => true,
            _ => false,
        }
    }

    /// How long to wait before the same request is sent again, if that is worth doing after so many `retries`.
    pub fn pause_before_retry(&self, retries: usize) -> Option<Duration> {
        match self {
            _ if !self.may_pass() || self.unreadable_objects().is_some() => None,
            Failure::Refused { retry_after: Some(pause), .. } => {
                (retries < MAX_INVITED_RETRIES).then_some(BACKOFF[0].max(*pause))
            }
            _ => BACKOFF.get(retries).copied(),
        }
    }
}
