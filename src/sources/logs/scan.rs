//! Takes one log through a sieve, a block at a time.

use std::borrow::Cow;

use jiff::Timestamp;
use regex::bytes::regex;

use super::sieve::Sieve;
use super::tally::Tally;
use super::{record, time};
use crate::model::log::Log;
use crate::redact::mask_credentials;

/// Small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 128 << 10;
const TAIL_LINES: usize = 20;
const TAIL_LINE_BYTES: usize = 1_000;
/// How many lines of a stack trace may follow the last line that has a time.
const UNTIMED_LINES: usize = 200;

/// With this many timed records, a text is a log and not a few lines that someone picked.
pub const WHOLE_LOG_RECORDS: usize = 12;

/// One log on its way through a sieve.
pub struct Scan<'s> {
    sieve: &'s Sieve<'s>,
    log: Log,
    around: Option<Timestamp>,
    pending: Vec<u8>,
    tally: Tally<'s>,
}

impl<'s> Scan<'s> {
    /// Starts on a log whose origin is filled in. A klog line takes its year from `around`; with none, it is left
    /// for [`time::settle_year`].
    pub fn new(sieve: &'s Sieve<'s>, log: Log, around: Option<Timestamp>) -> Self {
        Scan { sieve, log, around, pending: Vec::new(), tally: Tally::new(sieve) }
    }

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
        log.is_whole = log.container.is_none() && log.last_time.is_some();
        if log.container.is_some() {
            log.tail = tail(&ending);
        }
        if let Some(around) = self.around {
            time::settle_year(&mut log, around);
        }
        log
    }
}

/// Makes one log of a container's rotated files, or of the copies that several gathers hold.
pub fn join(sieve: &Sieve, mut files: Vec<Log>) -> Log {
    files.sort_by_key(|log| log.last_time);
    files.dedup();
    let mut newest = files.pop().unwrap_or_default();
    if !files.is_empty() {
        let mut tally = Tally::new(sieve);
        files.into_iter().flat_map(|log| log.excerpts).chain(newest.excerpts).for_each(|it| tally.add_folded(it));
        newest.excerpts = tally.finish();
    }
    newest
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
