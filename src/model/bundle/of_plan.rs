//! The manifests that an InstallPlan is going to apply, from its steps or from the ConfigMaps that they point to.

use std::collections::BTreeSet;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;

use super::manifests::Bundle;
use crate::model::document;
use crate::model::objects::{ConfigMap, InstallPlan, PlanStep};
use crate::model::store::{Kind, Objects};

/// The API server refuses objects over 3 MB, so a manifest that unpacks to far more is not one.
const MAX_MANIFEST_BYTES: u64 = 16 << 20;

/// The ConfigMap that holds an unpacked bundle.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct BundleRef {
    pub namespace: String,
    pub name: String,
}

impl Bundle {
    pub fn of(plan: &InstallPlan, cluster: &Objects) -> Bundle {
        let holders = holders(plan, cluster);
        let mut bundle = Bundle { holders: holders.len(), ..Bundle::default() };
        let embedded = plan.status.plan.iter().filter(|step| step.bundle_ref().is_none());
        let unpacked = holders.iter().flat_map(|holder| holder.manifests());
        for manifest in embedded.map(|step| step.resource.manifest.clone()).chain(unpacked) {
            document::each_in(&manifest).next().and_then(|first| bundle.add(first.ok()?));
        }
        bundle.is_complete = !plan.status.plan.is_empty() && plan.status.plan.iter().all(|step| bundle.holds(step));
        bundle
    }

    /// Whether parsing it again would give no more.
    pub fn is_current(&self, plan: &InstallPlan, cluster: &Objects) -> bool {
        self.holders == holders(plan, cluster).len()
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
