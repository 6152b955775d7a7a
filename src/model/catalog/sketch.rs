//! A package as far as the package server tells it: each channel's versions in order, and the `skipRange` of its head.

use std::rc::Rc;

use super::package::{Channel, Entry, Package};
use super::range::SkipRange;
use super::release::Release;
use crate::model::objects::{self, Csv, Metadata, PackageManifest};
use crate::model::version::{self, Minor};

impl Package {
    /// Each version is taken to replace the one below it.
    pub fn sketch(manifest: &PackageManifest) -> Package {
        let (name, default_channel) = (manifest.status.package_name.clone(), manifest.status.default_channel.clone());
        let mut package = Package { name, default_channel, is_sketch: true, ..Package::default() };
        for channel in &manifest.status.channels {
            let mut below: Vec<_> =
                channel.entries.iter().filter(|it| it.name != channel.current_csv).filter_map(listed).collect();
            below.sort_by(|one, other| other.version.cmp(&one.version));
            let releases: Vec<_> = head(channel).into_iter().chain(below).collect();
            let replaced = releases.iter().skip(1).map(|it| it.name.clone()).chain([String::new()]);
            let entry = |(release, replaces): (&Release, String)| {
                let skip_range = release.outline.metadata.annotation("olm.skipRange").and_then(SkipRange::parse);
                Entry {
                    name: release.name.clone(),
                    replaces,
                    skips: Vec::new(),
                    skip_range: skip_range.unwrap_or_default(),
                }
            };
            package
                .channels
                .insert(channel.name.clone(), Channel::new(releases.iter().zip(replaced).map(entry).collect()));
            for release in releases {
                // More is known of it where it is a head.
                if release.name == channel.current_csv || !package.releases.contains_key(&release.name) {
                    package.releases.insert(release.name.clone(), Rc::new(release));
                }
            }
        }
        package
    }
}

fn listed(entry: &objects::ChannelEntry) -> Option<Release> {
    Some(Release::new(&entry.name, version::parse(&entry.version).or_else(|| version::of_csv_name(&entry.name))?))
}

fn head(channel: &objects::Channel) -> Option<Release> {
    let described = &channel.head;
    let mut release =
        listed(&objects::ChannelEntry { name: channel.current_csv.clone(), version: described.version.clone() })?;
    let Csv { metadata, spec, .. } = &mut release.outline;
    let annotations =
        [("olm.skipRange", &described.annotations.skip_range), ("olm.properties", &described.annotations.properties)];
    *metadata = Metadata {
        annotations: annotations.map(|(key, value)| (key.to_owned(), value.clone())).into(),
        ..metadata.clone()
    };
    (spec.install_modes, spec.min_kube_version) = (described.install_modes.clone(), described.min_kube_version.clone());
    release.max_openshift = release.outline.max_openshift_version().and_then(Minor::parse);
    Some(release)
}
