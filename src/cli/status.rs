//! The exit status.

use std::process::ExitCode;

use super::arguments::FailOn;
use crate::report::Report;
use crate::rules::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Clear = 0,
    Failing = 1,
    Undiagnosed = 2,
}

impl Status {
    pub fn of(report: &Report, fail_on: FailOn) -> Status {
        let fails = |severity: Severity| fail_on.severity().is_some_and(|least| severity >= least);
        if report.findings.iter().any(|finding| fails(finding.severity)) {
            Status::Failing
        } else if report.has_broken_reads() {
            Status::Undiagnosed
        } else {
            Status::Clear
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::coverage::{Gap, Unchecked};
    use crate::report::Finding;

    #[test]
    fn a_failure_outranks_a_broken_read_which_outranks_an_all_clear() {
        let cases = [
            (Severity::Error, None, FailOn::Error, Status::Failing),
            (Severity::Error, Some(Gap::Broken), FailOn::Error, Status::Failing),
            (Severity::Error, None, FailOn::Never, Status::Clear),
            (Severity::Warning, None, FailOn::Error, Status::Clear),
            (Severity::Warning, None, FailOn::Warning, Status::Failing),
            (Severity::Info, Some(Gap::Forbidden), FailOn::Warning, Status::Clear),
            (Severity::Info, Some(Gap::Limit), FailOn::Warning, Status::Clear),
            (Severity::Info, Some(Gap::Broken), FailOn::Warning, Status::Undiagnosed),
        ];
        for (severity, gap, fail_on, expected) in cases {
            let unchecked = gap.map(|gap| Unchecked { what: "pods".into(), why: "no answer".into(), gap });
            let findings = vec![Finding { severity, ..Finding::default() }];
            let report = Report { findings, unchecked: unchecked.into_iter().collect(), ..Report::default() };
            assert_eq!(Status::of(&report, fail_on), expected, "{severity} {gap:?} {fail_on:?}");
        }
    }
}
