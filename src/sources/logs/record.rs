//! Tells where a log's records start and end. A record is a line, and the lines that continue it.

use std::borrow::Cow;
use std::iter::successors;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr, memmem, memrchr};
use regex::bytes::Regex;

/// How far from a phrase its record is followed. A longer line is searched all the same, in parts.
const REACH_BYTES: usize = 16 << 10;
const MAX_CONTINUATION_LINES: usize = 12;
const LONGEST_PREFIX: usize = 48;

/// How klog, zap, logrus, JSON and most other loggers start a record.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let starts = [
        r"[IWEF]\d{4} \d\d:",
        r"\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:",
        r"\d\.\d+e\+09\s",
        r#"\{\s*""#,
        r"(?:time|ts|level)=",
        r"\[?(?:TRACE|DEBU|INFO|WARN|ERRO|FATA)",
        r"panic: ",
    ];
    Regex::new(&format!("(?-u)^(?:{})", starts.join("|"))).expect("a valid regex")
});

pub fn has_header(line: &[u8]) -> bool {
    HEADER.is_match(line)
}

/// A line without what the kubelet or the container runtime put before it.
pub fn message(line: &str) -> &str {
    &line[prefix_length(line.as_bytes())..]
}

/// The length of `2024-05-08T05:46:13.5Z ` or `2024-05-08T05:46:13.5+00:00 stderr F `, if the line starts so.
fn prefix_length(line: &[u8]) -> usize {
    let head = &line[..line.len().min(LONGEST_PREFIX)];
    let is_time = |time: &[u8]| time.iter().all(|byte| byte.is_ascii_digit() || b"-:.+TZ".contains(byte));
    match memchr(b' ', head).filter(|&end| end >= 20 && head[10] == b'T' && is_time(&head[..end])) {
        Some(end) if matches!(line.get(end + 1..end + 8), Some(b"stdout " | b"stderr ")) => {
            end + 8 + line[end + 8..].iter().take(2).take_while(|byte| b"FP ".contains(byte)).count()
        }
        Some(end) => end + 1,
        None => 0,
    }
}

fn starts_record(line: &[u8]) -> bool {
    has_header(&line[prefix_length(line)..])
}

/// The record in which a phrase was found. It starts no earlier than `floor`.
pub fn around(block: &[u8], phrase: Range<usize>, floor: usize) -> Range<usize> {
    let floor = floor.max(phrase.start.saturating_sub(REACH_BYTES));
    let block = &block[..block.len().min(phrase.end + REACH_BYTES)];
    let line_start = |at: usize| memrchr(b'\n', &block[floor..at]).map_or(floor, |newline| floor + newline + 1);
    let line_end = |at: usize| memchr(b'\n', &block[at..]).map_or(block.len(), |newline| at + newline + 1);
    let is_continued_at = |at: &usize| *at > floor && *at < block.len() && continues(&block[floor..*at], &block[*at..]);

    let earlier = successors(Some(line_start(phrase.start)), |at| is_continued_at(at).then(|| line_start(at - 1)));
    let later = successors(Some(line_end(phrase.end)), |at| is_continued_at(at).then(|| line_end(*at)));
    let start = earlier.take(MAX_CONTINUATION_LINES + 1).last().unwrap_or(phrase.start);
    start..later.take(MAX_CONTINUATION_LINES + 1).last().unwrap_or(phrase.end)
}

/// A line with no header may as well be a record of its own, such as a program's last words. It continues the one
/// before only if it is indented, or if that one plainly has not ended.
fn continues(before: &[u8], line: &[u8]) -> bool {
    let own_words = &line[prefix_length(line)..];
    let is_open = matches!(before.trim_ascii_end().last(), Some(b':' | b',' | b'[' | b'{'));
    matches!(own_words.first(), Some(b' ' | b'\t')) || (is_open && !has_header(own_words))
}

/// How much of an unfinished block to search now, and how much of it to let go. They differ only within a line that
/// fills the block, where a message may lie across the cut.
pub fn block_end(block: &[u8]) -> (usize, usize) {
    let latest = block.len().saturating_sub(2 * REACH_BYTES);
    let earliest = latest.saturating_sub(2 * REACH_BYTES);
    let mut starts = memchr::memrchr_iter(b'\n', &block[earliest..latest]).map(|newline| earliest + newline + 1);
    let record = starts.clone().take(MAX_CONTINUATION_LINES).find(|&start| starts_record(&block[start..]));
    record.or_else(|| starts.next()).map_or((latest + REACH_BYTES / 4, latest), |start| (start, start))
}

/// A container runtime splits a long line, and tags each part but the last with `P`.
pub fn join_partial_lines(block: &[u8]) -> Cow<'_, [u8]> {
    if prefix_length(block) == 0 || memmem::find(block, b" P ").is_none() {
        return Cow::Borrowed(block);
    }
    let mut joined = Vec::with_capacity(block.len());
    let mut is_continued = false;
    for line in block.split_inclusive(|byte| *byte == b'\n') {
        let prefix = &line[..prefix_length(line)];
        let kept = if is_continued { &line[prefix.len()..] } else { line };
        is_continued = prefix.ends_with(b" P ");
        joined.extend_from_slice(kept.strip_suffix(b"\n").filter(|_| is_continued).unwrap_or(kept));
    }
    Cow::Owned(joined)
}
