//! CRDs that are refused, or that do not fit what the operator writes.

use regex::regex;
use serde_json::Value;

use crate::diagnoses::platform::apis::crd_in_message;
use crate::diagnoses::prelude::*;

pub fn upgrade_unsafe<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(crd) = cx.whole_crd(seen.fact(Fact::Crd)) else { return Verdict::likely() };
    let changes: Vec<_> = seen.fact(Fact::Error).split('^').skip(1).map(Change::of).collect();
    let objects = cx.instances(crd, Depth::All);
    let touched =
        objects.iter().filter(|object| changes.iter().flatten().any(|change| change.touches(&object.document)));
    let touched = words::list(touched.map(|object| qualified(object.namespace(), object.name())));
    let mut found = Assessment::default();
    if !touched.is_empty() {
        found.note(format!("A changed field is set, or a newly required one is missing, in {touched}."));
        let title = format!(
            "Have the owners of {touched} make them fit the new schema, or writes to those fields will be refused"
        );
        found.follow_up(Repair::by_hand(Risk::DataLoss, title));
    } else if !changes.is_empty() && changes.iter().all(Option::is_some) {
        found.note(format!("No change touches the {} seen.", words::count(objects.len(), "object")));
    }
    found.confirmed_if(!seen.is_loose)
}

/// A change to a field, as OLM v1 words it after the `^` that stands for the object.
struct Change {
    pointer: String,
    newly_required: Vec<String>,
}

impl Change {
    /// `None` for one that cannot be held against an object, such as one within a list.
    fn of(text: &str) -> Option<Change> {
        let pointer = regex!(r"^((?:\.\w+)*)(?:$|[^\w.\[])").captures(text)?[1].replace('.', "/");
        let required = regex!(r"new required fields?[^\[]*\[([^\]]*)\]").captures(text);
        let newly_required: Vec<_> =
            required.iter().flat_map(|list| list[1].split_whitespace()).map(str::to_owned).collect();
        (pointer.matches('/').count() > 1 || !newly_required.is_empty()).then_some(Change { pointer, newly_required })
    }

    fn touches(&self, object: &Value) -> bool {
        let lacks_one = |field: &Value| self.newly_required.iter().any(|name| field.get(name).is_none());
        object.pointer(&self.pointer).is_some_and(|field| self.newly_required.is_empty() || lacks_one(field))
    }
}

pub fn update_rejected<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let name = seen.fact(Fact::Crd);
    let Some(bundle) = seen.bundle(cx) else { return Verdict::likely() };
    let Some(new) = bundle.crd(name) else { return Verdict::likely() };
    let is_about_a_change = seen.fact(Fact::Error).contains("field is immutable");
    let live = match cx.find::<Crd>("", name) {
        Presence::Found(live) if live.is_whole() => live,
        Presence::Missing if is_about_a_change => return Verdict::Over,
        _ => return Verdict::likely(),
    };
    let fields = [("scope", &live.spec.scope, &new.spec.scope), ("kind", &live.spec.names.kind, &new.spec.names.kind)];
    let changed: Vec<_> = fields.into_iter().filter(|(_, old, new)| old != new).collect();
    let mut found = Assessment::default();
    for (field, old, new) in &changed {
        found.show(live.reference(), format!("its {field} is {old}, and the bundle's is {new}"));
    }
    if changed.is_empty() && is_about_a_change { Verdict::Over } else { found.confirmed_if(!changed.is_empty()) }
}

pub fn outdated<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let field = [seen.fact(Fact::Parent), seen.fact(Fact::Field)].join(".").trim_start_matches('.').to_owned();
    if field.starts_with("metadata.") || matches!(seen.site, Site::Plan(_) | Site::Extension) {
        return mistaken(seen);
    }
    let (group, crd) = (seen.fact(Fact::Group), crd_in_message(cx, seen));
    if (group.ends_with(".k8s.io") && crd.is_none())
        || (!group.is_empty() && Kind::ALL.iter().any(|it| it.group() == group))
    {
        return Verdict::Mistaken;
    }
    let mut found = Assessment::default();
    found.learn(Fact::Field, &field);
    let Some(crd) = crd else { return found.likely() };
    found.learn(Fact::Crd, crd.name());
    let schemas: Vec<_> = crd.served_versions().filter_map(|it| Some((&it.name, it.schema.root.as_ref()?))).collect();
    let Some((version, refusal)) =
        schemas.iter().find_map(|(version, schema)| Some((version, constraint(schema, &field, seen)?)))
    else {
        return if schemas.is_empty() { found.likely() } else { Verdict::Over };
    };
    found.show(crd.reference(), format!("the schema of {version} {refusal}"));
    let installed_with: Vec<_> = crd.installed_alongside().collect();
    if installed_with == [qualified(seen.namespace(), seen.fact(Fact::Csv))] {
        found.note("The CRD came with this very release, so this may instead be a bug or a user's bad input.");
        return found.likely();
    }
    if !installed_with.is_empty() {
        found.note(format!("It was installed with {}.", words::list(installed_with)));
    }
    // A schema cannot tell whether anything still tries to write such an object.
    found.confirmed_if(!seen.has_stopped)
}

/// What in the schema refuses the field in the way that the message says.
fn constraint(schema: &Schema, field: &str, seen: &Sighting) -> Option<String> {
    let (parent, name) = field.rsplit_once('.').unwrap_or(("", field));
    let parent = schema.at(parent);
    match seen.fact(Fact::Problem).to_ascii_lowercase().as_str() {
        "required value" => parent?.required.iter().any(|it| it == name).then(|| format!("requires {field}")),
        "unsupported value" => {
            let allowed = &schema.at(field)?.allowed;
            let refuses = !allowed.is_empty() && !allowed.iter().any(|value| value == seen.fact(Fact::Value));
            refuses.then(|| format!("allows only {} in {field}", words::list(allowed)))
        }
        _ => {
            let is_kept = schema.at(field).is_some() || parent.is_some_and(|it| it.keeps_unknown_fields);
            (!is_kept).then(|| format!("has no {field}"))
        }
    }
}
