//! All that is particular to Kueue: OpenShift AI's setting for it, and in the table, the CRDs that may be deleted.

use serde_json::json;

use super::prelude::*;

const PACKAGE: &str = "kueue-operator";
const GROUP: &str = "kueue.x-k8s.io";
/// OpenShift AI's top object, whose embedded Kueue collides with the Kueue operator.
const SETTINGS_CRD: &str = "datascienceclusters.datasciencecluster.opendatahub.io";
const SETTINGS_KIND: &str = "DataScienceCluster";

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    checks: &[(rule::KUEUE_MANAGEMENT_STATE, management_state)],
    ..Family::EMPTY
};

/// Red Hat's migration is Managed, Removed, install the operator, Unmanaged. The fix starts where the cluster is.
fn management_state<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some((settings, state)) = settings(cx, seen) else { return Verdict::likely() };
    let is_installed = is_installed(cx, seen);
    let was_a_clash = seen.has(Fact::Installed) || seen.has(Fact::Absent);
    let fits = (state == "Unmanaged" && is_installed) || (state == "Managed" && !is_installed && was_a_clash);
    if fits && settings.metadata.source.is_observed() {
        return Verdict::Over;
    }
    let (name, mut found) = (settings.name(), Assessment::default());
    found.learn(Fact::Operand, name);
    found.learn(Fact::State, state);
    found.show(settings.reference(), format!("spec.components.kueue.managementState is {state}"));
    let set = |state: &str, title: &str| Repair::Patch {
        title: format!("Set managementState to {state}, {title}"),
        object: Target::of_custom(SETTINGS_CRD, settings),
        patch: json!({"spec": {"components": {"kueue": {"managementState": state}}}}),
        risk: Risk::Outage,
    };
    if state == "Removed" {
        found.rate(Severity::Info);
        found.summarize(format!("Kueue is Removed in DataScienceCluster {name}; Unmanaged finishes the migration"));
    } else if state == "Managed" {
        found.note(
            "To keep the embedded Kueue's settings, first annotate ConfigMap kueue-manager-config in \
             redhat-ods-applications with opendatahub.io/managed=false.",
        );
        let wait = "wait deployment/kueue-controller-manager -n redhat-ods-applications --for=delete --timeout=300s";
        let wait = Repair::reading("Wait for the embedded Kueue to go", format!("{} {wait}", cx.oc()));
        found.repair([set("Removed", "which stops the embedded Kueue"), wait]);
    }
    if !is_installed {
        found.repair([Repair::by_hand(Risk::Safe, format!("Install Red Hat build of Kueue (package {PACKAGE})"))]);
    }
    if state != "Unmanaged" {
        found.repair([set("Unmanaged", "which hands queueing to the Kueue operator")]);
    }
    found.note("Afterwards, label each project that is to be queued with kueue.openshift.io/managed=true.");
    let legacy = cx.crds_in_group(GROUP).into_iter().filter(|crd| crd.storage_version() == Some("v1alpha1"));
    let legacy = words::list(legacy.map(Resource::name));
    if !legacy.is_empty() {
        found.note(format!(
            "The embedded Kueue left {legacy} at v1alpha1, which Kueue 1.2 cannot replace; diagnose its namespace next."
        ));
    }
    found.confirmed_if(settings.is_whole())
}

/// The DataScienceCluster, and its `managementState` for Kueue.
fn settings<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Option<(&'a CustomObject, &'a str)> {
    let api =
        ApiDescription { name: SETTINGS_CRD.to_owned(), kind: SETTINGS_KIND.to_owned(), ..ApiDescription::default() };
    let settings = match seen.site {
        Site::Operand(object) if object.kind == SETTINGS_KIND => object,
        _ => cx.instances_of_described(&api, "").first()?,
    };
    Some((settings, settings.document.pointer("/spec/components/kueue/managementState")?.as_str()?))
}

/// The message's word is taken unless every Subscription in the cluster is in view.
fn is_installed(cx: &Context, seen: &Sighting) -> bool {
    cx.everywhere::<Subscription>().any(|it| it.package() == PACKAGE)
        || cx.operators.iter().any(|operator| operator.id.package == PACKAGE && !operator.csvs.is_empty())
        || (seen.has(Fact::Installed) && !cx.has_all::<Subscription>(""))
}
