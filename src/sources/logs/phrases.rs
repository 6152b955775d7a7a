//! Finds any of a few hundred phrases, in either case, without looking at every byte.
//!
//! An automaton must look at every byte, and the vectorised searchers take only a few dozen phrases. But these phrases
//! are long, so it is enough to sample the text: a phrase must cover one of the samples, which a hash table then knows.

use std::iter::successors;
use std::ops::Range;

/// No phrase may be shorter.
const SAMPLE_BYTES: usize = 5;
const HASH_BITS: u32 = 16;

pub struct Phrases {
    /// The longest step between samples at which the shortest phrase cannot slip through.
    stride: usize,
    /// For each hash of a sample, its place in `candidates`; 0, an empty list, for most.
    slots: Box<[u16; 1 << HASH_BITS]>,
    candidates: Vec<Vec<Candidate>>,
}

/// A phrase that a sample may be a part of.
struct Candidate {
    phrase: Box<[u8]>,
    /// Where in the phrase the sample is.
    offset: usize,
    /// The sample of its last bytes. Most texts that share one sample with a phrase do not share this one too.
    ending: u64,
}

impl Phrases {
    pub fn new<'a>(phrases: impl Iterator<Item = &'a str>) -> Self {
        let mut phrases: Vec<&[u8]> = phrases.map(str::as_bytes).collect();
        phrases.sort_unstable();
        phrases.dedup();
        let shortest = phrases.iter().map(|phrase| phrase.len()).min().unwrap_or(SAMPLE_BYTES);
        let stride = shortest.saturating_sub(SAMPLE_BYTES) + 1;
        let mut table = Phrases { stride, slots: Box::new([0; 1 << HASH_BITS]), candidates: vec![Vec::new()] };
        for phrase in phrases {
            let ending = sample_at(phrase, phrase.len().saturating_sub(SAMPLE_BYTES));
            for offset in 0..stride {
                table.add(Candidate { phrase: phrase.into(), offset, ending });
            }
        }
        table
    }

    fn add(&mut self, candidate: Candidate) {
        let slot = &mut self.slots[hash(sample_at(&candidate.phrase, candidate.offset))];
        if *slot == 0 {
            *slot = u16::try_from(self.candidates.len()).unwrap_or(u16::MAX);
            self.candidates.push(Vec::new());
        }
        self.candidates[usize::from(*slot)].push(candidate);
    }

    /// Where the phrases are, from `start` on.
    pub fn find(&self, text: &[u8], start: usize) -> impl Iterator<Item = Range<usize>> {
        let samples = successors(self.next_hit(text, start), move |at| self.next_hit(text, at + self.stride));
        samples
            .flat_map(move |at| self.candidates_at(text, at).iter().filter_map(move |it| it.found_at(text, at, start)))
    }

    /// The next sample that may well be in a phrase. All the time on a large log goes here, and the executable is
    /// optimised for size, so this is a plain loop and what it calls is inlined by force.
    fn next_hit(&self, text: &[u8], mut at: usize) -> Option<usize> {
        while at < text.len() {
            let slot = self.slots[hash(sample_at(text, at))];
            if slot != 0 {
                for candidate in &self.candidates[usize::from(slot)] {
                    if candidate.may_end_in(text, at) {
                        return Some(at);
                    }
                }
            }
            at += self.stride;
        }
        None
    }

    fn candidates_at(&self, text: &[u8], at: usize) -> &[Candidate] {
        &self.candidates[usize::from(self.slots[hash(sample_at(text, at))])]
    }
}

impl Candidate {
    #[inline(always)]
    fn may_end_in(&self, text: &[u8], sample: usize) -> bool {
        let last = sample + self.phrase.len().saturating_sub(self.offset + SAMPLE_BYTES);
        last < text.len() && sample_at(text, last) == self.ending
    }

    fn found_at(&self, text: &[u8], sample: usize, earliest: usize) -> Option<Range<usize>> {
        let start = sample.checked_sub(self.offset).filter(|start| *start >= earliest)?;
        let span = start..start + self.phrase.len();
        text.get(span.clone())?.eq_ignore_ascii_case(&self.phrase).then_some(span)
    }
}

/// The bytes there, in lower case, with zeros past the end of the text.
#[inline(always)]
fn sample_at(text: &[u8], at: usize) -> u64 {
    const LOWER_CASE: u64 = 0x2020_2020_2020_2020;
    let word = match text[at..].first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => text[at..].iter().rfold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    (word | LOWER_CASE) << (64 - 8 * SAMPLE_BYTES)
}

#[inline(always)]
fn hash(sample: u64) -> usize {
    (sample.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_in_either_case_at_every_alignment() {
        let phrases = Phrases::new(["provide", "cannot be reached"].into_iter());
        for (before, after) in (0..20).flat_map(|before| (0..10).map(move |after| (before, after))) {
            for phrase in ["PROvide", "cannot be REACHED"] {
                let text = format!("{}{phrase}{}", "c".repeat(before), "d".repeat(after));
                assert_eq!(phrases.find(text.as_bytes(), 0).next(), Some(before..before + phrase.len()));
                assert_eq!(phrases.find(text.as_bytes(), before + 1).next(), None);
            }
        }
        assert_eq!(phrases.find(b"cannot be read, provid", 0).next(), None);
    }
}
