//! Turns the repairs that a diagnosis asks for into fixes, for both the report and the script.
//!
//! ```text
//! Repair (what is wanted) -> procedures (which steps, in what order) -> actions (each step, printed and scripted)
//! ```

mod action;
mod actions;
mod call;
mod draft;
mod fix;
mod gitops;
mod guards;
mod instances;
mod placeholders;
mod procedures;
mod remedy;
mod request;
mod rights;
mod schema;
pub mod shell;
mod target;
#[cfg(test)]
pub mod tests;

pub use action::{Action, ActionKind, Stage};
pub use actions::RUNTIME;
pub use call::{Call, call};
pub use fix::{Alternative, Fix};
pub use guards::has_recovered;
pub use procedures::worry_about;
pub use remedy::{Remedy, remedy};
pub use request::{Blocker, Repair, Successor};
pub use shell::Client;
pub use shell::quote;
pub use target::Target;
