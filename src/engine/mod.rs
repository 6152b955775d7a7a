//! From a snapshot to a report. It knows no rule by name: the [`Family`]s that it is given bring them.
//!
//! ```text
//! Message -> Sighting -> (check) -> Problem -> merge -> link -> Finding
//! ```

mod ageing;
mod assessment;
mod chain;
mod context;
mod examine;
mod family;
mod impact;
mod itineraries;
mod link;
mod logged;
mod merge;
mod message;
mod mute;
mod neighbours;
mod next_door;
mod outlook;
mod overview;
mod problem;
mod readiness;
mod retry;
mod sighting;
mod write_up;

use std::collections::{BTreeMap, BTreeSet};

pub use assessment::{Assessment, Escape, Verdict};
pub use context::{Context, GRACE, Options};
pub use family::Family;
pub use logged::from_olm_itself;
pub use message::Message;
pub use mute::Mute;
pub use neighbours::Problems;
pub use problem::Problem;
pub use sighting::{Sighting, Site};

use crate::model::catalog::Itinerary;
use crate::model::operator::OperatorId;
use crate::model::{Lookup, Snapshot, View};
use crate::report::Report;

pub struct Diagnosis {
    pub report: Report,
    /// Their hops have yet to be forecast.
    pub itineraries: BTreeMap<OperatorId, Itinerary>,
    /// What the checks looked for and did not see.
    pub unanswered: BTreeSet<Lookup>,
    /// The objects that they looked up by name, and found.
    pub answered: BTreeSet<Lookup>,
}

pub fn diagnose(snapshot: &Snapshot, families: &[Family], options: &Options) -> Diagnosis {
    let (view, operators) = (View::new(snapshot), snapshot.operators());
    let mut context = Context::new(snapshot, &view, &operators, options);
    context.itineraries = itineraries::plan(&context);
    let mut trees = link::into_trees(&context, merge::merge(examine::problems(&context, families)));
    trees.retain(|tree| tree.problem.seen.concerns_user(&context));
    trees.iter_mut().for_each(|tree| tree.problem.seen.take_names_from_evidence());
    trees.iter_mut().for_each(|tree| next_door::set_aside(&context, tree));
    outlook::set_aside_the_present(&context, &mut trees);
    let (muted, trees): (Vec<_>, Vec<_>) = trees.into_iter().partition(|tree| tree.problem.seen.is_muted(&context));
    let report = overview::report(snapshot, &context, &trees, &muted);
    itineraries::divert(&mut context.itineraries, &trees);
    Diagnosis { report, itineraries: context.itineraries, unanswered: view.unanswered(), answered: view.answered() }
}
