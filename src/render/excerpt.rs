//! Shortens a piece of evidence to what fits the first screen.

use crate::report::Evidence;

/// About three lines.
const MAX_CHARS: usize = 250;
/// So many words from either end of a match show that it is in view.
const TELLING_WORDS: usize = 3;

/// If the words that the rule matched would be left out, the excerpt ends with them.
pub fn of(Evidence { text, matched, .. }: &Evidence) -> String {
    let (short, words) = (both_ends(text), Vec::from_iter(matched.split_whitespace()));
    let mut ends = words.chunks(TELLING_WORDS).take(1).chain(words.rchunks(TELLING_WORDS).take(1));
    let is_shown = words.is_empty() || ends.any(|words| short.contains(&words.join(" ")));
    let end = text.find(matched).map(|start| start + matched.len()).filter(|_| !is_shown);
    match end.and_then(|end| Some(end + text[end..].find(' ')?)) {
        Some(end) => format!("{} ...", both_ends(&text[..end])),
        None => short,
    }
}

/// Its first words, and more of its last, where Go's wrapped errors have their reason.
fn both_ends(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    let fitting = |words: &mut dyn Iterator<Item = &&str>, most: usize| {
        words
            .scan(0, |used, word| Some(std::mem::replace(used, *used + word.len() + 1) + word.len()))
            .take_while(|used| *used <= most)
            .count()
    };
    if fitting(&mut words.iter(), MAX_CHARS) == words.len() {
        return words.join(" ");
    }
    let (head, tail) = (fitting(&mut words.iter(), MAX_CHARS / 3), fitting(&mut words.iter().rev(), MAX_CHARS * 2 / 3));
    let last = words[words.len() - 1];
    let ending = if tail == 0 {
        last[last.ceil_char_boundary(last.len() - MAX_CHARS * 2 / 3)..].to_owned()
    } else {
        words[words.len() - tail..].join(" ")
    };
    format!("{} ... {ending}", words[..head].join(" ")).trim_start().to_owned()
}
