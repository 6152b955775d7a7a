//! A diagnosis with its routes: every hop forecast, and each one that would fail as a finding.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::journey::Journey;
use crate::diagnoses::FAMILIES;
use crate::engine::{self, Diagnosis, Options};
use crate::model::Snapshot;
use crate::model::catalog::{self, Deprecated, Itinerary};
use crate::model::coverage::{Gap, Unchecked};
use crate::model::operator::{Operator, in_namespace};
use crate::repair::Action;
use crate::report::{Deprecation, Finding, Hop, OperatorName, Outcome, Report, Route};
use crate::rules::Risk;
use crate::words;

pub fn diagnose(snapshot: &Snapshot, options: &Options) -> Diagnosis {
    let mut diagnosis = engine::diagnose(snapshot, FAMILIES, options);
    let Diagnosis { report, itineraries, unanswered, answered } = &mut diagnosis;
    if itineraries.is_empty() {
        if options.catalogs.were_named()
            && options.candidate.is_none()
            && options.catalogs.0.iter().all(|it| it.packages.is_empty())
        {
            let (what, why) = ("the routes".to_owned(), "no catalog has the package of an operator in view".to_owned());
            report.unchecked.push(Unchecked { what, why, gap: Gap::Unavailable });
        }
        return diagnosis;
    }
    let (operators, mut foreseen) = (snapshot.operators(), Vec::new());
    for (id, itinerary) in itineraries.iter() {
        let Some(operator) = in_namespace(&operators, &id.namespace).iter().find(|it| it.id == *id) else { continue };
        let mut journey = Journey::begin(snapshot, operator, itinerary, options);
        let mut hops: Vec<_> = itinerary.hops.iter().map(|hop| journey.take(hop)).collect();
        if let Some(first) = itinerary.hops.iter().position(|hop| !itinerary.traveller.may_take(&hop.release.version)) {
            let widen =
                format!("Change spec.source.catalog.version, which rules it out, to <={}", itinerary.end().version);
            hops[first].before.push(widen);
        }
        report.unchecked.extend(gaps(itinerary, &hops).chain(journey.unchecked));
        report.routes.get_or_insert_default().push(route(operator, itinerary, hops));
        report.muted.extend(journey.muted);
        foreseen.extend(journey.findings);
        unanswered.extend(journey.unanswered);
        answered.extend(journey.answered);
    }
    add(report, foreseen);
    diagnosis
}

fn route(operator: &Operator, Itinerary { traveller, obstacle, .. }: &Itinerary, hops: Vec<Hop>) -> Route {
    let deprecation = |notice: &catalog::Deprecation| {
        let what = match &notice.of {
            Deprecated::Package => format!("package {}", operator.id.package),
            Deprecated::Channel(name)
                if traveller.channels.contains(name) || hops.iter().any(|it| it.channel == *name) =>
            {
                format!("channel {name}")
            }
            Deprecated::Bundle(name) if traveller.installed.name == *name || hops.iter().any(|it| it.csv == *name) => {
                format!("bundle {name}")
            }
            _ => return None,
        };
        Some(Deprecation { what, message: notice.message.clone() })
    };
    Route {
        namespace: operator.id.namespace.clone(),
        operator: operator.id.package.clone(),
        installed: traveller.installed.name.clone(),
        version: traveller.installed.version.to_string(),
        channels: traveller.channels.clone(),
        reaches: obstacle.is_none(),
        deprecations: traveller.package.deprecations.iter().filter_map(deprecation).collect(),
        hops,
    }
}

fn gaps(itinerary: &Itinerary, hops: &[Hop]) -> impl Iterator<Item = Unchecked> {
    let package = &itinerary.traveller.package;
    let unchecked = hops.iter().filter(|hop| hop.forecast == Outcome::Unchecked).count();
    let gap = match package.is_sketch {
        true => Some((format!("the edges and manifests of {}", package.name), SKETCHY)),
        false => (unchecked > 0).then(|| (format!("{} of {}", words::count(unchecked, "hop"), package.name), UNPULLED)),
    };
    gap.map(|(what, why)| Unchecked { what, why: why.to_owned(), gap: Gap::Unavailable }).into_iter()
}

const SKETCHY: &str = "the package server lists only versions, so OLM may skip some or find no way into a channel; \
    --catalog or --pull shows the rest";
const UNPULLED: &str = "their manifests are not at hand, and later hops were judged without them; --pull gets them";

/// A failure that is there already is not foreseen again.
fn add(report: &mut Report, foreseen: Vec<Finding>) {
    let identity = |finding: &Finding| {
        (finding.rule.clone(), finding.namespace.clone(), finding.operator.clone(), finding.subject.clone())
    };
    let mut known: BTreeSet<_> = report.findings.iter().map(identity).collect();
    let present = report.findings.len();
    for finding in foreseen.into_iter().filter(|finding| known.insert(identity(finding))) {
        let place = |name: &OperatorName| report.operators.binary_search_by(|it| it.name.cmp(name)).ok();
        for place in finding.affected.iter().filter_map(place).collect::<Vec<_>>() {
            report.operators[place].severity = report.operators[place].severity.max(Some(finding.severity));
        }
        let before_upgrade = report.findings[..present].iter_mut().filter(|_| report.readiness.is_some());
        before_upgrade.for_each(|blocker| hold_back(blocker, &finding));
        report.findings.push(finding);
    }
    report.findings.sort_by_key(|finding| Reverse(finding.severity));
    report.unchecked.sort();
    report.unchecked.dedup();
}

/// A fix that starts an operator on its route must not send it into a hop that would fail.
fn hold_back(blocker: &mut Finding, hop: &Finding) {
    let moves_it = blocker.fix.steps.iter().any(|step| step.risk == Risk::Upgrade);
    if hop.is_problem()
        && blocker.is_problem()
        && moves_it
        && blocker.affected.iter().any(|it| hop.affected.contains(it))
    {
        let first = format!("First see to what lies on its way, which has a fix of its own: {}", hop.summary);
        blocker.fix.steps.insert(0, Action::by_hand(Risk::Safe, first));
    }
}
