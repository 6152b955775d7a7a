//! Durations, as flags, annotations and the ages in `oc`'s tables write them.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};
use regex::regex;

/// Such as `90s`, `1h30m` or `3d4h`. A bare number is seconds, as it is to kubectl.
pub fn parse(text: &str) -> Option<Duration> {
    let with_units =
        || text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok();
    text.parse().ok().map(Duration::from_secs).or_else(with_units)
}

/// For the value of a flag.
pub fn parse_flag(text: &str) -> Result<Duration, &'static str> {
    parse(text).ok_or("expected a time such as 90s, 10m or 1h30m")
}

/// Whether OLM would accept it. Go knows no days, no spaces, and no bare number but 0.
pub fn is_go_notation(text: &str) -> bool {
    regex!(r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)$").is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_kubectl_writes_them() {
        for (text, millis) in
            [("90s", 90_000), ("1h30m", 5_400_000), ("45", 45_000), ("1.5s", 1_500), ("1d2h", 93_600_000)]
        {
            assert_eq!(parse(text), Some(Duration::from_millis(millis)), "{text}");
        }
        assert_eq!(["", "soon", "-5s", "<unknown>", "99999999999999999999h"].map(parse), [None; 5]);
        assert_eq!(["10m", "0", "10", "1d", "1h 5m"].map(is_go_notation), [true, true, false, false, false]);
    }
}
