//! YAML and JSON that end in the middle.

use regex::regex;
use serde::de::IgnoredAny;

use crate::model::document::MAX_NESTING;

/// `oc` sorts the fields of a list, so one that does not go on to its `kind` has been cut off.
pub fn is_cut_list(text: &str) -> bool {
    let is_list = regex!(r"\A(?:---\s+)?apiVersion: \S+\s+items:\s+- ").is_match(text);
    is_list && !regex!(r"(?m)^kind: [A-Za-z]*List").is_match(text)
}

/// JSON that was cut off, ended at its last whole value or message, and closed.
pub fn closed_json(text: &str) -> Option<String> {
    let (end, closers) = json_ending(text)?;
    Some(text[..end].chars().chain(closers.into_iter().rev()).collect())
}

fn json_ending(text: &str) -> Option<(usize, Vec<char>)> {
    let (mut closers, mut end) = (Vec::new(), 0);
    for token in
        regex!(r#""message": ?"(?:[^"\\\n]|\\[^u]|\\u[0-9a-f]{4})*"?|"(?:[^"\\]|\\.)*"?|[\[\]{},]"#).find_iter(text)
    {
        match token.as_str() {
            "{" | "[" if closers.len() >= MAX_NESTING => return None,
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
