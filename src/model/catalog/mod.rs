//! What file-based catalogs offer, and the way that OLM takes through it.

mod catalogs;
mod constraint;
mod graph;
mod itinerary;
mod package;
mod range;
mod release;
mod sketch;

pub use catalogs::{Catalog, Catalogs};
pub use graph::{Hop, Traveller};
pub use itinerary::{Goal, Itinerary, Obstacle, Platform};
pub use package::{Channel, Deprecated, Deprecation, Entry, Package};
pub use range::SkipRange;
pub use release::Release;
