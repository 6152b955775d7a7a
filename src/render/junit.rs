//! Writes a report as JUnit XML, for a CI system to show: a test case for each finding, and one for each operator
//! that has none.

use anstream::adapter::strip_str;

use super::audience::Audience;
use super::{finding, operators, text};
use crate::report::{OperatorState, Outcome, Report};
use crate::rules::Severity;

const WIDTH: usize = 100;

/// A finding of `fails_at` or worse is a failure.
pub fn write(report: &Report, fails_at: Option<Severity>, audience: &Audience) -> String {
    let case = |class: &str, name: &str, body: &str| {
        format!("    <testcase classname=\"{}\" name=\"{}\">{body}</testcase>\n", escape(class), escape(name))
    };
    let (mut cases, mut failures) = (Vec::new(), 0);
    for finding in &report.findings {
        let whole = escape(
            &strip_str(&text::write(
                &[finding::section(finding, None, &[], &Audience { wants_details: true, ..*audience })],
                WIDTH,
            ))
            .to_string(),
        );
        let is_failure = fails_at.is_some_and(|least| finding.severity >= least);
        failures += usize::from(is_failure);
        let body = match is_failure {
            true => format!(
                "<failure type=\"{}\" message=\"{}\">{whole}</failure>",
                finding.severity,
                escape(&finding.summary)
            ),
            false => format!("<system-out>{whole}</system-out>"),
        };
        cases.push(case(
            finding.operator.as_deref().unwrap_or("cluster"),
            &format!("{}: {}", finding.rule, finding.summary),
            &body,
        ));
    }
    let has_finding =
        |package: &str| report.findings.iter().any(|finding| finding.operator.as_deref() == Some(package));
    let clear = report.forecasts.iter().filter(|it| it.outcome == Outcome::Clear && !has_finding(&it.operator));
    cases.extend(clear.map(|it| case(&it.operator, &format!("OLM will accept {}", it.to), "")));
    let (well, in_doubt): (Vec<_>, Vec<_>) = (report.operators.iter())
        .filter(|it| it.severity.is_none() && report.forecasts.is_empty())
        .partition(|it| it.caveat.is_none());
    let no_failure = |it: &OperatorState| format!("no failure in {}", it.name.namespace);
    cases.extend(well.iter().map(|it| case(&it.name.package, &no_failure(it), "")));
    let judged = cases.len();
    let skipped =
        |class: &str, name: &str, why: &str| case(class, name, &format!("<skipped message=\"{}\"/>", escape(why)));
    cases.extend(in_doubt.iter().map(|it| skipped(&it.name.package, &no_failure(it), operators::verdict(it, false).1)));
    cases.extend(report.muted.iter().map(|it| skipped("muted", &format!("{}: {}", it.rule, it.summary), "muted")));
    cases.extend(report.unchecked.iter().map(|it| skipped("unchecked", &it.what, &it.why)));
    let counts =
        format!("tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{}\"", cases.len(), cases.len() - judged);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"upgrade-doctor\" {counts}>\n{}  </testsuite>\n</testsuites>\n",
        cases.concat()
    )
}

/// Redaction has removed the control characters already.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(['\u{fffe}', '\u{ffff}'], "")
}
