//! The rule table as the flags see it: with the user's own files, and looked up by an id that may be mistyped.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;

use super::error::Error;
use crate::diagnoses;
use crate::rules::{Rule, RuleTable};

/// More than the table accepts, so that it is the one to refuse, yet an endless file ends.
const MAX_BYTES_READ: u64 = 2 << 20;

pub fn load(files: &[PathBuf]) -> Result<RuleTable, Error> {
    let mut table = diagnoses::table();
    for path in files {
        let text = read(path).map_err(|source| Error::UnreadableRules { path: path.clone(), source })?;
        table.add_file(&text).map_err(|source| Error::InvalidRules { path: path.clone(), source })?;
    }
    Ok(table)
}

pub fn find<'t>(table: &'t RuleTable, id: &str) -> Result<&'t Rule, Error> {
    let nearest = || table.nearest(id).unwrap_or_default().to_owned();
    table.get(id).ok_or_else(|| Error::UnknownRule { id: id.to_owned(), nearest: nearest() })
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(path)?).take(MAX_BYTES_READ).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
