//! Turns the repairs that a diagnosis asks for into steps, for both the report and the script.
//!
//! Each file under `procedures` adds one kind of repair to a [`Draft`]. A step carries the command that is printed
//! and the [`Action`] that the script performs, so the two cannot drift apart.

mod action;
mod draft;
mod gitops;
mod procedures;
mod repair;
mod schema;
pub mod shell;
mod step;
#[cfg(test)]
pub mod tests;

pub use action::{Action, Goal, Premise, Target, VersionEdit};
use draft::{Draft, Route};
pub use repair::{Blocker, Repair, Successor};
pub use step::{Alternative, Fix, Step};

use crate::snapshot::Snapshot;
use crate::snapshot::operator::Operator;

/// The command that fixes are written with, and the connection flags that they repeat.
#[derive(Clone, Debug)]
pub struct Client {
    /// `oc` or `kubectl`.
    pub program: String,
    /// Unquoted words such as `--context=prod`. Never a credential.
    pub flags: Vec<String>,
}

impl Client {
    /// The program and its flags, quoted for a shell.
    pub fn prefix(&self) -> String {
        shell::join([&self.program].into_iter().chain(&self.flags))
    }
}

#[derive(Debug, Default)]
pub struct Remedy {
    pub fix: Fix,
    pub alternatives: Vec<Alternative>,
    /// Sentences for the finding's explanation.
    pub notes: Vec<String>,
}

/// What the procedures work from.
pub struct Workshop<'a> {
    pub snapshot: &'a Snapshot,
    /// Ordered by id, as [`Snapshot::operators`] gives them.
    pub operators: &'a [Operator<'a>],
    pub client: &'a Client,
}

impl Workshop<'_> {
    /// The steps for a finding's repairs. `operator` is the one that must be healthy afterwards.
    pub fn remedy(&self, operator: Option<&Operator>, repairs: &[Repair]) -> Remedy {
        let by = |route| Draft::new(self, operator, route).write(repairs);
        let preferred = by(Route::Preferred);
        let alternative = |route: Route| Alternative { title: route.title().to_owned(), fix: by(route).fix };
        let alternatives = preferred.other_routes.iter().copied().map(alternative).collect();
        Remedy { fix: preferred.fix, alternatives, notes: preferred.notes }
    }
}
