//! Finds the objects that are written in brackets: JSON, and YAML in flow style.
//!
//! Whatever is not an object itself is a wrapping, and is searched for objects in turn. That is all that a list, an
//! array of lists, a watch event and a task's result have in common, and all that is needed.

use regex::regex;

/// How many wrappings may lie around an object.
const MAX_WRAPPINGS: usize = 8;

pub enum Stretch<'a> {
    /// Anything else: block YAML, prose, prompts, logs.
    Block(&'a str),
    Object {
        text: &'a str,
        item_kind: Option<&'a str>,
        is_cut: bool,
    },
    /// What a string in a wrapping holds: a command's output, or a message.
    Quoted(String),
}

/// A field, or an item with no key.
struct Member<'a> {
    key: &'a str,
    value: &'a str,
    is_cut: bool,
}

pub fn stretches(text: &str) -> impl Iterator<Item = Stretch<'_>> {
    let (mut given, mut searched) = (0, 0);
    let groups = std::iter::from_fn(move || {
        // An indented bracket is a value inside YAML, and one in mid-line is part of a message.
        while let Some(opening) = regex!(r"(?m-u)(?:\A\s*|^(?:[!-~][ -~]{0,120}? => )?)[\[{]").find_at(text, searched) {
            let start = opening.end() - 1;
            let (length, is_cut) = bracketed(&text[start..]);
            searched = start + length;
            let mut found = Vec::new();
            if unwrap(&Member { key: "", value: &text[start..searched], is_cut }, None, 0, &mut found) {
                let before = &text[std::mem::replace(&mut given, searched)..start];
                found.splice(..0, (!before.trim().is_empty()).then_some(Stretch::Block(before)));
                return Some(found);
            }
        }
        let rest = &text[std::mem::replace(&mut given, text.len())..];
        searched = text.len();
        (!rest.trim().is_empty()).then(|| vec![Stretch::Block(rest)])
    });
    groups.flatten()
}

/// Adds the objects in a value, and tells whether it was one or held any.
fn unwrap<'a>(member: &Member<'a>, item_kind: Option<&'a str>, depth: usize, found: &mut Vec<Stretch<'a>>) -> bool {
    let &Member { value: text, is_cut, .. } = member;
    if depth > MAX_WRAPPINGS || !text.contains("metadata") {
        return false;
    }
    if !text.starts_with(['{', '[']) {
        let output = serde_json::from_str::<String>(text).ok();
        let output = output.filter(|it| regex!(r#"\A[\s{\[-]*"?apiVersion"?:"#).is_match(it));
        return output.map(|output| found.push(Stretch::Quoted(output))).is_some();
    }
    let fields = || members(text).take_while(|member| !member.key.is_empty());
    let (mut kind, mut is_list, mut has_metadata) = (None, false, false);
    for Member { key, value, .. } in fields() {
        match (key, value.trim_matches('"')) {
            // What a log record quotes is not what the cluster holds.
            ("level" | "ts" | "severity", _) => return false,
            ("type", "DELETED") => return true,
            ("kind", name) => kind = Some(name),
            ("items", _) => is_list = true,
            ("metadata", _) => has_metadata = true,
            _ => {}
        }
    }
    if has_metadata && !is_list {
        found.push(Stretch::Object { text, item_kind, is_cut });
        return true;
    }
    let item_kind = kind.and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty()).or(item_kind);
    let mut holds_object = is_list && kind.is_some();
    for member in members(text) {
        holds_object |= unwrap(&member, item_kind, depth + 1, found);
    }
    if holds_object {
        let messages = fields().filter(|field| matches!(field.key, "msg" | "message" | "error" | "stderr"));
        found.extend(messages.filter_map(|field| serde_json::from_str(field.value).ok()).map(Stretch::Quoted));
        // A list can also be cut between two of its items.
        found.extend((is_cut && depth == 0).then_some(Stretch::Object { text: "{}", item_kind: None, is_cut }));
    }
    holds_object
}

/// The members of what starts with a bracket.
fn members(text: &str) -> impl Iterator<Item = Member<'_>> {
    let (is_map, mut rest) = (text.starts_with('{'), &text[1..]);
    std::iter::from_fn(move || {
        let mut key = "";
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',']);
        if is_map {
            let length = if rest.starts_with('"') { quoted(rest) } else { rest.find([':', '\n'])? };
            (key, rest) =
                (rest[..length].trim_matches('"'), rest[length..].trim_start().strip_prefix(':')?.trim_start());
        }
        let (length, is_cut) = match rest.bytes().next()? {
            b'}' | b']' => return None,
            b'{' | b'[' => bracketed(rest),
            b'"' => (quoted(rest), false),
            _ => (rest.find([',', '}', ']', '\n']).unwrap_or(rest.len()), false),
        };
        let value;
        (value, rest) = rest.split_at(length);
        Some(Member { key, value, is_cut })
    })
}

/// The length of what starts with a bracket, and whether it breaks off: at the text's end, or at a line of something else.
fn bracketed(text: &str) -> (usize, bool) {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0_usize);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at += quoted(&text[at..]) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return (at + 1, false),
            b'}' | b']' => depth -= 1,
            b'\n' if bytes.get(at + 1).is_some_and(|next| !b" \t\r\n{}[]\"".contains(next)) => return (at, true),
            _ => {}
        }
        at += 1;
    }
    (text.len(), true)
}

/// The length of what starts with a quote. One that is not closed ends with its line.
fn quoted(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while let Some(next) = bytes.get(at..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest)) {
        at += next;
        match bytes[at] {
            b'"' => return at + 1,
            b'\n' => return at,
            _ => at += if bytes[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
        }
    }
    text.len()
}
