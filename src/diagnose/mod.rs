//! From a snapshot to a report.
//!
//! What the objects and logs say now ([`statements`]) is matched against the rule table, which gives [`Suspect`]s.
//! The [`checks`] confirm or refute each against the objects, and add those that have no message. The survivors are
//! merged, [`link`]ed into trees of cause and symptom, and written up as findings.

mod case;
mod chain;
mod checks;
mod link;
mod merge;
mod neighbours;
mod overview;
mod statements;
mod suspect;
mod words;
mod write_up;

use case::Case;
use suspect::Suspect;

use crate::fix::Client;
use crate::report::Report;
use crate::rules::RuleTable;
use crate::scope::Scope;
use crate::snapshot::Snapshot;

type Suspects<'a> = Vec<Suspect<'a>>;

/// What the user asked of a diagnosis.
pub struct Options<'a> {
    pub scope: &'a Scope,
    /// The ids of rules to mute.
    pub ignored: &'a [String],
    pub client: &'a Client,
}

pub fn diagnose(snapshot: &Snapshot, table: &RuleTable, options: &Options) -> Report {
    let operators = snapshot.operators();
    let case = Case::new(snapshot, table, &operators, options);

    let matched = statements::current(&case).into_iter().flat_map(|statement| statement.suspects(&case));
    let mut suspects = checks::verify(&case, matched.chain(checks::detect(&case)));
    checks::account_for_the_rest(&case, &mut suspects);

    let mut trees = link::into_trees(&case, merge::merge(suspects));
    trees.retain(|tree| case.concerns(&tree.suspect));
    trees.iter_mut().for_each(|tree| tree.suspect.take_namespace_from_evidence());
    overview::report(&case, &trees)
}
