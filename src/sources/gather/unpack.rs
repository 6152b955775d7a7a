//! Walks folders and archives, told apart by content, and streams each file in them to the [`Reader`].

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use walkdir::WalkDir;
use zip::ZipArchive;

use super::layout::Role;
use super::meter::{Meter, Metered};
use super::reader::{BUFFER_BYTES, Reader, read_whole};
use crate::sources::fault::{Fault, Limit};
use crate::sources::limits;
use crate::sources::packing::{Packing, head};

/// A file on its way to the reader.
#[derive(Clone, Copy)]
struct Entry<'a> {
    name: &'a str,
    role: &'a Role,
    /// How many compressions and archives it lies in.
    layers: usize,
}

pub struct Unpacker<'a, 't> {
    pub reader: &'a mut Reader<'t>,
    pub meter: &'a Meter<'a>,
}

impl Unpacker<'_, '_> {
    /// Reads one argument of `-f`.
    pub fn input(&mut self, path: &Path, name: &str) -> Result<(), Fault> {
        let entry = Entry { name, role: &Role::of_argument(name), layers: 0 };
        if path == Path::new("-") {
            self.stream(entry, &mut self.meter.stored(io::stdin().lock()))
        } else if path.metadata()?.is_dir() {
            self.folder(path)
        } else {
            self.file(entry, path)
        }
    }

    fn folder(&mut self, folder: &Path) -> Result<(), Fault> {
        let (inside, above) = (folder.canonicalize()?, folder.to_string_lossy());
        for found in WalkDir::new(folder).sort_by_file_name() {
            let (path, outcome) = match found {
                Ok(found) if found.file_type().is_file() => {
                    let path = found.into_path();
                    self.member(&path.to_string_lossy(), &above, None, |this, entry| this.file(entry, &path))?;
                    continue;
                }
                // What a link within the folder leads to is read under its own name.
                Ok(found) if found.path_is_symlink() && found.depth() > 0 => {
                    let stays = found.path().canonicalize().is_ok_and(|target| target.starts_with(&inside));
                    (found.into_path(), if stays { Ok(()) } else { Err(Fault::Link) })
                }
                Ok(_) => continue,
                Err(error) => (error.path().unwrap_or(folder).to_owned(), Err(io::Error::from(error).into())),
            };
            self.member(&path.to_string_lossy(), &above, None, |_, _| outcome)?;
        }
        Ok(())
    }

    /// Reads a file of a folder or an archive if it is of any use. If it is broken, the others are still read.
    /// `folder` is the start of its path that the user gave.
    fn member(
        &mut self,
        path: &str,
        folder: &str,
        archive: Option<Entry>,
        read: impl FnOnce(&mut Self, Entry) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.meter.count_file()?;
        let name = &path.replace('\\', "/");
        let Some(role) = &self.reader.role_of(name, folder, archive.map_or("", |it| it.name)) else { return Ok(()) };
        match read(self, Entry { name, role, layers: archive.map_or(0, |it| it.layers) }) {
            Err(fault) if fault.ends_input() => return Err(fault),
            Err(fault) => self.reader.note(name, role, fault),
            Ok(()) => {}
        }
        Ok(())
    }

    fn file(&mut self, entry: Entry, path: &Path) -> Result<(), Fault> {
        let mut file = File::open(path)?;
        let (head, metadata) = (head(&mut file)?, file.metadata()?);
        if Packing::of(&head) == Packing::Zip && metadata.is_file() {
            self.meter.count_stored(metadata.len());
            return self.zip(Entry { layers: entry.layers + 1, ..entry }, BufReader::new(file));
        }
        self.stream(entry, &mut self.meter.stored(head.chain(file)))
    }

    fn stream(&mut self, entry: Entry, stream: &mut dyn Read) -> Result<(), Fault> {
        if entry.layers > limits::LAYERS {
            return Err(Limit::Layers.into());
        }
        let head = head(stream)?;
        let mut whole = head.chain(stream);
        let inner = Entry { layers: entry.layers + 1, ..entry };
        match Packing::of(&head) {
            Packing::Compressed(compression) => {
                let decoder = compression.decoder(BufReader::with_capacity(BUFFER_BYTES, whole));
                self.stream(inner, &mut self.meter.unpacked(decoder))
            }
            Packing::Unknown(format) => Err(Fault::UnknownArchive(format)),
            Packing::Tar => self.tar(inner, &mut BufReader::with_capacity(BUFFER_BYTES, whole)),
            Packing::Zip => self.zip(inner, Cursor::new(read_whole(&mut whole)?)),
            Packing::None => self.reader.file(entry.name, entry.role, &mut whole),
        }
    }

    fn tar(&mut self, around: Entry, stream: &mut dyn Read) -> Result<(), Fault> {
        // The tar crate holds a long name in memory, however long it claims to be.
        let allowance = Cell::new(limits::TAR_HEADER_BYTES);
        let spend = |bytes| allowance.get().checked_sub(bytes).map(|left| allowance.set(left)).ok_or(Limit::TarHeader);
        let mut archive = tar::Archive::new(Metered::new(stream, spend));
        for member in archive.entries()? {
            let mut member = member?;
            allowance.set(member.size().saturating_add(limits::TAR_HEADER_BYTES));
            if member.header().entry_type().is_file() {
                let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                self.member(&path, "", Some(around), |this, entry| this.stream(entry, &mut member))?;
            }
        }
        // A compressed stream's checksum is at its very end.
        allowance.set(u64::MAX);
        io::copy(&mut archive.into_inner().take(limits::TAR_HEADER_BYTES), &mut io::sink())?;
        Ok(())
    }

    fn zip(&mut self, around: Entry, mut file: impl Read + Seek) -> Result<(), Fault> {
        let mut archive = match ZipArchive::new(&mut file) {
            Ok(archive) => archive,
            Err(error) => return self.zip_without_index(around, file).and(Err(error.into())),
        };
        for index in 0..archive.len() {
            let path = archive.name_for_index(index).transpose()?.unwrap_or_default().into_owned();
            self.member(&path, "", Some(around), |this, entry| match archive.by_index(index)? {
                member if member.is_file() => this.stream(entry, &mut this.meter.unpacked(member)),
                _ => Ok(()),
            })?;
        }
        Ok(())
    }

    /// A zip archive's index is at its end, so one that was cut off can only be read from the front.
    fn zip_without_index(&mut self, around: Entry, mut file: impl Read + Seek) -> Result<(), Fault> {
        file.rewind()?;
        while let Some(member) = zip::read::read_zipfile_from_stream(&mut file)? {
            let (path, is_file) = (member.name()?.into_owned(), member.is_file());
            let mut content = self.meter.unpacked(member);
            if is_file {
                self.member(&path, "", Some(around), |this, entry| this.stream(entry, &mut content))?;
            }
            io::copy(&mut content, &mut io::sink())?;
        }
        Ok(())
    }
}
