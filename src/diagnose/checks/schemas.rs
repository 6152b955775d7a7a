//! Objects and CRD schemas that do not fit each other.

use std::sync::LazyLock;

use regex::Regex;

use super::Verdict;
use super::validation::{schema_at, violations};
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::words;
use crate::snapshot::coverage::Census;
use crate::snapshot::objects::{Crd, CustomObject, InstallPlan, Resource, Schema};
use crate::snapshot::{Kind, Stored};

/// Past this many, offending objects are only counted.
const MAX_SHOWN: usize = 50;

/// The API server's words for the kinds of violation that [`violations`] finds too.
const KNOWN_PROBLEMS: [&str; 8] = [
    "Required value",
    "Unsupported value",
    "must be of type",
    "should match",
    "should be less than or equal",
    "should be greater than or equal",
    "Too long",
    "Too many",
];

static CHANGED_FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\^((?:\.\w+){2,})").expect("a valid regex"));

/// The objects that the new CRD would reject, with why. OLM checks the versions that are served before and after.
pub fn offenders<'a>(case: &Case<'a>, new: &Crd) -> Vec<(&'a CustomObject, Vec<String>)> {
    let Some(live) = case.whole::<Crd>("", new.name()).filter(|_| !new.converts_by_webhook()) else {
        return Vec::new();
    };
    let is_served = |crd: &Crd, version: &str| crd.version(version).is_some_and(|version| version.served);
    let check = |object: &'a CustomObject| {
        let kept = new.spec.versions.iter().filter(|version| version.served && is_served(live, &version.name));
        let comparable = kept.filter(|version| version.name == object.version() || !live.converts_by_webhook());
        let schemas = comparable.filter_map(|version| version.schema.root.as_ref());
        Some((object, schemas.map(|schema| violations(schema, &object.document)).find(|found| !found.is_empty())?))
    };
    case.snapshot.instances(live).iter().filter(|object| object.is_whole()).filter_map(check).collect()
}

pub fn objects_fail<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let (name, named_object) = (suspect.fact("crd"), suspect.fact("object"));
    let Some(bundle) = suspect.plan().map(|plan| case.bundle(plan)) else { return Verdict::Unverified };
    let Some((new, live)) = bundle.crd(&name).zip(case.whole::<Crd>("", &name)) else { return Verdict::Unverified };
    let offenders = offenders(case, new);
    if offenders.is_empty() {
        let is_named = |object: &CustomObject| words::qualified(object.namespace(), object.name()) == named_object;
        let saw_it = case.snapshot.instances(live).iter().any(is_named);
        let saw_all = matches!(case.snapshot.coverage.census.get(&name), Some(Census::Counted(n)) if *n == case.snapshot.instances(live).len());
        let would_notice = KNOWN_PROBLEMS.iter().any(|words| suspect.facts.text("error").contains(words));
        let is_cured = if saw_it { would_notice } else { saw_all && (would_notice || !named_object.is_empty()) };
        return if is_cured { Verdict::Refuted } else { Verdict::Unverified };
    }
    for (object, problems) in offenders.iter().take(MAX_SHOWN) {
        suspect.show(
            format!("{} {}", object.kind, words::qualified(object.namespace(), object.name())),
            problems.join("; "),
        );
    }
    let number = words::count(offenders.len(), &format!("{} object", live.spec.names.kind));
    suspect.note(format!("{number} must be corrected."));
    if suspect.plan().is_some_and(InstallPlan::awaits_approval) {
        suspect.summary =
            Some(format!("Approving {} will fail: its schema of {name} rejects {number}", suspect.fact("csv")));
    }
    Verdict::Confirmed
}

pub fn upgrade_unsafe<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(crd) = case.whole::<Crd>("", &suspect.fact("crd")) else { return Verdict::Unverified };
    let error = suspect.fact("error");
    let pointers: Vec<_> = CHANGED_FIELD.captures_iter(&error).map(|found| found[1].replace('.', "/")).collect();
    let objects = case.snapshot.instances(crd);
    let users = objects.iter().filter(|object| pointers.iter().any(|field| object.document.pointer(field).is_some()));
    let users = words::list(users.map(|object| words::qualified(object.namespace(), object.name())));
    if !users.is_empty() {
        suspect.note(format!("A changed field is set in {users}."));
    } else if !pointers.is_empty() {
        suspect.note(format!("No changed field is set in the {} seen.", words::count(objects.len(), "object")));
    }
    Verdict::confirmed_if(!suspect.is_loose)
}

pub fn outdated<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let (group, kind) = (suspect.fact("group"), suspect.fact("kind"));
    let field = [suspect.fact("parent"), suspect.fact("field")].join(".").trim_start_matches('.').to_owned();
    suspect.facts.set("field", &field);
    let is_built_in = (group.ends_with(".k8s.io") && case.crd_of(&group, &kind).is_none())
        || (!group.is_empty() && Kind::ALL.iter().any(|known| known.group() == group));
    if is_built_in || field.starts_with("metadata.") || matches!(suspect.site, Site::Plan(_) | Site::Extension) {
        return Verdict::Mistaken;
    }
    let Some(crd) = case.crd_of(&group, &kind) else { return Verdict::Unverified };
    suspect.facts.set("crd", crd.name());
    let served = crd.spec.versions.iter().filter(|version| version.served);
    let schemas: Vec<_> = served.filter_map(|version| Some((&version.name, version.schema.root.as_ref()?))).collect();
    let refusal = schemas.iter().find_map(|(version, schema)| Some((version, constraint(schema, &field, suspect)?)));
    let Some((version, refusal)) = refusal else {
        return if schemas.is_empty() { Verdict::Unverified } else { Verdict::Refuted };
    };
    suspect.show(crd.reference(), format!("the schema of {version} {refusal}"));
    let installed_with = crd.installed_alongside().collect::<Vec<_>>();
    let own = words::qualified(suspect.namespace(), suspect.facts.text("csv"));
    if installed_with == [own.as_str()] {
        suspect.note("The CRD came with this very release, so this may instead be a bug or a user's bad input.");
        return Verdict::Unverified;
    }
    if !installed_with.is_empty() {
        suspect.note(format!("It was installed with {}.", words::list(installed_with)));
    }
    // A schema cannot tell whether anything still tries to write such an object.
    Verdict::confirmed_if(!suspect.has_stopped)
}

/// What in the schema refuses the field in the way that the message says.
fn constraint(schema: &Schema, field: &str, suspect: &Suspect) -> Option<String> {
    let (parent, name) = field.rsplit_once('.').unwrap_or(("", field));
    let parent = schema_at(schema, parent);
    match suspect.facts.text("problem").to_ascii_lowercase().as_str() {
        "required value" => parent?.required.iter().any(|it| it == name).then(|| format!("requires {field}")),
        "unsupported value" => {
            let allowed = &schema_at(schema, field)?.allowed;
            let refuses = !allowed.is_empty() && !allowed.iter().any(|value| value == suspect.facts.text("value"));
            refuses.then(|| format!("allows only {} in {field}", words::list(allowed)))
        }
        _ => {
            let is_kept = schema_at(schema, field).is_some() || parent.is_some_and(|it| it.keeps_unknown_fields);
            (!is_kept).then(|| format!("has no {field}"))
        }
    }
}
