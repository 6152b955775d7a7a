//! One bundle, as a catalog describes it.

use std::cell::OnceCell;
use std::io::Read;
use std::rc::Rc;

use flate2::read::DeflateDecoder;
use semver::Version;

use crate::model::bundle::{Bundle, Dependency};
use crate::model::document;
use crate::model::objects::{Csv, Resource};
use crate::model::version::Minor;

#[derive(Debug)]
pub struct Release {
    /// Its CSV's.
    pub name: String,
    pub version: Version,
    pub image: String,
    pub max_openshift: Option<Minor>,
    pub dependencies: Vec<Dependency>,
    /// As much of its CSV as a catalog tells that embeds no manifests.
    pub outline: Csv,
    /// The embedded manifests, each deflated: a package can have hundreds of megabytes of them.
    pub packed: Vec<Vec<u8>>,
    bundle: OnceCell<Rc<Bundle>>,
    pulled: OnceCell<Rc<Bundle>>,
}

impl Release {
    pub fn new(name: &str, version: Version) -> Release {
        let mut outline = Csv::default();
        (outline.metadata.name, outline.spec.version) = (name.to_owned(), version.to_string());
        let (image, max_openshift, dependencies, packed, bundle, pulled) = <_>::default();
        Release { name: name.to_owned(), version, image, max_openshift, dependencies, outline, packed, bundle, pulled }
    }

    /// Its manifests or, if they are not all at hand, a bundle that is not complete.
    pub fn bundle(&self) -> &Rc<Bundle> {
        self.pulled.get().unwrap_or_else(|| self.bundle.get_or_init(|| Rc::new(self.unpack())))
    }

    /// Takes the bundle from its image. The catalog has the last word on its dependencies.
    pub fn supply(&self, mut pulled: Bundle) {
        pulled.declared_dependencies.clone_from(&self.dependencies);
        self.pulled.get_or_init(|| Rc::new(pulled));
    }

    fn unpack(&self) -> Bundle {
        let mut bundle = Bundle::default();
        let mut add = |packed: &Vec<u8>| {
            let mut text = String::new();
            DeflateDecoder::new(&packed[..]).read_to_string(&mut text).ok()?;
            bundle.add(document::parse(&text).ok()?)
        };
        let unreadable = self.packed.iter().filter(|packed| add(packed).is_none()).count();
        // Some catalogs embed only the CSV.
        let ships_its_crds =
            |csv: &Csv| csv.spec.customresourcedefinitions.owned.iter().all(|it| bundle.crd(&it.name).is_some());
        bundle.is_complete =
            unreadable == 0 && bundle.csv().is_some_and(|csv| csv.name() == self.name && ships_its_crds(csv));
        if bundle.csv().is_none() {
            bundle.objects_mut().replace(self.outline.clone());
        }
        bundle.declared_dependencies.clone_from(&self.dependencies);
        bundle
    }
}
