//! What a ClusterExtension asks for, held against the catalogs that it selects. No object shows their content.

use serde_json::json;

use crate::diagnoses::prelude::*;
use crate::diagnoses::routes::steering;
use crate::repair::quote;

/// The catalogs that it selects: those that are switched off, and the others.
fn catalogs<'a>(cx: &Context<'a>, extension: &ClusterExtension) -> (Vec<&'a ClusterCatalog>, Vec<&'a ClusterCatalog>) {
    cx.in_view::<ClusterCatalog>().filter(|it| extension.selects(it)).partition(|it| it.is_switched_off())
}

/// For any message that says that no bundle fits. It repeats every filter, whichever of them failed.
pub fn nothing_fits<'a>(cx: &Context<'a>, seen: &Sighting<'a>, extension: &ClusterExtension) -> Verdict<'a> {
    let ((off, on), mut found) = (catalogs(cx, extension), Assessment::default());
    let serves_none = on.is_empty() && (!off.is_empty() || cx.has_all::<ClusterCatalog>(""));
    let asks_for_what_runs = seen.has(Fact::Head) && seen.facts.get(Fact::Head) == extension.installed_version();
    if !seen.rule.is(rule::PACKAGE_NOT_FOUND) && (serves_none || (asks_for_what_runs && !off.is_empty())) {
        return Verdict::instead(rule::PACKAGE_NOT_FOUND);
    }
    if asks_for_what_runs && seen.rule.is(rule::NO_UPGRADE_PATH) {
        found.learn(Fact::Wanted, seen.fact(Fact::Head));
        return found.instead(rule::VERSION_NOT_FOUND);
    }
    if let Some(installed) =
        extension.installed_version().filter(|_| extension.asks_for_downgrade() && seen.rule.is(rule::NO_UPGRADE_PATH))
    {
        return downgrade(cx, extension, installed);
    }
    off.iter().for_each(|catalog| found.show(catalog.reference(), "spec.availabilityMode is Unavailable"));
    let (off_names, on_names) =
        (words::list(off.iter().map(|it| it.name())), words::list(on.iter().map(|it| it.name())));
    if serves_none || (seen.rule.is(rule::PACKAGE_NOT_FOUND) && extension.installed_version().is_some()) {
        let why = match (&off[..], &on[..]) {
            ([], []) => "it selects no catalog".to_owned(),
            ([], _) => format!("it is no longer in {on_names}"),
            _ => format!("the catalog {off_names} is switched off"),
        };
        found.summarize(format!("OLM cannot find {}: {why}", extension.package()));
        found
            .explain("OLM resolves an extension again and again, even one that is installed and asks for nothing new.");
        found.repair([offer_again(&off)]);
    } else if !off.is_empty() {
        found.note(format!("It may be in {off_names}, which is switched off."));
    }
    steering::name_what_to_take(cx, seen, &mut found);
    if !on.is_empty() {
        found.note(format!("OLM looked in {on_names}."));
    }
    found.confirmed_if(extension.is_whole() && !seen.is_loose && !seen.rule.is(rule::NO_UPGRADE_PATH))
}

fn downgrade<'a>(cx: &Context, extension: &ClusterExtension, installed: &str) -> Verdict<'a> {
    let (wanted, mut found) = (&extension.spec.source.catalog.version, Assessment::default());
    found.summarize(format!(
        "{} asks for a downgrade from {installed} to {wanted}, and no edge leads back",
        extension.package()
    ));
    found.explain(
        "OLM v1 goes back only with upgradeConstraintPolicy set to SelfCertified. Its CRD check then refuses the fields \
         that the older release lacks, and switching that off loses their data, so back the objects up and ask the vendor first.",
    );
    let patch = quote(&json!({"spec": {"source": {"catalog": {"version": installed}}}}).to_string());
    let stay = format!("{} patch {} --type=merge -p {patch}", cx.oc(), Target::of(extension));
    found.repair([Repair::by_hand(
        Risk::Safe,
        format!("Unless the vendor supports going back, ask for {installed} again: `{stay}`"),
    )]);
    found.voids_plan();
    found.confirmed_if(extension.is_whole())
}

fn offer_again(switched_off: &[&ClusterCatalog]) -> Repair {
    match switched_off {
        [only] => Repair::Patch {
            title: format!("Switch {} on again, unless it is off for a reason", only.name()),
            object: Target::of(*only),
            patch: json!({"spec": {"availabilityMode": "Available"}}),
            risk: Risk::Upgrade,
        },
        [] => Repair::by_hand(
            Risk::Upgrade,
            "Serve a catalog that has the package, or widen spec.source.catalog.selector",
        ),
        _ => Repair::by_hand(Risk::Upgrade, "Set spec.availabilityMode to Available on the one that has the package"),
    }
}

pub fn no_upgrade_path<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    seen.extension().map_or_else(Verdict::likely, |extension| nothing_fits(cx, seen, extension))
}
