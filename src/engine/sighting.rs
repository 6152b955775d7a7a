//! One place where a rule seems to apply, before anything has been checked.

use std::collections::BTreeSet;
use std::rc::Rc;

use regex::regex;

use super::context::Context;
use crate::model::Kind;
use crate::model::bundle::Bundle;
use crate::model::objects::{ClusterExtension, Csv, CustomObject, InstallPlan, ObjectRef, Pod, Requirement, Resource};
use crate::model::operator::{Operator, OperatorId};
use crate::report::Evidence;
use crate::rules::{Fact, Facts, Rule, RuleId, Severity, template};

/// Where a failure shows.
#[derive(Clone, Copy, Debug, Default)]
pub enum Site<'a> {
    /// A plan's error, or something in its bundle that will become one. The plan itself need not be in view.
    Plan(Option<&'a InstallPlan>),
    /// A release that nobody has begun to upgrade to.
    Candidate,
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
pub struct Sighting<'a> {
    pub rule: &'a Rule,
    pub site: Site<'a>,
    pub severity: Severity,
    pub facts: Facts,
    pub evidence: Vec<Evidence>,
    /// The operator at fault.
    pub operator: Option<&'a Operator<'a>>,
    /// Every operator that it holds up.
    pub affected: BTreeSet<OperatorId>,
    /// It comes from text that nothing ties to an object, so it may be about anything else in the input.
    pub is_loose: bool,
    /// It is a log error that has not come back for a good while.
    pub has_stopped: bool,
    /// The rule that takes over if this one is mistaken. Set where the message is sure to tell of a failure.
    pub fallback: Option<RuleId>,
    /// The bundle in which it is foreseen.
    pub proposal: Option<Rc<Bundle>>,
    pub ties: Ties,
}

/// What decides which other problems it is linked to.
#[derive(Clone, Debug, Default)]
pub struct Ties {
    /// In place of the rule's subject.
    pub subject: Option<ObjectRef>,
    /// The objects that it is bound to. Two problems that are bound to different pods or CRDs are not linked.
    pub anchors: BTreeSet<ObjectRef>,
    /// If not empty, a pod's trouble explains it only when bound to one of these.
    pub depends_on: BTreeSet<ObjectRef>,
    /// It is what any install looks like at first, and this one is young.
    pub may_pass: bool,
    /// It is worth showing only as the cause or the symptom of something else.
    pub is_secondary: bool,
}

impl<'a> Sighting<'a> {
    pub fn new(rule: &'a Rule, site: Site<'a>) -> Self {
        let (facts, evidence, operator, affected, fallback, proposal, ties) = <_>::default();
        let (severity, is_loose, has_stopped) = (rule.severity, false, false);
        Sighting {
            rule,
            site,
            severity,
            facts,
            evidence,
            operator,
            affected,
            is_loose,
            has_stopped,
            fallback,
            proposal,
            ties,
        }
    }

    pub fn about(cx: &Context<'a>, rule: RuleId, operator: &'a Operator<'a>, site: Site<'a>) -> Self {
        Sighting::new(cx.rule(rule), site).blaming(operator)
    }

    pub fn with(mut self, fact: Fact, value: impl ToString) -> Self {
        self.facts.set(fact, value);
        self
    }

    pub fn showing(mut self, source: impl ToString, text: impl Into<String>) -> Self {
        self.evidence.push(Evidence::once(source, text));
        self
    }

