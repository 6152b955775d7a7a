//! Tells an error that has stopped from one that is slow to come back. Controllers log errors all day.

use jiff::{SignedDuration, Timestamp};

use super::context::{Context, GRACE};
use crate::model::Origin;
use crate::model::log::{Excerpt, Log};
use crate::model::objects::Event;

/// A gather takes this long at most, so a log in it may be that much older than its newest object.
const GATHERING_TIME: SignedDuration = SignedDuration::from_mins(30);

/// A controller's first retry comes within milliseconds, so a lone error that its log outlives by this much has passed.
pub const FIRST_RETRY: SignedDuration = SignedDuration::from_mins(1);

/// Five minutes, and three times the longest gap between repeats.
fn patience(gap_seconds: u64) -> SignedDuration {
    GRACE.max(SignedDuration::from_secs(gap_seconds.saturating_mul(3).try_into().unwrap_or(i64::MAX)))
}

fn has_passed(limit: SignedDuration, from: Option<Timestamp>, to: Option<Timestamp>) -> bool {
    from.zip(to).is_some_and(|(from, to)| to.duration_since(from) > limit)
}

pub fn has_stopped(cx: &Context, log: &Log, excerpt: &Excerpt) -> bool {
    let patience = patience(excerpt.longest_gap_seconds);
    let by_its_own_clock = has_passed(patience, excerpt.last_seen, log.last_time);
    match &log.container {
        _ if excerpt.subject.as_ref().is_some_and(|subject| subject.is_lasting) => false,
        None if excerpt.count == 1 && log.is_whole => has_passed(FIRST_RETRY, excerpt.last_seen, log.last_time),
        None => log.is_whole && by_its_own_clock,
        Some(run) if run.previous || cx.origin() == Origin::Live => cx.is_older(excerpt.last_seen, patience),
        Some(_) => by_its_own_clock || cx.is_older(excerpt.last_seen, patience.max(GATHERING_TIME)),
    }
}

/// Whether OLM had only just begun to say this of an object when the log ended.
pub fn has_just_begun(log: &Log, excerpt: &Excerpt) -> bool {
    excerpt.subject.as_ref().is_some_and(|it| it.since.is_some() && !has_passed(GRACE, it.since, log.last_time))
}

/// An event tells only its first and last time, so its mean gap must do.
pub fn event_has_stopped(cx: &Context, event: &Event) -> bool {
    let span = event.metadata.creation_timestamp.zip(event.time()).map(|(first, last)| last.duration_since(first));
    let gap =
        span.map_or(0, |span| span.as_secs().unsigned_abs() / event.count.unsigned_abs().saturating_sub(1).max(1));
    has_passed(patience(gap), event.time(), cx.now())
}
