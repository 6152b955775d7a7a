//! The catalogs in view: the packages in use whole, and of the others only what they provide.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use semver::Version;

use super::package::Package;
use super::range::SkipRange;
use crate::model::bundle::{Api, Dependency};
use crate::model::operator::OperatorId;

#[derive(Debug, Default)]
pub struct Catalogs(pub Vec<Catalog>);

#[derive(Debug, Default)]
pub struct Catalog {
    /// Where it was read from.
    pub name: String,
    /// If the cluster named it, the operators that subscribe to it. One that the user named is for all.
    pub subscribers: Option<BTreeSet<OperatorId>>,
    pub packages: BTreeMap<String, Rc<Package>>,
    /// Of every package.
    pub versions: BTreeMap<String, BTreeSet<Version>>,
    pub apis: BTreeSet<Api>,
}

impl Catalogs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From the first catalog that has it.
    pub fn package(&self, operator: &OperatorId) -> Option<&Rc<Package>> {
        let mut own =
            self.0.iter().filter(|catalog| catalog.subscribers.as_ref().is_none_or(|all| all.contains(operator)));
        own.find_map(|catalog| catalog.packages.get(&operator.package))
    }

    /// Whether the user named them, as opposed to the cluster.
    pub fn were_named(&self) -> bool {
        self.0.iter().any(|catalog| catalog.subscribers.is_none())
    }

    pub fn provide(&self, dependency: &Dependency) -> bool {
        self.0.iter().any(|catalog| match dependency {
            Dependency::Api(api) => catalog.apis.contains(api),
            Dependency::Package { name, range } => {
                let range = SkipRange::parse(range).unwrap_or_default();
                catalog.versions.get(name).into_iter().flatten().any(|version| range.holds(version))
            }
            Dependency::Other(_) => false,
        })
    }
}
