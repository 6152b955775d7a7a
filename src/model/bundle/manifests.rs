//! What is kept of a bundle.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::dependency::{Api, Dependency};
use super::legacy;
use crate::model::objects::{Crd, Csv, Resource, StepResource};
use crate::model::source::{Source, Standing};
use crate::model::store::{Kind, Objects, Stored};
use crate::model::version::package_of_csv_name;

/// Of any other kind only the name matters.
pub const READ_KINDS: [Kind; 6] =
    [Kind::Crd, Kind::Csv, Kind::Role, Kind::ClusterRole, Kind::RoleBinding, Kind::ClusterRoleBinding];

#[derive(Debug, Default)]
pub struct Bundle {
    pub(super) objects: Objects,
    /// The type and the name of each manifest.
    pub contents: Vec<StepResource>,
    /// The CRDs and CSVs that are not the first document of their file, which is all that OLM v0 reads.
    pub overlooked: Vec<StepResource>,
    /// The CRDs whose conversion webhook has a `caBundle` that is no certificate, such as kubebuilder's `Cg==`.
    pub with_false_ca: Vec<String>,
    /// Every CRD and CSV of it was read.
    pub is_complete: bool,
    /// Empty if nothing but its CSV's name tells.
    pub package: String,
    /// Those that its metadata or its catalog declare. Its CSV may require more.
    pub declared_dependencies: Vec<Dependency>,
    /// Its size as OLM v0 stores it, where that could be near the limit.
    pub packed_bytes: Option<usize>,
    /// How many of a plan's ConfigMaps were in view.
    pub(super) holders: usize,
}

impl Bundle {
    /// `None` if the document is no Kubernetes object.
    pub fn add(&mut self, mut document: Value) -> Option<()> {
        let text = |pointer| document.pointer(pointer).and_then(Value::as_str);
        let resource = StepResource::of(
            text("/apiVersion").unwrap_or_default(),
            text("/kind")?,
            text("/metadata/name").unwrap_or_default(),
        );
        let kind = Kind::of(None, &resource.kind).filter(|kind| READ_KINDS.contains(kind));
        let authority =
            text("/spec/conversion/webhook/clientConfig/caBundle").and_then(|it| BASE64_STANDARD.decode(it).ok());
        if authority
            .is_some_and(|pem| !pem.is_empty() && memchr::memmem::find(&pem, b"-----BEGIN CERTIFICATE").is_none())
        {
            self.with_false_ca.push(resource.name.clone());
        }
        let is_legacy_crd = kind == Some(Kind::Crd) && resource.version == "v1beta1";
        // What a plan holds with an owner, OLM has generated.
        if document["metadata"]["ownerReferences"][0].is_null() || kind.is_some() {
            self.contents.push(resource);
        }
        let Some(kind) = kind else { return Some(()) };
        document.get_mut("metadata")?.as_object_mut()?.remove("namespace");
        if is_legacy_crd {
            legacy::modernise(&mut document);
        }
        self.objects.insert_document(kind, document, Source { standing: Standing::Proposed, ..Source::default() }).ok()
    }

    pub fn all<T: Stored>(&self) -> impl Iterator<Item = &T> {
        self.objects.all()
    }

    pub fn get<T: Stored>(&self, name: &str) -> Option<&T> {
        self.objects.get("", name)
    }

    pub fn objects_mut(&mut self) -> &mut Objects {
        &mut self.objects
    }

    pub fn documents(&self, kind: Kind) -> serde_json::Result<Vec<Value>> {
        self.objects.documents(kind)
    }

    pub fn crds(&self) -> impl Iterator<Item = &Crd> {
        self.all()
    }

    pub fn crd(&self, name: &str) -> Option<&Crd> {
        self.get(name)
    }

    /// A plan's can have several.
    pub fn csvs(&self) -> impl Iterator<Item = &Csv> {
        self.all()
    }

    pub fn csv(&self) -> Option<&Csv> {
        self.csvs().next()
    }

    pub fn ships(&self, kind: Kind, name: &str) -> bool {
        self.contents.iter().any(|resource| resource.kind == kind.name() && resource.name == name)
    }

    /// Its package or, failing that, a guess at it.
    pub fn likely_package(&self) -> &str {
        if self.package.is_empty() {
            self.csv().map_or("", |csv| package_of_csv_name(csv.name()))
        } else {
            &self.package
        }
    }

    /// Vendors misspell a package and rename a CSV, so it takes both to differ, and no edge between them.
    pub fn is_unrelated_to(&self, old: &Bundle) -> bool {
        let are_strangers = |(new, old): (&Csv, &Csv)| {
            package_of_csv_name(new.name()) != package_of_csv_name(old.name()) && !new.replaces(old)
        };
        self.likely_package() != old.likely_package() && self.csv().zip(old.csv()).is_some_and(are_strangers)
    }

    pub fn dependencies(&self) -> Vec<Dependency> {
        let mut all = self.declared_dependencies.clone();
        for api in self.csvs().flat_map(Api::required_by).map(Dependency::Api) {
            if !all.contains(&api) {
                all.push(api);
            }
        }
        all
    }
}
