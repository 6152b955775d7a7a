//! The archive that `--save` writes: one JSON file with the redacted evidence, in a tar.gz.

mod bundles;
mod selection;
mod workloads;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::fault::Fault;
use crate::model::access::AccessReview;
use crate::model::coverage::Coverage;
use crate::model::log::Log;
use crate::model::source::{InputId, Source, Standing};
use crate::model::{Cluster, Lookup, Origin, Snapshot};
use crate::redact::Redactor;
use selection::Selection;

/// The one file in the archive. `-f` knows it by this name.
pub const FILE_NAME: &str = "upgrade-doctor-evidence.json";
/// Rises only when an older release would misread the file. Every release reads all earlier versions.
const FORMAT_VERSION: u32 = 1;

/// A snapshot as it is saved.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Evidence<Object> {
    format_version: u32,
    origin: Origin,
    now: Option<jiff::Timestamp>,
    focus: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    chosen: Vec<String>,
    has_whole_schemas: bool,
    cluster: Cluster,
    coverage: Coverage,
    reviews: Vec<AccessReview>,
    logs: Vec<Log>,
    objects: Vec<Object>,
}

/// Read first and alone, so that a later format is named as such and not by the first field that it changed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    format_version: u32,
}

/// Writes the archive beside `path`, readable by its owner alone, and moves it there once it is whole.
/// `asked` is what the diagnosis looked for, beyond what the operators themselves name.
pub fn save(snapshot: &Snapshot, asked: &BTreeSet<Lookup>, redactor: &Redactor, path: &Path) -> io::Result<()> {
    let content = serde_json::to_vec_pretty(&evidence(snapshot, asked, redactor)?)?;
    let mut header = tar::Header::new_ustar();
    header.set_size(content.len() as u64);
    header.set_mode(0o600);
    header.set_mtime(snapshot.now.map_or(0, |now| now.as_second().unsigned_abs()));

    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists, and is not a file"));
    }
    // Packed in memory first, so that there is hardly a moment at which an interrupt would leave a file behind.
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    archive.append_data(&mut header, FILE_NAME, content.as_slice())?;
    let packed = archive.into_inner()?.finish()?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(&packed)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Whether a file that exists is one of the inputs, or lies in one, by whichever path.
pub fn is_among(inputs: &[PathBuf], path: &Path) -> bool {
    let Ok(file) = path.canonicalize() else { return false };
    let inputs = inputs.iter().map(|input| if input.as_os_str() == "-" { Path::new("/dev/stdin") } else { input });
    inputs.filter_map(|input| input.canonicalize().ok()).any(|input| file.starts_with(input))
}

fn evidence(snapshot: &Snapshot, asked: &BTreeSet<Lookup>, redactor: &Redactor) -> serde_json::Result<Value> {
    let selection = Selection::of(snapshot, asked)?;
    let logs = snapshot.logs.iter().filter(|log| selection.has_log(log)).cloned().collect();
    let mut evidence = serde_json::to_value(Evidence {
        format_version: FORMAT_VERSION,
        origin: snapshot.origin,
        now: snapshot.now,
        focus: snapshot.focus.clone(),
        chosen: snapshot.chosen.clone(),
        has_whole_schemas: !snapshot.has_abridged_schemas,
        cluster: snapshot.cluster.clone(),
        coverage: Coverage::default(),
        reviews: snapshot.reviews.clone(),
        logs,
        objects: selection.objects,
    })?;
    evidence["coverage"] = serde_json::to_value(&snapshot.coverage)?;
    redactor.document(&mut evidence);
    Ok(evidence)
}

/// Adds saved evidence to a snapshot, but for its objects, which are returned as texts to be read like any others.
pub fn load<'a>(content: &'a [u8], snapshot: &mut Snapshot) -> Result<Vec<&'a str>, Fault> {
    let Header { format_version } = serde_json::from_slice(content).map_err(Fault::DamagedEvidence)?;
    if format_version > FORMAT_VERSION {
        return Err(Fault::NewerEvidence { saved: format_version, known: FORMAT_VERSION });
    }
    let saved: Evidence<Option<&RawValue>> = serde_json::from_slice(content).map_err(Fault::DamagedEvidence)?;
    let Coverage { listed, absent, mut census, mut served, unchecked } = saved.coverage;
    let (mut cluster, mut reviews) = (saved.cluster, saved.reviews);
    // Where two archives disagree the newer counts: it goes last into the maps, and first into the list.
    if saved.now < snapshot.now && snapshot.cluster != Cluster::default() {
        std::mem::swap(&mut census, &mut snapshot.coverage.census);
        std::mem::swap(&mut served, &mut snapshot.coverage.served);
        std::mem::swap(&mut cluster, &mut snapshot.cluster);
        std::mem::swap(&mut reviews, &mut snapshot.reviews);
    }
    snapshot.origin = snapshot.origin.max(saved.origin);
    snapshot.now = snapshot.now.max(saved.now);
    (snapshot.focus, snapshot.cluster) = (saved.focus, cluster);
    snapshot.reviews.splice(..0, reviews);
    snapshot.is_selected = true;
    snapshot.has_abridged_schemas |= !saved.has_whole_schemas;
    snapshot.chosen.extend(saved.chosen);
    snapshot.logs.extend(saved.logs);
    snapshot.coverage.listed.extend(listed);
    snapshot.coverage.absent.extend(absent);
    snapshot.coverage.census.extend(census);
    snapshot.coverage.served.extend(served);
    snapshot.coverage.unchecked.extend(unchecked);
    Ok(saved.objects.into_iter().flatten().map(RawValue::get).collect())
}

pub fn source_of(document: &Value, input: InputId) -> Source {
    let standing = if document["metadata"]["source"] == "proposed" { Standing::Proposed } else { Standing::Observed };
    Source { standing, ..Source::observed(input, document) }
}
