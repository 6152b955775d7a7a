//! One entry of the rule table.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pattern::Pattern;

/// The id of a built-in rule. `diagnoses::rule` has one for each, generated from the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleId(pub &'static str);

/// Whose words a text is, which decides the patterns that apply to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Voice {
    /// An operator's log or its objects' conditions. These can quote any cluster's OLM, so only `patterns` apply.
    Operator,
    /// A status, an event, the log of OLM itself, or a paste. `status_patterns` apply too.
    #[default]
    Platform,
}

/// How bad a finding is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Waiting for approval, in progress, deprecated or doubtful.
    Info,
    /// It will fail unless someone acts.
    Warning,
    /// An install, an upgrade or an operator is failing.
    #[default]
    Error,
}

/// What a step can cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    /// Reads, or changes state with nothing stopped, lost or granted.
    Safe,
    /// Lets through a version that was waiting for a person.
    Upgrade,
    /// Widens what an account may do.
    Privilege,
    /// Stops or restarts an operator, or changes its operands.
    Outage,
    /// Deletes or may alter users' objects.
    DataLoss,
}

/// Who must act.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Actor {
    /// The cluster's admin.
    #[default]
    Admin,
    /// The owner of the objects named.
    Owner,
    /// Whoever ships the operator or the catalog.
    Vendor,
}

/// How OLM v0 is made to try again once the cause is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Retry {
    /// Run the InstallPlan again, if that is where it failed.
    Plan,
    /// Annotate the Subscription, so that OLM resolves again.
    Nudge,
}

/// What a failure keeps from going ahead, which decides the order of fixes in a script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Blocks {
    /// The operator runs, and OLM can upgrade it all the same, which is often the cure.
    Nothing,
    /// OLM's work on that operator.
    #[default]
    Operator,
    /// Every new plan in the namespace too.
    Resolver,
}

/// The object whose spec a step changes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Changes {
    /// Or, under OLM v1, the ClusterExtension.
    Subscription,
    OperatorGroup,
    Catalog,
}

/// In `symptom_of` and `caused_by`: whatever stopped the operator's InstallPlan.
pub const ANY_PLAN_FAILURE: &str = "@plan";
/// In `symptom_of` and `caused_by`: any trouble of a pod.
pub const ANY_POD_FAILURE: &str = "@workload";
/// In `symptom_of`: any other finding that is at least as severe.
pub const ANY_FAILURE: &str = "@any";
/// In `symptom_of`: any rule from `--rules`.
pub const ANY_IN_HOUSE: &str = "@in-house";
pub const GROUPS: [&str; 4] = [ANY_PLAN_FAILURE, ANY_POD_FAILURE, ANY_FAILURE, ANY_IN_HOUSE];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    /// The heading of the file that it came from.
    #[serde(skip)]
    pub family: String,
    /// It is one of the plugin's own, and so the one that a [`RuleId`] means.
    #[serde(skip)]
    pub is_built_in: bool,
    /// The release that added it. A user's file may be older, and have taken its id.
    pub since: Option<String>,
    pub title: String,
    /// The only package that it applies to.
    pub operator: Option<String>,
    /// A page that documents it, or a runbook.
    pub url: Option<String>,
    #[serde(default)]
    pub severity: Severity,
    #[serde(default)]
    pub acts: Actor,
    #[serde(default)]
    pub blocks: Blocks,
    /// A template for a finding's first line. The title serves where there is none.
    pub summary: Option<String>,
    /// Why it happens. Plain text, since `--explain` shows it with no facts at hand.
    pub explanation: String,
    /// What is verified against the objects, in words for the reference. The code is in the family's folder.
    pub check: Option<String>,
    /// `Kind/{fact}`: the object that a match is about.
    pub subject: Option<String>,
    /// It is a pod's trouble although its subject is no Pod.
    #[serde(default)]
    pub about_pods: bool,
    #[serde(default)]
    pub patterns: Vec<Pattern>,
    #[serde(default)]
    pub status_patterns: Vec<Pattern>,
    /// A match that has one of these phrases in or right after it does not count.
    #[serde(default)]
    pub unless: Vec<String>,
    /// Where one of these rules matches the same words, this one does not.
    #[serde(default)]
    pub yields_to: Vec<String>,
    /// It stands for failures that no other rule knows, and yields to them all.
    #[serde(default)]
    pub fallback: bool,
    /// This rule is folded into these, as a symptom, when they share objects.
    #[serde(default)]
    pub symptom_of: Vec<String>,
    /// These are folded into this rule, as causes, when they share objects.
    #[serde(default)]
    pub caused_by: Vec<String>,
    /// The only CRDs that a fix may delete on the word of a log line. It means nothing in a user's rule.
    #[serde(default)]
    pub documented_deletions: Vec<DocumentedDeletion>,
    /// Read-only commands that would settle a match that is only likely.
    #[serde(default)]
    pub confirm: Vec<String>,
    /// The fix, unless a check knows a better one.
    pub fix: Vec<TableStep>,
    #[serde(default)]
    pub under_v1: UnderV1,
    /// A template for what to change in the bundle, when the failure is foreseen with no cluster.
    pub for_vendor: Option<String>,
    /// The step that ends any fix for it.
    pub retry: Option<Retry>,
    #[serde(default)]
    pub examples: Vec<String>,
    #[serde(default)]
    pub near_misses: Vec<String>,
}

/// What takes the place of a rule's own words where the operator is a ClusterExtension.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnderV1 {
    pub explanation: Option<String>,
    pub confirm: Option<Vec<String>>,
    pub fix: Option<Vec<TableStep>>,
}

/// A vendor's documented remedy of deleting a CRD that is left at an old version.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DocumentedDeletion {
    /// The operator whose log must ask for it.
    pub package: String,
    pub crd: String,
    pub version: String,
    /// A sentence that says who documents it.
    #[serde(default)]
    pub source: String,
}

/// A step whose title and command are templates.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableStep {
    pub title: String,
    pub command: Option<String>,
    pub risk: Risk,
    pub changes: Option<Changes>,
}

impl Rule {
    pub fn is(&self, id: RuleId) -> bool {
        self.is_built_in && self.id == id.0
    }

    pub fn patterns_for(&self, voice: Voice) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().chain(self.status_patterns.iter().filter(move |_| voice == Voice::Platform))
    }

    /// Whether `@workload` stands for it.
    pub fn is_about_pods(&self) -> bool {
        self.about_pods || self.subject.as_ref().is_some_and(|subject| subject.starts_with("Pod/"))
    }

    pub fn gives_way_to(&self, other: &Rule) -> bool {
        self.yields_to.contains(&other.id) || (self.fallback && !other.fallback && !other.yields_to.contains(&self.id))
    }
}

macro_rules! display_as_serialized {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}

display_as_serialized!(Severity, Risk, Actor);
