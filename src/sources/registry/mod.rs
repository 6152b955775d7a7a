//! Pulls images into a cache, for bundles and catalogs.

mod cache;
mod credentials;
mod flags;
mod pull;

pub use flags::RegistryFlags;
pub use pull::Registry;
