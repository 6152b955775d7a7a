//! A message with its variable parts replaced by placeholders, and the regex made from it.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de};

use super::facts::{Facts, is_fact_name};

const MAX_SOURCE_BYTES: usize = 2_000;
const MAX_COMPILED_BYTES: usize = 1 << 20;
/// Logs are searched for each pattern's longest phrase first, which only saves work if the phrase is rare.
const MIN_LITERAL_BYTES: usize = 7;
const WORD: &str = r#"[^\s"'`,;=(){}\[\]]+"#;
/// Quotes come and go between releases, and YAML doubles them.
const QUOTE: &str = r#"["']{0,2}"#;
/// Bounded, so that in a paste with no line breaks a gap does not join two messages.
const ANY_TEXT: &str = ".{0,400}";

#[derive(Debug)]
pub struct Pattern {
    source: String,
    expression: String,
    literal: String,
    /// Compiled on first use: a run needs a handful of the table's hundreds.
    regex: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    pub fn parse(source: &str) -> Result<Pattern, String> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(format!("the pattern is too large: expected at most {MAX_SOURCE_BYTES} bytes"));
        }
        let source = source.split_whitespace().collect::<Vec<_>>().join(" ");
        let (expression, literal) = translate(&source)?;
        if literal.len() < MIN_LITERAL_BYTES {
            return Err(format!("expected a pattern with {MIN_LITERAL_BYTES} or more plain characters in a row"));
        }
        Ok(Pattern { source, expression, literal, regex: OnceLock::new() })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// Its longest phrase of plain text, in lower case.
    pub fn literal(&self) -> &str {
        &self.literal
    }

    pub fn compile(&self) -> Result<&Regex, &regex::Error> {
        let build = || {
            let mut builder = RegexBuilder::new(&self.expression);
            builder.unicode(false).case_insensitive(true).size_limit(MAX_COMPILED_BYTES).build()
        };
        self.regex.get_or_init(build).as_ref()
    }

    /// Frees the regex, which can take half a megabyte, until it is next needed.
    pub fn unload(&mut self) {
        self.regex.take();
    }

    pub fn find_all(&self, text: &str) -> Vec<(Range<usize>, Facts)> {
        let Ok(regex) = self.compile() else { return Vec::new() };
        let matches = regex.captures_iter(text.as_bytes()).map(|captures| {
            let mut facts = Facts::default();
            for name in regex.capture_names().flatten() {
                let value = captures.name(name).map(|it| String::from_utf8_lossy(it.as_bytes())).unwrap_or_default();
                facts.set_named(name, value.trim().trim_end_matches(['.', ':']).to_owned());
            }
            (captures.get_match().range(), facts)
        });
        matches.collect()
    }
}

/// The regex for a pattern, and the longest phrase that every match must have.
fn translate(source: &str) -> Result<(String, String), String> {
    let (mut expression, mut phrases) = (String::new(), vec![String::new()]);
    let (mut rest, mut optional_depth) = (source, 0_usize);
    while let Some(next) = rest.chars().next() {
        let (piece, length) = match next {
            '[' if rest.starts_with("[[") => {
                optional_depth += 1;
                ("(?:".to_owned(), 2)
            }
            ']' if rest.starts_with("]]") && optional_depth > 0 => {
                optional_depth -= 1;
                (")?".to_owned(), 2)
            }
            '{' => {
                let end = closing_brace(rest).ok_or("expected a `}` to close the placeholder")?;
                phrases.extend(plain_start(&rest[1..end]).filter(|_| optional_depth == 0));
                (placeholder(&rest[1..end], rest[end + 1..].trim_start_matches(']').is_empty())?, end + 1)
            }
            '"' | '\'' => (QUOTE.to_owned(), 1),
            _ => (regex::escape(next.encode_utf8(&mut [0; 4])), next.len_utf8()),
        };
        // Logs escape quotes and Go's JSON escapes `<`, `>` and `&`, so a phrase ends at any of them.
        let is_plain = length == next.len_utf8() && optional_depth == 0 && !"\"'<>&".contains(next);
        match phrases.last_mut() {
            Some(phrase) if is_plain => phrase.push(next.to_ascii_lowercase()),
            _ => phrases.push(String::new()),
        }
        expression += &piece;
        rest = &rest[length..];
    }
    if optional_depth > 0 {
        return Err("expected a `]]` to close the optional part".to_owned());
    }
    let longest = phrases.iter().map(|phrase| phrase.trim()).max_by_key(|phrase| phrase.len());
    Ok((expression, longest.unwrap_or_default().to_owned()))
}

