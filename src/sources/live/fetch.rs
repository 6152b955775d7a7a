//! Carries out one read.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use k8s_openapi::api::authorization::v1::{NonResourceAttributes, ResourceAttributes, SubjectAccessReviewSpec};
use serde::Deserialize;
use serde_json::Value;

use super::api::Api;
use super::failure::Failure;
use super::limits::{MAX_CUSTOM_LIST_BYTES, MAX_LIST_OBJECTS, PAGE_OBJECTS};
use super::pages::{Items, ListRequest, METADATA_ONLY};
use super::read::{CustomResource, Extent, Filter, Read, api_path, kind_path};
use super::tail::{self, Tail};
use crate::model::Kind;
use crate::model::access::Access;
use crate::rules::{RuleTable, Voice};
use crate::sources::logs::Sieve;

pub enum Reply {
    Version(String),
    Object(Value),
    Items(Items),
    Log(Tail),
    Served(BTreeSet<String>),
    Allowed(bool),
}

pub struct Fetcher<'a> {
    api: &'a Api,
    table: &'a RuleTable,
    log_lines: usize,
    operator_sieve: OnceCell<Sieve<'a>>,
    olm_sieve: OnceCell<Sieve<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: String,
}

#[derive(Deserialize)]
struct Discovery {
    resources: Vec<DiscoveredResource>,
}

#[derive(Deserialize)]
struct DiscoveredResource {
    name: String,
    kind: String,
}

impl<'a> Fetcher<'a> {
    pub fn new(api: &'a Api, table: &'a RuleTable, log_lines: usize) -> Self {
        Fetcher { api, table, log_lines, operator_sieve: OnceCell::new(), olm_sieve: OnceCell::new() }
    }

    pub async fn fetch(&self, read: &Read) -> Result<Reply, Failure> {
        let api = self.api;
        Ok(match read {
            Read::Version => Reply::Version(api.get::<Version>("/version").await?.git_version),
            Read::List { kind, namespace, filter } => Reply::Items(list(*kind, namespace, filter).send(api).await?),
            Read::Get { kind, namespace, name } => {
                Reply::Object(api.get(&format!("{}/{name}", kind_path(*kind, namespace))).await?)
            }
            Read::CrdNames => Reply::Items(names(Kind::Crd).send(api).await?),
            Read::Objects { resource, extent } => Reply::Items(objects(resource, extent).send(api).await?),
            Read::Log(log) => Reply::Log(tail::read(api, log, self.log_lines, self.sieve(log.is_olms())).await?),
            Read::Served(api_version) => Reply::Served(self.served(api_version).await?),
            Read::Review(access) => Reply::Allowed(self.review(access).await?),
        })
    }

    fn sieve(&self, is_olms: bool) -> &Sieve<'a> {
        let (sieve, voice) =
            if is_olms { (&self.olm_sieve, Voice::Platform) } else { (&self.operator_sieve, Voice::Operator) };
        sieve.get_or_init(|| Sieve::new(self.table, voice))
    }

    async fn served(&self, api_version: &str) -> Result<BTreeSet<String>, Failure> {
        match self.api.get::<Discovery>(&api_path(api_version)).await {
            Ok(found) => {
                Ok(found.resources.into_iter().filter(|it| !it.name.contains('/')).map(|it| it.kind).collect())
            }
            Err(Failure::NotFound) => Ok(BTreeSet::new()),
            Err(failure) => Err(failure),
        }
    }

    async fn review(&self, access: &Access) -> Result<bool, Failure> {
        let spec = review_spec(access);
        match self.api.review(&spec, None).await {
            Err(Failure::Forbidden(_)) if !access.namespace.is_empty() => {
                self.api.review(&spec, Some(&access.namespace)).await
            }
            outcome => outcome,
        }
    }
}

fn list(kind: Kind, namespace: &str, filter: &Filter) -> ListRequest {
    let request = ListRequest { query: filter.query(), ..ListRequest::new(kind_path(kind, namespace)) };
    match filter {
        Filter::PackagesOf { .. } => ListRequest { accept: METADATA_ONLY, ..request },
        _ => request,
    }
}

/// The metadata of a cluster-scoped kind, from the watch cache.
pub fn names(kind: Kind) -> ListRequest {
    let query = vec![("resourceVersion", "0".to_owned())];
    ListRequest { query, accept: METADATA_ONLY, ..ListRequest::new(kind_path(kind, "")) }
}

/// Never from the watch cache, since a deletion may rest on the count.
fn objects(resource: &CustomResource, extent: &Extent) -> ListRequest {
    let max_objects = match extent {
        Extent::Probe => 1,
        Extent::FirstPage | Extent::Within(_) => PAGE_OBJECTS,
        Extent::Whole => MAX_LIST_OBJECTS,
    };
    ListRequest { max_objects, max_bytes: MAX_CUSTOM_LIST_BYTES, ..ListRequest::new(resource.path(extent.namespace())) }
}

/// A review is not authenticated as its user, so the groups that an account always has must be spelled out.
fn review_spec(access: &Access) -> SubjectAccessReviewSpec {
    let mut groups = vec!["system:authenticated".to_owned()];
    if let Some((namespace, _)) = access.account() {
        groups.extend(["system:serviceaccounts".to_owned(), format!("system:serviceaccounts:{namespace}")]);
    }
    let (resource, subresource) = access.resource.split_once('/').unwrap_or((&access.resource, ""));
    let attributes = ResourceAttributes {
        verb: Some(access.verb.clone()),
        group: Some(access.group.clone()),
        resource: Some(resource.to_owned()),
        subresource: Some(subresource.to_owned()),
        namespace: Some(access.namespace.clone()),
        name: Some(access.name.clone()),
        ..ResourceAttributes::default()
    };
    SubjectAccessReviewSpec {
        user: (!access.user.is_empty()).then(|| access.user.clone()),
        groups: (!access.user.is_empty()).then_some(groups),
        resource_attributes: (!access.is_url()).then_some(attributes),
        non_resource_attributes: (access.is_url())
            .then(|| NonResourceAttributes { path: Some(access.resource.clone()), verb: Some(access.verb.clone()) }),
        ..SubjectAccessReviewSpec::default()
    }
}
