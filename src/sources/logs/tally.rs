//! Matches records against the rule table, and folds their repeats.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;

use super::olm::{Remark, State};
use super::sieve::Sieve;
use super::{record, time};
use crate::model::Kind;
use crate::model::log::{Excerpt, Level, Subject};
use crate::model::objects::ObjectRef;
use crate::redact::mask_credentials;
use crate::rules::{Match, normalise};

const CONTEXT_BYTES: usize = 300;
const ENDING_BYTES: usize = 2_000;
const MAX_EXCERPTS_PER_RULE: usize = 50;
/// After this many records, one that differs from an earlier one only in its numbers is taken for a repeat of it.
const EXACTLY_MATCHED_RECORDS: u64 = 2_000;
const MAX_REMEMBERED_SHAPES: usize = 100_000;

/// A hash of the rules that a record matches and of their facts.
type Key = u64;

/// The excerpts of one log or paste, so far.
pub struct Tally<'s> {
    sieve: &'s Sieve<'s>,
    groups: HashMap<Key, Group<'s>>,
    /// What records of each shape have matched, if anything.
    shapes: HashMap<u64, Option<Key>>,
    /// The groups about each object of OLM's, by its namespace and name.
    subjects: HashMap<(String, String), HashSet<Key>>,
    records: u64,
}

struct Group<'s> {
    rule: &'s str,
    excerpt: Excerpt,
    /// The number of its latest record.
    latest: u64,
}

impl<'s> Tally<'s> {
    pub fn new(sieve: &'s Sieve<'s>) -> Self {
        Tally { sieve, groups: HashMap::new(), shapes: HashMap::new(), subjects: HashMap::new(), records: 0 }
    }

    /// Adds a record as it is in a log.
    pub fn add_logged(&mut self, record: &[u8]) {
        let shape = shape(record);
        match self.shapes.get(&shape).filter(|_| self.records >= EXACTLY_MATCHED_RECORDS) {
            Some(None) => {}
            Some(&Some(key)) if self.groups.contains_key(&key) => self.repeat(key, time::of(record)),
            _ => {
                let text = String::from_utf8_lossy(record);
                let message = text.lines().map(record::message).collect::<Vec<_>>().join(" ");
                let text = normalise(&message);
                let remark = self.sieve.remark(&text);
                // Each line about an object counts, since objects' names often differ only in their numbers.
                let is_memorable = remark.is_none();
                let key = self.add(&text, remark, Some(Level::of(&message)), || time::of(record));
                if self.shapes.len() >= MAX_REMEMBERED_SHAPES {
                    self.shapes.clear();
                }
                self.shapes.extend(is_memorable.then_some((shape, key)));
            }
        }
    }

    /// Adds a message of a paste, already normalised. Whoever pasted it meant it, so only a whole log gives a level.
    pub fn add_pasted(&mut self, text: &str, level: Option<Level>, time: impl FnOnce() -> Option<Timestamp>) {
        let remark = self.sieve.remark(text).filter(|_| record::has_header(text.as_bytes()));
        self.add(text, remark, level, time);
    }

    fn add(
        &mut self,
        text: &str,
        remark: Option<Remark>,
        level: Option<Level>,
        time: impl FnOnce() -> Option<Timestamp>,
    ) -> Option<Key> {
        self.records += 1;
        remark.iter().for_each(|remark| self.heed(remark));
        let matches = self.matches(text);
        matches.first()?;
        let masked = Some(mask_credentials(text)).filter(|masked| masked != text);
        // Should masking spoil a match, the text stays as it is: rendering masks it all the same.
        let rematched = masked.as_deref().map(|it| (it, self.matches(it))).filter(|(_, it)| it.len() >= matches.len());
        let (text, matches) = rematched.unwrap_or((text, matches));
        let (key, group) = self.group(&matches, level, remark.as_ref().map(|it| &it.object))?;
        let time = time();
        if let Some(Remark { object, state }) = remark {
            group.excerpt.subject.get_or_insert(Subject { object, since: time, is_lasting: state == State::Stuck });
        }
        group.excerpt.level = level;
        passage(text, &matches).clone_into(&mut group.excerpt.text);
        self.repeat(key, time);
        Some(key)
    }

    /// A line that an object is well ends its earlier errors, and one that it is stuck makes them last.
    fn heed(&mut self, Remark { object, state }: &Remark) {
        let Some(keys) = self.subjects.get_mut(&(object.namespace.clone(), object.name.clone())) else { return };
        match state {
            State::Well => keys.drain().for_each(|key| drop(self.groups.remove(&key))),
            State::Stuck if object.kind == Kind::InstallPlan.name() => {
                for key in keys.iter() {
                    let subject = self.groups.get_mut(key).and_then(|group| group.excerpt.subject.as_mut());
                    subject.into_iter().for_each(|it| (it.object, it.is_lasting) = (object.clone(), true));
                }
            }
            State::Stuck | State::Unsaid => {}
        }
    }

