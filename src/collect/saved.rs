//! The archive that `--save` writes.

use std::path::Path;

use crate::redact::Redactor;
use crate::snapshot::Snapshot;

pub fn save(_snapshot: &Snapshot, _redactor: &Redactor, _path: &Path) -> std::io::Result<()> {
    Ok(())
}
