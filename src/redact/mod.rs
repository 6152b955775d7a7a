//! Makes text from clusters and files safe to show and to pass on.

mod anonymize;
mod controls;
mod credentials;
mod document;
mod redactor;

pub use controls::without_controls;
pub use redactor::{Redactor, mask_credentials};
