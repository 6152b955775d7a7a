//! Streams a log through the rule table, keeping only what matches.
//!
//! Nearly every line of a log is of no interest, so a block of lines is first searched for the table's plain phrases,
//! and only the records that have one are matched against its patterns.

mod phrases;
pub mod record;
mod tally;
pub mod time;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use regex::bytes::regex;

use crate::redact::mask_credentials;
use crate::rules::{Match, Pattern, RuleTable, Voice};
use crate::snapshot::log::Log;
use phrases::Phrases;
pub use tally::Tally;

/// Small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 128 << 10;
const TAIL_LINES: usize = 20;
const TAIL_LINE_BYTES: usize = 1_000;
/// How many lines of a stack trace may follow the last line that has a time.
const UNTIMED_LINES: usize = 200;

/// Built once, and shared by all logs of one voice.
pub struct Sieve<'t> {
    table: &'t RuleTable,
    voice: Voice,
    phrases: Phrases,
    /// The patterns that each phrase is a part of.
    patterns: HashMap<&'t str, Vec<&'t Pattern>>,
}

/// One log on its way through a sieve.
pub struct Scan<'s> {
    sieve: &'s Sieve<'s>,
    log: Log,
    around: Option<Timestamp>,
    pending: Vec<u8>,
    tally: Tally<'s>,
}

impl<'t> Sieve<'t> {
    pub fn new(table: &'t RuleTable, voice: Voice) -> Self {
        let mut patterns: HashMap<&str, Vec<&Pattern>> = HashMap::new();
        for pattern in table.rules().iter().flat_map(|rule| rule.patterns_for(voice)) {
            patterns.entry(pattern.literal()).or_default().push(pattern);
        }
        Sieve { table, voice, phrases: Phrases::new(table.literals(voice)), patterns }
    }

    /// Every match in a normalised text. Most texts that have a phrase match nothing, which is far quicker to tell.
    fn matches(&self, text: &str) -> Vec<Match<'t>> {
        let found = self.phrases.find(text.as_bytes(), 0).filter_map(|span| text.get(span));
        let phrases: HashSet<String> = found.map(str::to_ascii_lowercase).collect();
        let mut patterns = phrases.iter().filter_map(|phrase| self.patterns.get(phrase.as_str())).flatten();
        let may_match = patterns.any(|pattern| pattern.compile().is_ok_and(|regex| regex.is_match(text.as_bytes())));
        if may_match { self.table.matches(text, self.voice) } else { Vec::new() }
    }

    /// Starts on a log whose origin is filled in. A klog line takes its year from `around`; with none, it is left
    /// for [`time::settle_year`].
    pub fn scan(&self, log: Log, around: Option<Timestamp>) -> Scan<'_> {
        Scan { sieve: self, log, around, pending: Vec::new(), tally: Tally::new(self) }
    }

    /// Makes one log of a container's rotated files, or of the copies that several gathers hold.
    pub fn join(&self, mut files: Vec<Log>) -> Log {
        files.sort_by_key(|log| log.last_time);
        files.dedup();
        let mut newest = files.pop().unwrap_or_default();
        if !files.is_empty() {
            let mut tally = Tally::new(self);
            files.into_iter().flat_map(|log| log.excerpts).chain(newest.excerpts).for_each(|it| tally.add_folded(it));
            newest.excerpts = tally.finish();
        }
        newest
    }
}

impl Scan<'_> {
    /// Takes the next bytes, cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(BLOCK_BYTES) {
            self.pending.extend_from_slice(piece);
            if self.pending.len() >= BLOCK_BYTES {
                // The newest lines stay: their record may go on, and they may turn out to be the tail.
                let (searched, kept) = record::block_end(&self.pending);
                search(self.sieve, &self.pending[..searched], &mut self.tally);
                self.pending.drain(..kept);
            }
        }
    }

    pub fn finish(mut self) -> Log {
        search(self.sieve, &self.pending, &mut self.tally);
        let ending = String::from_utf8_lossy(&plain(&self.pending)).into_owned();
        let mut log = Log { excerpts: self.tally.finish(), ..self.log };
        log.last_time = ending.lines().rev().take(UNTIMED_LINES).find_map(|line| time::of(line.as_bytes()));
        if log.container.is_some() {
            log.tail = tail(&ending);
        }
        if let Some(around) = self.around {
            time::settle_year(&mut log, around);
        }
        log
    }
}

fn search(sieve: &Sieve, block: &[u8], tally: &mut Tally) {
    let block = plain(block);
    let mut done = 0;
    while let Some(hit) = sieve.phrases.find(&block, done).next() {
        let span = record::around(&block, hit, done);
        done = span.end;
        tally.add_logged(&block[span]);
    }
}

/// Without colours, and with the lines that the container runtime split made whole.
fn plain(block: &[u8]) -> Cow<'_, [u8]> {
    let joined = record::join_partial_lines(block);
    match memchr::memchr(0x1b, &joined) {
        Some(_) => Cow::Owned(regex!(r"\x1b\[[0-9;]*[mK]").replace_all(&joined, b"").into_owned()),
        None => joined,
    }
}

fn tail(ending: &str) -> Vec<String> {
    let last = ending.lines().rev().map(record::message).filter(|line| !line.trim().is_empty()).take(TAIL_LINES);
    let mut lines: Vec<&str> = last.map(|line| &line[..line.floor_char_boundary(TAIL_LINE_BYTES)]).collect();
    lines.reverse();
    // A private key is known as such only with the lines around it.
    let text = lines.join("\n");
    let text = if text.contains("PRIVATE KEY") { mask_credentials(&text) } else { text };
    text.lines().map(str::to_owned).collect()
}
