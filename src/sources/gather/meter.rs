//! Counts what has been read, to show progress and to stop an archive that unpacks without end.

use std::cell::Cell;
use std::io::{self, Read};

use crate::sources::fault::Limit;
use crate::sources::limits;
use crate::sources::progress::Progress;

const PROGRESS_STEP: u64 = 16 << 20;

pub struct Meter<'p> {
    progress: Progress<'p>,
    stored: Cell<u64>,
    unpacked: Cell<u64>,
    files: Cell<usize>,
}

/// A reader that tells how much it reads, and fails when it is told that this is too much.
pub struct Metered<R, F> {
    reader: R,
    count: F,
}

impl<'p> Meter<'p> {
    pub fn new(progress: Progress<'p>) -> Self {
        Meter { progress, stored: Cell::new(0), unpacked: Cell::new(0), files: Cell::new(0) }
    }

    pub fn count_file(&self) -> Result<(), Limit> {
        self.files.update(|files| files + 1);
        if self.files.get() > limits::FILES { Err(Limit::Files) } else { Ok(()) }
    }

    /// Counts bytes as they are on the disk or in the pipe.
    pub fn count_stored(&self, bytes: u64) {
        self.advance(&self.stored, bytes);
    }

    pub fn stored(&self, reader: impl Read) -> impl Read {
        Metered::new(reader, |bytes| {
            self.count_stored(bytes);
            Ok(())
        })
    }

    pub fn unpacked(&self, reader: impl Read) -> impl Read {
        Metered::new(reader, |bytes| {
            self.advance(&self.unpacked, bytes);
            let allowed = self.stored.get().saturating_mul(limits::EXPANSION_RATIO);
            if self.unpacked.get().saturating_sub(limits::EXPANSION_BYTES) > allowed {
                Err(Limit::Expansion)
            } else {
                Ok(())
            }
        })
    }

    fn advance(&self, counter: &Cell<u64>, bytes: u64) {
        let done = || self.stored.get().max(self.unpacked.get());
        let before = done();
        counter.update(|count| count + bytes);
        if done() / PROGRESS_STEP > before / PROGRESS_STEP {
            (self.progress)(&format!("reading the input: {} MiB so far", done() >> 20));
        }
    }
}

impl<R: Read, F: FnMut(u64) -> Result<(), Limit>> Metered<R, F> {
    pub fn new(reader: R, count: F) -> Self {
        Metered { reader, count }
    }
}

impl<R: Read, F: FnMut(u64) -> Result<(), Limit>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        (self.count)(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}
