//! The ranges of blang/semver, which both OLMs use for `skipRange`, and OLM v0 for dependencies.
//!
//! Unlike in Cargo, a bare version means only itself, and a pre-release is compared like any other version.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use regex::regex;
use semver::{BuildMetadata, Version};

/// Alternatives, in each of which all bounds must hold.
#[derive(Clone, Debug, Default)]
pub struct SkipRange(Vec<Vec<Bound>>);

/// How a version may compare with another.
#[derive(Clone, Debug)]
struct Bound(&'static [Ordering], Version);

impl SkipRange {
    /// `None` for what OLM cannot parse either.
    pub fn parse(text: &str) -> Option<SkipRange> {
        let alternative = |text: &str| {
            let joined = regex!("([<>=]) +").replace_all(text, "$1");
            let bounds = joined.split_whitespace().map(bounds).collect::<Option<Vec<_>>>()?.concat();
            (!bounds.is_empty()).then_some(bounds)
        };
        text.split("||").map(alternative).collect::<Option<_>>().map(SkipRange)
    }

    pub fn holds(&self, version: &Version) -> bool {
        let meets = |Bound(allowed, limit): &Bound| allowed.contains(&version.cmp_precedence(limit));
        self.0.iter().any(|bounds| bounds.iter().all(meets))
    }
}

fn bounds(text: &str) -> Option<Vec<Bound>> {
    let (sign, number) = text.split_at(text.find(|it: char| it.is_ascii_digit())?);
    let allowed: &[Ordering] = match sign {
        "" | "=" | "==" => &[Equal],
        ">" => &[Greater],
        ">=" => &[Greater, Equal],
        "<" => &[Less],
        "<=" => &[Less, Equal],
        "!" | "!=" => &[Less, Greater],
        _ => return None,
    };
    let Some(wild) = regex!(r"^([0-9]+)(?:\.([0-9]+))?(?:\.x)+(-.*)?$").captures(number) else {
        return Some(vec![Bound(allowed, Version { build: BuildMetadata::EMPTY, ..number.parse().ok()? })]);
    };
    let (major, minor) =
        (wild[1].parse::<u64>().ok()?, wild.get(2).map(|it| it.as_str().parse::<u64>()).transpose().ok()?);
    let first = format!("{major}.{}.0{}", minor.unwrap_or(0), wild.get(3).map_or("", |it| it.as_str()))
        .parse::<Version>()
        .ok()?;
    let beyond = match minor {
        Some(minor) => Version::new(major, minor.checked_add(1)?, 0),
        None => Version::new(major.checked_add(1)?, 0, 0),
    };
    let (from, below) = (|it| Bound(&[Greater, Equal], it), |it| Bound(&[Less], it));
    Some(match sign {
        ">=" => vec![from(first)],
        ">" => vec![from(beyond)],
        "<" => vec![below(first)],
        "<=" => vec![below(beyond)],
        // The library joins these two with "and", so that nothing fits.
        "!" | "!=" => vec![below(first), from(beyond)],
        _ => vec![from(first), below(beyond)],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_what_blangs_does() {
        let cases = [
            (">=4.8.0-0 <4.9.0", "4.8.0-202107", Some(true)),
            (">=4.8.0 <4.9.0", "4.8.0-202107", Some(false)),
            (">= 1.0.0 < 2.0.0", "2.0.0-rc.1", Some(true)),
            ("1.2.0", "1.3.0", Some(false)),
            ("1.2.0+a", "1.2.0+b", Some(true)),
            ("<1.0.0 || >2.0.0 !2.1.0", "2.1.0", Some(false)),
            ("<1.0.0 || >2.0.0 !2.1.0", "2.2.0", Some(true)),
            ("<=1.2.x", "1.2.9", Some(true)),
            (">1.x", "1.9.0", Some(false)),
            ("1.2.x", "1.3.0", Some(false)),
            ("^1.2.0", "1.2.0", None),
            (">=1.2", "1.2.0", None),
            (">=v1.2.0", "1.2.0", None),
            ("", "1.2.0", None),
        ];
        for (range, version, expected) in cases {
            assert_eq!(
                SkipRange::parse(range).map(|it| it.holds(&version.parse().unwrap())),
                expected,
                "{range} {version}"
            );
        }
    }
}
