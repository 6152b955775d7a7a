//! The manifests that an InstallPlan is going to apply, from its steps or from the ConfigMaps that they point to.

use std::collections::BTreeSet;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

use super::objects::{ConfigMap, Crd, Csv, InstallPlan, PlanStep};
use super::{Kind, Objects, Snapshot};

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
}

impl Bundle {
    pub fn crds(&self) -> impl Iterator<Item = &Crd> {
        self.objects.all()
    }

    pub fn crd(&self, name: &str) -> Option<&Crd> {
        self.crds().find(|crd| crd.metadata.name == name)
    }

    pub fn csvs(&self) -> impl Iterator<Item = &Csv> {
        self.objects.all()
    }

    fn add(&mut self, manifest: &str) -> Option<()> {
        let document: Value = yaml_serde::from_str(manifest).ok()?;
        let kind = Kind::of(None, document["kind"].as_str()?).filter(|kind| matches!(kind, Kind::Crd | Kind::Csv))?;
        self.objects.insert_document(kind, document).ok()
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

impl Snapshot {
    /// Parses the plan's bundle. That can be megabytes of YAML, so keep the result.
    pub fn bundle(&self, plan: &InstallPlan) -> Bundle {
        let mut bundle = Bundle::default();
        for step in plan.status.plan.iter().filter(|step| step.bundle_ref().is_none()) {
            bundle.add(&step.resource.manifest);
        }
        for map in plan.bundle_refs().iter().filter_map(|it| self.get::<ConfigMap>(&it.namespace, &it.name)) {
            for manifest in map.manifests() {
                bundle.add(&manifest);
            }
        }
        bundle.is_complete = !plan.status.plan.is_empty() && plan.status.plan.iter().all(|step| bundle.holds(step));
        bundle
    }
}
