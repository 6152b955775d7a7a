//! Reads a file-based catalog, one entry at a time.

mod blob;
mod builder;
mod stream;

use std::io::Read;

use super::fault::Fault;
use super::limits;
use super::progress::Progress;
use super::registry::Registry;
use super::tree::{self, Location};
use crate::model::catalog::Catalog;
use builder::Builder;
pub use builder::Wanted;

const FOLDER_LABEL: &str = "operators.operatorframework.io.index.configs.v1";

#[derive(Debug, thiserror::Error)]
#[error("cannot read the catalog {location}: {fault}")]
pub struct Error {
    location: Location,
    fault: Fault,
}

pub fn read(location: &Location, wanted: &Wanted, registry: &Registry, progress: Progress) -> Result<Catalog, Error> {
    let mut builder = Builder::new(location.to_string(), wanted);
    let outcome = visit(location, registry, &mut |path, content| {
        progress(&format!("reading the catalog {path}"));
        let in_file = |fault| if path.is_empty() { fault } else { Fault::InFile(path.to_owned(), Box::new(fault)) };
        if is_of_catalog(path) { stream::read(content, &mut builder).map_err(in_file) } else { Ok(()) }
    });
    outcome.and_then(|()| builder.finish()).map_err(|fault| Error { location: location.clone(), fault })
}

fn visit(location: &Location, registry: &Registry, visitor: tree::Visitor) -> Result<(), Fault> {
    match location {
        Location::Path(path) => tree::visit_path(path, limits::CATALOG_IMAGE_BYTES, visitor),
        Location::Image(reference) => {
            let image = registry.pull(reference, limits::CATALOG_IMAGE_BYTES)?;
            let folder = format!("{}/", image.labels.get(FOLDER_LABEL).map_or("configs", |it| it.trim_matches('/')));
            let mut within = |path: &str, content: &mut dyn Read| {
                if path.starts_with(&folder) { visitor(path, content) } else { Ok(()) }
            };
            tree::visit_layers(&image.layers, limits::CATALOG_IMAGE_BYTES, &mut within)
        }
    }
}

/// A file that was named by itself has an empty path.
fn is_of_catalog(path: &str) -> bool {
    let is_hidden = path.split('/').any(|part| part.starts_with('.'));
    path.is_empty() || (!is_hidden && [".json", ".yaml", ".yml"].iter().any(|end| path.ends_with(end)))
}
