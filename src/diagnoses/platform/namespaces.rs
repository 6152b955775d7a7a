//! A namespace that is being deleted.

use crate::diagnoses::prelude::*;

fn is_terminating(namespace: &Namespace) -> bool {
    namespace.status.phase == "Terminating"
}

/// By the time that anyone looks, OLM's objects are usually gone from it, so the namespace that was asked about counts too.
pub fn detect_terminating<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let matters =
        |name: &str| cx.namespace == Some(name) || (cx.covers_namespace(name) && !cx.operators_in(name).is_empty());
    let detect = |namespace: &Namespace| {
        let name = namespace.name();
        let seen = Sighting::new(cx.rule(rule::NAMESPACE_TERMINATING), Site::Elsewhere);
        let seen = seen.with(Fact::Terminating, name).with(Fact::Namespace, name);
        let seen = cx.operators_in(name).iter().fold(seen, Sighting::blaming);
        seen.showing(namespace.reference(), "its phase is Terminating").into()
    };
    cx.in_view::<Namespace>().filter(|it| is_terminating(it) && matters(it.name())).map(detect).collect()
}

pub fn terminating<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(namespace) = cx.whole::<Namespace>("", seen.fact(Fact::Terminating)) else { return Verdict::likely() };
    let mut found = Assessment::default();
    for condition in namespace.status.conditions.iter().filter(|condition| condition.is_true()) {
        found.show(format!("{}, {}", namespace.reference(), condition.kind), &condition.message);
    }
    if is_terminating(namespace) { found.confirmed() } else { Verdict::Over }
}
