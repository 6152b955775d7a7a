//! Where the user wants an operator to go, and the hops that take it there.

use std::rc::Rc;

use semver::Version;

use super::graph::{Hop, Traveller};
use super::release::Release;
use crate::model::version::Minor;

/// With nothing named, it is the head of the operator's own channel.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    pub channel: Option<String>,
    pub version: Option<Version>,
    /// The release that the cluster is to be upgraded to.
    pub platform: Option<Platform>,
}

#[derive(Clone, Copy, Debug)]
pub struct Platform {
    /// `None` if it was named as a release of Kubernetes.
    pub openshift: Option<Minor>,
    pub kubernetes: Minor,
}

#[derive(Debug)]
pub struct Itinerary {
    pub traveller: Traveller,
    /// What the user named, if it applies to this operator.
    pub goal: Goal,
    pub hops: Vec<Hop>,
    /// Why the hops do not end at the goal.
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, PartialEq)]
pub enum Obstacle {
    NoChannel(String),
    NoVersion(Version),
    BrokenGraph {
        channel: String,
        fault: String,
    },
    /// No edge leads on to this version.
    DeadEnd(Version),
}

impl Goal {
    /// Whether it names where the operator is to go.
    pub fn is_named(&self) -> bool {
        self.channel.is_some() || self.version.is_some()
    }

    /// Whether the package has what it names.
    pub fn is_offered_to(&self, Traveller { package, installed, .. }: &Traveller) -> bool {
        self.channel.as_ref().is_none_or(|channel| package.channels.contains_key(channel))
            && self.version.as_ref().is_none_or(|version| package.has_version(version) || installed.version == *version)
    }
}

impl Itinerary {
    pub fn new(traveller: Traveller, goal: Goal) -> Itinerary {
        let (hops, obstacle) = match goal.is_named() {
            true => {
                to_goal(&traveller, &goal).map_or_else(|obstacle| (Vec::new(), Some(obstacle)), |hops| (hops, None))
            }
            false => left_alone(&traveller),
        };
        Itinerary { traveller, goal, hops, obstacle }
    }

    /// Where its hops end.
    pub fn end(&self) -> &Rc<Release> {
        self.hops.last().map_or(&self.traveller.installed, |hop| &hop.release)
    }
}

fn left_alone(traveller: &Traveller) -> (Vec<Hop>, Option<Obstacle>) {
    let head = match head_of(traveller, &traveller.channels) {
        Ok(head) => head,
        Err(obstacle) => return (Vec::new(), Some(obstacle)),
    };
    let hops = traveller.onward();
    // A ClusterExtension that its own range holds back is where it is meant to be.
    let unbound = traveller.walk(&traveller.channels, |_| true);
    let end = unbound.last().map_or(&traveller.installed, |hop| &hop.release);
    let is_short = end.name != head.name && end.version < head.version && !traveller.package.is_deprecated(head);
    (hops, is_short.then(|| Obstacle::DeadEnd(head.version.clone())))
}

fn to_goal(traveller: &Traveller, goal: &Goal) -> Result<Vec<Hop>, Obstacle> {
    let channels = goal.channel.clone().map_or_else(|| traveller.channels.clone(), |channel| vec![channel]);
    let head = head_of(traveller, &channels);
    let wanted = match (&goal.version, head) {
        (_, Err(obstacle)) if goal.channel.is_some() => return Err(obstacle),
        (Some(version), _) if !goal.is_offered_to(traveller) => return Err(Obstacle::NoVersion(version.clone())),
        (Some(version), _) => version.clone(),
        (None, head) => head?.version.clone(),
    };
    let is_goal = |release: &Release| release.version.cmp_precedence(&wanted).is_eq();
    let mut direct = traveller.walk(&channels, |version| version.cmp_precedence(&wanted).is_le());
    match direct.iter().rposition(|hop| is_goal(&hop.release)) {
        Some(last) => Ok(direct.drain(..=last).collect()),
        None => traveller.search(is_goal).ok_or(Obstacle::DeadEnd(wanted.clone())),
    }
}

fn head_of<'t>(traveller: &'t Traveller, channels: &[String]) -> Result<&'t Rc<Release>, Obstacle> {
    let package = &traveller.package;
    let known = channels.iter().filter_map(|name| package.channels.get_key_value(name));
    if let Some((channel, Err(fault))) =
        known.clone().map(|(name, it)| (name, it.chain())).find(|_| !traveller.is_under_v1)
    {
        return Err(Obstacle::BrokenGraph { channel: channel.clone(), fault: fault.to_owned() });
    }
    for (name, channel) in known.clone() {
        if let Some(entry) = channel.entries.iter().find(|entry| !package.releases.contains_key(&entry.name)) {
            let fault = format!("it lists {}, which the catalog lacks; the catalog may be cut short", entry.name);
            return Err(Obstacle::BrokenGraph { channel: name.clone(), fault });
        }
    }
    let heads = known.filter_map(|(name, _)| package.head(name));
    heads.max_by_key(|head| &head.version).ok_or_else(|| Obstacle::NoChannel(channels.join(", ")))
}
