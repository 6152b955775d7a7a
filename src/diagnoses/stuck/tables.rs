//! Objects that show a state and no reason: rows of tables, and a CSV's copy.

use super::stage::{Progress, Sign};
use crate::diagnoses::prelude::*;
use crate::engine::GRACE;
use crate::report::Evidence;

/// A CSV's row has no age, so it gets no grace.
pub fn csvs<'a>(cx: &Context<'a>, is_explained: impl Fn(&Operator) -> bool) -> Option<Sign<'a>> {
    let stuck = |operator: &'a Operator<'a>| {
        let csv = operator.csvs.iter().rfind(|csv| csv.is_unfinished()).filter(|csv| csv.is_only_a_phase())?;
        (!is_explained(operator)).then_some((operator, *csv))
    };
    let (operators, csvs): (Vec<_>, Vec<_>) = cx.chosen().filter_map(stuck).unzip();
    let first = csvs.first()?;
    let more =
        Some(csvs.len() - 1).filter(|more| *more > 0).map(|more| format!(" (and {more} more have not succeeded)"));
    Some(Sign {
        summary: format!("The {} is {:?}{}", first.reference(), first.status.phase, more.unwrap_or_default()),
        evidence: csvs.iter().map(|csv| Evidence::once(csv.reference(), format!("{:?}", csv.status.phase))).collect(),
        progress: Progress {
            plan: operators[0].plan.and_then(|plan| known(plan.name())),
            ..of_csv(first, first.namespace())
        },
        operators,
    })
}

/// A copy repeats its original's phase, but not the reason.
pub fn copies<'a>(cx: &Context<'a>) -> Option<Sign<'a>> {
    let failing = cx.in_view::<Csv>().filter(|csv| csv.is_unfinished() && cx.covers_namespace(csv.namespace()));
    let is_alone = |(csv, home): &(&Csv, &str)| cx.get::<Csv>(home, csv.name()).is_none();
    let (copy, home) = failing.filter_map(|csv| Some((csv, csv.copied_from()?))).find(is_alone)?;
    let original = if home.is_empty() { "an original elsewhere".to_owned() } else { format!("the original in {home}") };
    Some(Sign {
        summary: format!("The {} is {:?}, as is {original}", copy.reference(), copy.status.phase),
        evidence: vec![Evidence::once(copy.reference(), format!("is only a copy of {original}"))],
        progress: of_csv(copy, home),
        operators: Vec::new(),
    })
}

pub fn pods<'a>(cx: &Context<'a>) -> Option<Sign<'a>> {
    let is_late = |pod: &&Pod| {
        let is_old = pod.metadata.age_seconds.is_some_and(|age| age > GRACE.as_secs().unsigned_abs());
        is_old && pod.status.phase == "Pending" && cx.is_meant(pod) && cx.covers_namespace(pod.namespace())
    };
    let pods: Vec<_> = cx.in_view::<Pod>().filter(is_late).collect();
    let first = pods.first()?;
    Some(Sign {
        summary: format!("{} did not start", words::count(pods.len(), "pod")),
        evidence: pods.iter().map(|pod| Evidence::once(pod.reference(), "has not started in five minutes")).collect(),
        progress: Progress { namespace: known(first.namespace()), pod: known(first.name()), ..Progress::default() },
        operators: Vec::new(),
    })
}

fn of_csv(csv: &Csv, namespace: &str) -> Progress {
    Progress {
        namespace: known(namespace),
        csv: known(csv.name()),
        phase: Some(csv.status.phase),
        ..Progress::default()
    }
}

fn known(name: &str) -> Option<String> {
    (!name.is_empty()).then(|| name.to_owned())
}
