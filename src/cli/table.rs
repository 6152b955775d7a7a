//! The rule table as the flags see it: with the user's own files, and looked up by an id that may be mistyped.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use walkdir::{DirEntry, WalkDir};

use super::error::Error;
use crate::diagnoses;
use crate::rules::{Rule, RuleTable};

/// More than the table accepts, so that it is the one to refuse, yet an endless file ends.
const MAX_BYTES_READ: u64 = 2 << 20;

pub fn load(files: &[PathBuf]) -> Result<RuleTable, Error> {
    let mut table = diagnoses::table();
    for path in &files.iter().map(|path| files_at(path)).collect::<Result<Vec<_>, _>>()?.concat() {
        let text = read(path).map_err(|source| Error::UnreadableRules { path: path.clone(), source })?;
        table.add_file(&text).map_err(|source| Error::InvalidRules { path: path.clone(), source })?;
    }
    Ok(table)
}

pub fn find<'t>(table: &'t RuleTable, id: &str) -> Result<&'t Rule, Error> {
    let nearest = || table.nearest(id).unwrap_or_default().to_owned();
    table.get(id).ok_or_else(|| Error::UnknownRule { id: id.to_owned(), nearest: nearest() })
}

/// A folder's YAML files, in the order of their names. Hidden ones are a mounted ConfigMap's second copies.
fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let unreadable = |source| Error::UnreadableRules { path: path.to_owned(), source };
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
        .map(|entry| entry.map(DirEntry::into_path));
    let mut files = entries.collect::<Result<Vec<_>, _>>().map_err(|error| unreadable(error.into()))?;
    files.retain(|file| file.is_file() && file.extension().is_some_and(|it| it == "yaml" || it == "yml"));
    if files.is_empty() { Err(unreadable(io::Error::other("it has no .yaml file"))) } else { Ok(files) }
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(path)?).take(MAX_BYTES_READ).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