    pub fn holding_up<'o>(mut self, operators: impl IntoIterator<Item = &'o Operator<'o>>) -> Self {
        self.affected.extend(operators.into_iter().map(|operator| operator.id.clone()));
        self
    }

    /// Makes the operator the one at fault, and takes the facts that are still unknown from it.
    pub fn blaming(mut self, operator: &'a Operator<'a>) -> Self {
        self.operator = Some(operator);
        self.affected.insert(operator.id.clone());
        let (subscription, goal) = (operator.subscription(), operator.goal());
        for (fact, value) in [
            (Fact::Operator, Some(operator.id.package.as_str())),
            (Fact::Namespace, Some(operator.id.namespace.as_str())),
            (Fact::Subscription, subscription.map(Resource::name)),
            (Fact::Extension, operator.extension.map(Resource::name)),
            (Fact::Plan, operator.plan.map(Resource::name).or(subscription.and_then(|it| it.plan_name()))),
            (Fact::Csv, operator.wanted()),
            (Fact::OldCsv, operator.old_csv().map(Resource::name)),
            (Fact::Goal, goal.as_deref()),
        ] {
            self.facts.set_if_unknown(fact, value.unwrap_or_default());
        }
        self
    }

    /// Moves the blame to another operator, with all that was taken from the first.
    pub(super) fn blaming_instead(mut self, operator: &'a Operator<'a>) -> Self {
        for fact in [Fact::Operator, Fact::Subscription, Fact::Plan, Fact::Csv, Fact::OldCsv, Fact::Goal] {
            self.facts.forget(fact);
        }
        self.blaming(operator)
    }

    /// A paste often names its namespace only in passing: in a bundle's id, in the kubelet's name for a pod, or in a
    /// field of OLM's log; and its plan too. That serves to fill commands, but not to look objects up.
    pub(super) fn take_names_from_evidence(&mut self) {
        let plans = self
            .evidence
            .iter()
            .flat_map(|it| regex!(r"(?:^|[\s\x22/=])(install-[b-z2-9]{5})\b").captures_iter(&it.text));
        if let [only] = &Vec::from_iter(BTreeSet::from_iter(plans.map(|found| found[1].to_owned())))[..] {
            self.facts.set_if_unknown(Fact::Plan, only);
        }
        if !self.has(Fact::Namespace) {
            let places = regex!(
                r#"(?x) @existing/([a-z0-9-]+)/ | pod=[a-z0-9.-]+_([a-z0-9-]+)\( | \ namespace=([a-z0-9-]+)
                | Kind:"Namespace",\ Namespace:"",\ Name:"([a-z0-9-]+)""#
            );
            let found = self.evidence.iter().find_map(|evidence| places.captures(&evidence.text));
            let named = found.and_then(|found| found.iter().skip(1).flatten().next());
            self.facts.set(Fact::Namespace, named.map_or("", |name| name.as_str()));
        }
    }

    /// Whether the user asked about it.
    pub(super) fn concerns_user(&self, cx: &Context) -> bool {
        match self.affected.is_empty() {
            true => cx.covers_namespace(self.namespace()),
            false => self.affected.iter().any(|id| cx.covers(id)),
        }
    }

    pub(super) fn is_muted(&self, cx: &Context) -> bool {
        let is_here = |namespace: &String| namespace == self.namespace();
        cx.options.ignored.iter().any(|mute| mute.rule == self.rule.id && mute.namespace.as_ref().is_none_or(is_here))
    }

    /// A fact, or an empty text.
    pub fn fact(&self, fact: Fact) -> &str {
        self.facts.text(fact)
    }

    pub fn has(&self, fact: Fact) -> bool {
        self.facts.get(fact).is_some()
    }

    pub fn namespace(&self) -> &str {
        self.fact(Fact::Namespace)
    }

    /// The operator at fault, or as much of its name as the text gives.
    pub fn operator_id(&self) -> OperatorId {
        let [namespace, package, extension] =
            [Fact::Namespace, Fact::Operator, Fact::Extension].map(|it| self.fact(it).to_owned());
        self.operator.map_or(OperatorId { namespace, package, extension }, |operator| operator.id.clone())
    }

    pub fn plan(&self) -> Option<&'a InstallPlan> {
        if let Site::Plan(plan) = self.site { plan } else { None }
    }

    /// The manifests that are, or would be, refused.
    pub fn bundle(&self, cx: &Context) -> Option<Rc<Bundle>> {
        self.proposal.clone().or_else(|| Some(cx.bundle(self.plan()?)))
    }

    /// The CSV that fails, or that would.
    pub fn csv(&self) -> Option<&Csv> {
        match self.site {
            Site::Csv(csv) => Some(csv),
            _ => self.proposal.as_ref()?.get(self.fact(Fact::Csv)),
        }
    }

    pub fn is_of_candidate(&self) -> bool {
        matches!(self.site, Site::Candidate)
    }

    pub fn stops_plan(&self) -> bool {
        matches!(self.site, Site::Plan(_))
    }

    pub fn awaits_approval(&self) -> bool {
        self.plan().is_some_and(InstallPlan::awaits_approval)
    }

    pub fn extension(&self) -> Option<&'a ClusterExtension> {
        self.operator?.extension
    }

    pub fn is_under_v1(&self) -> bool {
        matches!(self.site, Site::Extension) || self.extension().is_some()
    }

    pub fn is_pod_trouble(&self) -> bool {
        matches!(self.site, Site::Pod)
    }

    pub fn subject(&self) -> Option<ObjectRef> {
        self.ties.subject.clone().or_else(|| {
            let (kind, name) = self.rule.subject.as_ref()?.split_once('/')?;
            let namespace = match Kind::of(None, kind).filter(|kind| kind.is_namespaced()) {
                Some(Kind::CatalogSource | Kind::Job) => self.fact(Fact::CatalogNamespace),
                Some(_) => self.namespace(),
                None => "",
            };
            template::knows_all(name, &self.facts)
                .then(|| ObjectRef::new(kind, namespace, &template::prose(name, &self.facts)))
        })
    }
}
