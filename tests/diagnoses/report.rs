//! The JSON report as a program would read it, and what the tests ask of it.

use serde::{Deserialize, Serialize};

macro_rules! json_types {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
        $item
    )*};
}

json_types! {
    pub struct Report {
        pub findings: Vec<Finding>,
        pub operators: Vec<Operator>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Finding {
        pub rule: String,
        pub severity: Severity,
        pub confidence: Confidence,
        pub in_progress: bool,
        pub namespace: Option<String>,
        pub operator: Option<String>,
        pub affected: Vec<Affected>,
        pub subject: Option<Object>,
        pub summary: String,
        pub explanation: String,
        pub evidence: Vec<Evidence>,
        pub confirm: Vec<String>,
        pub fix: Vec<Step>,
        pub alternatives: Vec<Alternative>,
        pub causes: Vec<Finding>,
        pub symptoms: Vec<Finding>,
    }

    pub struct Affected { pub namespace: String, pub package: String }
    pub struct Object { pub kind: String, pub name: String }
    pub struct Evidence { pub source: String, pub text: String }
    pub struct Step { pub title: String, pub command: Option<String>, pub risk: Risk }
    pub struct Alternative { pub title: String, pub fix: Vec<Step> }
    pub struct Operator { pub running: Option<String>, pub chain: Vec<Link> }
    pub struct Link { pub object: Object, pub mark: Option<Mark>, pub children: Vec<Link> }

    #[derive(Copy)]
    #[serde(rename_all = "lowercase")]
    pub enum Severity { Info, Warning, Error }

    #[derive(Copy)]
    #[serde(rename_all = "lowercase")]
    pub enum Confidence { Likely, Confirmed }

    #[derive(Copy)]
    #[serde(rename_all = "kebab-case")]
    pub enum Risk { Safe, Upgrade, Privilege, Outage, DataLoss }

    #[derive(Copy)]
    #[serde(rename_all = "lowercase")]
    pub enum Mark { Broken, Running }
}

impl Report {
    /// The rules of the top-level errors and warnings.
    pub fn failures(&self) -> Vec<&str> {
        self.findings.iter().filter(|it| it.severity > Severity::Info).map(|it| it.rule.as_str()).collect()
    }

    /// The one error or warning, which must be of this rule.
    #[track_caller]
    pub fn only(&self, rule: &str) -> &Finding {
        assert_eq!(self.failures(), [rule], "{:#?}", self.findings);
        &self.findings[0]
    }

    /// The same, checked against the objects.
    #[track_caller]
    pub fn confirmed(&self, rule: &str) -> &Finding {
        assert_eq!(self.only(rule).confidence, Confidence::Confirmed);
        &self.findings[0]
    }

    #[track_caller]
    pub fn assert_quiet(&self) {
        assert!(self.failures().is_empty(), "{:#?}", self.findings);
    }

    #[track_caller]
    pub fn assert_in_progress(&self) {
        self.assert_quiet();
        assert!(self.findings.iter().any(|finding| finding.in_progress), "{:#?}", self.findings);
    }
}

impl Finding {
    /// Asserts that its words, evidence or fix have each of these.
    #[track_caller]
    pub fn says(&self, phrases: &[&str]) -> &Self {
        let all = serde_json::to_string(self).expect("JSON").replace("\\\"", "\"");
        for phrase in phrases {
            assert!(all.contains(phrase), "no {phrase:?} in {self:#?}");
        }
        self
    }

    /// The commands of its fix, one on each line.
    pub fn commands(&self) -> String {
        self.fix.iter().filter_map(|step| step.command.as_deref()).collect::<Vec<_>>().join("\n")
    }
}

pub fn rules(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.rule.as_str()).collect()
}
