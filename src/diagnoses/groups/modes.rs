//! The install modes that a namespace's operators support, against its group's targets.

use serde_json::json;

use crate::diagnoses::prelude::*;

/// Every operator that is installed for all namespaces from the console shares this namespace's group.
pub const SHARED_NAMESPACE: &str = "openshift-operators";

/// The namespace's one group, where it is known to the last field.
pub fn sole_group<'a>(cx: &Context<'a>, namespace: &str) -> Option<&'a OperatorGroup> {
    match cx.within::<OperatorGroup>(namespace).collect::<Vec<_>>()[..] {
        [group] if group.is_whole() => Some(group),
        _ => None,
    }
}

/// Whether every operator in the namespace supports an install mode; `None` if the modes of any are not in view.
pub fn supported_by_all(cx: &Context, namespace: &str, mode: &str) -> Option<bool> {
    let supports = |operator: &Operator| {
        let of_catalog = || {
            let subscription = operator.subscription()?;
            Some(&cx.offer(subscription)?.channel(&subscription.spec.channel)?.head.install_modes)
        };
        let modes =
            operator.wanted_csv().map(|csv| &csv.spec.install_modes).or_else(of_catalog).filter(|it| !it.is_empty())?;
        Some(modes.iter().any(|it| it.mode == mode && it.supported))
    };
    let answers: Option<Vec<bool>> = cx.operators_in(namespace).iter().map(supports).collect();
    answers.filter(|answers| !answers.is_empty()).map(|answers| !answers.contains(&false))
}

pub fn unsupported<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(csv) = seen.csv() else { return Verdict::likely() };
    let (namespace, mut found) = (seen.namespace(), Assessment::default());
    let supported = words::list(csv.spec.install_modes.iter().filter(|it| it.supported).map(|it| &it.mode));
    if !supported.is_empty() {
        found.show(format!("{}, spec.installModes", csv.reference()), format!("supports {supported}"));
    }
    let Some((group, mode)) = sole_group(cx, namespace).and_then(|it| Some((it, it.install_mode()?))) else {
        return found.likely();
    };
    // Several targets can fail on their own namespace being among them.
    if csv.supports(mode) && mode != "MultiNamespace" {
        return Verdict::Over;
    }
    let targets = if group.is_global() { "all namespaces".to_owned() } else { words::list(&group.status.namespaces) };
    found.show(group.reference(), format!("targets {targets}, which takes {mode}"));
    let retarget = |title: &str, targets: Option<[&str; 1]>, risk| Repair::Patch {
        title: format!("Make OperatorGroup {} target {title}", group.name()),
        object: Target::of(group),
        patch: json!({"spec": {"targetNamespaces": targets, "selector": null}}),
        risk,
    };
    let suits_all = |mode: &str| csv.supports(mode) && supported_by_all(cx, namespace, mode) == Some(true);
    if suits_all("AllNamespaces") {
        found.repair([retarget("all namespaces", None, Risk::Privilege)]);
    } else if suits_all("OwnNamespace") && namespace != SHARED_NAMESPACE {
        let title = "its own namespace alone; objects elsewhere are no longer managed";
        found.repair([retarget(title, Some([namespace]), Risk::Outage)]);
    }
    found.confirmed_if(csv.is_whole())
}
