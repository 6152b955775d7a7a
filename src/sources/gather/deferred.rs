//! Files that are held back unparsed until it is known whether any operator has to do with them.
//!
//! An archive is read once and in any order, and most of a must-gather is about other workloads.

use std::collections::{BTreeMap, BTreeSet};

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
    /// By the order of their coming.
    files: BTreeMap<usize, DeferredFile>,
    /// The places in that order of each topic's files, including those that were let go.
    places: BTreeMap<Topic, Vec<usize>>,
    pushed: usize,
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
        self.pushed += 1;
        self.places.entry(file.topic.clone()).or_default().push(self.pushed);
        self.files.insert(self.pushed, file);
        while self.bytes > DEFERRED_BYTES
            && let Some((_, oldest)) = self.files.pop_first()
        {
            self.bytes -= oldest.size();
            self.dropped.insert(oldest.topic);
        }
    }

    /// Gives up the files of a topic that is now known to matter.
    pub fn release(&mut self, topic: &Topic) -> Vec<DeferredFile> {
        let places = self.places.remove(topic).unwrap_or_default();
        let released: Vec<_> = places.iter().filter_map(|place| self.files.remove(place)).collect();
        self.bytes -= released.iter().map(DeferredFile::size).sum::<usize>();
        released
    }

    /// The topics of all the files that were ever pushed and not released, with repeats.
    pub fn topics(&self) -> impl Iterator<Item = &Topic> {
        self.places.keys().chain(&self.dropped)
    }
}

impl DeferredFile {
    fn size(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.content.len()
    }
}