/// The plain text that a placeholder's regex must start with, as in `{user:system:serviceaccount:\S+}`.
fn plain_start(placeholder: &str) -> Option<String> {
    let (_, regex) = placeholder.split_once(':').filter(|(_, regex)| !regex.contains('|'))?;
    let end = regex.find(|it: char| !it.is_ascii_alphanumeric() && it != ':').unwrap_or(regex.len());
    let last_may_be_absent = regex[end..].starts_with(['?', '*', '{']);
    Some(regex[..end.saturating_sub(usize::from(last_may_be_absent))].to_ascii_lowercase())
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.find(|next| {
        depth += i32::from(next == '{') - i32::from(next == '}');
        depth == 0
    })
}

fn placeholder(inside: &str, ends_pattern: bool) -> Result<String, String> {
    let (name, expression) = match (inside.split_once(':'), inside.strip_suffix("...")) {
        (Some((name, expression)), _) => (name, expression.to_owned()),
        (None, Some(name)) => (name, format!("{ANY_TEXT}{}", if ends_pattern { "" } else { "?" })),
        (None, None) => (inside, WORD.to_owned()),
    };
    match name {
        "" => Ok(format!("(?:{expression})")),
        _ if is_fact_name(name) => Ok(format!("(?P<{name}>{expression})")),
        _ => Err(format!("expected {{name}}, {{name...}} or {{name:regex}}, found {{{inside}}}")),
    }
}

impl<'de> Deserialize<'de> for Pattern {
    /// Parses inside a visitor, so that the YAML reader puts the pattern's own line on an error.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Pattern;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a pattern in quotes")
            }

            fn visit_str<E: de::Error>(self, source: &str) -> Result<Pattern, E> {
                Pattern::parse(source).map_err(E::custom)
            }
        }

        deserializer.deserialize_str(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(pattern: &str, text: &str) -> Option<Facts> {
        Pattern::parse(pattern).unwrap().find_all(text).into_iter().next().map(|(_, facts)| facts)
    }

    #[test]
    fn quotes_and_case_do_not_matter() {
        for text in ["Cannot update \"a.b\": gone.", "cannot update a.b: gone", "cannot update ''a.b'': gone"] {
            let found = facts("cannot update \"{crd}\": {error...}", text).unwrap();
            assert_eq!((found.named("crd"), found.named("error")), (Some("a.b"), Some("gone")), "{text}");
        }
    }

    #[test]
    fn an_optional_part_gives_no_fact_when_it_is_absent() {
        let pattern = "no bundles[[ in {channel}]] found (at all)";
        assert_eq!(facts(pattern, "no bundles in beta found (at all)").unwrap().named("channel"), Some("beta"));
        assert_eq!(facts(pattern, "no bundles found (at all)").unwrap().named("channel"), None);
    }

    #[test]
    fn the_literal_is_never_optional_or_quoted() {
        let pattern = Pattern::parse("[[a very long optional part ]]User \"{user}\" Cannot list it").unwrap();
        assert_eq!(pattern.literal(), "cannot list it");
    }

    #[test]
    fn the_plain_start_of_a_regex_can_be_the_literal() {
        let literal = |source| Pattern::parse(source).unwrap().literal().to_owned();
        assert_eq!(literal("resource {user:system:accounts?:.+}"), "system:account");
        assert_eq!(literal("resource {user:system:account|admin}"), "resource");
    }

    #[test]
    fn malformed_patterns_say_what_was_expected() {
        for source in ["never closed {name", "never closed [[part", "{a} {b}", "bad placeholder {Not Valid}"] {
            assert!(Pattern::parse(source).unwrap_err().contains("expected"), "{source}");
        }
    }
}
