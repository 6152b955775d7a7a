//! An object that OLM v1 would create, and that exists already.

use crate::diagnoses::crds::both_olms::installer_of;
use crate::diagnoses::prelude::*;

pub fn check<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(extension) = seen.extension().filter(|_| !seen.is_loose) else { return Verdict::likely() };
    match Kind::of(None, seen.fact(Fact::TakenKind)) {
        Some(Kind::ServiceAccount) => judge::<ServiceAccount>(cx, seen, extension),
        Some(Kind::Service) => judge::<Service>(cx, seen, extension),
        Some(Kind::Deployment) => judge::<Deployment>(cx, seen, extension),
        Some(Kind::ConfigMap) => judge::<ConfigMap>(cx, seen, extension),
        _ => Verdict::likely(),
    }
}

fn judge<'a, T: Stored>(cx: &Context, seen: &Sighting, extension: &ClusterExtension) -> Verdict<'a> {
    let object = match cx.find::<T>(seen.namespace(), seen.fact(Fact::Taken)) {
        Presence::Found(object) if !extension.may_take_over(object.metadata()) => object,
        Presence::Unseen => return Verdict::likely(),
        _ => return Verdict::Over,
    };
    let (installer, mut found) = (installer_of(object.metadata()), Assessment::default());
    found.is_about(object.reference());
    found.show(
        object.reference(),
        format!("was installed by {}", installer.as_deref().unwrap_or("nothing that says so")),
    );
    let title = match installer {
        Some(installer) => {
            format!("Uninstall {installer} if it is no longer wanted, or else install in another namespace")
        }
        None => {
            let (oc, target) = (cx.oc(), Target::of(object));
            let save = format!("{oc} get {target} -o yaml > leftover-$(date +%s).yaml");
            format!("If nothing uses it, save it and delete it: `{save} && {oc} delete {target}`")
        }
    };
    found.repair([Repair::by_hand(Risk::DataLoss, title)]);
    found.confirmed_if(object.is_whole())
}
