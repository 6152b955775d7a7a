//! Faults of the bundle itself, whatever it is installed over.

use super::proposal::{Proposal, Stage, for_the_vendor};
use crate::diagnoses::catalogs::bundles;
use crate::diagnoses::prelude::*;
use crate::model::version;

/// OLM v0 unpacks a bundle into one ConfigMap.
const MAX_PACKED_BYTES: usize = 1 << 20;
/// Our gzip and Go's differ by less than this.
const PACKING_MARGIN: usize = MAX_PACKED_BYTES / 30;
const SUPPORTED_KINDS: &str = "ClusterServiceVersion CustomResourceDefinition Secret ConfigMap ServiceAccount Service Role \
    RoleBinding ClusterRole ClusterRoleBinding PrometheusRule ServiceMonitor PodMonitor PodDisruptionBudget PriorityClass \
    VerticalPodAutoscaler NetworkPolicy ConsoleYAMLSample ConsoleQuickStart ConsoleCLIDownload ConsoleLink ConsolePlugin";

pub fn foresee<'a>(proposal: &Proposal<'_, 'a>) -> Vec<Problem<'a>> {
    if let Some(plan) = proposal.plan {
        let lost = bundles::lost(proposal.cx, plan).filter(|_| plan.awaits_approval());
        return Vec::from_iter(lost.map(|_| proposal.sight(rule::BUNDLE_CONFIGMAP_MISSING, Stage::Plan, "").into()));
    }
    let Some(csv) = proposal.bundle.csv() else { return Vec::new() };
    let whole = [
        too_large(proposal),
        unsupported_kind(proposal),
        overlooked(proposal),
        misnumbered(proposal, csv),
        conversion_in_one_namespace(proposal, csv),
    ];
    let owned = csv.spec.customresourcedefinitions.owned.iter().filter(|_| proposal.bundle.is_complete);
    whole.into_iter().flatten().chain(owned.filter_map(|owned| not_shipped(proposal, csv, owned))).collect()
}

fn sight<'a>(proposal: &Proposal<'_, 'a>, rule: RuleId, evidence: String) -> Sighting<'a> {
    proposal.sight(rule, Stage::Plan, "").showing(proposal.source(), evidence)
}

fn too_large<'a>(proposal: &Proposal<'_, 'a>) -> Option<Problem<'a>> {
    let bytes =
        proposal.bundle.packed_bytes.filter(|it| *it > MAX_PACKED_BYTES - PACKING_MARGIN && !proposal.is_under_v1())?;
    let seen = sight(
        proposal,
        rule::BUNDLE_UNPACK_FAILED,
        format!("takes about {bytes} bytes compressed, and the limit is {MAX_PACKED_BYTES}"),
    );
    let (what, mut found) = ("the bundle is too large for OLM", for_the_vendor());
    found.explain("OLM unpacks a bundle into one ConfigMap, with each file compressed and then in base64.");
    Some(match bytes > MAX_PACKED_BYTES + PACKING_MARGIN {
        true => proposal.fails(seen, what, found),
        false => proposal.may_fail(seen, what, "how well OLM's own gzip packs it", found),
    })
}

fn unsupported_kind<'a>(proposal: &Proposal<'_, 'a>) -> Option<Problem<'a>> {
    let is_supported = |kind: &str| SUPPORTED_KINDS.split_whitespace().any(|it| it == kind);
    let StepResource { kind, name, .. } = proposal.bundle.contents.iter().find(|it| !is_supported(&it.kind))?;
    let rule = if proposal.is_under_v1() { rule::BUNDLE_UNSUPPORTED } else { rule::BUNDLE_INVALID };
    let seen = sight(proposal, rule, format!("has the {kind} {name}"));
    Some(proposal.fails(seen, &format!("OLM does not install a {kind} from a bundle"), for_the_vendor()))
}

fn overlooked<'a>(proposal: &Proposal<'_, 'a>) -> Option<Problem<'a>> {
    let names = proposal.bundle.overlooked.iter().filter(|_| !proposal.is_under_v1()).map(|it| &it.name);
    let names = Some(words::list(names)).filter(|names| !names.is_empty())?;
    let seen = sight(proposal, rule::BUNDLE_INVALID, format!("has {names} after the first document of a file"));
    Some(proposal.may_fail(
        seen,
        "OLM reads only the first document of each file",
        "how the bundle's image is built",
        for_the_vendor(),
    ))
}

/// A catalog needs a version that it can compare, and tells its releases apart by their names.
fn misnumbered<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv) -> Option<Problem<'a>> {
    let (name, stated) = (csv.name(), &csv.spec.version);
    let is_namesake = |old: &&Csv| old.name() == name && !old.spec.version.is_empty() && old.spec.version != *stated;
    let what = match proposal.operator.installed_csv().filter(is_namesake) {
        _ if stated.is_empty() => return None,
        _ if version::parse(stated).is_none() => "its CSV's version is no semantic version".to_owned(),
        Some(old) => format!("its CSV keeps the name of {}", old.spec.version),
        None => return None,
    };
    let seen = sight(proposal, rule::BUNDLE_INVALID, format!("has the CSV {name}, of version {stated}"));
    Some(proposal.fails(seen, &what, for_the_vendor()))
}

fn conversion_in_one_namespace<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv) -> Option<Problem<'a>> {
    let other = csv
        .spec
        .install_modes
        .iter()
        .find(|it| it.supported && it.mode != "AllNamespaces" && csv.has_conversion_webhook())?;
    let rule = if proposal.is_under_v1() { rule::BUNDLE_INVALID } else { rule::WEBHOOK_INSTALL_FAILED };
    let seen = sight(proposal, rule, format!("its CSV has a conversion webhook, and supports {}", other.mode));
    Some(proposal.fails(seen, "a CSV with a conversion webhook may support only AllNamespaces", for_the_vendor()))
}

/// A CRD that the CSV owns must be there, and serve the version that the CSV names last.
fn not_shipped<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv, owned: &ApiDescription) -> Option<Problem<'a>> {
    let (cx, ApiDescription { name, version, .. }) = (proposal.cx, owned);
    let left_by_old = || cx.crd(name).filter(|_| !proposal.is_under_v1());
    let (rule, what) = match proposal.bundle.crd(name).or_else(left_by_old) {
        Some(crd) if proposal.is_under_v1() || crd.serves(version) || csv.needed_version(name) != Some(version) => {
            return None;
        }
        Some(_) => (rule::CRD_VERSION_NOT_SERVED, format!("its CSV needs {version} of {name}, which is not served")),
        None if proposal.is_under_v1() => {
            (rule::BUNDLE_INVALID, format!("its CSV owns {name}, which it does not ship"))
        }
        None if cx.is_missing::<Crd>("", name) => {
            (rule::CRD_MISSING, format!("its CSV owns {name}, which it does not ship"))
        }
        None => return None,
    };
    let seen = sight(proposal, rule, format!("its CSV owns {name} at {version}"))
        .with(Fact::Crd, name)
        .with(Fact::Version, version);
    Some(proposal.fails(seen, &what, for_the_vendor()))
}
