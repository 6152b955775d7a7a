//! Which installation a CRD belongs to.

use super::both_olms;
use crate::diagnoses::prelude::*;

pub fn installed_alongside<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let crd = cx.whole_crd(seen.fact(Fact::Crd));
    let own = qualified(seen.namespace(), seen.fact(Fact::Csv));
    if crd.is_some_and(|crd| crd.installed_alongside().any(|csv| csv == own)) {
        return Verdict::Over;
    }
    let mut found = Assessment::default();
    found.may_pass_if(cx.is_under_way(seen.operator));
    found.confirmed_if(crd.is_some())
}

pub fn conflict<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    if seen.has(Fact::Rival) {
        return both_olms::shared(seen);
    } else if let Some(extension) = seen.extension() {
        return both_olms::refused(cx, seen, extension);
    }
    let Some(csv) = seen.operator.and_then(Operator::wanted_csv) else { return found.likely() };
    let others = cx.operators_in(csv.namespace()).iter().flat_map(|operator| &operator.csvs);
    for rival in others.filter(|other| other.name() != csv.name() && !csv.replaces(other)) {
        if let Some(shared) = csv.spec.customresourcedefinitions.owned.iter().find(|it| rival.owns_crd(&it.name)) {
            found.learn(Fact::Crd, seen.facts.get(Fact::Crd).unwrap_or(&shared.name));
            found.show(rival.reference(), format!("also owns {}, and {} does not replace it", shared.name, csv.name()));
            return found.confirmed();
        }
    }
    found.likely()
}
