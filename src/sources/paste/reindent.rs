//! Gives YAML back the indentation that a web form has stripped.
//!
//! `oc` sorts the fields of each map, so a field belongs to the innermost open map whose order it does not break.

use std::borrow::Cow;

use regex::{Captures, regex};

const MAX_DEPTH: usize = 16;

/// A map that is open, and its latest key.
struct Level<'a> {
    key: &'a str,
    /// It is an item of a list.
    is_item: bool,
}

pub fn reindent(text: &str) -> Cow<'_, str> {
    let is_flat = |block: &str| {
        !block.contains("\n ") && regex!(r"(?m)^(?:status|metadata):\n[a-z]|^- \w+: .*\n[a-z]\w*:").is_match(block)
    };
    let blocks = regex!(r"(?m)(?:^.+(?:\n|\z))+");
    blocks.replace_all(
        text,
        |block: &Captures| if is_flat(&block[0]) { indented(&block[0]) } else { block[0].to_owned() },
    )
}

fn indented(block: &str) -> String {
    let (mut text, mut open, mut opens_map) = (String::new(), Vec::<Level>::new(), false);
    for line in block.split_inclusive('\n') {
        let Some(field) = regex!(r"^(- )?([a-z][\w./-]*):(?: (.+))?\n?$").captures(line) else {
            text += line;
            continue;
        };
        let (is_item, key) = (field.get(1).is_some(), field.get(2).map_or("", |key| key.as_str()));
        let has_value = field.get(3).is_some();
        let depth = match () {
            () if !has_value && !is_item && matches!(key, "metadata" | "spec" | "status") => 0,
            () if opens_map => open.len(),
            () if is_item => open.iter().rposition(|level| level.is_item).unwrap_or(open.len().max(1)),
            () => open.iter().rposition(|level| level.key < key).unwrap_or(0),
        };
        let is_in_item = is_item || open.get(depth).is_some_and(|level| level.is_item);
        open.truncate(depth.min(MAX_DEPTH));
        open.resize_with(depth.min(MAX_DEPTH), || Level { key: "", is_item: false });
        text += &"  ".repeat(open.len().saturating_sub(usize::from(is_item)));
        text += line;
        open.push(Level { key, is_item: is_in_item });
        opens_map = !has_value;
    }
    text
}
