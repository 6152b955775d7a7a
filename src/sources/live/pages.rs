//! Reads a list, page by page.

use http::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::api::{Api, JSON, parse, whole};
use super::failure::Failure;
use super::limits::{MAX_LIST_OBJECTS, PAGE_OBJECTS};
use super::read::with_query;

pub const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

pub struct ListRequest {
    pub path: String,
    pub query: Vec<(&'static str, String)>,
    pub accept: &'static str,
    /// No further page is asked for once either of these is reached.
    pub max_objects: usize,
    pub max_bytes: usize,
}

#[derive(Debug, Default)]
pub struct Items {
    /// Left as text, which is a tenth of the size, until each one's turn comes.
    pub raw: Vec<Box<RawValue>>,
    pub rest: Rest,
}

/// What a list holds beyond the items that were read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rest {
    #[default]
    Nothing,
    Counted(usize),
    Uncounted,
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    metadata: PageMetadata,
    /// Required, so that no other JSON passes for an empty list; but an aggregated API may send null.
    #[serde(deserialize_with = "Option::deserialize")]
    items: Option<Vec<Box<RawValue>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    #[serde(rename = "continue")]
    token: Option<String>,
    remaining_item_count: Option<usize>,
}

impl Items {
    pub fn count(&self) -> usize {
        self.raw.len()
    }

    pub fn into_documents(self) -> impl Iterator<Item = serde_json::Result<Value>> {
        self.raw.into_iter().map(|item| serde_json::from_str(item.get()))
    }

    /// The names of the items, in a list of metadata.
    pub fn into_names(self) -> impl Iterator<Item = String> {
        self.into_documents().filter_map(|item| Some(item.ok()?["metadata"]["name"].as_str()?.to_owned()))
    }
}

impl ListRequest {
    pub fn new(path: String) -> ListRequest {
        ListRequest { path, query: Vec::new(), accept: JSON, max_objects: MAX_LIST_OBJECTS, max_bytes: usize::MAX }
    }

    pub async fn send(&self, api: &Api) -> Result<Items, Failure> {
        match self.send_pages(api).await {
            // The continue token outlived etcd's history. Pages of two different moments do not make a list.
            Err(failure) if failure.has_status(StatusCode::GONE) => self.send_pages(api).await,
            outcome => outcome,
        }
    }

    async fn send_pages(&self, api: &Api) -> Result<Items, Failure> {
        let (mut raw, mut bytes) = (Vec::new(), 0);
        let mut token = None;
        loop {
            let Page { metadata, items } = self.page(api, token.clone()).await?;
            bytes += items.iter().flatten().map(|item| item.get().len()).sum::<usize>();
            raw.extend(items.into_iter().flatten());
            let Some(next) = metadata.token.filter(|next| !next.is_empty()) else {
                return Ok(Items { raw, rest: Rest::Nothing });
            };
            if raw.len() >= self.max_objects || bytes >= self.max_bytes {
                return Ok(Items { raw, rest: metadata.remaining_item_count.map_or(Rest::Uncounted, Rest::Counted) });
            }
            if token.replace(next.clone()) == Some(next) {
                return Err(Failure::Malformed);
            }
        }
    }

    async fn page(&self, api: &Api, token: Option<String>) -> Result<Page, Failure> {
        let mut query = self.query.clone();
        // The watch cache answers whole, and some releases would go to etcd for a limit.
        if !query.iter().any(|(name, _)| *name == "resourceVersion") {
            query.push(("limit", PAGE_OBJECTS.min(self.max_objects).to_string()));
        }
        if let Some(token) = token {
            query.retain(|(name, _)| *name != "resourceVersion");
            query.push(("continue", token));
        }
        api.get_with(&with_query(&self.path, &query), self.accept, async |body| parse(&whole(body).await?)).await
    }
}
