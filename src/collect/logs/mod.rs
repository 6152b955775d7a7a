//! Streams a log through the rule table, keeping only what matches.

use jiff::Timestamp;

use crate::rules::{RuleTable, Voice};
use crate::snapshot::log::Log;

/// Built once, and shared by all logs of one voice.
pub struct Sieve<'t> {
    _table: &'t RuleTable,
    _voice: Voice,
}

pub struct Scan<'s> {
    _sieve: &'s Sieve<'s>,
    log: Log,
}

impl<'t> Sieve<'t> {
    pub fn new(table: &'t RuleTable, voice: Voice) -> Self {
        Sieve { _table: table, _voice: voice }
    }

    /// Starts on a log whose origin is filled in. A klog line takes its year from `around`.
    pub fn scan(&self, log: Log, _around: Option<Timestamp>) -> Scan<'_> {
        Scan { _sieve: self, log }
    }
}

impl Scan<'_> {
    /// Takes the next bytes, cut anywhere.
    pub fn feed(&mut self, _bytes: &[u8]) {}

    pub fn finish(self) -> Log {
        self.log
    }
}
