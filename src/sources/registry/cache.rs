//! Manifests and layers on disk, by digest. Nothing enters or leaves it unless it has that digest.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use regex::regex;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use super::flags::folder;

pub struct Cache {
    folder: PathBuf,
    /// Stands in where the user has no cache that can be written.
    _temporary: Option<TempDir>,
}

impl Cache {
    pub fn open() -> io::Result<Cache> {
        let own = folder("XDG_CACHE_HOME", ".cache").map(|it| it.join("upgrade-doctor"));
        if let Some(folder) = own.filter(|it| fs::create_dir_all(it).is_ok() && NamedTempFile::new_in(it).is_ok()) {
            return Ok(Cache { folder, _temporary: None });
        }
        let temporary = TempDir::new()?;
        Ok(Cache { folder: temporary.path().to_owned(), _temporary: Some(temporary) })
    }

    fn path(&self, digest: &str) -> io::Result<PathBuf> {
        let is_known = regex!("^sha256:[0-9a-f]{64}$").is_match(digest);
        is_known
            .then(|| self.folder.join(digest.replace(':', "-")))
            .ok_or_else(|| io::Error::other("only sha256 digests are read"))
    }

    pub fn get(&self, digest: &str) -> Option<PathBuf> {
        self.path(digest).ok().filter(|path| File::open(path).and_then(digest_of).is_ok_and(|found| found == digest))
    }

    /// A file that only the user can read, for [`Self::keep`].
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(&self.folder)
    }

    pub fn keep(&self, mut draft: NamedTempFile, digest: &str) -> io::Result<PathBuf> {
        draft.flush()?;
        let path = self.path(digest)?;
        if digest_of(draft.reopen()?)? != digest {
            return Err(io::Error::other(format!("what the registry sent does not have the digest {digest}")));
        }
        draft.persist(&path)?;
        Ok(path)
    }
}

fn digest_of(mut file: File) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
    }
    Ok(hasher.finalize().iter().fold("sha256:".to_owned(), |digest, byte| format!("{digest}{byte:02x}")))
}
