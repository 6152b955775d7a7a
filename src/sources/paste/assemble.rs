//! Makes objects of the fields that the outline found, and gives back to the text whatever they do not carry.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use super::found::{Found, TAKEN, lacks_namespace};
use super::outline::{self, Node, is_elision};
use super::prompt::Prompt;
use super::{describe, events, fragment};
use crate::model::Objects;
use crate::model::document;
use crate::sources::documents::fields::{is_object, kind_of, text_at, texts};
use crate::sources::documents::split;

/// The fields that seem to be of one object.
#[derive(Default)]
struct ObjectFields<'n> {
    nodes: Vec<&'n Node>,
    document: Value,
}

/// Reads the objects and fragments among the lines, and takes their lines away.
pub fn objects(lines: &mut [&str]) -> Vec<Found> {
    let roots: Vec<Node> = outline::parse(lines).into_iter().flat_map(unwrapped).collect();
    let is_loose = |number: &usize| {
        let next = roots.partition_point(|root| root.lines.start <= *number);
        roots[..next].last().is_none_or(|root| !root.lines.contains(number))
    };
    let loose: Vec<usize> = (0..lines.len()).filter(is_loose).collect();
    let prompts: Vec<_> = loose.iter().filter_map(|&at| Some((at, Prompt::parse(lines[at])?))).collect();

    let mut found = Vec::new();
    for group in groups(&roots) {
        let line = group.span().start;
        let objects = group.whole(lines).or_else(|| group.partial(Prompt::before(&prompts, line), lines));
        found.extend(objects.into_iter().flatten().map(|object| Found { line, object }));
    }
    for line in loose {
        let objects = one_line_json(lines[line], Prompt::before(&prompts, line));
        if !objects.is_empty() {
            lines[line] = TAKEN;
        }
        found.extend(objects.into_iter().map(|object| Found { line, object }));
    }
    found
}

/// The items of a list, or what lies under a caption such as `Output:`, in place of the list or the caption.
fn unwrapped(mut node: Node) -> Vec<Node> {
    if node.key.is_none()
        && let Some(items) = node.children.iter().position(|child| child.key() == "items")
    {
        node = node.children.swap_remove(items);
    }
    let is_caption = node.text.is_empty() && !fragment::is_known_field(node.key()) && node.key.is_some();
    let holds_object = node.child("metadata").or(node.child("status")).is_some_and(|it| !it.children.is_empty());
    if node.key() == "items" || (is_caption && holds_object) {
        node.children
    } else if is_wrapping(&node) {
        node.children.into_iter().flat_map(unwrapped).collect()
    } else {
        vec![node]
    }
}

/// Whether it is no part of an object, but has whole objects somewhere in it, as a task's result does.
fn is_wrapping(node: &Node) -> bool {
    let is_object = |node: &Node| node.child("kind").is_some() && node.child("metadata").is_some();
    let holds_one = |child: &Node| is_object(child) || is_wrapping(child);
    !is_object(node) && !fragment::is_known_field(node.key()) && node.children.iter().any(holds_one)
}

/// Groups the outermost fields and items by object.
fn groups(roots: &[Node]) -> Vec<ObjectFields<'_>> {
    let mut groups: Vec<ObjectFields> = Vec::new();
    for run in describe::runs(roots) {
        let (shard, is_item) = (describe::value_of_run(run), run[0].key.is_none());
        if !groups.last().is_some_and(|group| fragment::fits(&group.document, &shard, run[0].follows_gap)) {
            groups.push(ObjectFields::default());
        }
        if let Some(group) = groups.last_mut() {
            group.nodes.extend(run);
            fragment::place(&mut group.document, shard, is_item);
        }
    }
    groups
}

