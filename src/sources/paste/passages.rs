//! Cuts loose text into messages, and joins the lines of each.
//!
//! A line break in a paste may fall anywhere, so a message ends only where the next one plainly starts.

use jiff::Timestamp;
use regex::regex;

use super::clean::{self, FENCE};
use super::events;
use super::prompt::Prompt;
use crate::model::log::Level;
use crate::rules::normalise;
use crate::sources::logs::{Tally, WHOLE_LOG_RECORDS, record, time};

/// A longer passage is matched in parts, which overlap by more than a message is long.
const WINDOW_BYTES: usize = 16 << 10;
const OVERLAP_BYTES: usize = 2 << 10;
const USUAL_TERMINAL_WIDTH: usize = 80;

/// Returns the time at which the text ends, if it is one whole log.
pub fn read(text: &str, tally: &mut Tally) -> Option<Timestamp> {
    let end = end_of_whole_log(text);
    let width = clean::wrap_width(text);
    let mut message: Vec<&str> = Vec::new();
    let mut follows_blank = false;
    for line in text.lines().flat_map(log_records) {
        if line.trim().is_empty() {
            follows_blank = true;
            continue;
        }
        if starts_message(line, &message, std::mem::take(&mut follows_blank)) {
            add(&std::mem::take(&mut message), width, end.is_some(), tally);
        }
        message.extend(Some(line).filter(|line| *line != FENCE));
    }
    add(&message, width, end.is_some(), tally);
    end
}

/// Logs that a prompt or a fence parts may be of different programs, and have no one clock.
fn end_of_whole_log(text: &str) -> Option<Timestamp> {
    let (mut records, mut last, mut has_ended) = (0, None, false);
    for line in text.lines().flat_map(log_records) {
        match time::of(line.as_bytes()).filter(|_| record::has_header(line.as_bytes())) {
            Some(_) if has_ended => return None,
            Some(time) => (records, last) = (records + 1, Some(time)),
            None => has_ended |= records > 0 && (line == FENCE || Prompt::parse(line).is_some()),
        }
    }
    last.filter(|_| records >= WHOLE_LOG_RECORDS)
}

/// The log records on a line, which is one unless the paste has lost its line breaks.
fn log_records(line: &str) -> impl Iterator<Item = &str> {
    let header = regex!(
        r#"(?-u)[ -~] +(?:[IWEF]\d{4} \d\d:\d\d:\d\d\.|time="\d{4}-|\{"(?:level|ts)":|\d{4}-\d\d-\d\dT[\d:.]+Z\s+(?:[A-Z]{4,5}\s|std|[IWEF]\d{4} ))"#
    );
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest?;
        let next = header.find_at(text, text.len() - record::message(text.trim_start()).len());
        let (record, after) = text.split_at(next.map_or(text.len(), |it| it.start() + 1));
        rest = next.map(|_| after.trim_start());
        Some(record)
    })
}

fn starts_message(line: &str, message: &[&str], follows_blank: bool) -> bool {
    let (Some(first), Some(last)) = (message.first(), message.last()) else { return false };
    let own_words = record::message(line.trim_start());
    let is_paragraph = follows_blank && line.starts_with(char::is_uppercase) && !last.trim_end().ends_with(':');
    line == FENCE
        || is_paragraph
        || own_words == record::message(first.trim_start())
        || (record::has_header(own_words.as_bytes()) && !own_words.starts_with('{'))
        || regex!(r#"^\{"(?:level|ts|time|timestamp|severity)""#).is_match(own_words)
        || events::is_row(line)
        || Prompt::parse(line).is_some()
}

fn add(lines: &[&str], width: Option<usize>, is_whole_log: bool, tally: &mut Tally) {
    let Some(first) = lines.first() else { return };
    let text = joined(lines, width, tally);
    let mut start = 0;
    loop {
        let end = text.ceil_char_boundary(start + WINDOW_BYTES);
        tally.add_pasted(&text[start..end], is_whole_log.then(|| Level::of(&text)), || time::of(first.as_bytes()));
        if end == text.len() {
            return;
        }
        start = text.ceil_char_boundary(end - OVERLAP_BYTES);
    }
}

/// A mail program breaks lines between words, and a terminal wherever they are full. If both could have, the reading
/// that the rules know better is taken.
fn joined(lines: &[&str], width: Option<usize>, tally: &Tally) -> String {
    let is_full = |line: &&str| Some(line.chars().count()) == width;
    let join = |glues: bool| {
        let parts =
            lines.iter().flat_map(|line| [record::message(line), if glues && is_full(line) { "" } else { " " }]);
        normalise(&parts.collect::<String>())
    };
    let (spaced, broken) = (join(false), &lines[..lines.len() - 1]);
    let full = broken.iter().filter(|line| is_full(line)).count();
    if full == 0 || spaced.len() > WINDOW_BYTES {
        return spaced;
    }
    let glued = join(true);
    let known = |text: &str| {
        let matches = tally.matches(text);
        (matches.iter().filter(|it| !it.rule.fallback).count(), matches.len())
    };
    let is_terminal = 2 * full > broken.len() && (full > 1 || width == Some(USUAL_TERMINAL_WIDTH));
    if (known(&glued), is_terminal) > (known(&spaced), false) { glued } else { spaced }
}
