//! A CRD's objects, as far as they are in view, and what rewriting them would cost.

use super::schema::lost_fields;
use super::shell::Name;
use super::target::Target;
use crate::model::coverage::Census;
use crate::model::objects::{Crd, Resource};
use crate::model::{Depth, View};
use crate::rules::Risk;

pub struct Instances<'a> {
    pub crd: Target,
    pub definition: Option<&'a Crd>,
    /// How many were seen. There may be more.
    pub seen: usize,
    census: Option<&'a Census>,
}

/// What rewriting objects at another version does to their fields.
pub enum Loss {
    None,
    Fields(Vec<String>),
    /// The schemas, or whether the webhook works, could not be seen.
    Unknown,
}

impl<'a> Instances<'a> {
    pub fn of(view: &View<'a>, crd: &str) -> Self {
        let (definition, census) = (view.crd(crd), view.census(crd));
        let seen = match census {
            Some(Census::Counted(count) | Census::AtLeast(count)) => *count,
            _ => definition.map_or(0, |crd| view.instances(crd, Depth::Sample).len()),
        };
        // A CRD's name always has a dot. Without this, a forged one could stand for `secrets`.
        let crd = if crd.contains('.') {
            Target::of_or_named(definition, "", crd)
        } else {
            Target::of_or_named(None::<&Crd>, "", "")
        };
        Instances { crd, definition, seen, census }
    }

    /// The resource at `version`, or else at the storage version. The client's own choice could hide fields.
    pub fn resource(&self, version: Option<&str>) -> Name {
        let has_choice = |crd: &&Crd| crd.served_versions().count() > 1;
        let (plural, group) = self.crd.name.as_str().split_once('.').unwrap_or_default();
        match version.or_else(|| self.definition.filter(has_choice)?.readable_version()) {
            Some(version) => Name::new(&format!("{plural}.{version}.{group}"), "crd"),
            None => self.crd.name.clone(),
        }
    }

    /// The arguments of `get` for all of them.
    pub fn listing(&self, version: Option<&str>) -> String {
        let everywhere = if self.definition.is_none_or(Crd::is_namespaced) { " -A" } else { "" };
        format!("{}{everywhere}", self.resource(version))
    }

    pub fn are_unreadable(&self) -> bool {
        matches!(self.census, Some(Census::Failed(_)))
    }

    /// Such as "the 3 Ledger objects".
    pub fn phrase(&self) -> String {
        let kind = self.definition.map(|crd| crd.spec.names.kind.as_str()).filter(|kind| !kind.is_empty());
        let kind = kind.unwrap_or(self.crd.name.as_str());
        match self.census {
            Some(Census::Counted(0)) => format!("any {kind} objects (there are none now)"),
            Some(Census::Counted(1)) => format!("the one {kind} object"),
            Some(Census::Counted(count)) => format!("the {count} {kind} objects"),
            _ => format!("all {kind} objects"),
        }
    }

    /// Whether there are none, or every version keeps every field of every other.
    pub fn survive_without_webhook(&self) -> bool {
        let versions =
            || self.definition.into_iter().flat_map(|crd| &crd.spec.versions).map(|it| it.schema.root.as_ref());
        let keeps = |(old, new)| Option::zip(old, new).is_some_and(|(old, new)| lost_fields(old, new).is_empty());
        self.census == Some(&Census::Counted(0))
            || versions().flat_map(|old| versions().map(move |new| (old, new))).all(keeps)
    }

    /// Of rewriting every stored version at `to`, which the CRD already has.
    pub fn loss_at(&self, to: &str) -> Loss {
        let Some(live) = self.definition else { return Loss::Unknown };
        if live.converts_by_webhook() {
            // The objects were listed, so the webhook answers.
            let works = !self.are_unreadable() && (self.census.is_some() || self.seen > 0);
            return if works { Loss::None } else { Loss::Unknown };
        }
        Loss::between(live, live, to)
    }
}

impl Loss {
    /// Of converting a live CRD's stored versions to the version `to` of it, or of its successor.
    pub fn between(live: &Crd, successor: &Crd, to: &str) -> Loss {
        let Some(new) = successor.schema(to).filter(|_| live.is_whole()) else { return Loss::Unknown };
        let others = live.status.stored_versions.iter().filter(|version| *version != to);
        let lost: Option<Vec<_>> = others.map(|version| Some(lost_fields(live.schema(version)?, new))).collect();
        match lost.map(|lost| lost.concat()) {
            Some(fields) if fields.is_empty() => Loss::None,
            Some(fields) => Loss::Fields(fields),
            None => Loss::Unknown,
        }
    }

    pub fn risk(&self) -> Risk {
        if matches!(self, Loss::None) { Risk::Safe } else { Risk::DataLoss }
    }
}
