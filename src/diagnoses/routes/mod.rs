//! What a catalog shows of an operator's way: what stops it, and what would take it further. It has no rules of its own.

mod obstacles;
pub mod steering;

use super::prelude::*;

pub const FAMILY: Family = Family { detectors: &[obstacles::detect, obstacles::detect_withdrawn], ..Family::EMPTY };
