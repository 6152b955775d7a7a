//! Finds the objects in a text, whatever is around them, and leaves the rest as it is.
//!
//! A parser takes twenty times the memory of its text, so a list is never parsed whole.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Regex, regex};
use serde_json::Value;

use super::cut;
use super::flow::{self, Stretch};
use crate::model::document::{Refusal, parse};

/// The text of what may be one object.
pub struct Piece<'a> {
    pub text: Cow<'a, str>,
    /// The API server leaves the kind out of the items of a typed list, such as a PodList.
    item_kind: Option<&'a str>,
    /// The text ended before the object, or the list that it is in, did.
    pub is_cut: bool,
}

/// Cuts a text at each document, and at each item of a list.
pub fn pieces(text: &str) -> Box<dyn Iterator<Item = Piece<'_>> + '_> {
    Box::new(flow::stretches(text).flat_map(|stretch| -> Box<dyn Iterator<Item = Piece>> {
        match stretch {
            Stretch::Block(text) => Box::new(split_yaml(text)),
            Stretch::Object { text, item_kind, is_cut } => {
                let closed = is_cut.then(|| cut::closed_json(text)).flatten();
                Box::new([Piece { text: closed.map_or(text.into(), Cow::Owned), item_kind, is_cut }].into_iter())
            }
            Stretch::Quoted(text) => {
                let owned = |it: Piece| Piece { text: it.text.into_owned().into(), item_kind: None, is_cut: it.is_cut };
                Box::new(pieces(&text).map(owned).collect::<Vec<_>>().into_iter())
            }
        }
    }))
}

/// The text without the time that a CI job has put before each line, if that hides objects or tables.
pub fn without_line_times(text: &str) -> Cow<'_, str> {
    const TIME: &str = r"(?m-u)^\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: |$)";
    static LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(TIME).expect("a valid regex"));
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r#"{TIME} *(?:(?:- |")?(?:apiVersion|lastTransitionTime)"?: |Name:  |NAME(?:SPACE)?  )"#))
            .expect("a valid regex")
    });
    if HIDDEN.is_match(text) { LINE.replace_all(text, "") } else { Cow::Borrowed(text) }
}

/// A document ends at a line of hyphens or, as `>>` puts none between objects, where one of its fields comes again.
fn yaml_documents(text: &str) -> impl Iterator<Item = &str> {
    const FIELDS: [&str; 6] = ["apiVersion:", "kind:", "metadata:", "spec:", "status:", "items:"];
    let field_of = |line: &str| FIELDS.iter().position(|field| line.starts_with(field));
    let mut seen = FIELDS.map(|field| text.starts_with(field));
    let documents = cut_before(text, move |line| {
        let is_start = line.starts_with("---") || field_of(line).is_some_and(|field| seen[field]);
        if is_start {
            seen.fill(false);
        }
        field_of(line).into_iter().for_each(|field| seen[field] = true);
        is_start
    });
    documents.map(|document| {
        &document[regex!(r"\A-*(---\r?\n)").captures(document).map_or(0, |it| it[0].len() - it[1].len())..]
    })
}

fn split_yaml(text: &str) -> impl Iterator<Item = Piece<'_>> {
    yaml_documents(text).flat_map(|document| {
        let end = cut::is_cut_list(document).then_some(document.as_bytes().as_ptr_range().end);
        let mut parts =
            cut_before(document, |line| line.trim_end() == "items:").skip_while(|it| !it.starts_with("items:"));
        let list = parts.next().filter(|list| list["items:".len()..].trim_start().starts_with("- "));
        let item_kind =
            list.and_then(|_| Some(regex!(r"(?m)^kind: ([A-Za-z]+)List\r?$").captures(document)?.get(1)?.as_str()));
        let head = &document[..list.map_or(document.len(), |list| list.as_ptr().addr() - document.as_ptr().addr())];
        let items = list.into_iter().flat_map(move |list| list_items(&document[head.len()..], list));
        std::iter::once(head).chain(items).map(move |text| Piece {
            text: text.into(),
            item_kind,
            is_cut: end == Some(text.as_bytes().as_ptr_range().end),
        })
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
    pub fn parse(&self) -> Result<Value, Refusal> {
        let mut document = parse_object(&self.text)?;
        if let (Some(kind), Some(fields)) = (self.item_kind, document.as_object_mut())
            && fields.contains_key("metadata")
        {
            fields.entry("kind").or_insert(kind.into());
        }
        Ok(document)
    }

    pub fn claims_to_be_object(&self) -> bool {
        regex!(r#"(?m)^[ {\[-]*"?(?:apiVersion|kind)"?:"#).is_match(&self.text)
    }
}

/// Parses an object that may be written as the one item of a list.
pub fn parse_object(text: &str) -> Result<Value, Refusal> {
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