    /// Adds an excerpt of a later file of the same log.
    pub fn add_folded(&mut self, later: Excerpt) {
        self.records += 1;
        let (matches, latest) = (self.matches(&later.text), self.records);
        let Some((_, group)) = self.group(&matches, later.level, later.subject.as_ref().map(|it| &it.object)) else {
            return;
        };
        let earlier = std::mem::replace(&mut group.excerpt, later);
        // The pause between the two files is known only if the later has a single line.
        let pause = gap(earlier.last_seen, group.excerpt.last_seen).filter(|_| group.excerpt.count == 1);
        let longest = &mut group.excerpt.longest_gap_seconds;
        *longest = earlier.longest_gap_seconds.max(pause.unwrap_or(*longest));
        group.excerpt.count += earlier.count;
        group.latest = latest;
    }

    fn group(
        &mut self,
        matches: &[Match<'s>],
        level: Option<Level>,
        subject: Option<&ObjectRef>,
    ) -> Option<(Key, &mut Group<'s>)> {
        let (rule, key) = (matches.first()?.rule.id.as_str(), key(matches, level, subject));
        if let Some(ObjectRef { namespace, name, .. }) = subject {
            self.subjects.entry((namespace.clone(), name.clone())).or_default().insert(key);
        }
        if !self.groups.contains_key(&key) {
            self.make_room(rule);
        }
        Some((key, self.groups.entry(key).or_insert(Group { rule, excerpt: Excerpt::default(), latest: 0 })))
    }

    /// Every match in a normalised text.
    pub fn matches(&self, text: &str) -> Vec<Match<'s>> {
        self.sieve.matches(text)
    }

    /// The excerpts, in the order in which they were last seen.
    pub fn finish(self) -> Vec<Excerpt> {
        let mut groups: Vec<Group> = self.groups.into_values().collect();
        groups.sort_by_key(|group| group.latest);
        groups.into_iter().map(|group| group.excerpt).collect()
    }

    fn repeat(&mut self, key: Key, time: Option<Timestamp>) {
        let Some(Group { excerpt, latest, .. }) = self.groups.get_mut(&key) else { return };
        self.records += 1;
        *latest = self.records;
        excerpt.count += 1;
        excerpt.longest_gap_seconds = excerpt.longest_gap_seconds.max(gap(excerpt.last_seen, time).unwrap_or(0));
        // A klog line of January follows one of December, though both are dated in the same year.
        excerpt.last_seen = time.filter(|time| !time::has_year(*time)).or(excerpt.last_seen.max(time));
    }

    fn make_room(&mut self, rule: &str) {
        let of_rule = self.groups.iter().filter(|(_, group)| group.rule == rule);
        if of_rule.clone().count() >= MAX_EXCERPTS_PER_RULE
            && let Some((&oldest, _)) = of_rule.min_by_key(|(_, group)| group.latest)
        {
            self.groups.remove(&oldest);
        }
    }
}

fn gap(earlier: Option<Timestamp>, later: Option<Timestamp>) -> Option<u64> {
    let (earlier, later) = earlier.zip(later).filter(|(one, other)| time::has_year(*one) == time::has_year(*other))?;
    later.duration_since(earlier).as_secs().try_into().ok()
}

fn key(matches: &[Match], level: Option<Level>, subject: Option<&ObjectRef>) -> Key {
    let mut hasher = DefaultHasher::new();
    (level, subject.map(|it| (&it.namespace, &it.name))).hash(&mut hasher);
    for found in matches {
        found.rule.id.hash(&mut hasher);
        for value in found.facts.values() {
            // Free text holds times and request ids, which do not make it another failure.
            if value.contains(' ') { shape(value.as_bytes()).hash(&mut hasher) } else { value.hash(&mut hasher) }
        }
    }
    hasher.finish()
}

/// A hash of a text without its numbers and hexadecimal ids.
fn shape(text: &[u8]) -> u64 {
    let is_number = |word: &&[u8]| word.iter().all(|byte| byte.is_ascii_hexdigit() || b"TZ".contains(byte));
    let mix = |hash: u64, value: u64| (hash.rotate_left(5) ^ value).wrapping_mul(0x517c_c1b7_2722_0a95);
    let words = text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !is_number(word));
    words.map(|word| word.iter().fold(0_u64, |sum, byte| sum.rotate_left(7) ^ u64::from(*byte))).fold(0, mix)
}

/// The matches with their context, cut between words.
fn passage<'a>(text: &'a str, matches: &[Match]) -> &'a str {
    let first = text.floor_char_boundary(matches.iter().map(|it| it.span.start).min().unwrap_or(0));
    let last = text.ceil_char_boundary(matches.iter().map(|it| it.span.end).max().unwrap_or(0));
    let start = match text.floor_char_boundary(first.saturating_sub(CONTEXT_BYTES)) {
        0 => 0,
        start => text[start..first].find(' ').map_or(start, |space| start + space + 1),
    };
    // Go wraps errors from the inside out, so the cause is at the end.
    let end = match text.ceil_char_boundary(last + CONTEXT_BYTES) {
        _ if text.len() - last <= ENDING_BYTES => text.len(),
        end if end == text.len() => end,
        end => text[last..end].rfind(' ').map_or(end, |space| last + space),
    };
    &text[start..end]
}
