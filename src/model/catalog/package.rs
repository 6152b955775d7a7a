//! A package's channels, and the edges between their entries.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use semver::Version;

use super::range::SkipRange;
use super::release::Release;
use crate::words;

#[derive(Debug, Default)]
pub struct Package {
    pub name: String,
    pub default_channel: String,
    pub channels: BTreeMap<String, Channel>,
    pub releases: BTreeMap<String, Rc<Release>>,
    pub deprecations: Vec<Deprecation>,
    /// It is drawn from the package server, which tells versions but hardly any edges.
    pub is_sketch: bool,
}

#[derive(Debug, Default)]
pub struct Channel {
    pub entries: Vec<Entry>,
    chain: OnceCell<Result<Vec<usize>, String>>,
}

#[derive(Debug, Default)]
pub struct Entry {
    pub name: String,
    pub replaces: String,
    pub skips: Vec<String>,
    pub skip_range: SkipRange,
}

#[derive(Debug)]
pub struct Deprecation {
    pub of: Deprecated,
    pub message: String,
}

#[derive(Debug, PartialEq)]
pub enum Deprecated {
    Package,
    Channel(String),
    Bundle(String),
}

impl Package {
    pub fn is_deprecated(&self, release: &Release) -> bool {
        self.deprecations.iter().any(|it| matches!(&it.of, Deprecated::Bundle(name) if *name == release.name))
    }

    /// The release that a fresh install from the channel gets. Of a broken channel, its highest.
    pub fn head(&self, channel: &str) -> Option<&Rc<Release>> {
        let channel = self.channels.get(channel)?;
        match channel.chain() {
            Ok(mut chain) => self.releases.get(&chain.next()?.name),
            Err(_) => self.releases_in(channel).max_by(|one, other| one.version.cmp(&other.version)),
        }
    }

    pub fn releases_in(&self, channel: &Channel) -> impl Iterator<Item = &Rc<Release>> {
        channel.entries.iter().filter_map(|entry| self.releases.get(&entry.name))
    }

    pub fn has_version(&self, version: &Version) -> bool {
        self.releases.values().any(|release| release.version.cmp_precedence(version).is_eq())
    }

    /// A channel whose head is above this one's: the default one if it is, or else the highest.
    pub fn newer_channel(&self, than: &str) -> Option<(&str, &Version)> {
        let own = &self.head(than)?.version;
        let heads = self.channels.keys().filter_map(|name| Some((name.as_str(), &self.head(name)?.version)));
        heads.filter(|(_, head)| *head > own).max_by_key(|(name, head)| (*name == self.default_channel, *head))
    }
}

impl Channel {
    pub fn new(entries: Vec<Entry>) -> Channel {
        Channel { entries, chain: OnceCell::new() }
    }

    /// The entries that OLM v0 may pick, head first, as its `sortChannel` has them; or why it rejects the channel.
    pub fn chain(&self) -> Result<impl Iterator<Item = &Entry>, &str> {
        let places = self.chain.get_or_init(|| self.sort()).as_deref().map_err(String::as_str)?;
        Ok(places.iter().map(|place| &self.entries[*place]))
    }

    fn sort(&self) -> Result<Vec<usize>, String> {
        let places: BTreeMap<&String, usize> = self.entries.iter().map(|entry| &entry.name).zip(0..).collect();
        let skipped: BTreeSet<_> = self.entries.iter().flat_map(|entry| &entry.skips).collect();
        let replaced: BTreeSet<_> = self.entries.iter().map(|entry| &entry.replaces).collect();
        let heads: Vec<_> =
            places.keys().copied().filter(|name| !skipped.contains(name) && !replaced.contains(name)).collect();
        let mut next = match heads[..] {
            [head] => places.get(head),
            [] => return Err("it has no head".to_owned()),
            _ => return Err(format!("it has the heads {}", words::list(heads))),
        };
        let mut chain = Vec::new();
        while let Some(&place) = next {
            if chain.len() == places.len() {
                return Err(format!("its replacements form a cycle through {}", self.entries[place].name));
            }
            chain.push(place);
            next = places.get(&self.entries[place].replaces);
        }
        chain.retain(|place| !skipped.contains(&self.entries[*place].name));
        Ok(chain)
    }
}

impl Entry {
    pub fn upgrades(&self, name: &str, version: &Version) -> bool {
        self.name != name
            && (self.replaces == name || self.skips.iter().any(|it| it == name) || self.skip_range.holds(version))
    }
}
