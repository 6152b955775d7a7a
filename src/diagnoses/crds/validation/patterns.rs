//! Go's regular expressions, in the `regex` crate's spelling.

use jsonschema::{Keyword, ValidationError};
use regex::{Captures, Regex, regex};
use serde_json::Value;

pub const NEVER: &str = r"[a&&b]";
/// In place of `pattern`, with which one expression that is not ECMAScript would void the whole schema.
pub const KEYWORD: &str = "x-go-pattern";

pub struct Pattern(Regex);

impl Pattern {
    pub fn compile(translated: &Value) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'_>> {
        let regex = translated
            .as_str()
            .and_then(|it| Regex::new(it).ok())
            .ok_or_else(|| ValidationError::custom("no pattern"))?;
        Ok(Box::new(Pattern(regex)))
    }
}

impl<'i> Keyword<'i> for Pattern {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        self.is_valid(instance)
            .then_some(())
            .ok_or_else(|| ValidationError::custom(format!("does not match {}", self.0)))
    }

    fn is_valid(&self, instance: &'i Value) -> bool {
        instance.as_str().is_none_or(|text| self.0.is_match(text))
    }
}

/// `None` for one that has no equal here.
pub fn from_go(pattern: &str) -> Option<String> {
    let parts = regex!(r"(?s)\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]|\{\d+(?:,\d*)?\}|[{}]");
    let translated = parts.replace_all(pattern, |part: &Captures| match &part[0] {
        class if class.starts_with('[') => within_class(class),
        brace @ ("{" | "}") => format!(r"\{brace}"),
        boundary @ (r"\b" | r"\B") => format!("(?-u:{boundary})"),
        other => escape(other).unwrap_or(other).to_owned(),
    });
    Regex::new(&translated).is_ok().then(|| translated.into_owned())
}

/// Go has no nested classes and no set operations, so the signs for those stand for themselves.
fn within_class(class: &str) -> String {
    let inside =
        regex!(r"(?s)\[:\^?[a-z]+:\]|\\.|--|[\[&~]").replace_all(&class[1..], |part: &Captures| match &part[0] {
            sign @ ("[" | "&" | "~") => format!(r"\{sign}"),
            "--" => r"-\-".to_owned(),
            other => escape(other).unwrap_or(other).to_owned(),
        });
    format!("[{inside}")
}

/// Go's classes are ASCII, and its angle brackets are no boundaries.
fn escape(sequence: &str) -> Option<&'static str> {
    Some(match sequence {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\<" => "<",
        r"\>" => ">",
        _ => return None,
    })
}
