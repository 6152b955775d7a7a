//! Our own repairs, when one was stopped halfway and left a state that would otherwise look healthy.

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    detectors: &[detect_deletions, detect_revived_versions],
    ..Family::EMPTY
};

/// With the UID of what a script has deleted. The value is that object, as `resource/name`, and the backup folder.
const UNFINISHED: &str = "upgrade-doctor/unfinished.";

fn detect_deletions<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let of_namespace = |namespace: &'a Namespace| {
        namespace.metadata.annotations.iter().filter_map(move |(key, value)| deletion(cx, namespace, key, value))
    };
    cx.in_view::<Namespace>().filter(|it| cx.covers_namespace(it.name())).flat_map(of_namespace).collect()
}

fn deletion<'a>(cx: &Context<'a>, namespace: &Namespace, key: &str, value: &str) -> Option<Problem<'a>> {
    let (uid, (object, folder)) = (key.strip_prefix(UNFINISHED)?, value.split_once(' ')?);
    let (home, (resource, name)) = (namespace.name(), object.split_once('/')?);
    let deleted = [Kind::Crd, Kind::Subscription].map(|kind| Target::named(kind, home, name));
    let deleted = deleted.into_iter().find(|it| it.resource.as_str() == resource && it.is_known())?;
    let operators = cx.operators_in(home).iter();
    let (undone, site, operators): (_, _, Vec<_>) = if deleted.kind == Some(Kind::Crd) {
        if cx.crd(name).is_some_and(|crd| crd.metadata.uid == uid && crd.metadata.deletion_timestamp.is_none()) {
            return None;
        }
        let owners = operators.filter(|it| it.owned_crds().contains(name) || cx.operators_in(home).len() == 1);
        (format!("the objects of {name} are deleted, and not yet restored"), Site::Elsewhere, owners.collect())
    } else {
        if cx.get::<Subscription>(home, name).is_some() {
            return None;
        }
        let orphans = operators.filter(|it| it.subscription().is_none() && it.extension.is_none());
        (format!("Subscription {name} is deleted, and not yet created again"), Site::Plan(None), orphans.collect())
    };
    let seen =
        Sighting::new(cx.rule(rule::REPAIR_UNFINISHED), site).with(Fact::Namespace, home).with(Fact::Undone, undone);
    let seen = if let [only] = operators[..] { seen.blaming(only) } else { seen };
    let mut found = Assessment::default().with_confidence(namespace.is_whole());
    found.is_about(ObjectRef::new(deleted.kind?.name(), if deleted.namespace.is_some() { home } else { "" }, name));
    found.show(namespace.reference(), format!("{key}: {value}"));
    found.note(format!("If it has been put right by hand, remove the annotation {key} from the namespace."));
    found.repair([Repair::FinishRun { deleted, namespace: Target::of(namespace), folder: folder.to_owned() }]);
    Some(Problem::new(seen, found))
}

fn detect_revived_versions<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>, crd: &Crd| {
        let version = crd.revived_version()?;
        let mut found = Assessment::default().with_confidence(crd.is_whole());
        found.is_about(crd.reference());
        found.learn(Fact::Undone, format!("{} has {version} back, but its objects may not be rewritten", crd.name()));
        found.explain(
            "The objects can be read again, but the next upgrade takes the version out, and they then cannot.",
        );
        found.show(crd.reference(), format!("the schema of {version} has the title {REVIVED_SCHEMA_TITLE}"));
        found.repair([Repair::RestoreVersion { crd: crd.name().to_owned(), version: version.to_owned() }]);
        Some(Problem::new(Sighting::about(cx, rule::REPAIR_UNFINISHED, operator, Site::Elsewhere), found))
    };
    cx.chosen()
        .flat_map(|operator| cx.crds_of(operator).into_iter().filter_map(move |crd| detect(operator, crd)))
        .collect()
}
