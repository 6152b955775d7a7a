//! Why an input, or a file in it, could not be read.

use std::io;

use super::limits;

use crate::model::coverage::Gap;
use crate::model::document::Refusal;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it is empty")]
    Empty,
    #[error("it is binary, and not a tar, gzip, bzip2, xz, zstd or zip archive")]
    Binary,
    #[error("it is a {0} archive, which cannot be opened; unpack it first")]
    UnknownArchive(&'static str),
    #[error("it is locked with a password; unpack it first")]
    Locked,
    #[error(transparent)]
    Document(#[from] Refusal),
    #[error("it is cut short or damaged ({0})")]
    Malformed(String),
    #[error("it holds no objects, logs or text")]
    NothingInside,
    /// No file in it could be read, and this was wrong with the first.
    #[error("{0}")]
    Inside(String),
    #[error("they say what someone wants, and not what a cluster holds")]
    Manifest,
    #[error("it is a link that leads out of the input, or nowhere")]
    Link,
    /// An archive or a compressed file.
    #[error("it is cut short or damaged ({0})")]
    Damaged(String),
    #[error("{}", .0.to_string().split(" (os error").next().unwrap_or_default().to_lowercase())]
    Unreadable(io::Error),
    #[error(transparent)]
    Limit(#[from] Limit),
    #[error("it was saved in format {saved}, and this release reads up to format {known}; upgrade the plugin")]
    NewerEvidence { saved: u32, known: u32 },
    #[error("the saved evidence in it is cut short or damaged (at line {})", .0.line())]
    DamagedEvidence(serde_json::Error),
    #[error("{0}, so it is not a bundle")]
    NoBundle(String),
    #[error("it has no package, channel or bundle, so it is not a file-based catalog")]
    NoCatalog,
    #[error("in {0}, {1}")]
    InFile(String, Box<Fault>),
    #[error("{0}")]
    Registry(String),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Limit {
    #[error("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)]
    File,
    #[error("the input has more than the limit of them")]
    Objects,
    #[error("the input has more than the limit of {} files", limits::FILES)]
    Files,
    #[error("it has more than the limit of {} archives inside one another", limits::LAYERS)]
    Layers,
    #[error(
        "it unpacks to more than the limit of {} GiB plus {} times its size",
        limits::EXPANSION_BYTES >> 30,
        limits::EXPANSION_RATIO
    )]
    Expansion,
    #[error("a file's header in it is larger than the limit of {} MiB", limits::TAR_HEADER_BYTES >> 20)]
    TarHeader,
    #[error("they came long before their operator in the input, and were over the limit of what is held back")]
    Deferred,
    #[error("it unpacks to more than the limit")]
    Unpacked,
    #[error("it has more than the limit of {} MiB or {} files", limits::BUNDLE_BYTES >> 20, limits::BUNDLE_FILES)]
    Bundle,
    #[error("an entry in it is larger than the limit of {} MiB", limits::CATALOG_ENTRY_BYTES >> 20)]
    CatalogEntry,
}

impl Fault {
    pub fn gap(&self) -> Gap {
        match self {
            // Anything at all may be in the part that was lost.
            Fault::Damaged(_) | Fault::Locked | Fault::UnknownArchive(_) => Gap::Broken,
            Fault::Limit(_) | Fault::Document(Refusal::Size | Refusal::Values | Refusal::Nesting) => Gap::Limit,
            _ => Gap::Unavailable,
        }
    }

    /// Whether it is no use going on with the archives and folders around the file.
    pub fn ends_input(&self) -> bool {
        matches!(self, Fault::Limit(Limit::Expansion | Limit::Files)) || self.is_of_saved_evidence()
    }

    /// A part of saved evidence must not pass for all of it.
    pub fn is_of_saved_evidence(&self) -> bool {
        matches!(self, Fault::NewerEvidence { .. } | Fault::DamagedEvidence(_))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.get_ref().and_then(|cause| cause.downcast_ref::<Limit>()) {
            Some(limit) => Fault::Limit(*limit),
            None if error.raw_os_error().is_some() => Fault::Unreadable(error),
            None => Fault::Damaged(error.to_string().chars().filter(char::is_ascii).take(80).collect()),
        }
    }
}

impl From<zip::result::ZipError> for Fault {
    fn from(error: zip::result::ZipError) -> Self {
        match error {
            zip::result::ZipError::Io(error) => error.into(),
            zip::result::ZipError::UnsupportedArchive(zip::result::ZipError::PASSWORD_REQUIRED) => Fault::Locked,
            other => Fault::Damaged(other.to_string()),
        }
    }
}
