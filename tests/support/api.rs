//! A blocking client with every permission, which sets a scene far faster than `kubectl` would.

use futures::StreamExt;
use http_body_util::BodyExt;
use kube::core::{ApiResource, GroupVersion};
use serde_json::{Value, json};

use super::control_plane::ADMIN_TOKEN;
use super::eventually;

pub struct Api {
    runtime: tokio::runtime::Runtime,
    client: kube::Client,
}

impl Api {
    pub(super) fn new(server: &str) -> Api {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
        let mut config = kube::Config::new(server.parse().expect("a URL"));
        config.accept_invalid_certs = true;
        config.auth_info.token = Some(ADMIN_TOKEN.into());
        let client = runtime.block_on(async { kube::Client::try_from(config) }).expect("a client");
        Api { runtime, client }
    }

    /// Sends any request. `None` if the server did not answer.
    pub fn send(&self, request: http::Request<Vec<u8>>) -> Option<(u16, Vec<u8>)> {
        self.runtime.block_on(self.exchange(request))
    }

    /// The document at a path such as `/api/v1/namespaces/a`, or `None` if it cannot be read.
    pub fn get(&self, path: &str) -> Option<Value> {
        self.runtime.block_on(self.call("GET", path, &Value::Null)).ok()
    }

    pub fn post(&self, path: &str, body: &Value) -> Value {
        self.must("POST", path, body)
    }

    /// Applies a JSON merge patch.
    pub fn patch(&self, path: &str, patch: &Value) -> Value {
        self.must("PATCH", path, patch)
    }

    pub fn delete(&self, path: &str) {
        self.must("DELETE", path, &Value::Null);
    }

    /// Creates an object with its `status`, and returns it as stored. A CRD's objects can be listed on return.
    pub fn create(&self, object: &Value) -> Value {
        let created = self.runtime.block_on(self.create_with_status(object));
        if object["kind"] == "CustomResourceDefinition" {
            let spec = &created["spec"];
            let version = text(&created["status"]["storedVersions"][0]);
            let objects = format!("/apis/{}/{version}/{}", text(&spec["group"]), text(&spec["names"]["plural"]));
            eventually(&objects, || self.get(&objects));
        }
        created
    }

    /// Creates many objects at once, in no particular order.
    pub fn create_all(&self, objects: impl IntoIterator<Item = Value>) {
        let create = |object| async move { drop(self.create_with_status(&object).await) };
        self.runtime.block_on(futures::stream::iter(objects).for_each_concurrent(16, create));
    }

    /// Creates each document of a YAML text, in order.
    pub fn create_yaml(&self, documents: &str) {
        for document in yaml_serde::Deserializer::from_str(documents) {
            self.create(&serde::Deserialize::deserialize(document).expect("valid YAML"));
        }
    }

    fn must(&self, method: &str, path: &str, body: &Value) -> Value {
        self.runtime.block_on(self.call(method, path, body)).unwrap_or_else(|error| panic!("{error}"))
    }

    async fn create_with_status(&self, object: &Value) -> Value {
        let collection = collection_of(object);
        let created = self.call("POST", &collection, object).await.unwrap_or_else(|error| panic!("{error}"));
        if object["status"].is_null() || object["status"] == created["status"] {
            return created;
        }
        let path = format!("{collection}/{}/status", text(&created["metadata"]["name"]));
        let status = json!({"status": object["status"]});
        self.call("PATCH", &path, &status).await.unwrap_or_else(|error| panic!("{error}"))
    }

    async fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let media = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request = http::Request::builder().method(method).uri(path).header("content-type", media).body(body);
        match self.exchange(request.expect("a valid request")).await {
            Some((200..300, reply)) => Ok(serde_json::from_slice(&reply).unwrap_or_default()),
            Some((_, reply)) => Err(format!("{method} {path}: {}", String::from_utf8_lossy(&reply))),
            None => Err(format!("{method} {path}: no answer")),
        }
    }

    async fn exchange(&self, request: http::Request<Vec<u8>>) -> Option<(u16, Vec<u8>)> {
        let response = self.client.send(request.map(Into::into)).await.ok()?;
        Some((response.status().as_u16(), response.into_body().collect().await.ok()?.to_bytes().to_vec()))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn collection_of(object: &Value) -> String {
    let version: GroupVersion = text(&object["apiVersion"]).parse().expect("an apiVersion");
    let resource = ApiResource::from_gvk(&version.with_kind(text(&object["kind"])));
    let root = if resource.group.is_empty() { "api" } else { "apis" };
    let namespace = object["metadata"]["namespace"].as_str().map(|it| format!("/namespaces/{it}"));
    format!("/{root}/{}{}/{}", resource.api_version, namespace.unwrap_or_default(), resource.plural)
}
