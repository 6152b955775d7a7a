//! Each test starts from a healthy cluster, breaks it in one way, and reads the diagnosis.

mod catalogs;
mod cluster;
mod crds;
mod extensions;
mod groups;
mod linking;
mod permissions;
mod plans;
mod platform;
mod resolution;
mod workload;

use crate::report::{Confidence, Finding, Report};
use crate::rules::Severity;

impl Report {
    /// The rules of the top-level errors and warnings.
    fn failures(&self) -> Vec<&str> {
        self.findings.iter().filter(|it| it.severity > Severity::Info).map(|it| it.rule.as_str()).collect()
    }

    /// The one error or warning, which must be of this rule.
    #[track_caller]
    fn only(&self, rule: &str) -> &Finding {
        assert_eq!(self.failures(), [rule], "{:#?}", self.findings);
        &self.findings[0]
    }

    /// The same, checked against the objects.
    #[track_caller]
    fn confirmed(&self, rule: &str) -> &Finding {
        assert_eq!(self.only(rule).confidence, Confidence::Confirmed);
        &self.findings[0]
    }

    #[track_caller]
    fn assert_quiet(&self) {
        assert!(self.failures().is_empty(), "{:#?}", self.findings);
    }

    #[track_caller]
    fn assert_in_progress(&self) {
        self.assert_quiet();
        assert!(self.findings.iter().any(|finding| finding.in_progress), "{:#?}", self.findings);
    }
}

impl Finding {
    /// Asserts that its words, evidence or fix have each of these.
    #[track_caller]
    fn says(&self, phrases: &[&str]) -> &Self {
        let all = serde_json::to_string(self).unwrap().replace("\\\"", "\"");
        for phrase in phrases {
            assert!(all.contains(phrase), "no {phrase:?} in {self:#?}");
        }
        self
    }

    /// The commands of its fix, one on each line.
    fn commands(&self) -> String {
        self.fix.steps.iter().filter_map(|step| step.command.as_deref()).collect::<Vec<_>>().join("\n")
    }
}

fn rules(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.rule.as_str()).collect()
}
