//! A finding in the making.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::case::Case;
use crate::fix::Repair;
use crate::report::{Confidence, Evidence};
use crate::rules::{Facts, Risk, Rule, Severity, template};
use crate::snapshot::objects::{Csv, CustomObject, InstallPlan, ObjectRef, Pod, Requirement, Resource};
use crate::snapshot::operator::{Operator, OperatorId};
use crate::snapshot::{Kind, version};

/// In a bundle's id, in the kubelet's name for a pod, and in a field of OLM's log.
static NAMESPACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"@existing/([a-z0-9-]+)/|pod=[a-z0-9.-]+_([a-z0-9-]+)\(| namespace=([a-z0-9-]+)")
        .expect("a valid regex")
});

/// Where a failure shows.
#[derive(Clone, Copy, Debug, Default)]
pub enum Site<'a> {
    /// A plan's error, or something in its bundle that will become one. The plan itself need not be in view.
    Plan(Option<&'a InstallPlan>),
    Csv(&'a Csv),
    Requirement(&'a Csv, &'a Requirement),
    /// The status of an OLM v1 object.
    Extension,
    /// The state or the events of a pod.
    Pod,
    /// A container's log. The pod itself need not be in view.
    Log(Option<&'a Pod>),
    Operand(&'a CustomObject),
    #[default]
    Elsewhere,
}

#[derive(Clone, Debug)]
pub struct Suspect<'a> {
    pub rule: &'a Rule,
    pub site: Site<'a>,
    pub facts: Facts,
    pub severity: Severity,
    pub confidence: Confidence,
    /// It is what any install looks like at first, and this one is young.
    pub may_pass: bool,
    pub in_progress: bool,
    /// It comes from text that nothing ties to an object, so it may be about anything else in the input.
    pub is_loose: bool,
    /// It is a log error that has not come back for a good while.
    pub has_stopped: bool,
    /// It is worth showing only as the cause or the symptom of something else.
    pub needs_parent: bool,
    /// The operator at fault.
    pub operator: Option<&'a Operator<'a>>,
    pub affected: BTreeSet<OperatorId>,
    /// The objects that it is bound to. Two suspects that are bound to different pods or CRDs are not linked.
    pub anchors: BTreeSet<ObjectRef>,
    /// If not empty, a pod's trouble explains it only when bound to one of these.
    pub depends_on: BTreeSet<ObjectRef>,
    /// In place of the rule's subject, summary, explanation and fix.
    pub subject: Option<ObjectRef>,
    pub summary: Option<String>,
    pub explanation: Option<String>,
    pub repairs: Option<Vec<Repair>>,
    /// What must follow the fix, or its causes' fixes, before OLM is made to try again.
    pub follow_up: Vec<Repair>,
    /// Sentences that follow the explanation.
    pub notes: Vec<String>,
    pub evidence: Vec<Evidence>,
}

impl<'a> Suspect<'a> {
    pub fn new(rule: &'a Rule, site: Site<'a>) -> Self {
        Suspect {
            rule,
            site,
            facts: Facts::default(),
            severity: rule.severity,
            confidence: Confidence::Likely,
            may_pass: false,
            in_progress: false,
            is_loose: false,
            has_stopped: false,
            needs_parent: false,
            operator: None,
            affected: BTreeSet::new(),
            anchors: BTreeSet::new(),
            depends_on: BTreeSet::new(),
            subject: None,
            summary: None,
            explanation: None,
            repairs: None,
            follow_up: Vec::new(),
            notes: Vec::new(),
            evidence: Vec::new(),
        }
    }

    /// A suspect of a built-in rule, about one operator.
    pub fn about(case: &Case<'a>, rule: &str, operator: &'a Operator<'a>, site: Site<'a>) -> Self {
        let mut suspect = Suspect::new(case.rule(rule), site);
        suspect.blame(operator);
        suspect
    }

    /// Makes the operator the one at fault, and takes the facts that are still unknown from it.
    pub fn blame(&mut self, operator: &'a Operator<'a>) {
        self.operator = Some(operator);
        self.affected.insert(operator.id.clone());
        let known = [
            ("operator", Some(operator.id.package.as_str())),
            ("namespace", Some(operator.id.namespace.as_str())),
            ("subscription", operator.subscription().map(Resource::name)),
            ("extension", operator.extension.map(Resource::name)),
            ("plan", operator.plan.map(Resource::name).or(operator.subscription().and_then(|it| it.plan_name()))),
            ("csv", operator.wanted()),
            ("old_csv", operator.old_csv().map(Resource::name)),
            ("goal", goal(operator).as_deref()),
        ]
        .map(|(name, value)| (name, value.unwrap_or_default().to_owned()));
        for (name, value) in known {
            self.facts.set_if_unknown(name, value);
        }
    }

    /// Moves the blame to another operator, with all that was taken from the first.
    pub fn reassign(&mut self, operator: &'a Operator<'a>) {
        ["operator", "subscription", "plan", "csv", "old_csv", "goal"]
            .into_iter()
            .for_each(|fact| self.facts.forget(fact));
        self.blame(operator);
    }

    /// A paste often names its namespace only in passing. That serves to fill commands, but not to look objects up.
    pub fn take_namespace_from_evidence(&mut self) {
        let found = self.evidence.iter().find_map(|evidence| NAMESPACE.captures(&evidence.text));
        let named = found.and_then(|found| found.iter().skip(1).flatten().next());
        self.facts.set_if_unknown("namespace", named.map_or("", |name| name.as_str()));
    }

    /// A fact, or an empty text.
    pub fn fact(&self, name: &str) -> String {
        self.facts.text(name).to_owned()
    }

    pub fn namespace(&self) -> &str {
        self.facts.text("namespace")
    }

    /// The operator at fault, or as much of its name as the text gives.
    pub fn operator_id(&self) -> OperatorId {
        let named = || OperatorId { namespace: self.fact("namespace"), package: self.fact("operator") };
        self.operator.map_or_else(named, |operator| operator.id.clone())
    }

    pub fn plan(&self) -> Option<&'a InstallPlan> {
        if let Site::Plan(plan) = self.site { plan } else { None }
    }

    pub fn stops_plan(&self) -> bool {
        matches!(self.site, Site::Plan(_))
    }

    pub fn subject(&self) -> Option<ObjectRef> {
        self.subject.clone().or_else(|| {
            let (kind, name) = self.rule.subject.as_ref()?.split_once('/')?;
            let is_namespaced = Kind::of(None, kind).is_some_and(Kind::is_namespaced);
            let namespace = if matches!(kind, "CatalogSource" | "Job") { "catalog_namespace" } else { "namespace" };
            let namespace = if is_namespaced { self.facts.text(namespace) } else { "" };
            let is_named = template::fact_names(name).all(|fact| self.facts.get(fact).is_some());
            is_named.then(|| ObjectRef::new(kind, namespace, &template::prose(name, &self.facts)))
        })
    }

    pub fn note(&mut self, sentence: impl Into<String>) {
        push_new(&mut self.notes, sentence.into());
    }

    pub fn show(&mut self, source: impl ToString, text: impl Into<String>) {
        let (source, text) = (source.to_string(), text.into());
        push_new(&mut self.evidence, Evidence { source, text, count: 1, last_seen: None });
    }

    /// Reports it as work that is under way, which needs nothing yet.
    pub fn set_in_progress(&mut self) {
        let summary = template::prose("{operator|The operator} is still working to {goal|become ready}", &self.facts);
        self.follow_up.clear();
        (self.severity, self.in_progress, self.summary) = (Severity::Info, true, Some(summary));
        self.explanation = Some("OLM is at work on it, and nothing in view shows a fault that still holds.".to_owned());
        let title = "Wait, then diagnose again; --wait 5m does that".to_owned();
        self.repairs = Some(vec![Repair::Advice { title, command: None, risk: Risk::Safe }]);
    }
}

pub fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}

/// What an operator that has not settled is trying to do: `upgrade from 1.1.0 to 2.0.0`.
fn goal(operator: &Operator) -> Option<String> {
    if let Some(installed) = operator.extension.and(operator.running_version()) {
        return Some(format!("upgrade from {installed}"));
    }
    let wanted = operator.wanted().filter(|name| !name.is_empty() && !operator.is_settled())?;
    let version = operator.csv(wanted).map(Csv::version).or(version::split_csv_name(wanted).1).unwrap_or(wanted);
    Some(match operator.old_csv() {
        Some(old) => format!("upgrade from {} to {version}", old.version()),
        None => format!("install {version}"),
    })
}
