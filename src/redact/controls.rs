//! Takes out of a text whatever could steer a terminal.

use std::borrow::Cow;

use regex::regex;

/// Drops escape sequences whole, then all other control characters but the line feed and the tab, and the invisible
/// characters that reorder or hide text.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    let controls = regex!(
        r"(?x)
          (?: \x1b\[ | \x9b ) [0-?]* [\x20-/]* [@-~]
        | (?: \x1b[\]PX^_] | [\x90\x98\x9d-\x9f] ) [^\x07\x1b\x9c\n]* (?: \x07 | \x1b\\ | \x9c )
        | \x1b [()] [0-9A-B]
        | [\x00-\x08\x0b-\x1f\x7f-\x9f]
        | [\u{61c}\u{200b}-\u{200f}\u{2028}-\u{202e}\u{2060}-\u{2069}\u{feff}\u{e0000}-\u{e007f}]"
    );
    controls.replace_all(text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_steers_a_terminal_is_left() {
        let text =
            "a\x1b[2J\x1b]8;;http://x\x1b\\b\x1b]0;title\x07c\u{9b}31md\u{202e}e\r\x08\u{85}f\n\tg\x1b]never ends";
        assert_eq!(without_controls(text), "abcdef\n\tg]never ends");
    }
}
