//! Why a run could not diagnose. Each message is one sentence that says what to do.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use crate::rules::RuleFileError;
use crate::sources::{bundle, catalog, gather, live};
use crate::words;

const MAX_NAMES_SUGGESTED: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Usage(clap::Error),
    #[error(transparent)]
    Live(#[from] live::Error),
    #[error(transparent)]
    Files(#[from] gather::Error),
    #[error(transparent)]
    Bundle(#[from] bundle::Error),
    #[error(transparent)]
    Catalog(#[from] catalog::Error),
    #[error(
        "the bundle is of package {0}, which is not in view; name its namespace, or use -A, or compare two bundles with --from"
    )]
    NotInstalled(String),
    #[error("the bundles are of two packages, {0} and {1}; --from and --to must be releases of one")]
    TwoPackages(String, String),
    #[error("no route can be planned: {}", .0.as_deref().unwrap_or("no installed operator's package is in view; give its catalog with --catalog, or use --pull"))]
    NoRoute(Option<String>),
    #[error("cannot read the rules in {}: {source}", path.display())]
    UnreadableRules { path: PathBuf, source: io::Error },
    #[error("{}, {source}", path.display())]
    InvalidRules { path: PathBuf, source: RuleFileError },
    #[error("there is no rule \"{id}\"; did you mean {nearest}? --list-rules shows them all")]
    UnknownRule { id: String, nearest: String },
    #[error("no operator named \"{name}\" is in view; {}{}", suggest_packages(name, in_view), tell(forbidden))]
    UnknownOperator { name: String, in_view: BTreeSet<String>, forbidden: Vec<String> },
    #[error("cannot save the evidence as {}: {source}", path.display())]
    Save { path: PathBuf, source: io::Error },
    #[error("--save would overwrite {}, which is an input; choose another name", .0.display())]
    SaveOverInput(PathBuf),
    #[error("cannot write the report: {0}")]
    Output(io::Error),
}

fn tell(forbidden: &[String]) -> String {
    if forbidden.is_empty() { String::new() } else { format!(". You may not read {}", words::list(forbidden)) }
}

fn suggest_packages(name: &str, in_view: &BTreeSet<String>) -> String {
    if in_view.is_empty() {
        return "check the namespace, or leave out --operator".to_owned();
    }
    let mut nearest: Vec<&str> = in_view.iter().map(String::as_str).collect();
    nearest.sort_by(|a, b| strsim::sorensen_dice(name, b).total_cmp(&strsim::sorensen_dice(name, a)));
    nearest.truncate(MAX_NAMES_SUGGESTED);
    format!("--operator takes a package's name, such as {}", nearest.join(", "))
}
