//! Sends requests, with a time limit and a few retries. GET and the POST of an access review are all that it can do.

use std::cell::Cell;
use std::error::Error as _;
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE, DATE, HeaderName, RETRY_AFTER};
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use jiff::Timestamp;
use k8s_openapi::api::authorization::v1::{SubjectAccessReviewSpec, SubjectAccessReviewStatus};
use kube::client::Body;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout_at};

use super::connect::Link;
use super::failure::Failure;
use super::limits::{MAX_REPLY_BYTES, Patience};

pub const JSON: &str = "application/json";
const MAX_MESSAGE_CHARS: usize = 2_000;

pub struct Api {
    link: Link,
    patience: Patience,
    started: Instant,
    has_answered: Cell<bool>,
    server_time: Cell<Option<Timestamp>>,
}

#[derive(Deserialize)]
struct Status {
    message: String,
}

impl Api {
    pub fn new(link: Link, patience: Patience) -> Api {
        Api { link, patience, started: Instant::now(), has_answered: false.into(), server_time: None.into() }
    }

    /// Returns only if the server has not answered any request in the time allowed for a first contact.
    pub async fn silence(&self) -> Failure {
        sleep(self.patience.contact).await;
        if self.has_answered.get() { std::future::pending().await } else { Failure::Timeout(self.patience.contact) }
    }

    /// The time by the server's clock, which is the one that stamped the objects.
    pub fn now(&self) -> Timestamp {
        self.server_time.get().unwrap_or_else(Timestamp::now)
    }

    pub async fn get<T: DeserializeOwned>(&self, target: &str) -> Result<T, Failure> {
        self.get_with(target, JSON, async |body| parse(&whole(body).await?)).await
    }

    /// Hands the reply's body to `consume`, and again from the start if the attempt is repeated.
    pub async fn get_with<T>(
        &self,
        target: &str,
        accept: &str,
        consume: impl AsyncFn(Body) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.send(|| Request::get(target).header(ACCEPT, accept).body(Body::empty()), consume).await
    }

    /// Asks whether a request would be allowed. A review that is `local` to a namespace needs rights there alone.
    pub async fn review(&self, spec: &SubjectAccessReviewSpec, local: Option<&str>) -> Result<bool, Failure> {
        let (place, kind) = match local {
            _ if spec.user.is_none() => (String::new(), "SelfSubjectAccessReview"),
            Some(namespace) => (format!("namespaces/{namespace}/"), "LocalSubjectAccessReview"),
            None => (String::new(), "SubjectAccessReview"),
        };
        let target = format!("/apis/authorization.k8s.io/v1/{place}{}s", kind.to_lowercase());
        let body = json!({"apiVersion": "authorization.k8s.io/v1", "kind": kind, "spec": spec}).to_string();
        let request = || Request::post(&target).header(CONTENT_TYPE, JSON).body(body.clone().into_bytes().into());
        let is_allowed = |review: Review| review.status.allowed;
        self.send(request, async |body| parse(&whole(body).await?).map(is_allowed)).await
    }

    async fn send<T>(
        &self,
        request: impl Fn() -> http::Result<Request<Body>>,
        consume: impl AsyncFn(Body) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let end_of_run = self.started + self.patience.run;
        let deadline = end_of_run.min(Instant::now() + self.patience.request);
        let expired = if deadline == end_of_run { Failure::OutOfTime } else { Failure::Timeout(self.patience.request) };
        let mut retries = 0;
        while Instant::now() < deadline {
            let attempt = async { consume(self.exchange(request().map_err(|_| Failure::Malformed)?).await?).await };
            let failure = match timeout_at(deadline, attempt).await {
                Ok(Ok(value)) => return Ok(value),
                Ok(Err(failure)) => failure,
                Err(_) => break,
            };
            match failure.pause_before_retry(retries) {
                Some(pause) if Instant::now() + pause < deadline => sleep(pause).await,
                _ => return Err(failure),
            }
            retries += 1;
        }
        Err(expired)
    }

    async fn exchange(&self, request: Request<Body>) -> Result<Body, Failure> {
        let response = self.link.client.send(request).await.map_err(|error| unanswered(&error))?;
        self.has_answered.set(true);
        let date = header(&response, &DATE).and_then(|date| jiff::fmt::rfc2822::parse(date).ok());
        self.server_time.set(date.map(|date| date.timestamp()).max(self.server_time.get()));
        let status = response.status();
        if status.is_success() {
            return Ok(response.into_body());
        }
        let retry_after = header(&response, &RETRY_AFTER).and_then(|it| it.parse::<u32>().ok());
        let message = self.message_in(response.into_body()).await;
        Err(match status {
            StatusCode::UNAUTHORIZED => Failure::Unauthorized,
            StatusCode::FORBIDDEN => Failure::Forbidden(message),
            StatusCode::NOT_FOUND => Failure::NotFound,
            _ => {
                Failure::Refused { status, message, retry_after: retry_after.map(|it| Duration::from_secs(it.into())) }
            }
        })
    }

    /// Only the message of a Kubernetes Status is kept: a gateway's error page may echo the request's headers.
    async fn message_in(&self, body: Body) -> String {
        let mut message =
            whole(body).await.and_then(|it| parse::<Status>(&it)).map(|it| it.message).unwrap_or_default();
        if let Some(token) = self.link.token.as_ref().map(ExposeSecret::expose_secret).filter(|it| it.len() > 5) {
            message = message.replace(token, "[token]");
        }
        message.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_MESSAGE_CHARS).collect()
    }
}

#[derive(Deserialize)]
struct Review {
    status: SubjectAccessReviewStatus,
}

fn header<'r>(response: &'r Response<Body>, name: &HeaderName) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

/// Tells a connection that was never made from one that broke, in the words of the innermost cause.
fn unanswered(error: &kube::Error) -> Failure {
    if matches!(error, kube::Error::Auth(_)) {
        return Failure::Unauthorized;
    }
    let causes = || std::iter::successors(error.source(), |&cause| cause.source());
    let is_connect = causes().filter_map(|it| it.downcast_ref()).any(hyper_util::client::legacy::Error::is_connect);
    match causes().last() {
        Some(cause) if is_connect => Failure::Unreachable(cause.to_string()),
        _ => Failure::Cut,
    }
}

/// The next bytes of a body, or `None` at its end.
pub async fn next_chunk(body: &mut Body) -> Result<Option<hyper::body::Bytes>, Failure> {
    let frame = body.frame().await.transpose().map_err(|_| Failure::Cut)?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

pub async fn whole(mut body: Body) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = next_chunk(&mut body).await? {
        if bytes.len() + chunk.len() > MAX_REPLY_BYTES {
            return Err(Failure::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(bytes).map_err(|error| if error.is_eof() { Failure::Cut } else { Failure::Malformed })
}
