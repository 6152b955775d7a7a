//! One release's manifests, wherever they came from: a plan, a folder, an image or a catalog.

mod dependency;
mod legacy;
mod manifests;
mod of_plan;

pub use dependency::{Api, Dependency};
pub use manifests::{Bundle, READ_KINDS};
pub use of_plan::BundleRef;
