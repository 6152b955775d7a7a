//! Looks beyond the context's namespace when the user named none and that one has nothing to show.

use std::collections::BTreeSet;

use super::doctor::{Doctor, Examination};
use super::error::Error;
use super::terminal;
use crate::words;

pub fn examine(doctor: &mut Doctor) -> Result<Examination, Error> {
    let outcome = doctor.examine();
    if !doctor.is_namespace_assumed {
        return outcome;
    }
    match outcome {
        Ok(mut examination) if examination.report.operators.is_empty() && examination.report.findings.is_empty() => {
            examination.report.elsewhere = doctor.survey().unwrap_or_default();
            Ok(examination)
        }
        Err(Error::UnknownOperator { name, in_view, forbidden }) => follow(doctor, &name)
            .unwrap_or_else(|all| Err(Error::UnknownOperator { name, in_view: &in_view | &all, forbidden })),
        Err(Error::NotInstalled(package)) => follow(doctor, &package).unwrap_or(Err(Error::NotInstalled(package))),
        other => other,
    }
}

/// The diagnosis where the package is installed, or else the names of all packages.
fn follow(doctor: &mut Doctor, package: &str) -> Result<Result<Examination, Error>, BTreeSet<String>> {
    let all = doctor.survey().unwrap_or_default();
    let is_meant = |name: &String| name == package || doctor.scope.operators.contains(name);
    let mut homes =
        BTreeSet::from_iter(all.iter().filter(|it| is_meant(&it.name.package)).map(|it| it.name.namespace.clone()));
    if all.iter().all(|it| it.name.package != package) {
        return Err(all.into_iter().map(|it| it.name.package).collect());
    }
    terminal::note(&format!("Found {package} outside the current namespace, in {}.", words::list(&homes)));
    doctor.turn_to(homes.pop_first().filter(|_| homes.is_empty()));
    doctor.is_namespace_assumed = false;
    Ok(doctor.examine())
}
