//! An installer or a script that gave up waiting for one of OLM's objects.

use regex::{Regex, regex};

use super::stage::{Progress, Sign};
use crate::diagnoses::prelude::*;
use crate::model::log::Log;
use crate::report::Evidence;

/// How far apart the failure and the object may be in a line.
const REACH_BYTES: usize = 160;

pub fn gave_up<'a>(cx: &Context<'a>) -> Option<Sign<'a>> {
    // A whole dump in which every operator runs is newer than any timeout beside it.
    let have_all_settled = !cx.is_paste() && !cx.operators.is_empty() && cx.operators.iter().all(Operator::is_settled);
    cx.logs().iter().filter(|_| !have_all_settled).find_map(|log| {
        let line = last_failure(log)?;
        let mut progress = progress(log, &line);
        let csv = cx.in_view::<Csv>().find(|csv| progress.csv.as_deref() == Some(csv.name()));
        progress.phase = csv.map(|csv| csv.status.phase).or(progress.phase);
        if progress.phase == Some(CsvPhase::Succeeded) {
            return None;
        }
        let subscription = cx.in_view::<Subscription>().find(|it| progress.subscription.as_deref() == Some(it.name()));
        progress.namespace = progress.namespace.or(subscription.map(|it| it.namespace().to_owned()));
        let awaited = progress.csv.as_ref().or(progress.subscription.as_ref()).map_or("an operator", String::as_str);
        let (summary, evidence) = (format!("The wait for {awaited} failed"), vec![Evidence::once(&log.source, line)]);
        Some(Sign { summary, evidence, progress, operators: Vec::new() })
    })
}

/// The last line that gives up, or else the last two that do so together. In a controller's whole log such a line is
/// one of many that are retried, unless it is fatal.
fn last_failure(log: &Log) -> Option<String> {
    let is_final = |line: &String| !log.is_whole || !is_logged(line) || line.contains("fatal");
    let single = log.narrative.iter().rev().cloned();
    let is_wrapped = |pair: &&[String]| !pair.iter().any(String::is_empty) && (50..=120).contains(&pair[0].len());
    let wrapped = log.narrative.windows(2).rev().filter(is_wrapped).map(|pair| pair.join(" "));
    // Ansible names what a task waits for in one line, and gives up in the next.
    let ends_task = |pair: &&[String]| pair[1].starts_with("fatal:") && object().is_match(&pair[0]);
    let task = || log.narrative.windows(2).rfind(ends_task).map(|pair| pair.join(" "));
    single.chain(wrapped).filter(is_final).find(|line| gives_up(line)).or_else(task)
}

fn is_logged(line: &str) -> bool {
    regex!(r#"^(?:[IWE]\d{4} |\{|time=|\d\S+\s+(?:INFO|DEBUG|ERROR)\s.*\{")"#).is_match(line)
}

fn object() -> &'static Regex {
    regex!(
        r"(?ix) \b(?:subscriptions?|install\ ?plans?|csvs?|clusterserviceversions?|catalog\ ?sources?|crds?|customresourcedefinitions?)\b
        | \b(?:olm-operator|catalog-operator|packageserver|install\ olm)\b
        | \bwait\w*\ (?:for|until|on)\ .{0,60}operator | operator\S*\ .{0,40}(?:to\ be(?:come)?|not)\ (?:ready|installed|upgraded|available)"
    )
}

fn gives_up(line: &str) -> bool {
    let failure = regex!(
        r"(?ix) timed\ ?out | \btime-?out\b | deadline\ exceeded | time\ limit | ran\ out\ of | g[ai]v(?:e|ing)\ up
        | (?:max\w*|all|too\ many)\ (?:\w+\ ){0,3}(?:retries|attempts) | (?:retries|attempts)\ (?:exceeded|exhausted)
        | error\ (?:while\ )?waiting | \bfail(?:ed|ure)?\ (?:to\ (?:reach|become|install|upgrade|deploy|run|wait)|(?:while\ )?waiting)
        | (?:did\ not|didn't|never|(?:has|have)\ not)\ (?:\w+\ )?(?:reach|bec[ao]me|succeed|appear|complete|install|get\ ready)
        | \b(?:not|cannot|can't|unable\ to|failed\ to)\b.{0,60}\b(?:after|within)\ \d+\ ?(?:s|m|sec|min|attempts|retries|tries) | is\ not\ available\ for\ the
        | \bstuck\b | is\ not\ in\ (?:the\ )?expected"
    );
    // A setting, a network's timeout, or another sort of subscription or CSV.
    let harmless = regex!(
        r"(?ix) -timeout | timeout\W{0,3}[=:]\W{0,2}\d | timeout\ (?:of\ |is\ )?\d+\w*\)?\.*$ | \(timeout | with\ (?:a\ )?timeout | \btimeout\ \d+\w?\ (?:oc|kubectl|bash)
        | i/o\ timeout | client\.timeout | handshake\ timeout | /subscriptions/ | \.csv\b | subscription-manager"
    );
    let line = &harmless.replace_all(line, " ");
    let is_near = |one: &regex::Match, other: regex::Match| one.start().abs_diff(other.start()) <= REACH_BYTES;
    let goes_on = regex!(r"(?i)retrying|retries left|will retry").is_match(line);
    let has_failed = |object: regex::Match| {
        (ends_in_failure(&line[object.end()..]) && !is_logged(line))
            || failure.find_iter(line).any(|failure| is_near(&failure, object))
    };
    !goes_on && object().find_iter(line).any(has_failed)
}

/// A bare verdict on what was just named. "Failed to", as controllers log it, is one attempt of many.
fn ends_in_failure(rest: &str) -> bool {
    regex!(r"(?i)^(?:\s+[a-z][\w.-]*){0,3}[\s\[]+failed\s*(?:$|[\](!.])").is_match(rest)
}

fn progress(log: &Log, failure: &str) -> Progress {
    let lines = || std::iter::once(failure).chain(log.narrative.iter().rev().map(String::as_str));
    let name = |wording: &Regex| {
        lines().find_map(|line| Some(wording.captures(line)?.iter().skip(1).flatten().next()?.as_str().to_owned()))
    };
    let phase = name(regex!(r"(?i)phase\W{1,3}(Pending|InstallReady|Installing|Succeeded|Failed)\b"));
    Progress {
        namespace: name(regex!(r#""([a-z0-9-]+)/[a-z0-9-]+\.v?\d|(?:--namespace[= ]| -n |in (?:the )?namespace:? )["']?([a-z0-9][a-z0-9-]*)"#))
            .or(log.namespace.clone()),
        subscription: name(regex!(
            r#"["']([a-z0-9][a-z0-9.-]*)["'] [Ss]ubscription|[Ss]ubscription(?:s?\.operators\.coreos\.com/|/|(?: status for|:)? ["'])([a-z0-9][a-z0-9.-]*)|[Ss]ubscription:? ([a-z0-9]+-[a-z0-9.-]*[a-z0-9])"#
        )),
        plan: name(regex!(r"\b(install-[b-df-hj-np-tv-z2-9]{5})\b")),
        csv: name(regex!(r#"(?:^|[\s"'/=(])([a-z][a-z0-9-]*\.v?\d+\.\d+\.\d+(?:[\w.+-]*\w)?)|(?:CSV|ClusterServiceVersion) ["']([a-z][a-z0-9.-]*)["']"#)),
        phase: phase.and_then(|phase| serde_json::from_value(phase.into()).ok()),
        pod: None,
    }
}
