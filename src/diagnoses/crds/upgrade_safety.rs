//! OLM v1's comparison of two releases of a CRD, which follows crdify's rules as operator-controller sets them.

use std::collections::BTreeSet;

use serde_json::Number;

use crate::model::objects::{Crd, Schema};

/// Each change that OLM v1 refuses, in words. Dropped stored versions have a rule of their own.
pub fn unsafe_changes(old: &Crd, new: &Crd) -> Vec<String> {
    let scope = (old.spec.scope != new.spec.scope).then(|| format!("the scope changes to {}", new.spec.scope));
    let pairs =
        new.spec.versions.iter().filter_map(|it| Some((&it.name, old.schema(&it.name)?, it.schema.root.as_ref()?)));
    let within =
        pairs.flat_map(|(version, old, new)| between(old, new).into_iter().map(move |it| format!("{version}: {it}")));
    let across =
        if new.converts_by_webhook() { BTreeSet::new() } else { &across_versions(new) - &across_versions(old) };
    scope.into_iter().chain(within).chain(across).collect()
}

/// Without a webhook, each served version must also be a safe successor of each older one.
fn across_versions(crd: &Crd) -> BTreeSet<String> {
    let mut served: Vec<_> =
        crd.served_versions().filter_map(|it| Some((it.name.as_str(), it.schema.root.as_ref()?))).collect();
    served.sort_by_key(|(name, _)| kube::core::Version::parse(name).priority());
    let pairs = served
        .iter()
        .enumerate()
        .flat_map(|(index, older)| served[index + 1..].iter().map(move |newer| (older, newer)));
    pairs
        .flat_map(|((from, old), (to, new))| {
            between(old, new).into_iter().map(move |it| format!("{from} to {to}: {it}"))
        })
        .collect()
}

fn between(old: &Schema, new: &Schema) -> Vec<String> {
    let (old, new) = (old.flattened(), new.flattened());
    let mut changes = Vec::new();
    let mut removed: Option<&str> = None;
    for (path, before) in &old {
        match new.get(path) {
            Some(after) => {
                changes.extend(of_field(before, after).map(|change| format!("{path} {change}").trim_start().to_owned()))
            }
            None if removed
                .and_then(|parent| path.strip_prefix(parent))
                .is_some_and(|rest| rest.starts_with(['.', '['])) => {}
            None => {
                removed = Some(path);
                changes.push(format!("{path} is removed"));
            }
        }
    }
    changes
}

fn of_field(old: &Schema, new: &Schema) -> impl Iterator<Item = String> {
    let required: Vec<_> = new.required.iter().filter(|name| !old.required.contains(name)).collect();
    let loses_values =
        (old.allowed.is_empty() && !new.allowed.is_empty()) || old.allowed.iter().any(|it| !new.allowed.contains(it));
    let real = |limit: &Option<Number>| limit.as_ref().and_then(Number::as_f64);
    let whole = |limit: Option<i64>| limit.map(|limit| limit as f64);
    let floors = |it: &Schema| [real(&it.minimum), whole(it.min_length), whole(it.min_items), whole(it.min_properties)];
    let ceilings =
        |it: &Schema| [real(&it.maximum), whole(it.max_length), whole(it.max_items), whole(it.max_properties)];
    let is_tighter = floors(old).into_iter().zip(floors(new)).any(|(old, new)| new > old)
        || ceilings(old)
            .into_iter()
            .zip(ceilings(new))
            .any(|(old, new)| new.is_some_and(|new| old.is_none_or(|old| new < old)));
    let changes = [
        (old.kind != new.kind, format!("changes its type to {}", new.kind)),
        (!required.is_empty(), format!("now requires {}", crate::words::list(required))),
        (loses_values, "no longer lists every value that it allowed".to_owned()),
        (old.default != new.default, "changes its default".to_owned()),
        (is_tighter, "has a tighter limit".to_owned()),
        (old.pattern != new.pattern, "changes its pattern".to_owned()),
        (old.nullable != new.nullable, "changes whether it may be null".to_owned()),
        (
            has_unhandled_change(old, new),
            "has a change that OLM cannot judge, such as to a format or a CEL rule".to_owned(),
        ),
    ];
    changes.into_iter().filter(|(applies, _)| *applies).map(|(_, change)| change)
}

fn has_unhandled_change<'s>(old: &'s Schema, new: &'s Schema) -> bool {
    let rest = |it: &'s Schema| {
        let numbers = (&it.multiple_of, it.exclusive_minimum, it.exclusive_maximum);
        let extensions = (it.keeps_unknown_fields, it.is_int_or_string, it.is_embedded_resource, &it.cel_rules);
        let merging = (&it.list_type, &it.list_map_keys, &it.map_type);
        (&it.format, &it.title, numbers, extensions, merging, (&it.all_of, &it.any_of, &it.one_of, &it.not))
    };
    rest(old) != rest(new)
}
