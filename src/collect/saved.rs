//! The archive that `--save` writes.

use std::path::Path;

use crate::redact::Redactor;
use crate::snapshot::Snapshot;

pub fn save(_snapshot: &Snapshot, _redactor: &Redactor, _path: &Path) -> std::io::Result<()> {
    Ok(())
}

pub const FILE_NAME: &str = "upgrade-doctor-evidence.json";

#[derive(Debug, thiserror::Error)]
pub enum LoadError {}

pub fn load(_content: &[u8], _snapshot: &mut Snapshot) -> Result<(), LoadError> {
    Ok(())
}
