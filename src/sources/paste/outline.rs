//! Finds the structure of YAML, JSON and `oc describe` output from indentation alone.
//!
//! A real parser stops at the first fault, and a paste has many: it starts and ends anywhere, its first line has lost
//! its indentation, long lines are wrapped, and parts are left out.

use std::ops::Range;

use regex::regex;

use super::clean::FENCE;
use super::events;
use super::prompt::Prompt;
use crate::model::document::MAX_NESTING;
use crate::sources::documents::split::indent;
use crate::sources::logs::record;

/// A field, or an item of a list.
#[derive(Debug, Default)]
pub struct Node {
    /// In camel case; `None` for an item.
    pub key: Option<String>,
    /// Its key is spelled as `oc describe` does, which marks no items.
    pub is_described: bool,
    /// The scalar as it was written, with the lines that continue it.
    pub text: String,
    pub children: Vec<Node>,
    pub lines: Range<usize>,
    pub indent: usize,
    /// Something else lies between it and the field before it.
    pub follows_gap: bool,
}

/// A line that starts a field, an item or both.
struct Start<'a> {
    indent: usize,
    /// The width of `- `; 0 if the line starts no item.
    dash: usize,
    key: Option<&'a str>,
    value: &'a str,
}

pub fn is_elision(line: &str) -> bool {
    regex!(r"(?i)^\s*[\[<(]? ?(?:\.{2,}|…|-*snip(?:ped)?-*|truncated|output omitted) ?[\]>)]?\s*$").is_match(line)
}

/// The outermost fields and items in a text.
pub fn parse(lines: &[&str]) -> Vec<Node> {
    let mut outline = Outline::default();
    for (number, line) in lines.iter().enumerate() {
        outline.read(number, line);
        outline.follows_blank = line.trim().is_empty();
    }
    outline.close_from(0);
    outline.roots
}

#[derive(Default)]
struct Outline {
    roots: Vec<Node>,
    /// The nodes that the next line can belong to, outermost first.
    open: Vec<Node>,
    /// The first line of the current stretch of fields, and the one after its last so far.
    stretch: Range<usize>,
    follows_blank: bool,
    follows_gap: bool,
}

impl Outline {
    fn read(&mut self, number: usize, line: &str) {
        let start = Start::parse(line);
        if line.trim().is_empty() {
            return self.read_blank(number, line);
        } else if is_elision(line) {
            let scalar = self.open.last().is_some_and(|node| !node.text.is_empty());
            return self.close_from(self.open.len() - usize::from(scalar));
        } else if regex!(r"^\s*[\]}]+,?\s*$").is_match(line) && !self.open.is_empty() {
            // JSON's brackets say nothing that its indentation does not.
        } else if self.continues(line, start.as_ref()) {
            self.append(line);
        } else if let Some(start) = start.or_else(|| self.bare_item(line)) {
            self.open(number, &start);
        } else {
            return self.read_stray(line);
        }
        self.stretch.end = number + 1;
    }

    /// `oc describe` prints an empty string in a list, such as the core API group, as a line of spaces.
    fn read_blank(&mut self, number: usize, line: &str) {
        if self
            .open
            .last()
            .is_some_and(|node| node.is_described && node.text.is_empty() && line.len() == node.indent + 2)
        {
            self.open(number, &Start { indent: line.len(), dash: 1, key: None, value: "\"\"" });
        }
    }

    /// A line of prose ends the fields. One that may be the end of a wrapped value does not.
    fn read_stray(&mut self, line: &str) {
        self.follows_gap = true;
        if self.follows_blank || interrupts(line) {
            self.close_from(0);
        }
    }

    fn continues(&self, line: &str, start: Option<&Start>) -> bool {
        let Some(node) = self.open.last() else { return false };
        let is_message = node.key.as_deref() == Some("message") || events::is_row(&node.text);
        if node.text.is_empty() && !(is_message && start.is_none()) {
            return false;
        }
        if indent(line) > node.indent {
            // Fields can lie deeper than a scalar under a pod's `State:`, and after a first line that lost its indentation.
            let may_hold_fields = node.lines.start == self.stretch.start || matches!(node.key(), "state" | "lastState");
            return !(may_hold_fields && start.is_some_and(Start::is_familiar));
        }
        let is_wrapped = start.is_none_or(|start| start.indent == 0 && start.dash == 0 && !start.is_familiar());
        is_message
            && is_wrapped
            && !self.follows_blank
            && !interrupts(line)
            && !events::is_row(line)
            && !node.is_quoted()
    }

    fn append(&mut self, line: &str) {
        if let Some(node) = self.open.last_mut() {
            node.text.push('\n');
            node.text += line.trim();
        }
    }

