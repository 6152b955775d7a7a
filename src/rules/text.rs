//! Brings a message to the one spelling that patterns are written for.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\\+(?:["'nrt]|u00[0-7][0-9a-fA-F])"#).expect("a valid regex"));

/// Undoes any depth of backslash escaping, straightens quotes, and makes each run of white space one space.
pub fn normalise(text: &str) -> String {
    let unescaped = ESCAPE.replace_all(text, |escape: &Captures| match escape[0].trim_start_matches('\\') {
        "n" | "r" | "t" => " ".to_owned(),
        quote @ ("\"" | "'") => quote.to_owned(),
        code => u8::from_str_radix(&code[3..], 16).map(char::from).unwrap_or(' ').to_string(),
    });
    let straight = unescaped.replace(['\u{201c}', '\u{201d}'], "\"").replace(['\u{2018}', '\u{2019}'], "'");
    straight.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::normalise;

    #[test]
    fn escapes_quotes_and_spacing_are_evened_out() {
        assert_eq!(normalise("a \\\\\"b\\\\\"\\n\u{201c}c\u{201d}\r\n\t d \\u003e e"), "a \"b\" \"c\" d > e");
    }
}
