//! Version numbers, as far as a diagnosis compares them.

use std::fmt;

use regex::regex;
use semver::{BuildMetadata, Prerelease, Version};

/// A major and minor version, compared as numbers: 4.9 is less than 4.10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Minor(pub u64, pub u64);

impl Minor {
    pub fn parse(text: &str) -> Option<Minor> {
        let version = parse(text)?;
        Some(Minor(version.major, version.minor))
    }

    pub fn next(self) -> Minor {
        Minor(self.0, self.1.saturating_add(1))
    }

    /// OpenShift 5.0 is the same release as 4.23, so both count on the 4.x scale.
    pub fn on_openshift_4_scale(self) -> Minor {
        if self.0 == 5 { Minor(4, self.1.saturating_add(23)) } else { self }
    }

    /// OpenShift 4.N runs Kubernetes 1.(N+13).
    pub fn kubernetes_of_openshift(self) -> Option<Minor> {
        let Minor(major, minor) = self.on_openshift_4_scale();
        (major == 4).then_some(Minor(1, minor.saturating_add(13)))
    }

    pub fn openshift_of_kubernetes(self) -> Minor {
        Minor(4, self.1.saturating_sub(13))
    }
}

impl fmt::Display for Minor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}

/// A version that orders as OLM orders it: by its pre-release part too, but not by its build. The `v` and the patch
/// number may be left out.
pub fn parse(text: &str) -> Option<Version> {
    let parts = regex!(r"^v?([0-9]+)\.([0-9]+)(?:\.([0-9]+))?(?:-([^+]*))?(?:[+.].*)?$").captures(text.trim())?;
    let number = |index| parts.get(index).map_or(Some(0), |digits| digits.as_str().parse().ok());
    let pre = parts.get(4).and_then(|it| Prerelease::new(it.as_str()).ok()).unwrap_or_default();
    Some(Version { major: number(1)?, minor: number(2)?, patch: number(3)?, pre, build: BuildMetadata::EMPTY })
}

/// Whether a cluster is older than a CSV's `minKubeVersion`. OLM overlooks a vendor's suffix, as in `v1.29.5-gke.1`.
pub fn is_below_minimum(server: &str, minimum: &str) -> Option<bool> {
    Some(Version { pre: Prerelease::EMPTY, ..parse(server)? } < parse(minimum)?)
}

/// The version in a CSV's name.
pub fn of_csv_name(name: &str) -> Option<Version> {
    parse(split_csv_name(name).1?)
}

/// The package in a CSV's name. It is a guess, for when no Subscription or property tells.
pub fn package_of_csv_name(name: &str) -> &str {
    split_csv_name(name).0
}

/// Splits a CSV's name into package and version: `ledger.v1.2.0` gives `ledger` and `1.2.0`.
pub fn split_csv_name(name: &str) -> (&str, Option<&str>) {
    let version_after = |(index, _): (usize, &str)| {
        let version = name[index + 1..].trim_start_matches('v');
        parse(version).map(|_| (&name[..index], Some(version)))
    };
    name.match_indices(['.', '-']).find_map(version_after).unwrap_or((name, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minors_compare_as_numbers() {
        assert!(Minor::parse("4.9") < Minor::parse("4.10.3"));
        assert_eq!(Minor::parse("v1.29.5+4a9f"), Some(Minor(1, 29)));
        assert_eq!(Minor(5, 0).kubernetes_of_openshift(), Some(Minor(1, 36)));
        assert_eq!(Minor::parse("latest"), None);
    }

    #[test]
    fn a_pre_release_counts_and_a_build_does_not() {
        let ordered = ["4.16.0-202407111006", "4.16.0-202409111108", "v4.16.0", "4.16.1"].map(|it| parse(it).unwrap());
        assert!(ordered.is_sorted_by(|older, newer| older < newer));
        assert_eq!(parse("1.2.0+1"), parse("1.2+2"));
        let below = |server| is_below_minimum(server, "1.29.5");
        assert_eq!(["v1.29.4", "v1.29.5-gke.1", "unknown"].map(below), [Some(true), Some(false), None]);
    }

    #[test]
    fn csv_names_split_at_their_version() {
        assert_eq!(split_csv_name("ledger.v1.2.0"), ("ledger", Some("1.2.0")));
        assert_eq!(split_csv_name("k8s-2-op.4.9.0-2021"), ("k8s-2-op", Some("4.9.0-2021")));
        assert_eq!(split_csv_name("packageserver"), ("packageserver", None));
    }
}
