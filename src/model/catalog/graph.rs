//! The hops that OLM takes through a package, by itself or when someone changes the channel.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use semver::Version;

use super::constraint::Constraint;
use super::package::Package;
use super::release::Release;
use crate::model::objects::{Csv, Resource};
use crate::model::operator::Operator;
use crate::model::version;

#[derive(Clone, Debug)]
pub struct Hop {
    pub channel: String,
    pub release: Rc<Release>,
}

/// An installed release, and the rules by which it moves on.
#[derive(Debug)]
pub struct Traveller {
    pub package: Rc<Package>,
    pub installed: Rc<Release>,
    /// Those that it follows now. Only a ClusterExtension can have several.
    pub channels: Vec<String>,
    pub is_under_v1: bool,
    /// A ClusterExtension's own range, which holds unless someone steers it.
    constraint: Option<Constraint>,
}

/// A way that a search has tried.
#[derive(Clone)]
struct Trail {
    hops: Vec<Hop>,
    changes: usize,
}

impl Traveller {
    /// `None` if nothing is installed.
    pub fn of(operator: &Operator, package: Rc<Package>) -> Option<Traveller> {
        let subscribed = operator.subscription().map(|it| it.status.installed_csv.as_str());
        let of_extension = operator.extension.map(|it| it.status.install.bundle.name.as_str());
        let name =
            of_extension.or(operator.installed_csv().map(Csv::name)).or(subscribed).filter(|it| !it.is_empty())?;
        let unlisted = || {
            let version =
                operator.installed_version().and_then(version::parse).or_else(|| version::of_csv_name(name))?;
            Some(Rc::new(Release::new(name, version)))
        };
        let filter = operator.extension.map(|it| &it.spec.source.catalog);
        let channels = match (filter, operator.subscription().map_or("", |it| &it.spec.channel)) {
            (Some(filter), _) if filter.channels.is_empty() => package.channels.keys().cloned().collect(),
            (Some(filter), _) => filter.channels.clone(),
            (None, "") => vec![package.default_channel.clone()],
            (None, channel) => vec![channel.to_owned()],
        };
        Some(Traveller {
            installed: package.releases.get(name).cloned().or_else(unlisted)?,
            constraint: filter.and_then(|it| Constraint::parse(&it.version)),
            is_under_v1: filter.is_some(),
            channels,
            package,
        })
    }

    /// What OLM does if it is left alone.
    pub fn onward(&self) -> Vec<Hop> {
        self.walk(&self.channels, |version| self.may_take(version))
    }

    /// Whether a ClusterExtension's own range allows it.
    pub fn may_take(&self, version: &Version) -> bool {
        self.constraint.as_ref().is_none_or(|it| it.holds(version))
    }

    /// What OLM does in these channels. Only OLM v1 can be held to the versions that `is_allowed`.
    pub fn walk(&self, channels: &[String], is_allowed: impl Fn(&Version) -> bool) -> Vec<Hop> {
        let (mut hops, mut visited) = (Vec::new(), BTreeSet::from([self.installed.name.clone()]));
        let mut here = Rc::clone(&self.installed);
        loop {
            let next = self
                .successors(channels, &here)
                .into_iter()
                .find(|hop| !self.is_under_v1 || is_allowed(&hop.release.version));
            // What is installed is a candidate too, for OLM v1.
            let next = next.filter(|hop| {
                !self.is_under_v1 || self.rank(&hop.release) > self.rank(&here) || !is_allowed(&here.version)
            });
            let Some(hop) = next.filter(|hop| visited.insert(hop.release.name.clone())) else { return hops };
            here = Rc::clone(&hop.release);
            hops.push(hop);
        }
    }

    /// The way with the fewest changes of channel, and then the fewest hops, to a release that `is_goal`.
    pub fn search(&self, is_goal: impl Fn(&Release) -> bool) -> Option<Vec<Hop>> {
        let mut trails = vec![Trail { hops: Vec::new(), changes: 0 }];
        let (mut queue, mut settled) = (BinaryHeap::from([Reverse((0, 0, 0))]), BTreeSet::new());
        while let Some(Reverse((_, _, index))) = queue.pop() {
            let Trail { hops, changes } = trails[index].clone();
            let (here, channel) = hops.last().map_or((&self.installed, None), |hop| (&hop.release, Some(&hop.channel)));
            if is_goal(here) {
                return Some(hops);
            }
            if !settled.insert((here.name.clone(), channel.cloned())) {
                continue;
            }
            for hop in self.ways_on(here) {
                let stays = channel.map_or(self.channels.contains(&hop.channel), |it| *it == hop.channel);
                if !settled.contains(&(hop.release.name.clone(), Some(hop.channel.clone()))) {
                    let trail = Trail { changes: changes + usize::from(!stays), hops: [&hops[..], &[hop]].concat() };
                    queue.push(Reverse((trail.changes, trail.hops.len(), trails.len())));
                    trails.push(trail);
                }
            }
        }
        None
    }

    /// Every hop that someone can bring about from here, those in the default channel first.
    fn ways_on(&self, here: &Release) -> Vec<Hop> {
        let mut channels: Vec<_> = self.package.channels.keys().collect();
        channels.sort_by_key(|name| **name != self.package.default_channel);
        // A range of versions lets OLM v1 take any edge.
        let most = if self.is_under_v1 { usize::MAX } else { 1 };
        channels
            .into_iter()
            .flat_map(|name| self.successors(std::slice::from_ref(name), here).into_iter().take(most))
            .collect()
    }

    /// The one that OLM prefers comes first: under v0 the nearest to the head, under v1 the highest.
    fn successors(&self, channels: &[String], here: &Release) -> Vec<Hop> {
        let mut hops = Vec::new();
        for (name, channel) in channels.iter().filter_map(|name| self.package.channels.get_key_value(name)) {
            let entries: Vec<_> = if self.is_under_v1 {
                channel.entries.iter().collect()
            } else {
                channel.chain().into_iter().flatten().collect()
            };
            let successors = entries.into_iter().filter(|entry| entry.upgrades(&here.name, &here.version));
            let releases = successors.filter_map(|entry| self.package.releases.get(&entry.name));
            hops.extend(releases.map(|release| Hop { channel: name.clone(), release: Rc::clone(release) }));
        }
        if self.is_under_v1 {
            hops.sort_by(|one, other| self.rank(&other.release).cmp(&self.rank(&one.release)));
        }
        hops
    }

    fn rank<'r>(&self, release: &'r Release) -> (bool, &'r Version) {
        (!self.package.is_deprecated(release), &release.version)
    }
}
