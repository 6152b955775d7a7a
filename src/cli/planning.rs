//! The flags that ask about an upgrade which has yet to happen.

use crate::model::catalog::{Goal, Platform};
use crate::model::version::{self, Minor};
use crate::report::Olm;
use crate::sources::registry::RegistryFlags;
use crate::sources::tree::Location;

#[derive(Debug, clap::Args)]
pub struct PlanningFlags {
    /// Would the upgrade to this bundle work?
    ///
    /// BUNDLE is a folder with manifests/, an archive of one, or docker://REFERENCE. The fix is what to do first.
    #[arg(long, value_name = "BUNDLE", conflicts_with_all = ["wait", "to_channel", "to_version", "platform", "list_rules", "explain"])]
    pub to: Option<Location>,

    /// With --to and no cluster: the bundle that is taken to be installed
    #[arg(long, value_name = "BUNDLE", requires = "to", hide_short_help = true)]
    #[arg(conflicts_with_all = ["files", "target", "namespace", "all_namespaces", "save", "operators", "pull"])]
    pub from: Option<Location>,

    /// With --from: whose rules to judge by, v0 (the default) or v1
    #[arg(long, value_name = "OLM", requires = "from", hide_short_help = true)]
    pub olm: Option<Olm>,

    /// Plan each operator's route through this catalog
    ///
    /// SOURCE is a file-based catalog: a folder, a file such as `opm render` writes, or docker://REFERENCE. It is
    /// repeatable, and a package is taken from the first that has it.
    #[arg(long = "catalog", value_name = "SOURCE")]
    pub catalogs: Vec<Location>,

    /// Pull the bundles on a route and, with no --catalog, the catalogs that the cluster names
    #[arg(long, hide_short_help = true)]
    pub pull: bool,

    /// Plan the route to the head of this channel
    #[arg(long, value_name = "NAME", conflicts_with = "wait", hide_short_help = true)]
    to_channel: Option<String>,

    /// Plan the route to this version; with --wait, wait until it runs
    #[arg(long, value_name = "VERSION", value_parser = operator_version, hide_short_help = true)]
    pub to_version: Option<semver::Version>,

    /// Which operators must move before the cluster goes to this release of OpenShift?
    #[arg(long, value_name = "RELEASE", value_parser = openshift, group = "platform", conflicts_with = "wait", hide_short_help = true)]
    to_openshift: Option<Platform>,

    /// The same for a release of Kubernetes
    #[arg(long, value_name = "RELEASE", value_parser = kubernetes, group = "platform", conflicts_with = "wait", hide_short_help = true)]
    to_kubernetes: Option<Platform>,

    #[command(flatten)]
    pub registry: RegistryFlags,
}

impl PlanningFlags {
    /// As words for a command line.
    pub fn to_repeat(&self) -> impl Iterator<Item = String> {
        let single = [
            ("to", self.to.as_ref().map(Location::to_string)),
            ("to-channel", self.to_channel.clone()),
            ("to-version", self.to_version.as_ref().map(semver::Version::to_string)),
            ("to-openshift", self.to_openshift.and_then(|it| it.openshift).map(|it| it.to_string())),
            ("to-kubernetes", self.to_kubernetes.map(|it| it.kubernetes.to_string())),
            ("registry-config", self.registry.registry_config.as_ref().map(|it| it.display().to_string())),
        ];
        let catalogs = self.catalogs.iter().map(|it| ("catalog", Some(it.to_string())));
        let authorities = self.registry.registry_ca.iter().map(|it| ("registry-ca", Some(it.display().to_string())));
        let flags = single
            .into_iter()
            .chain(catalogs)
            .chain(authorities)
            .filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        flags.chain(self.pull.then(|| "--pull".to_owned()))
    }

    /// While waiting, the version is only what to wait for.
    pub fn goal(&self, is_waiting: bool) -> Goal {
        let version = self.to_version.clone().filter(|_| !is_waiting);
        Goal { channel: self.to_channel.clone(), version, platform: self.to_openshift.or(self.to_kubernetes) }
    }
}

fn operator_version(text: &str) -> Result<semver::Version, &'static str> {
    version::parse(text).or_else(|| version::of_csv_name(text)).ok_or("expected a version such as 1.2.0")
}

fn openshift(text: &str) -> Result<Platform, &'static str> {
    let platform =
        |release: Minor| Some(Platform { openshift: Some(release), kubernetes: release.kubernetes_of_openshift()? });
    Minor::parse(text).and_then(platform).ok_or("expected a release such as 4.20")
}

fn kubernetes(text: &str) -> Result<Platform, &'static str> {
    let release = Minor::parse(text).filter(|release| release.0 == 1).ok_or("expected a release such as 1.34")?;
    Ok(Platform { openshift: None, kubernetes: release })
}
