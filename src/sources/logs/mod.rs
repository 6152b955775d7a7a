//! Streams a log through the rule table, keeping only what matches.
//!
//! Nearly every line of a log is of no interest, so a block of lines is first searched for the table's plain phrases,
//! and only the records that have one are matched against its patterns.

pub mod olm;
mod phrases;
pub mod record;
mod scan;
mod sieve;
mod tally;
pub mod time;

pub use scan::{Scan, WHOLE_LOG_RECORDS, join};
pub use sieve::Sieve;
pub use tally::Tally;
