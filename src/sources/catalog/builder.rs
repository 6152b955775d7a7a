//! Keeps of each entry what a route needs.

use std::collections::BTreeMap;
use std::io::Write;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use semver::Version;
use serde_json::Value;

use super::blob::{Blob, ChannelEntry, DeprecationEntry, Embedded, Identity, Property, Schema, Unparsed};
use crate::model::bundle::{Api, Dependency};
use crate::model::catalog::{Catalog, Channel, Deprecated, Deprecation, Entry, Package, Release, SkipRange};
use crate::model::objects::CsvSpec;
use crate::model::version::{self, Minor};
use crate::sources::fault::Fault;

/// The packages in use, each with its lowest installed version. No manifests are kept of what lies below that.
pub type Wanted = BTreeMap<String, Option<Version>>;

pub struct Builder<'w> {
    wanted: &'w Wanted,
    catalog: Catalog,
    packages: BTreeMap<String, Package>,
    has_entries: bool,
}

impl<'w> Builder<'w> {
    pub fn new(name: String, wanted: &'w Wanted) -> Self {
        Builder {
            wanted,
            catalog: Catalog { name, ..Catalog::default() },
            packages: BTreeMap::new(),
            has_entries: false,
        }
    }

    pub fn add(&mut self, blob: Blob<impl Unparsed>) {
        let Blob { schema, name, package, default_channel, image, entries, properties } = blob;
        let (name, properties) = (name.unwrap_or_default(), properties.unwrap_or_default());
        let package = if schema == Schema::Package { name.clone() } else { package.unwrap_or_default() };
        let version = (schema == Schema::Bundle).then(|| self.index(&package, &properties)).flatten();
        self.has_entries |= schema != Schema::Other;
        let Some(lowest) = self.wanted.get(&package).filter(|_| schema != Schema::Other) else { return };
        let package =
            self.packages.entry(package.clone()).or_insert_with(|| Package { name: package, ..Package::default() });
        match (schema, version) {
            (Schema::Package, _) => package.default_channel = default_channel.unwrap_or_default(),
            (Schema::Channel, _) => {
                let entries = entries.and_then(|it| it.read::<Vec<_>>()).unwrap_or_default();
                package.channels.insert(name, Channel::new(entries.into_iter().map(entry).collect()));
            }
            (Schema::Deprecations, _) => {
                package
                    .deprecations
                    .extend(entries.and_then(|it| it.read::<Vec<_>>()).into_iter().flatten().filter_map(deprecation));
            }
            (_, Some(version)) => {
                let is_ahead = lowest.as_ref().is_none_or(|lowest| version >= *lowest);
                let mut release = Release::new(&name, version);
                release.image = image.unwrap_or_default();
                for property in properties.iter().filter(|_| is_ahead) {
                    describe(&mut release, property);
                }
                package.releases.insert(name, Rc::new(release));
            }
            (_, None) => {}
        }
    }

    /// Notes what a bundle provides, since any package may be another's dependency.
    fn index(&mut self, package: &str, properties: &[Property<impl Unparsed>]) -> Option<Version> {
        let values = |kind| properties.iter().filter(move |it| it.kind == kind).map(|it| &it.value);
        self.catalog.apis.extend(values("olm.gvk").filter_map(Unparsed::read::<Api>));
        let Identity { version } = values("olm.package").next()?.read()?;
        let version = version.parse().ok().or_else(|| version::parse(&version))?;
        self.catalog.versions.entry(package.to_owned()).or_default().insert(version.clone());
        Some(version)
    }

    pub fn finish(self) -> Result<Catalog, Fault> {
        let packages = self.packages.into_iter().map(|(name, package)| (name, Rc::new(package))).collect();
        self.has_entries.then_some(Catalog { packages, ..self.catalog }).ok_or(Fault::NoCatalog)
    }
}

/// OLM takes no notice of a range that it cannot parse.
fn entry(ChannelEntry { name, replaces, skips, skip_range }: ChannelEntry) -> Entry {
    Entry { name, replaces, skips, skip_range: SkipRange::parse(&skip_range).unwrap_or_default() }
}

fn deprecation(DeprecationEntry { reference, message }: DeprecationEntry) -> Option<Deprecation> {
    let of = match reference.schema {
        Schema::Package => Deprecated::Package,
        Schema::Channel => Deprecated::Channel(reference.name),
        Schema::Bundle => Deprecated::Bundle(reference.name),
        Schema::Deprecations | Schema::Other => return None,
    };
    Some(Deprecation { of, message: message.trim().to_owned() })
}

fn describe(release: &mut Release, Property { kind, value }: &Property<impl Unparsed>) -> Option<()> {
    match kind.as_str() {
        "olm.bundle.object" => release.packed.push(value.read().and_then(pack).unwrap_or_default()),
        "olm.maxOpenShiftVersion" => release.max_openshift = Minor::parse(value.text().trim_matches('"')),
        "olm.csv.metadata" => {
            let CsvSpec { install_modes, min_kube_version, native_apis, .. } = value.read()?;
            release.outline.spec =
                CsvSpec { install_modes, min_kube_version, native_apis, ..release.outline.spec.clone() };
        }
        _ => release.dependencies.extend(Dependency::of_property(kind, value.read::<Value>()?)),
    }
    Some(())
}

fn pack(Embedded { data }: Embedded) -> Option<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&BASE64_STANDARD.decode(data).ok()?).ok()?;
    let mut packed = encoder.finish().ok()?;
    packed.shrink_to_fit();
    Some(packed)
}
