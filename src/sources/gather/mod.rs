//! Reads what `-f` names into a snapshot, touching neither a kubeconfig nor the network.
//!
//! ```text
//! unpack (folders, archives) -> reader (by layout) -> documents | paste | logs -> intake -> snapshot
//! ```

mod deferred;
mod insights;
mod intake;
mod layout;
mod meter;
mod parts;
mod reader;
mod remarks;
mod room;
mod sample;
mod text;
mod triage;
mod unpack;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::fault::Fault;
use super::logs::{Sieve, time};
use super::progress::Progress;
use crate::model::Scope;
use crate::model::coverage::Gap;
use crate::model::reconcile::{TwoClusters, reconcile};
use crate::model::{Origin, Snapshot};
use crate::rules::{RuleTable, Voice};
use intake::Intake;
use meter::Meter;
use reader::{Reader, Sieves};
use triage::Triage;
use unpack::Unpacker;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {name}: {fault}")]
    Input { name: String, fault: Fault },
    #[error(
        "the input has nothing from a namespace {wanted}; check the name (the nearest is {nearest}) or leave it out"
    )]
    NoSuchNamespace { wanted: String, nearest: String },
    #[error(transparent)]
    TwoClusters(#[from] TwoClusters),
}

/// Reads and merges the inputs; `-` is standard input.
pub fn read(paths: &[PathBuf], scope: &Scope, table: &RuleTable, progress: Progress) -> Result<Snapshot, Error> {
    let sieves = Sieves { operator: Sieve::new(table, Voice::Operator), platform: Sieve::new(table, Voice::Platform) };
    let mut reader = Reader::new(&sieves, Triage::new(scope));
    let meter = Meter::new(progress);
    for path in paths {
        read_input(path, &mut reader, &meter)?;
    }
    let mut intake = reader.finish(scope.namespace.as_deref());
    reconcile(&mut intake.snapshot)?;
    check_namespace(&intake, scope)?;
    settle_times(&mut intake.snapshot);
    settle_focus(&mut intake.snapshot, scope, paths.len());
    Ok(intake.snapshot)
}

/// An input of which nothing can be read is an error. One that breaks off later is diagnosed as far as it goes.
fn read_input(path: &Path, reader: &mut Reader, meter: &Meter) -> Result<(), Error> {
    let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
    let files_before = reader.files_read;
    reader.intake.argument.clone_from(&name);
    reader.first_fault = None;
    let outcome = Unpacker { reader, meter }.input(path, &name);
    match outcome {
        Err(fault) if fault.is_of_saved_evidence() => Err(Error::Input { name, fault }),
        _ if reader.files_read == files_before => {
            let inside = reader.first_fault.take().map_or(Fault::NothingInside, Fault::Inside);
            Err(Error::Input { name, fault: outcome.err().unwrap_or(inside) })
        }
        Err(fault) => {
            reader.intake.mark_unchecked(&format!("part of {name}"), &fault);
            Ok(())
        }
        Ok(()) => Ok(()),
    }
}

/// A paste may well be about a namespace that it does not name. A gather names all that it is about.
fn check_namespace(intake: &Intake, scope: &Scope) -> Result<(), Error> {
    let Some(wanted) = scope.namespace.as_ref().filter(|wanted| !intake.namespaces.contains(*wanted)) else {
        return Ok(());
    };
    match intake.namespaces.iter().min_by_key(|other| strsim::levenshtein(wanted, other)) {
        Some(nearest) if intake.snapshot.origin > Origin::Paste => {
            Err(Error::NoSuchNamespace { wanted: wanted.clone(), nearest: nearest.clone() })
        }
        _ => Ok(()),
    }
}

/// Evidence that was saved for one namespace holds too little of any other to clear it.
fn settle_focus(snapshot: &mut Snapshot, scope: &Scope, inputs: usize) {
    snapshot.is_selected &= inputs == 1;
    let saved_for = snapshot.focus.take().filter(|_| inputs == 1);
    if let Some((saved_for, wanted)) =
        saved_for.as_ref().zip(scope.namespace.as_ref()).filter(|(one, other)| one != other)
    {
        let why = format!("the evidence was saved for namespace {saved_for}");
        snapshot.coverage.mark_unchecked(format!("the rest of namespace {wanted}"), why, Gap::Unavailable);
    }
    snapshot.focus = scope.namespace.clone().or(saved_for);
}

/// Gives klog lines their year, and sets "now" to the newest time in the input.
fn settle_times(snapshot: &mut Snapshot) {
    let newest = |snapshot: &Snapshot| {
        let logged = snapshot.logs.iter().filter_map(|log| log.last_time);
        logged.filter(|time| time::has_year(*time)).chain(snapshot.now).max()
    };
    let around = newest(snapshot).unwrap_or_else(Timestamp::now);
    for log in &mut snapshot.logs {
        time::settle_year(log, around);
    }
    snapshot.now = newest(snapshot);
}
