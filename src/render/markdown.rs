//! Writes a document as Markdown in which no text from a cluster can act as markup.
//!
//! Backslashes are not enough: trackers find mentions, addresses and issue numbers after the escapes are gone.
//! They leave code alone, so every word that is more than a plain word or number is written as code.

use std::sync::LazyLock;

use regex::Regex;

use super::commands;
use super::document::{Block, Line, words};

/// A word such as "can't", "read-only" or "v1.2.0". A dot before a letter could make a host name, and so a link.
static PLAIN_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[0-9A-Za-z]+(?:[-'/][0-9A-Za-z]+|[.,:][0-9][0-9A-Za-z]*)*%?$").expect("a valid regex")
});

pub fn write(document: &[Block]) -> String {
    let mut page = String::new();
    let (title, rest) = document.split_at(document.len().min(1));
    blocks(&mut page, title, 1);
    blocks(&mut page, rest, 2);
    page
}

/// Nothing is indented under a list item, so that commands can be copied from the source as well as from the page.
fn blocks(page: &mut String, body: &[Block], level: usize) {
    let mut follows_bare_item = false;
    for block in body {
        let continues_list = follows_bare_item && matches!(block, Block::Item(..));
        if !page.is_empty() && !continues_list {
            page.push('\n');
        }
        follows_bare_item = matches!(block, Block::Item(_, _, body) if body.is_empty());
        match block {
            Block::Section(heading, body) => {
                *page += &format!("{} {}\n", "#".repeat(level), inline(heading));
                blocks(page, body, level + 1);
            }
            Block::Item(marker, line, body) => {
                *page += &format!("{}{}\n", marker.text(), inline(line));
                blocks(page, body, level);
            }
            Block::Prose(line) | Block::Headline(line) => *page += &format!("{}\n", inline(line)),
            Block::Quote(text) => *page += &fenced("text", text),
            Block::Command(command) => *page += &fenced("sh", &commands::lines(command).join("\n")),
            Block::Table(columns, rows) => {
                *page += &format!("| {} |\n|{}\n", columns.join(" | "), "---|".repeat(columns.len()));
                for row in rows {
                    let cells: Vec<_> = row.iter().map(|cell| inline(&cell.plain().replace('|', "¦").into())).collect();
                    *page += &format!("| {} |\n", cells.join(" | "));
                }
            }
            Block::Figure(lines) => {
                *page += &fenced("text", &lines.iter().map(Line::plain).collect::<Vec<_>>().join("\n"));
            }
        }
    }
}

fn fenced(language: &str, text: &str) -> String {
    let fence = backticks_around(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

/// A run of backticks that is longer than any in the text, which therefore cannot close it.
fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn inline(line: &Line) -> String {
    let mut written: Vec<String> = words(&line.plain()).map(word).collect();
    // At the start of a line, "1." would open a list, and ":" a definition.
    if let Some(first) = written.first_mut()
        && first.strip_suffix(['.', ')', ':']).is_some_and(|number| number.bytes().all(|it| it.is_ascii_digit()))
    {
        first.insert(first.len() - 1, '\\');
    }
    written.join(" ")
}

fn word(word: &str) -> String {
    let opened = word.trim_start_matches(['(', '"', '\'']);
    let core = opened.trim_end_matches([')', '"', '\'', ',', '.', ';', ':', '?', '!']);
    if core.is_empty() || (PLAIN_WORD.is_match(core) && !core.to_ascii_lowercase().contains("www.")) {
        return word.to_owned();
    }
    format!("{}{}{}", &word[..word.len() - opened.len()], code(core), &opened[core.len()..])
}

fn code(text: &str) -> String {
    let bare = text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    let text = bare.filter(|bare| !bare.is_empty() && !bare.contains('`')).unwrap_or(text);
    let backticks = backticks_around(text, 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{backticks}{padding}{text}{padding}{backticks}")
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    const PIECES: &str = "` `` ``` ~~~ * ** _ ~ # ## - + = === 1. 2) > | [a](b) ![a](b) [^1] [x] [a]: <b> </b> <!-- \
        &amp; \\ $ ( ) \" ' . : ! {#id} @team #12 !7 /close :smile: http://a.io www.a.io a.io me@a.io word 3";

    fn hostile_text(rng: &mut fastrand::Rng) -> String {
        let pieces: Vec<&str> = PIECES.split(' ').chain([" ", " ", " ", " ", "\n", "\n\n", "\t", "    "]).collect();
        (0..rng.usize(1..10)).map(|_| pieces[rng.usize(..pieces.len())]).chain([" end"]).collect()
    }

    /// The elements that a parser finds, and the text that a tracker would go on to search for links and mentions.
    fn parse(page: &str) -> (Vec<&'static str>, String) {
        let (mut elements, mut prose, mut is_code) = (Vec::new(), String::new(), false);
        for event in Parser::new_ext(page, Options::all()) {
            match event {
                Event::Start(Tag::Heading { .. }) => elements.push("heading"),
                Event::Start(Tag::Paragraph) => elements.push("paragraph"),
                Event::Start(Tag::List(_)) => elements.push("list"),
                Event::Start(Tag::CodeBlock(_)) => {
                    elements.push("code");
                    is_code = true;
                }
                Event::End(TagEnd::CodeBlock) => is_code = false,
                Event::Text(text) if !is_code => prose += &text,
                Event::Start(Tag::Item) | Event::End(_) | Event::Text(_) | Event::Code(_) => prose.push(' '),
                other => panic!("{other:?} in\n{page}"),
            }
        }
        (elements, prose)
    }

    #[test]
    fn no_text_becomes_markup_a_link_or_a_mention() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let text = hostile_text(&mut rng);
            let body = vec![Block::prose(&text), Block::bullet(&text, vec![Block::Quote(text.clone())])];
            let page = write(&[Block::Section(Line::from(&text), body), Block::Command(text), Block::prose("last")]);
            let (elements, prose) = parse(&page);
            assert_eq!(elements, ["heading", "paragraph", "list", "code", "code", "paragraph"], "{page}");
            for live in ["@", "#", "!7", " /close", ":smile:", "://", "a.io", "<", "&"] {
                assert!(!prose.contains(live), "{live} in\n{page}");
            }
        }
    }

    #[test]
    fn ordinary_prose_stays_readable() {
        let line = Line::from("2.0.0 drops v1alpha1 (it's stored) from ledgers.example.com; run `oc get crd`.");
        assert_eq!(inline(&line), "2.0.0 drops v1alpha1 (it's stored) from `ledgers.example.com`; run `oc get crd`.");
    }
}
