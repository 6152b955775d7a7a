//! Gets the catalogs and the bundles that routes need, once it is known which operators there are.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::error::Error;
use super::planning::PlanningFlags;
use crate::model::catalog::{Catalogs, Itinerary};
use crate::model::coverage::{Gap, Unchecked};
use crate::model::operator::{Operator, OperatorId};
use crate::model::{Lookup, Snapshot, View, mirrors, version};
use crate::sources::bundle;
use crate::sources::catalog::{self, Wanted};
use crate::sources::progress::Progress;
use crate::sources::registry::Registry;
use crate::sources::tree::Location;

#[derive(Default)]
pub struct Supplies {
    pub catalogs: Catalogs,
    /// What could not be pulled.
    pub unchecked: Vec<Unchecked>,
}

/// What must be read of the cluster before anything is pulled.
pub fn wanted_for_pulling(snapshot: &Snapshot) -> BTreeSet<Lookup> {
    let view = View::new(snapshot);
    snapshot.operators().iter().for_each(|operator| drop(mirrors::catalog_images(&view, operator)));
    mirrors::places_of(&view, "");
    view.unanswered()
}

impl Supplies {
    /// A catalog that the user named must be readable. One that the cluster names only leaves a gap.
    pub fn of_catalogs(
        flags: &PlanningFlags,
        view: &View,
        operators: &[&Operator],
        progress: Progress,
    ) -> Result<Supplies, Error> {
        let (registry, mut supplies) = (Registry::new(&flags.registry, progress), Supplies::default());
        for location in &flags.catalogs {
            supplies.catalogs.0.push(catalog::read(location, &wanted(operators), &registry, progress)?);
        }
        let mut by_image: BTreeMap<_, Vec<&Operator>> = BTreeMap::new();
        for &operator in operators.iter().filter(|_| flags.pull && flags.catalogs.is_empty()) {
            let images = mirrors::catalog_images(view, operator);
            if images.is_empty() && (operator.subscription().is_some() || operator.extension.is_some()) {
                supplies.lacks(
                    format!("the catalog of {}", operator.id.package),
                    "no image of it is in view",
                    Gap::Unavailable,
                );
            }
            images.into_iter().enumerate().for_each(|ranked| by_image.entry(ranked).or_default().push(operator));
        }
        for ((_, image), subscribers) in by_image {
            let read = |place: &Location| catalog::read(place, &wanted(&subscribers), &registry, progress);
            if let Some(mut catalog) = supplies.pull(view, image, read) {
                catalog.subscribers = Some(subscribers.iter().map(|it| it.id.clone()).collect());
                supplies.catalogs.0.push(catalog);
            }
        }
        Ok(supplies)
    }

    /// Those of the hops whose catalog does not embed them.
    pub fn pull_bundles(
        &mut self,
        flags: &PlanningFlags,
        view: &View,
        itineraries: &BTreeMap<OperatorId, Itinerary>,
        progress: Progress,
    ) {
        let (registry, mut tried) = (Registry::new(&flags.registry, progress), BTreeSet::new());
        for release in itineraries.values().flat_map(|it| &it.hops).map(|hop| &hop.release) {
            if !release.bundle().is_complete && !release.image.is_empty() && tried.insert(Rc::as_ptr(release)) {
                self.pull(view, &release.image, |place| bundle::read(place, &registry))
                    .into_iter()
                    .for_each(|it| release.supply(it));
            }
        }
    }

    /// From the first of the cluster's mirrors that has it.
    fn pull<T, E: ToString>(
        &mut self,
        view: &View,
        image: &str,
        read: impl Fn(&Location) -> Result<T, E>,
    ) -> Option<T> {
        let mut first_fault = None;
        for place in mirrors::places_of(view, image) {
            match read(&Location::Image(place)) {
                Ok(found) => return Some(found),
                Err(fault) => drop(first_fault.get_or_insert(fault.to_string())),
            }
        }
        self.lacks(
            format!("the image {image}"),
            &first_fault.unwrap_or("the cluster forbids its source, and names no mirror".into()),
            Gap::Broken,
        );
        None
    }

    fn lacks(&mut self, what: String, why: &str, gap: Gap) {
        self.unchecked.push(Unchecked { what, why: why.to_owned(), gap });
    }
}

fn wanted(operators: &[&Operator]) -> Wanted {
    let mut wanted = Wanted::new();
    for operator in operators {
        let installed = operator.installed_version().and_then(version::parse);
        wanted
            .entry(operator.id.package.clone())
            .and_modify(|lowest| *lowest = installed.clone().min(lowest.take()))
            .or_insert(installed);
    }
    wanted
}
