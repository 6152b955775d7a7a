//! Undoes what terminals, mail and trackers do to text.

use std::borrow::Cow;

use regex::{Captures, regex};

use super::reindent::reindent;
use crate::redact::without_controls;
use crate::sources::logs::record;

/// Every kind of code fence becomes this, on a line of its own.
pub const FENCE: &str = "```";
/// No terminal is narrower.
const MIN_TERMINAL_WIDTH: usize = 60;

const LOOK_ALIKES: &[(&str, &str)] = &[
    ("\u{201c}", "\""),
    ("\u{201d}", "\""),
    ("\u{201e}", "\""),
    ("\u{2018}", "'"),
    ("\u{2019}", "'"),
    ("\u{a0}", " "),
    ("&nbsp;", " "),
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
];

pub fn clean(text: &str) -> String {
    let mut text = regex!(r"\r+\n?").replace_all(text, "\n").into_owned();
    text = without_controls(&text).into_owned();
    for (look_alike, plain) in LOOK_ALIKES {
        text = text.replace(look_alike, plain);
    }
    let steps = [unquote_printable, strip_margins, uncomment, unwrap_fields, drop_descriptions, break_lines, reindent];
    let text = steps.iter().fold(text, |text, step| step(&text).into_owned());
    String::from_utf8_lossy(&record::join_partial_lines(text.as_bytes())).into_owned()
}

/// The source of a mail breaks its lines with `=`, and so has to escape that sign.
fn unquote_printable(text: &str) -> Cow<'_, str> {
    if !regex!(r"(?m)^.{72,75}=\n(?:.*\n)*?.*(?:=3D|=$)|(?i:quoted-printable)").is_match(text) {
        return Cow::Borrowed(text);
    }
    regex!(r"=(?:\n|3D|20)").replace_all(text, |found: &Captures| match &found[0] {
        "=3D" => "=",
        "=20" => " ",
        _ => "",
    })
}

/// Drops `> ` quoting, colour codes that were pasted as text, and backticks around a line.
fn strip_margins(text: &str) -> Cow<'_, str> {
    let junk = regex!(r"(?m)^(?: {0,3}>)+ ?|(?:\^\[|\\x1b|\\033|\\u001b|\u{241b}|\u{fffd})\[[0-9;]*m");
    Cow::Owned(regex!(r"(?m)^`([^`\n]*)`?\.?$").replace_all(&junk.replace_all(text, ""), "$1").into_owned())
}

/// Test runners print YAML behind `#`. Three such lines in a row are no root prompts.
fn uncomment(text: &str) -> Cow<'_, str> {
    regex!(r"(?m)(?:^# .*(?:\n|\z)){3,}").replace_all(text, |block: &Captures| match &block[0] {
        block if block.contains("\n#   ") => regex!(r"(?m)^# ").replace_all(block, "").into_owned(),
        block => block.to_owned(),
    })
}

/// The width at which a terminal may have broken lines, even within a word: that of the longest lines.
pub fn wrap_width(text: &str) -> Option<usize> {
    text.lines().map(|line| line.chars().count()).max().filter(|width| *width >= MIN_TERMINAL_WIDTH)
}

/// Rejoins the indented lines of an object that a terminal broke, whose ends it put at the left edge.
fn unwrap_fields(text: &str) -> Cow<'_, str> {
    let Some(width) = wrap_width(text) else { return Cow::Borrowed(text) };
    let is_full = |line: &&str| line.chars().count() == width;
    // Where lines are broken between words, few of the long ones are exactly full.
    let nearly_full = text.lines().filter(|line| (width - 8..width - 1).contains(&line.chars().count())).count();
    let full = text.lines().filter(is_full).count();
    if full < 2 || full < nearly_full {
        return Cow::Borrowed(text);
    }
    let (mut joined, mut is_field, mut is_broken) = (String::new(), false, false);
    for line in text.lines() {
        if !is_broken || regex!(r"^(?:$|  |[A-Za-z]+:\s*$|Events:|```)").is_match(line) {
            joined.push('\n');
            is_field = line.starts_with("  ");
        }
        joined += line;
        is_broken = is_field && is_full(&line);
    }
    Cow::Owned(joined)
}

/// `oc describe` prints a CSV's description, a whole page of Markdown with examples, with no indentation.
fn drop_descriptions(text: &str) -> Cow<'_, str> {
    regex!(
        r"(?m)^  Description: .*\n(?:(?:[^S\n].*|S[^t\n].*|St[^a\n].*|Sta[^t\n].*|Stat[^u\n].*)?\n)*?(  Display Name: )"
    )
    .replace_all(text, "$1")
}

/// Gives fences a line of their own, and likewise the prompts and tables of a paste that has lost its line breaks.
fn break_lines(text: &str) -> Cow<'_, str> {
    let fences =
        regex!(r"(?m)^ {0,3}(?:```+|~~~+)(?:[\w-]+ *$)?|\b```+$| ```+$|\{(?:code|noformat|quote)(?::[^}\n]*)?\}");
    let text = fences.replace_all(text, |fence: &Captures| {
        let is_indented = text[..fence.get_match().start()].ends_with("   ");
        if is_indented { fence[0].to_owned() } else { format!("\n{FENCE}\n") }
    });
    let starts = regex!(r"([^\sA-Z]|-A) (\[[\w.-]+@[^\]\n]+\][$#] |[$#] (?:oc|kubectl) |(?:NAMESPACE )?NAME [A-Z]{3})");
    Cow::Owned(starts.replace_all(&text, "$1\n$2").into_owned())
}
