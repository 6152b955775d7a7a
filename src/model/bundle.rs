//! The manifests that an InstallPlan is going to apply, from its steps or from the ConfigMaps that they point to.

use std::collections::BTreeSet;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;

use super::document;
use super::objects::{ConfigMap, Crd, Csv, InstallPlan, PlanStep};
use super::source::{Source, Standing};
use super::store::{Kind, Objects};

/// The API server refuses objects over 3 MB, so a manifest that unpacks to far more is not one.
const MAX_MANIFEST_BYTES: u64 = 16 << 20;

/// The ConfigMap that holds an unpacked bundle.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct BundleRef {
    pub namespace: String,
    pub name: String,
}

/// The CRDs and CSVs of a plan, as far as they could be read.
#[derive(Debug, Default)]
pub struct Bundle {
    objects: Objects,
    /// Every CRD and CSV among the plan's steps was read.
    pub is_complete: bool,
    /// How many of its ConfigMaps were in view.
    holders: usize,
}

impl Bundle {
    /// Parses the plan's bundle.
    pub fn of(plan: &InstallPlan, cluster: &Objects) -> Bundle {
        let source = Source { standing: Standing::Proposed, ..plan.metadata.source };
        let holders = holders(plan, cluster);
        let mut bundle = Bundle { holders: holders.len(), ..Bundle::default() };
        let embedded = plan.status.plan.iter().filter(|step| step.bundle_ref().is_none());
        let unpacked = holders.iter().flat_map(|holder| holder.manifests());
        for manifest in embedded.map(|step| step.resource.manifest.clone()).chain(unpacked) {
            bundle.add(&manifest, source);
        }
        bundle.is_complete = !plan.status.plan.is_empty() && plan.status.plan.iter().all(|step| bundle.holds(step));
        bundle
    }

    /// Whether parsing it again would give no more.
    pub fn is_current(&self, plan: &InstallPlan, cluster: &Objects) -> bool {
        self.holders == holders(plan, cluster).len()
    }

    pub fn crds(&self) -> impl Iterator<Item = &Crd> {
        self.objects.all()
    }

    pub fn crd(&self, name: &str) -> Option<&Crd> {
        self.objects.get("", name)
    }

    pub fn csvs(&self) -> impl Iterator<Item = &Csv> {
        self.objects.all()
    }

    fn add(&mut self, manifest: &str, source: Source) -> Option<()> {
        let document = document::parse(manifest).ok()?;
        let kind = Kind::of(None, document["kind"].as_str()?).filter(|kind| matches!(kind, Kind::Crd | Kind::Csv))?;
        self.objects.insert_document(kind, document, source).ok()
    }

    fn holds(&self, step: &PlanStep) -> bool {
        let name = &step.resource.name;
        match Kind::of(None, &step.resource.kind) {
            Some(Kind::Crd) => self.crd(name).is_some(),
            Some(Kind::Csv) => self.csvs().any(|csv| csv.metadata.name == *name),
            _ => true,
        }
    }
}

fn holders<'a>(plan: &InstallPlan, cluster: &'a Objects) -> Vec<&'a ConfigMap> {
    plan.bundle_refs().iter().filter_map(|it| cluster.get(&it.namespace, &it.name)).collect()
}

impl PlanStep {
    /// A pointer has `name` and `namespace` at its top level, where a manifest never does.
    fn bundle_ref(&self) -> Option<BundleRef> {
        serde_json::from_str(&self.resource.manifest).ok()
    }
}

impl InstallPlan {
    pub fn bundle_refs(&self) -> BTreeSet<BundleRef> {
        self.status.plan.iter().filter_map(PlanStep::bundle_ref).collect()
    }
}

impl ConfigMap {
    /// The manifests of an unpacked bundle. Compressed ones are in base64 twice: once for the API, once for OLM.
    pub fn manifests(&self) -> impl Iterator<Item = String> {
        let unpack = |encoded: &String| {
            let compressed = BASE64_STANDARD.decode(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
            let mut text = String::new();
            GzDecoder::new(compressed.as_slice()).take(MAX_MANIFEST_BYTES).read_to_string(&mut text).ok()?;
            Some(text)
        };
        self.data.values().cloned().chain(self.binary_data.values().filter_map(unpack))
    }
}
