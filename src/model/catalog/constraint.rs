//! The ranges of Masterminds/semver, in which a ClusterExtension names its versions.
//!
//! A bare `1.2` means `1.2.x`, and a pre-release fits only an alternative that names one.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use regex::{Captures, regex};
use semver::{BuildMetadata, Prerelease, Version};

#[derive(Debug)]
pub struct Constraint(Vec<Vec<Term>>);

#[derive(Debug)]
struct Term {
    span: (Bound<Version>, Bound<Version>),
    is_negated: bool,
    names_pre_release: bool,
}

impl Constraint {
    pub fn parse(text: &str) -> Option<Constraint> {
        let term = regex!(
            r"(!=|>=|=>|<=|=<|~>|[=><~^])?\s*v?([0-9]+|[xX*])(?:\.([0-9]+|[xX*]))?(?:\.([0-9]+|[xX*]))?(?:-([\w.-]+))?(?:\+[\w.-]+)?"
        );
        let alternative = |text: &str| {
            let text = regex!(r"(\S+)\s+-\s+(\S+)").replace_all(text, ">=$1 <=$2");
            let is_whole = !text.trim().is_empty() && term.replace_all(&text, "").trim_matches([' ', ',']).is_empty();
            term.captures_iter(&text).map(|it| Term::of(&it)).collect::<Option<Vec<_>>>().filter(|_| is_whole)
        };
        text.split("||").map(alternative).collect::<Option<_>>().map(Constraint)
    }

    pub fn holds(&self, version: &Version) -> bool {
        let version = Version { build: BuildMetadata::EMPTY, ..version.clone() };
        let may_fit = |terms: &&Vec<Term>| version.pre.is_empty() || terms.iter().any(|it| it.names_pre_release);
        self.0.iter().filter(may_fit).any(|terms| terms.iter().all(|it| it.span.contains(&version) != it.is_negated))
    }
}

impl Term {
    fn of(parts: &Captures) -> Option<Term> {
        let given: Vec<u64> = (2..=4).map_while(|index| parts.get(index)?.as_str().parse().ok()).collect();
        let number = |index: usize| given.get(index).copied().unwrap_or(0);
        let pre = Prerelease::new(parts.get(5).map_or("", |it| it.as_str())).ok()?;
        let first = Version { pre, ..Version::new(number(0), number(1), number(2)) };
        // The end of the versions that begin with as many of its numbers.
        let end = |fixed: usize| {
            let next = |major, minor, patch| {
                Excluded(Version { pre: Prerelease::new("0").unwrap_or_default(), ..Version::new(major, minor, patch) })
            };
            match fixed {
                0 => Unbounded,
                1 => next(number(0).saturating_add(1), 0, 0),
                2 => next(number(0), number(1).saturating_add(1), 0),
                _ => Included(first.clone()),
            }
        };
        let (sign, from) = (parts.get(1).map_or("", |it| it.as_str()), Included(first.clone()));
        let span = match sign {
            ">=" | "=>" => (from, Unbounded),
            "<" => (Unbounded, Excluded(first.clone())),
            ">" | "<=" | "=<" => (Unbounded, end(given.len())),
            "~" | "~>" => (from, end(given.len().min(2))),
            "^" => (from, end(given.iter().position(|it| *it > 0).map_or(given.len(), |index| index + 1))),
            _ => (from, end(given.len())),
        };
        Some(Term { span, is_negated: matches!(sign, ">" | "!="), names_pre_release: !first.pre.is_empty() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_what_masterminds_does() {
        let cases = [
            ("1.2.0", "1.2.1", Some(false)),
            ("1.2", "1.2.7", Some(true)),
            ("*", "3.0.0", Some(true)),
            ("*", "3.0.0-rc.1", Some(false)),
            (">=1.0.0-0, <2", "1.5.0-rc.1", Some(true)),
            (">1.2", "1.2.7", Some(false)),
            ("<=1.2", "1.2.7", Some(true)),
            ("~1.2.3", "1.3.0", Some(false)),
            ("~1", "1.9.0", Some(true)),
            ("^0.2.3", "0.3.0", Some(false)),
            ("^1.2.3", "1.9.0", Some(true)),
            ("1.0 - 1.4 || 2.x", "1.4.2", Some(true)),
            (">=1.0.0 !=1.2.0", "1.2.0", Some(false)),
            ("latest", "1.0.0", None),
        ];
        for (range, version, expected) in cases {
            assert_eq!(
                Constraint::parse(range).map(|it| it.holds(&version.parse().unwrap())),
                expected,
                "{range} {version}"
            );
        }
    }
}
