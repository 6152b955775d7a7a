//! A CSV that OLM has begun on, and cannot bring to Succeeded.

use super::status;
use crate::diagnoses::prelude::*;
use crate::diagnoses::workload::services::depend_on_service;
use crate::engine::from_olm_itself;

/// OLM says that webhooks or APIServices are "not installed" during every install of a CSV that has any.
fn while_settling<'a>(cx: &Context, seen: &Sighting) -> Assessment<'a> {
    let mut found = Assessment::default();
    if let Site::Csv(csv) = seen.site {
        let (phase, reason, _) = status::state(csv);
        let has_failed =
            (phase == CsvPhase::Failed && reason != "ComponentUnhealthy") || status::last_failure(csv).is_some();
        found.may_pass_if(cx.is_young_attempt(csv) && !has_failed);
    }
    found
}

pub fn webhook_install_failed<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    while_settling(cx, seen).likely()
}

pub fn api_service_unhealthy<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = while_settling(cx, seen);
    let Site::Csv(csv) = seen.site else { return found.likely() };
    let names = csv.spec.apiservicedefinitions.owned.iter().map(|api| format!("{}.{}", api.version, api.group));
    let mut services = names.filter_map(|name| cx.whole::<ApiService>("", &name));
    let Some((service, fault)) = services.find_map(|it| Some((it, it.status.conditions.if_false("Available")?))) else {
        return found.likely();
    };
    found.show(format!("{}, {}", service.reference(), fault.reason), &fault.message);
    if let Some(backend) = &service.spec.service {
        depend_on_service(cx, &mut found, backend);
    }
    found.confirmed()
}

/// Silence is the worst result: a CSV that has not succeeded gets a finding even when no rule knows why.
pub fn detect_unexplained<'a>(cx: &Context<'a>, known: &Problems<'a>) -> Vec<Problem<'a>> {
    let mut problems = Vec::new();
    for operator in cx.examined() {
        let Some(csv) = operator.csvs.iter().rfind(|csv| csv.is_unfinished()).filter(|csv| !csv.is_only_a_phase())
        else {
            continue;
        };
        let explains = |seen: &&Sighting| match seen.site {
            _ if seen.severity == Severity::Info => false,
            Site::Plan(_) => true,
            Site::Csv(_) | Site::Requirement(..) | Site::Pod => {
                seen.is_loose || seen.operator.is_some_and(|it| it.id == operator.id)
            }
            _ => seen.is_loose && csv.status.message.is_empty(),
        };
        if !known.bearing_on(operator).iter().any(explains) {
            let may_pass = csv.status.phase != CsvPhase::Failed && cx.is_young_attempt(csv);
            problems.extend(if may_pass { Vec::new() } else { from_olm_itself(cx, operator) });
            problems.push(in_its_own_words(cx, operator, csv, may_pass));
        }
    }
    problems
}

fn in_its_own_words<'a>(cx: &Context<'a>, operator: &'a Operator<'a>, csv: &'a Csv, may_pass: bool) -> Problem<'a> {
    let (status, mut found) = (&csv.status, Assessment::default());
    let phase = format!("{:?}", status.phase);
    let state = [&phase, &status.reason, &status.message].into_iter().filter(|part| !part.is_empty());
    found.show(csv.reference(), state.map(String::as_str).collect::<Vec<_>>().join(": "));
    if let Some(failure) = csv.attempt().iter().rfind(|it| it.phase == CsvPhase::Failed && it.message != status.message)
    {
        found.show(format!("{}, earlier {}", csv.reference(), failure.reason), &failure.message);
    }
    for unmet in status.requirement_status.iter().filter(|it| it.is_unmet() && status.reason == "RequirementsNotMet") {
        let source = format!("{}, requirement {} {}", csv.reference(), unmet.kind, unmet.name);
        found.show(source, format!("{}: {}", unmet.status, unmet.message));
    }
    found.may_pass_if(may_pass);
    let seen = Sighting::about(cx, rule::CSV_FAILED, operator, Site::Csv(csv));
    Problem::new(seen.with(Fact::Csv, csv.name()).with(Fact::Phase, phase).with(Fact::Reason, &status.reason), found)
}
