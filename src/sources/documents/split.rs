//! Splits YAML or JSON into single objects, and tells where it was cut off.
//!
//! A parser takes twenty times the memory of its text, so a list is never parsed whole.

use std::borrow::Cow;

use regex::regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::parser::parse;
use crate::sources::fault::Fault;
use crate::sources::limits;

/// The text of one object.
pub struct Piece<'a> {
    pub text: &'a str,
    /// The API server leaves the kind out of the items of a typed list, such as a PodList.
    item_kind: Option<&'a str>,
}

/// Cuts a text at each document, and at each item of a list.
pub fn pieces(text: &str) -> Box<dyn Iterator<Item = Piece<'_>> + '_> {
    if text.trim_start().starts_with(['{', '[']) { Box::new(split_json(text)) } else { Box::new(split_yaml(text)) }
}

fn split_json(text: &str) -> impl Iterator<Item = Piece<'_>> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(default)]
        kind: &'a str,
        #[serde(borrow)]
        items: &'a RawValue,
    }

    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let documents = std::iter::from_fn(move || {
        let start = values.byte_offset();
        Some(values.next()?.map_or(&text[start..], RawValue::get))
    });
    documents.flat_map(|document| {
        let list = serde_json::from_str::<List>(document).ok().filter(|_| document.starts_with('{'));
        let item_kind = list.as_ref().and_then(|list| list.kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
        let array = list.map_or(document, |list| list.items.get());
        let items = serde_json::from_str::<Vec<IgnoredAny>>(array).ok().filter(|items| items.len() <= limits::OBJECTS);
        let items = items.filter(|_| array.contains("\"metadata\""));
        let items = items.and_then(|_| serde_json::from_str::<Vec<&RawValue>>(array).ok());
        let texts = items.map_or_else(|| vec![document], |items| items.into_iter().map(RawValue::get).collect());
        texts.into_iter().map(move |text| Piece { text, item_kind })
    })
}

fn split_yaml(text: &str) -> impl Iterator<Item = Piece<'_>> {
    cut_before(text, |line| line.starts_with("---")).flat_map(|document| {
        let mut parts =
            cut_before(document, |line| line.trim_end() == "items:").skip_while(|it| !it.starts_with("items:"));
        let list = parts.next().filter(|list| list["items:".len()..].trim_start().starts_with("- "));
        let item_kind =
            list.and_then(|_| Some(regex!(r"(?m)^kind: ([A-Za-z]+)List\r?$").captures(document)?.get(1)?.as_str()));
        let head = &document[..list.map_or(document.len(), |list| list.as_ptr().addr() - document.as_ptr().addr())];
        let items = list.into_iter().flat_map(move |list| list_items(&document[head.len()..], list));
        std::iter::once(head).chain(items).map(move |text| Piece { text, item_kind })
    })
}

/// Cuts what starts with `items:` before each item, and before the first line that is not in the list.
fn list_items<'a>(text: &'a str, list: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let margin = list.lines().skip(1).find(|line| !line.trim().is_empty()).map_or(0, indent);
    let mut is_in_list = true;
    cut_before(text, move |line| {
        let is_item = indent(line) == margin && line[margin..].starts_with("- ");
        let is_outside = !is_item && line.starts_with(|it: char| !it.is_whitespace() && it != '#');
        let is_cut = is_item || (is_outside && is_in_list);
        is_in_list = is_item || (is_in_list && !is_outside);
        is_cut
    })
}

pub fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| *byte == b' ').count()
}

fn cut_before(text: &str, mut is_start: impl FnMut(&str) -> bool) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut lines = rest.split_inclusive('\n');
        let length = lines.next()?.len() + lines.take_while(|line| !is_start(line)).map(str::len).sum::<usize>();
        let piece;
        (piece, rest) = rest.split_at(length);
        Some(piece)
    })
}

impl Piece<'_> {
    pub fn parse(&self) -> Result<Value, Fault> {
        let mut document = parse_object(self.text)?;
        if let (Some(kind), Some(fields)) = (self.item_kind, document.as_object_mut())
            && fields.contains_key("metadata")
        {
            fields.entry("kind").or_insert(kind.into());
        }
        Ok(document)
    }

    pub fn claims_to_be_object(&self) -> bool {
        regex!(r#"(?m)^[ {\[-]*"?(?:apiVersion|kind)"?:"#).is_match(self.text)
    }
}

/// Parses an object that may be written as the one item of a list.
pub fn parse_object(text: &str) -> Result<Value, Fault> {
    Ok(match parse(&without_copied_spec(text))? {
        Value::Array(mut items) if items.len() == 1 => items.remove(0),
        document => document,
    })
}

/// Whether a text is no more than what is left of lists once their items are taken.
pub fn is_list_shell(text: &str) -> bool {
    let field =
        regex!(r#"^(?:---|(?:apiVersion|kind|metadata|items|  resourceVersion|  selfLink|  continue):(?: \S*)?|)\s*$"#);
    text.lines().all(|line| field.is_match(line))
}

/// `oc` sorts the fields of a list, so one that does not go on to its `kind` has been cut off.
pub fn is_cut_yaml(text: &str) -> bool {
    let is_list = regex!(r"\A(?:---\s+)?apiVersion: \S+\s+items:\s+- ").is_match(text);
    is_list && !regex!(r"(?m)^kind: [A-Za-z]*List").is_match(text)
}

/// If a text is the JSON of objects and was cut off, ends it at its last whole value or message, and closes it.
pub fn close_json(text: &mut String) -> bool {
    let is_cut = serde_json::from_str::<IgnoredAny>(text.trim_end()).is_err_and(|error| error.is_eof());
    let Some((end, closers)) = (is_cut && text.contains("\"metadata\"")).then(|| json_ending(text)).flatten() else {
        return false;
    };
    text.truncate(end);
    text.extend(closers.into_iter().rev());
    true
}

fn json_ending(text: &str) -> Option<(usize, Vec<char>)> {
    let (mut closers, mut end) = (Vec::new(), 0);
    for token in
        regex!(r#""message": ?"(?:[^"\\\n]|\\[^u]|\\u[0-9a-f]{4})*"?|"(?:[^"\\]|\\.)*"?|[\[\]{},]"#).find_iter(text)
    {
        match token.as_str() {
            "{" | "[" if closers.len() >= limits::NESTING => return None,
            "{" => closers.push('}'),
            "[" => closers.push(']'),
            "}" | "]" => drop(closers.pop()?),
            "," => {
                end = token.start();
                continue;
            }
            message if message.starts_with("\"message\":") => {
                let is_open = serde_json::from_str::<IgnoredAny>(&format!("{{{message}}}")).is_err();
                closers.extend(is_open.then_some('"'));
            }
            _ => continue,
        }
        end = token.end();
    }
    Some((end, closers))
}

/// A large cluster has thousands of copied CSVs, and nearly all of each is its `spec`, of which only the version is used.
fn without_copied_spec(text: &str) -> Cow<'_, str> {
    if !text.contains("  olm.copiedFrom: ") {
        return Cow::Borrowed(text);
    }
    let Some(margin) = text.lines().find(|line| line.trim() == "kind: ClusterServiceVersion").map(indent) else {
        return Cow::Borrowed(text);
    };
    let mut is_in_spec = false;
    let kept = text.split_inclusive('\n').filter(|line| {
        let depth = indent(line);
        if depth <= margin && !line.trim().is_empty() {
            is_in_spec = line.trim() == "spec:";
            return true;
        }
        !is_in_spec || (depth == margin + 2 && line[depth..].starts_with("version: "))
    });
    Cow::Owned(kept.collect())
}
