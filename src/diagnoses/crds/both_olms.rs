//! A CRD that a ClusterExtension and something else both want. Neither OLM knows of the other.

use serde_json::json;

use crate::diagnoses::prelude::*;

/// Who installed an object, by its labels.
pub fn installer_of(object: &Metadata) -> Option<String> {
    let extension = object.label(EXTENSION_OWNER_LABEL).map(|name| format!("ClusterExtension {name}"));
    let package = object.labelled_package().or(object.label("olm.owner")).map(|name| format!("{name} under OLM v0"));
    extension.or(package).or(object.annotation(HELM_RELEASE).map(|name| format!("the Helm release {name}")))
}

/// OLM v1 has refused to take the CRD over.
pub fn refused<'a>(cx: &Context<'a>, seen: &Sighting<'a>, extension: &ClusterExtension) -> Verdict<'a> {
    let crd = match cx.find::<Crd>("", seen.fact(Fact::Crd)) {
        Presence::Found(crd) if !extension.may_take_over(&crd.metadata) => crd,
        Presence::Unseen => return Verdict::likely(),
        _ => return Verdict::Over,
    };
    let (installer, mut found) = (installer_of(&crd.metadata), Assessment::default());
    found.show(
        crd.reference(),
        installer.map_or("does not say who installed it".to_owned(), |it| format!("was installed by {it}")),
    );
    let csvs: Vec<_> = crd.installed_alongside().filter_map(|csv| csv.split_once('/')).collect();
    let is_left_over = !csvs.is_empty() && csvs.iter().all(|(namespace, csv)| cx.is_missing::<Csv>(namespace, csv));
    let marks = json!({"metadata": extension.helm_marks()});
    if is_left_over && crd.metadata.label(EXTENSION_OWNER_LABEL).is_none() {
        found.note("That installation is gone, and has left its CRDs behind.");
        let is_alike = |it: &&Crd| {
            it.installed_alongside().eq(crd.installed_alongside()) && !extension.may_take_over(&it.metadata)
        };
        found.repair(cx.crds_in_group(&crd.spec.group).into_iter().filter(is_alike).map(|crd| Repair::Patch {
            title: format!("Hand {} to the extension, whose deletion then deletes it", crd.name()),
            object: Target::of(crd),
            patch: marks.clone(),
            risk: Risk::Upgrade,
        }));
        return found.confirmed_if(crd.is_whole());
    }
    let (oc, name) = (cx.oc(), extension.name());
    let keep = match extension.installed_version() {
        None => format!(
            "To keep that installation, delete this extension, which has installed nothing: `{oc} delete clusterextension {name}`"
        ),
        Some(version) => {
            format!("To keep that installation, pin this extension to {version}. Deleting it would delete its CRDs")
        }
    };
    found.repair([Repair::by_hand(Risk::DataLoss, keep)]);
    found.voids_plan();
    if crd.metadata.label(EXTENSION_OWNER_LABEL).is_none() {
        found.note(
            "To move to this extension instead, uninstall the other but leave its CRDs. A new diagnosis then hands \
             them over.",
        );
    }
    found.confirmed_if(crd.is_whole())
}

/// OLM v0 replaces a CRD whoever owns it, and says nothing.
pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let installed = |operator: &&Operator| operator.extension.is_some_and(|it| it.installed_version().is_some());
    let extensions: Vec<_> = cx.operators.iter().filter(installed).collect();
    if extensions.iter().any(|it| cx.covers(&it.id)) {
        drop(cx.everywhere::<Subscription>());
    }
    let classic = cx.operators.iter().filter(|it| !extensions.is_empty() && it.subscription().is_some());
    classic.filter_map(|operator| clash(cx, operator, &extensions)).collect()
}

fn clash<'a>(cx: &Context<'a>, classic: &'a Operator<'a>, extensions: &[&'a Operator<'a>]) -> Option<Problem<'a>> {
    let waiting = classic.plan.filter(|plan| plan.awaits_approval());
    let steps = waiting.into_iter().flat_map(|plan| &plan.status.plan).map(|step| &step.resource);
    let planned = steps.filter(|it| it.kind == Kind::Crd.name()).map(|it| it.name.as_str());
    let wanted: Vec<_> = classic.owned_crds().into_iter().chain(planned).collect();
    let is_asked_about = |other: &Operator| cx.covers(&classic.id) || cx.covers(&other.id);
    let shared = |other: &Operator| {
        let crds = if cx.covers(&classic.id) {
            wanted.iter().filter_map(|name| cx.crd(name)).collect()
        } else {
            cx.crds_of(other)
        };
        let is_shared = |crd: &&Crd| {
            wanted.contains(&crd.name()) && crd.metadata.label(EXTENSION_OWNER_LABEL) == Some(&other.id.extension)
        };
        crds.into_iter().find(is_shared).map(Resource::name)
    };
    let other = *extensions
        .iter()
        .find(|it| is_asked_about(it) && (it.id.package == classic.id.package || shared(it).is_some()))?;
    let site = if waiting.is_some() { Site::Plan(waiting) } else { Site::Elsewhere };
    let seen = Sighting { severity: Severity::Warning, ..Sighting::about(cx, rule::CRD_OWNER_CONFLICT, classic, site) };
    let seen = seen.with(Fact::Crd, shared(other).or(wanted.first().copied()).unwrap_or_default()).holding_up([other]);
    let (extension, subscription) = (other.extension?, classic.subscription()?);
    let seen = seen.showing(
        extension.reference(),
        format!("has {} {} installed", extension.package(), extension.installed_version()?),
    );
    let asks = format!("asks for {} in {}", subscription.package(), subscription.namespace());
    Some(seen.showing(subscription.reference(), asks).with(Fact::Rival, extension.name()).into())
}

/// For a sighting of [`detect`].
pub fn shared<'a>(seen: &Sighting<'a>) -> Verdict<'a> {
    let (rival, mut found) = (seen.fact(Fact::Rival), Assessment::default());
    found.summarize(format!(
        "{} under OLM v0 and ClusterExtension {rival} want the same CRDs",
        seen.fact(Fact::Operator)
    ));
    found.explain(
        "OLM v0 replaces the CRDs at each install or upgrade, after which OLM v1 no longer manages them, and two \
         operators act on the same objects.",
    );
    let title = format!(
        "Keep one. Deleting the Subscription and its CSV leaves the CRDs; deleting ClusterExtension {rival} deletes \
         them, with all their objects"
    );
    found.repair([Repair::by_hand(Risk::Outage, title)]);
    if seen.awaits_approval() {
        found.voids_plan();
    }
    found.confirmed_if(seen.operator.and_then(Operator::subscription).is_some_and(Resource::is_whole))
}
