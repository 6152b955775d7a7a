//! Files that are held back unparsed until it is known whether any operator has to do with them.
//!
//! An archive is read once and in any order, and most of a must-gather is about other workloads.

use std::collections::{BTreeSet, VecDeque};

use super::layout::Topic;

/// An archive keeps a folder's files together, so what makes a namespace matter comes soon after them, or never.
pub const HELD_BYTES: usize = 32 << 20;

pub struct HeldFile {
    pub topic: Topic,
    pub name: String,
    pub content: Box<[u8]>,
}

#[derive(Default)]
pub struct Held {
    /// Oldest first.
    files: VecDeque<HeldFile>,
    bytes: usize,
    /// The topics of which some file had to be let go.
    pub dropped: BTreeSet<Topic>,
}

impl Held {
    pub fn push(&mut self, file: HeldFile) {
        if file.size() > HELD_BYTES {
            self.dropped.insert(file.topic);
            return;
        }
        self.bytes += file.size();
        self.files.push_back(file);
        while self.bytes > HELD_BYTES
            && let Some(oldest) = self.files.pop_front()
        {
            self.bytes -= oldest.size();
            self.dropped.insert(oldest.topic);
        }
    }

    /// Gives up the files whose topic is now known to matter.
    pub fn release(&mut self, matters: impl Fn(&Topic) -> bool) -> Vec<HeldFile> {
        let released;
        (released, self.files) = self.files.drain(..).partition(|file| matters(&file.topic));
        self.bytes = self.files.iter().map(HeldFile::size).sum();
        released.into()
    }

    /// The topics of all the files that were ever pushed and not released, with repeats.
    pub fn topics(&self) -> impl Iterator<Item = &Topic> {
        self.files.iter().map(|file| &file.topic).chain(&self.dropped)
    }
}

impl HeldFile {
    fn size(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.content.len()
    }
}
