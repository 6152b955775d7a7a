//! What was seen of a cluster, wherever it came from. The sources fill a [`Snapshot`], and every later stage reads it
//! through a [`View`].

pub mod access;
pub mod bundle;
pub mod catalog;
pub mod coverage;
pub mod document;
pub mod duration;
pub mod gains;
mod grouping;
pub mod lenient;
pub mod log;
mod lookup;
pub mod mirrors;
pub mod objects;
pub mod operator;
pub mod quantity;
pub mod reconcile;
mod scope;
mod snapshot;
pub mod source;
mod store;
pub mod version;
mod view;

pub use lookup::{Depth, Lookup};
pub use scope::Scope;
pub use snapshot::{Cluster, Origin, Snapshot};
pub use store::{Kind, Objects, Stored};
pub use view::View;
