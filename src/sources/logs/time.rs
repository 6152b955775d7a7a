//! Reads the time of a log line.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use regex::bytes::Regex;

use crate::model::log::Log;

/// klog gives no year. Its lines are dated in this leap year until the objects have told the real one.
const UNKNOWN_YEAR: i16 = 4;

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let calendar = r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?";
    let epoch = r"1\.\d+e\+09|1\d{9}\b";
    let lead = r#"^\W{0,3}|\b(?:time|ts|timestamp)"?[=:] ?"?"#;
    let pattern = format!(r"(?-u)^\W{{0,3}}[IWEF](\d{{4}} \d\d:\d\d:\d\d)|(?:{lead})(?:({calendar})|({epoch}))");
    Regex::new(&pattern).expect("a valid regex")
});

/// The time at which a line was logged, to the second. One with no zone is taken as UTC, as containers' are.
pub fn of(line: &[u8]) -> Option<Timestamp> {
    let found = TIME.captures(line)?;
    let group = |index| str::from_utf8(found.get(index)?.as_bytes()).ok();
    let time = if let Some(klog) = group(1) {
        in_utc(DateTime::strptime("%Y %m%d %T", format!("{UNKNOWN_YEAR:04} {klog}")).ok()?)?
    } else if let Some(calendar) = group(2) {
        let calendar = calendar.replace('/', "-");
        calendar.parse().ok().or_else(|| in_utc(calendar.parse().ok()?))?
    } else {
        Timestamp::from_second(group(3)?.parse::<f64>().ok()? as i64).ok()?
    };
    Timestamp::from_second(time.as_second()).ok()
}

pub fn has_year(time: Timestamp) -> bool {
    TimeZone::UTC.to_datetime(time).year() != UNKNOWN_YEAR
}

/// Moves the times that came from klog lines to the year in which they are nearest to `around`.
pub fn settle_year(log: &mut Log, around: Timestamp) {
    let of_excerpts =
        log.excerpts.iter_mut().flat_map(|it| it.subject.iter_mut().map(|it| &mut it.since).chain([&mut it.last_seen]));
    let times = of_excerpts.chain([&mut log.last_time]);
    for time in times {
        *time = time.and_then(|time| if has_year(time) { Some(time) } else { nearest(time, around) });
    }
}

fn nearest(yearless: Timestamp, around: Timestamp) -> Option<Timestamp> {
    let (time, year) = (TimeZone::UTC.to_datetime(yearless), TimeZone::UTC.to_datetime(around).year());
    let in_year = |year| in_utc(Date::new(year, time.month(), time.day()).ok()?.to_datetime(time.time()));
    let is_past = |time: &Timestamp| time.duration_since(around.max(Timestamp::now())) < SignedDuration::from_hours(24);
    (year - 1..=year + 1).filter_map(in_year).filter(is_past).min_by_key(|time| time.duration_since(around).abs())
}

fn in_utc(time: DateTime) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(time).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_logger_s_time_is_read() {
        let lines = [
            "2022-02-22T22:58:07.680123456Z stderr F E0101 00:00:00.000000 1 a.go:1] late",
            "2022-02-22T23:58:07.680+0100\tERROR\tcontroller",
            "2022/02/22 22:58:07 failed",
            "[2022-02-22 22:58:07,680] ERROR",
            "1.6455706876e+09\tERROR",
            r#"time="2022-02-22T22:58:07Z" level=error"#,
            r#"{"level":"error","ts":1645570687.68,"msg":"expires 2030-01-01T00:00:00Z"}"#,
        ];
        for line in lines {
            assert_eq!(of(line.as_bytes()), "2022-02-22T22:58:07Z".parse().ok(), "{line}");
        }
        assert_eq!(of(b"the certificate expires 2030-01-01T00:00:00Z"), None);
    }

    #[test]
    fn a_klog_line_takes_the_nearest_year() {
        let mut log = Log { last_time: of(b"E1231 23:59:00.000001 1 a.go:1] late"), ..Log::default() };
        settle_year(&mut log, "2022-01-01T00:10:00Z".parse().unwrap());
        assert_eq!(log.last_time, "2021-12-31T23:59:00Z".parse().ok());
    }
}
