//! Version numbers, as far as a diagnosis compares them.

use std::fmt;

/// A major and minor version, compared as numbers: 4.9 is less than 4.10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Minor(pub u32, pub u32);

impl Minor {
    pub fn parse(text: &str) -> Option<Minor> {
        match numbers(text)[..] {
            [major, minor, ..] => Some(Minor(major, minor)),
            _ => None,
        }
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

/// The leading numbers of a version, which order as versions do: `v1.29.5+4a9f` gives 1, 29, 5.
pub fn numbers(text: &str) -> Vec<u32> {
    let release = text.trim().trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    release.split('.').map_while(|part| part.parse().ok()).collect()
}

/// Splits a CSV's name into package and version: `ledger.v1.2.0` gives `ledger` and `1.2.0`.
pub fn split_csv_name(name: &str) -> (&str, Option<&str>) {
    let version_after = |(index, _): (usize, &str)| {
        let version = name[index + 1..].trim_start_matches('v');
        (numbers(version).len() >= 2).then_some((&name[..index], Some(version)))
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
    fn csv_names_split_at_their_version() {
        assert_eq!(split_csv_name("ledger.v1.2.0"), ("ledger", Some("1.2.0")));
        assert_eq!(split_csv_name("k8s-2-op.4.9.0-2021"), ("k8s-2-op", Some("4.9.0-2021")));
        assert_eq!(split_csv_name("packageserver"), ("packageserver", None));
    }
}
