//! Reads a registry+v1 bundle: `manifests/`, and `metadata/` if it has one.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use super::fault::{Fault, Limit};
use super::limits;
use super::registry::Registry;
use super::tree::{self, Location};
use crate::model::bundle::{Bundle, Dependency};
use crate::model::{Kind, document};

const PACKAGE_ANNOTATION: &str = "operators.operatorframework.io.bundle.package.v1";
/// Below this, not even files that gzip cannot shrink come near OLM's limit.
const NEVER_TOO_LARGE: usize = 700_000;

#[derive(Debug, thiserror::Error)]
#[error("cannot read the bundle {location}: {fault}")]
pub struct Error {
    location: Location,
    fault: Fault,
}

/// Texts by their folder, with its slash, and their name.
type Files = BTreeMap<(String, String), String>;

pub fn read(location: &Location, registry: &Registry) -> Result<Bundle, Error> {
    files(location, registry)
        .and_then(|files| assemble(&files))
        .map_err(|fault| Error { location: location.clone(), fault })
}

fn files(location: &Location, registry: &Registry) -> Result<Files, Fault> {
    let (mut files, mut left) = (Files::new(), limits::BUNDLE_BYTES);
    let mut keep = |path: &str, content: &mut dyn Read| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let is_in_place = folder.is_empty() || matches!(folder.rsplit('/').nth(1), Some("manifests" | "metadata"));
        if !is_in_place || name.starts_with('.') || folder.starts_with("__MACOSX") {
            return Ok(());
        }
        let mut bytes = Vec::new();
        DecodeReaderBytesBuilder::new().strip_bom(true).build(content).take(left + 1).read_to_end(&mut bytes)?;
        left =
            left.checked_sub(bytes.len() as u64).filter(|_| files.len() < limits::BUNDLE_FILES).ok_or(Limit::Bundle)?;
        files.insert((folder.to_owned(), name.to_owned()), String::from_utf8_lossy(&bytes).into_owned());
        Ok(())
    };
    match location {
        Location::Path(path) => tree::visit_path(path, limits::BUNDLE_IMAGE_BYTES, &mut keep)?,
        Location::Image(image) => {
            tree::visit_layers(
                &registry.pull(image, limits::BUNDLE_IMAGE_BYTES)?.layers,
                limits::BUNDLE_IMAGE_BYTES,
                &mut keep,
            )?;
        }
    }
    Ok(files)
}

fn assemble(files: &Files) -> Result<Bundle, Fault> {
    let roots: BTreeSet<_> = files.keys().filter_map(|(folder, _)| folder.strip_suffix("manifests/")).collect();
    let (manifests, metadata) = match Vec::from_iter(roots)[..] {
        // The folder `manifests` itself, or a bundle from before there was one.
        [] if files.keys().any(|(_, name)| name.is_empty()) => {
            return Err(Fault::NoBundle("it is neither a folder nor an archive".into()));
        }
        [] => (String::new(), None),
        [root] | [root @ "", ..] => (format!("{root}manifests/"), Some(format!("{root}metadata/"))),
        ref several => return Err(Fault::NoBundle(format!("it holds {} folders named manifests", several.len()))),
    };
    let within = |wanted: String| {
        files.iter().filter(move |((folder, _), _)| *folder == wanted).map(|((_, name), text)| (name, text))
    };
    let (mut bundle, mut later) = (Bundle::default(), Vec::new());
    for (name, text) in within(manifests.clone()) {
        let mut documents = document::each_in(text);
        match documents.next() {
            Some(Ok(first)) => drop(bundle.add(first)),
            Some(Err(refusal)) if [".yaml", ".yml", ".json"].iter().any(|end| name.ends_with(end)) => {
                return Err(Fault::InFile(name.clone(), Box::new(refusal.into())));
            }
            _ => {}
        }
        later.extend(documents.flatten());
    }
    later.into_iter().for_each(|document| add_if_essential(&mut bundle, document));
    within(metadata.unwrap_or("metadata/".into()))
        .flat_map(|(_, text)| document::each_in(text).flatten())
        .for_each(|it| describe(&mut bundle, &it));
    bundle.packed_bytes = packed_size(within(manifests).map(|(_, text)| text.as_str()).collect());
    bundle.is_complete = true;
    match bundle.csvs().count() {
        0 => Err(Fault::NoBundle("it has no ClusterServiceVersion in manifests/".into())),
        1 => Ok(bundle),
        several => Err(Fault::NoBundle(format!("it has {several} ClusterServiceVersions"))),
    }
}

/// OLM v0 reads only a file's first document. A later CRD or CSV is read all the same, since it was surely meant.
fn add_if_essential(bundle: &mut Bundle, document: Value) {
    let kind = document["kind"]
        .as_str()
        .and_then(|kind| Kind::of(None, kind))
        .filter(|kind| matches!(kind, Kind::Crd | Kind::Csv));
    if kind.is_some_and(|kind| !bundle.ships(kind, document["metadata"]["name"].as_str().unwrap_or_default())) {
        bundle.add(document);
        bundle.overlooked.extend(bundle.contents.last().cloned());
    }
}

fn describe(bundle: &mut Bundle, metadata: &Value) {
    if let Some(package) = metadata["annotations"][PACKAGE_ANNOTATION].as_str() {
        package.clone_into(&mut bundle.package);
    }
    for (list, suffix) in [("dependencies", ".required"), ("properties", "")] {
        let dependency = |entry: &Value| {
            Dependency::of_property(&format!("{}{suffix}", entry["type"].as_str()?), entry["value"].clone())
        };
        bundle.declared_dependencies.extend(metadata[list].as_array().into_iter().flatten().filter_map(dependency));
    }
}

/// Each file compressed by itself, and then in base64.
fn packed_size(files: Vec<&str>) -> Option<usize> {
    let packed = |text: &&str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder
            .write_all(text.as_bytes())
            .and_then(|()| encoder.finish())
            .map_or(0, |bytes| bytes.len().div_ceil(3) * 4)
    };
    (files.iter().map(|text| text.len()).sum::<usize>() > NEVER_TOO_LARGE).then(|| files.iter().map(packed).sum())
}
