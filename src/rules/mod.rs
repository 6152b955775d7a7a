//! The rule table: failure signatures as data, and the matching of text against them.
//!
//! The built-in rules are in `diagnoses`, a file in each family's folder. `docs/rule-format.md` has the format.

mod facts;
mod load;
mod pattern;
mod rule;
mod table;
pub mod template;
#[cfg(test)]
mod tests;
mod text;

pub use facts::{Fact, Facts};
pub use load::RuleFileError;
pub use pattern::Pattern;
pub use rule::*;
pub use table::{Match, RuleTable};
pub use text::normalise;