    /// JSON and `oc describe` put no dash before the scalars of a list.
    fn bare_item<'a>(&self, line: &'a str) -> Option<Start<'a>> {
        let list = self.open.iter().rfind(|node| node.indent < indent(line))?;
        let is_list = list.key.is_some() && (list.is_described || line.trim_start().starts_with('"'));
        (is_list && !interrupts(line)).then(|| Start { indent: indent(line), dash: 1, key: None, value: line.trim() })
    }

    fn open(&mut self, number: usize, start: &Start) {
        if self.open.is_empty() {
            self.stretch.start = number;
        }
        self.restore_first_indent(start);
        let mut node = Node { lines: number..number, indent: start.indent, ..Node::default() };
        if start.dash > 0 {
            let text = if start.key.is_none() { start.value.to_owned() } else { String::new() };
            self.push(Node { text, lines: node.lines.clone(), indent: node.indent, ..Node::default() });
            node.indent += start.dash;
        }
        if let Some(key) = start.key {
            node.is_described = key.starts_with(|it: char| it.is_ascii_uppercase());
            self.push(Node { key: Some(camel_case(key)), text: start.value.to_owned(), ..node });
        }
    }

    /// A selection often starts at a line's first letter. The lines after it show where that line stood.
    fn restore_first_indent(&mut self, start: &Start) {
        let on_first_line = self.open.iter().take_while(|node| node.lines.start == self.stretch.start).count();
        let (first_line, deeper) = self.open.split_at_mut(on_first_line);
        let (Some(root), Some(field)) = (first_line.first(), first_line.last()) else { return };
        let is_sibling = match deeper.first() {
            Some(child) => start.key.is_some() && start.dash == 0 && 2 * start.indent < child.rank(),
            None => !field.text.is_empty() && !matches!(field.key(), "state" | "lastState"),
        };
        if root.indent == 0 && is_sibling {
            let lost = start.indent.saturating_sub(field.indent);
            first_line.iter_mut().for_each(|node| node.indent += lost);
        }
    }

    fn push(&mut self, mut node: Node) {
        let parents = self.open.iter().take_while(|open| open.rank() < node.rank()).count();
        self.close_from(parents.min(MAX_NESTING));
        node.follows_gap = std::mem::take(&mut self.follows_gap);
        self.open.push(node);
    }

    fn close_from(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(mut node) = self.open.pop()
        {
            node.lines.end = self.stretch.end.max(node.lines.start + 1);
            self.open.last_mut().map_or(&mut self.roots, |parent| &mut parent.children).push(node);
        }
    }
}

impl Node {
    pub fn key(&self) -> &str {
        self.key.as_deref().unwrap_or_default()
    }

    pub fn child(&self, key: &str) -> Option<&Node> {
        self.children.iter().find(|child| child.key() == key)
    }

    /// YAML lets the items of a list stand at the same indentation as its key.
    fn rank(&self) -> usize {
        2 * self.indent + usize::from(self.key.is_none())
    }

    /// Whether its text is in quotes that have been closed.
    fn is_quoted(&self) -> bool {
        let text = self.text.trim_end_matches(',');
        text.len() > 1
            && !text.ends_with("\\\"")
            && ['"', '\''].iter().any(|it| text.starts_with(*it) && text.ends_with(*it))
    }

    /// Its scalar, on one line and out of its quotes. The closing one may have been cut off.
    pub fn scalar(&self) -> String {
        let text = regex!(r"^[>|][+-]?\n").replace(&self.text, "").replace("\\\n\\ ", " ").replace("\\\n", "");
        let text = text.trim().replace('\n', " ");
        let is_whole = self.is_quoted();
        let inside =
            |quote| text.strip_prefix(quote).map(|it| if is_whole { &it[..it.rfind(quote).unwrap_or(0)] } else { it });
        match (inside('"'), inside('\'')) {
            (Some(text), _) => serde_json::from_str(&format!("\"{text}\"")).unwrap_or_else(|_| text.to_owned()),
            (_, Some(text)) => text.replace("''", "'"),
            _ if self.is_described => text,
            _ => text.trim_end_matches(',').to_owned(),
        }
    }
}

impl<'a> Start<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let indent = indent(line);
        let rest = line[indent..].trim_end();
        if rest == "{" {
            return Some(Start { indent, dash: 1, key: None, value: "" });
        }
        let content = rest.strip_prefix("- ").map_or(rest, str::trim_start);
        let dash = rest.len() - content.len();
        let field = regex!(r#"^(?:"[^"\s]+" ?:|[A-Za-z][0-9A-Za-z_./-]*(?: [A-Z-][0-9A-Za-z]*){0,8}:(?:[ \t]|$))"#);
        let Some(key) = field.find(content) else {
            return (dash > 0).then_some(Start { indent, dash, key: None, value: content });
        };
        let value = Some(content[key.end()..].trim_start()).filter(|it| !matches!(*it, "{" | "["));
        let key = key.as_str().trim_end().trim_end_matches([':', ' ']);
        Some(Start { indent, dash, key: Some(key), value: value.unwrap_or_default() })
    }

    /// Whether it starts a field that can follow a message, and is unlikely to be words of that message.
    fn is_familiar(&self) -> bool {
        let fields = regex!(
            "^(?:apiVersion|kind|metadata|spec|status|events|name|namespace|message|reason|type|phase|plan|conditions|\
             requirementStatus|observedGeneration|exitCode|started|finished|last[A-Z].*)$"
        );
        self.key.is_some_and(|key| fields.is_match(&camel_case(key)))
    }
}

fn interrupts(line: &str) -> bool {
    let is_table = regex!(r"^\s*(?:NAME|NAMESPACE|LAST SEEN)\s").is_match(line);
    line == FENCE
        || line.starts_with("---")
        || is_table
        || record::has_header(line.as_bytes())
        || Prompt::parse(line).is_some()
}

/// `Current CSV` gives `currentCSV`, and `API Version` gives `apiVersion`.
fn camel_case(key: &str) -> String {
    if !key.starts_with(|it: char| it.is_ascii_uppercase()) {
        return key.trim_matches('"').to_owned();
    }
    let (first, rest) = key.split_once(' ').unwrap_or((key, ""));
    first.to_ascii_lowercase() + &rest.replace(' ', "")
}