impl ObjectFields<'_> {
    fn span(&self) -> Range<usize> {
        self.nodes.first().map_or(0, |it| it.lines.start)..self.nodes.last().map_or(0, |it| it.lines.end)
    }

    /// The object as a real parser reads it, if nothing is amiss with it but its surroundings.
    fn whole(&self, lines: &mut [&str]) -> Option<Vec<Value>> {
        let is_field =
            |node: &&&Node| !node.is_described && (node.key.is_none() || fragment::is_known_field(node.key()));
        let span = self.nodes.iter().find(is_field)?.lines.start..self.nodes.iter().rfind(is_field)?.lines.end;
        let surroundings = &lines[span.start..lines.len().min(span.end + 1)];
        if !is_object(&self.document) || surroundings.iter().any(|line| is_elision(line)) {
            return None;
        }
        let text = lines[span.clone()].join("\n");
        let object = split::parse_object(text.trim_end_matches(',')).ok().filter(is_object)?;
        lines[span].fill(TAKEN);
        Some(vec![object])
    }

    fn partial(&self, prompt: Prompt, lines: &mut [&str]) -> Option<Vec<Value>> {
        let object = identified(self.document.clone(), prompt)?;
        let (carried, mut objects) = (carried_texts(&object), Vec::new());
        for node in &self.nodes {
            let table = if node.key() == "events" { Some(*node) } else { node.child("events") };
            match table {
                Some(_) if text_at(&object, "/metadata/name").is_empty() || kind_of(&object).is_none() => continue,
                Some(table) => {
                    objects.extend(events::of_described(table.children.iter().map(|row| &*row.text), &object))
                }
                None if node.children.is_empty() && !carried.contains(&node.scalar()) => continue,
                None => {}
            }
            take(node, &carried, lines);
        }
        objects.insert(0, object);
        Some(objects)
    }
}

fn identified(document: Value, prompt: Prompt) -> Option<Value> {
    let mut object = fragment::identify(document, prompt)?;
    if let Some(namespace) = prompt.namespace.filter(|_| lacks_namespace(&object)) {
        object["metadata"]["namespace"] = namespace.into();
    }
    object["metadata"]["partial"] = true.into();
    Some(object)
}

/// Takes away a node's lines, but for those of a message that its object has no place for.
fn take(node: &Node, carried: &HashSet<String>, lines: &mut [&str]) {
    if node.key() == "message" && !carried.contains(&node.scalar()) {
        return;
    }
    let own_lines = node.lines.start..node.children.first().map_or(node.lines.end, |child| child.lines.start);
    let written = node.text.lines().count().max(1);
    lines[own_lines].iter_mut().filter(|line| !line.trim().is_empty()).take(written).for_each(|line| *line = TAKEN);
    for child in &node.children {
        take(child, carried, lines);
    }
}

/// The texts that are left of a document once it is a typed object.
fn carried_texts(object: &Value) -> HashSet<String> {
    let typed = kind_of(object).and_then(|kind| Objects::known_fields(kind, object.clone()));
    texts(typed.as_ref().unwrap_or(object)).into_iter().map(str::to_owned).collect()
}

/// What `-o jsonpath` or `jq -c` prints: an object, a status or a list of conditions.
fn one_line_json(line: &str, prompt: Prompt) -> Vec<Value> {
    let line = line.trim();
    let is_candidate = line.starts_with(['{', '[']) && ["\"status\"", "\"phase\""].iter().any(|key| line.contains(key));
    let Some(value) = is_candidate.then(|| document::parse(line).ok()).flatten() else { return Vec::new() };
    if is_object(&value) {
        return vec![value];
    }
    let mut document = Value::Null;
    match value.clone() {
        Value::Array(items) => items.into_iter().for_each(|item| fragment::place(&mut document, item, true)),
        shard => fragment::place(&mut document, shard, false),
    }
    let carries_all = |object: &Value| {
        let carried = carried_texts(object);
        texts(&value).into_iter().filter(|text| text.contains(' ')).all(|text| carried.contains(text))
    };
    identified(document, prompt).filter(carries_all).into_iter().collect()
}
