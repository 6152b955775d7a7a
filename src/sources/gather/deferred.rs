//! Files that are held back unparsed until it is known whether any operator has to do with them.
//!
//! An archive is read once and in any order, and most of a must-gather is about other workloads.

use std::collections::{BTreeSet, VecDeque};

use super::layout::Topic;
use crate::model::source::InputId;

/// An archive keeps a folder's files together, so what makes a namespace matter comes soon after them, or never.
pub const DEFERRED_BYTES: usize = 32 << 20;

pub struct DeferredFile {
    pub topic: Topic,
    pub name: String,
    pub input: InputId,
    pub content: Box<[u8]>,
}

#[derive(Default)]
pub struct DeferredFiles {
    /// Oldest first.
    files: VecDeque<DeferredFile>,
    bytes: usize,
    /// The topics of which some file had to be let go.
    pub dropped: BTreeSet<Topic>,
}

impl DeferredFiles {
    pub fn push(&mut self, file: DeferredFile) {
        if file.size() > DEFERRED_BYTES {
            self.dropped.insert(file.topic);
            return;
        }
        self.bytes += file.size();
        self.files.push_back(file);
        while self.bytes > DEFERRED_BYTES
            && let Some(oldest) = self.files.pop_front()
        {
            self.bytes -= oldest.size();
            self.dropped.insert(oldest.topic);
        }
    }

    /// Gives up the files whose topic is now known to matter.
    pub fn release(&mut self, matters: impl Fn(&Topic) -> bool) -> Vec<DeferredFile> {
        let released;
        (released, self.files) = self.files.drain(..).partition(|file| matters(&file.topic));
        self.bytes = self.files.iter().map(DeferredFile::size).sum();
        released.into()
    }

    /// The topics of all the files that were ever pushed and not released, with repeats.
    pub fn topics(&self) -> impl Iterator<Item = &Topic> {
        self.files.iter().map(|file| &file.topic).chain(&self.dropped)
    }
}

impl DeferredFile {
    fn size(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.content.len()
    }
}
