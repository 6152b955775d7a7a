//! The files of a bundle or a catalog: in a folder, an archive or an image.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use walkdir::WalkDir;

use super::fault::{Fault, Limit};
use super::limits;
use super::packing::{Packing, head};

/// Is given each file's path within the tree, and its content.
pub type Visitor<'v> = &'v mut dyn FnMut(&str, &mut dyn Read) -> Result<(), Fault>;

#[derive(Clone, Debug)]
pub enum Location {
    Path(PathBuf),
    /// Without its `docker://`.
    Image(String),
}

impl FromStr for Location {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text
            .strip_prefix("docker://")
            .map_or_else(|| Location::Path(text.into()), |image| Location::Image(image.into())))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Path(path) => path.display().fmt(formatter),
            Location::Image(image) => write!(formatter, "docker://{image}"),
        }
    }
}

/// A file that is no archive is a tree of one, with an empty path. `most` is what an archive may unpack to.
pub fn visit_path(path: &Path, most: u64, visit: Visitor) -> Result<(), Fault> {
    if path == Path::new("-") {
        return visit_stream(&mut io::stdin().lock(), most, visit);
    }
    if path.metadata()?.is_dir() {
        for found in WalkDir::new(path).sort_by_file_name() {
            let found = found.map_err(io::Error::from)?;
            let inside = found.path().strip_prefix(path).unwrap_or(found.path()).to_string_lossy().replace('\\', "/");
            if found.path().is_file() {
                visit(&inside, &mut File::open(found.path())?)?;
            }
        }
        return Ok(());
    }
    let mut file = File::open(path)?;
    let start = head(&mut file)?;
    if Packing::of(&start) != Packing::Zip {
        return visit_stream(&mut start.chain(file), most, visit);
    }
    let (mut archive, left) = (zip::ZipArchive::new(BufReader::new(file))?, Cell::new(most));
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        if member.is_file() {
            let name = member.name()?.replace('\\', "/");
            visit(&name, &mut Capped { inner: member, left: &left })?;
        }
    }
    Ok(())
}

fn visit_stream(stream: &mut dyn Read, most: u64, visit: Visitor) -> Result<(), Fault> {
    let (start, left) = (head(stream)?, Cell::new(most));
    let mut unpacked: Box<dyn Read> = match Packing::of(&start) {
        Packing::Compressed(compression) => {
            Box::new(Capped { inner: compression.decoder(BufReader::new(start.chain(stream))), left: &left })
        }
        _ => Box::new(start.chain(stream)),
    };
    let start = head(&mut unpacked)?;
    let mut whole = start.chain(unpacked);
    match Packing::of(&start) {
        Packing::Tar => visit_tar(&mut whole, visit),
        Packing::Unknown(format) => Err(Fault::UnknownArchive(format)),
        Packing::Zip | Packing::Compressed(_) => Err(Fault::UnknownArchive("nested or piped")),
        Packing::None => visit("", &mut whole),
    }
}

fn visit_tar(stream: &mut dyn Read, visit: Visitor) -> Result<(), Fault> {
    // The tar crate holds a long name in memory, however long it claims to be.
    let left = Cell::new(limits::TAR_HEADER_BYTES);
    for member in tar::Archive::new(Capped { inner: stream, left: &left }).entries()? {
        let mut member = member?;
        left.set(member.size().saturating_add(limits::TAR_HEADER_BYTES));
        let path =
            String::from_utf8_lossy(&member.path_bytes()).trim_start_matches("./").trim_start_matches('/').to_owned();
        if member.header().entry_type().is_file() || path.contains(WHITEOUT) {
            visit(&path, &mut member)?;
        }
    }
    Ok(())
}

/// In a layer, this before a name deletes what the layers below have under it.
const WHITEOUT: &str = ".wh.";
/// And this file, all that they have in its folder.
const OPAQUE: &str = ".wh..wh..opq";

/// The files that an image ends up with. `layers` are its archives, the lowest first.
pub fn visit_layers(layers: &[PathBuf], most: u64, visit: Visitor) -> Result<(), Fault> {
    let mut covered = BTreeSet::new();
    for layer in layers.iter().rev() {
        let mut covering = Vec::new();
        visit_stream(&mut File::open(layer)?, most, &mut |path, content| {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            let above = path.match_indices('/').flat_map(|(slash, _)| [&path[..slash], &path[..=slash]]);
            let is_covered = above.chain(["", path]).any(|it| covered.contains(it));
            covering.push(if name == OPAQUE {
                folder.to_owned()
            } else {
                format!("{folder}{}", name.trim_start_matches(WHITEOUT))
            });
            if is_covered || name.starts_with(WHITEOUT) || path.is_empty() { Ok(()) } else { visit(path, content) }
        })?;
        covered.extend(covering);
    }
    Ok(())
}

/// Fails, where `Read::take` would end as if nothing were missing.
struct Capped<'c, R> {
    inner: R,
    left: &'c Cell<u64>,
}

impl<R: Read> Read for Capped<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.left.set(self.left.get().checked_sub(length as u64).ok_or_else(|| io::Error::other(Limit::Unpacked))?);
        Ok(length)
    }
}
