//! A bundle that an operator is to be upgraded to, and how a failure that is foreseen in it is worded.

use std::rc::Rc;

use crate::diagnoses::prelude::*;

pub struct Proposal<'c, 'a> {
    pub cx: &'c Context<'a>,
    pub bundle: Rc<Bundle>,
    /// Of a plan that installs several, the one whose step it has reached.
    pub operator: &'a Operator<'a>,
    pub plan: Option<&'a InstallPlan>,
}

/// When a fault strikes.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The plan fails on it.
    Plan,
    /// The plan completes, and the CSV never succeeds.
    Csv,
}

impl<'c, 'a> Proposal<'c, 'a> {
    pub fn of_plan(cx: &'c Context<'a>, operator: &'a Operator<'a>, plan: &'a InstallPlan) -> Self {
        Proposal { cx, bundle: cx.bundle(plan), operator, plan: Some(plan) }
    }

    pub fn of_candidate(cx: &'c Context<'a>, operator: &'a Operator<'a>) -> Option<Self> {
        Some(Proposal { cx, bundle: Rc::clone(cx.options.candidate?), operator, plan: None })
    }

    pub fn is_under_v1(&self) -> bool {
        self.operator.extension.is_some()
    }

    pub fn namespace(&self) -> &'a str {
        &self.operator.id.namespace
    }

    /// Where the evidence is from.
    pub fn source(&self) -> String {
        self.plan.map_or("the new bundle".to_owned(), |plan| format!("bundle of {}", plan.reference()))
    }

    /// The operator that one of the bundle's objects is for.
    pub fn owner_of(&self, object: &str) -> &'a Operator<'a> {
        let Some(plan) = self.plan else { return self.operator };
        let csv = plan.status.plan.iter().find(|step| step.resource.name == object).map(|step| step.resolving.as_str());
        self.cx.sharing(plan).into_iter().find(|operator| operator.wanted() == csv).unwrap_or(self.operator)
    }

    /// The manifests that have yet to be applied.
    pub fn resources(&self) -> Vec<&StepResource> {
        match self.plan {
            Some(plan) => plan.status.plan.iter().filter(|step| !step.is_done()).map(|step| &step.resource).collect(),
            None => self.bundle.contents.iter().collect(),
        }
    }

    /// A sighting in `object` of the bundle, for the rule's check to judge.
    pub fn sight(&self, rule: RuleId, stage: Stage, object: &str) -> Sighting<'a> {
        let (cx, operator) = (self.cx, self.owner_of(object));
        let (site, severity) = match self.plan {
            None => (Site::Candidate, Severity::Error),
            Some(plan) if plan.awaits_approval() => (Site::Plan(Some(plan)), Severity::Warning),
            Some(plan) if stage == Stage::Plan => (Site::Plan(Some(plan)), Severity::Error),
            Some(_) => (Site::Elsewhere, Severity::Warning),
        };
        let mut seen =
            Sighting { severity, proposal: Some(Rc::clone(&self.bundle)), ..Sighting::new(cx.rule(rule), site) };
        if let Some(csv) = self.bundle.csv().filter(|_| self.plan.is_none()) {
            let from = operator.installed_version().map(|version| format!("upgrade from {version} to"));
            seen = seen
                .with(Fact::Csv, csv.name())
                .with(Fact::Goal, format!("{} {}", from.as_deref().unwrap_or("install"), csv.version()));
        }
        let sharing = self.plan.filter(|_| matches!(site, Site::Plan(_))).map(|plan| cx.sharing(plan));
        seen.blaming(operator).holding_up(sharing.unwrap_or_default())
    }

    /// A failure that needs no further check. `what` ends the summary.
    pub fn fails(&self, seen: Sighting<'a>, what: &str, mut found: Assessment<'a>) -> Problem<'a> {
        let [operator, csv, goal] = [Fact::Operator, Fact::Csv, Fact::Goal].map(|fact| seen.fact(fact));
        found.summarize(match seen.severity {
            _ if seen.awaits_approval() => format!("Approving {csv} will fail: {what}"),
            _ if self.plan.is_some() => format!("{csv} will fail on this too: {what}"),
            Severity::Error => format!("{operator} cannot {goal}: {what}"),
            _ => format!("{operator} may fail to {goal}: {what}"),
        });
        Problem::foreseen(seen, found.with_confidence(true))
    }

    /// One that depends on something out of view.
    pub fn may_fail(&self, seen: Sighting<'a>, what: &str, depends_on: &str, mut found: Assessment<'a>) -> Problem<'a> {
        found.note(format!("It depends on {depends_on}."));
        self.fails(Sighting { severity: Severity::Warning, ..seen }, what, found)
    }

    /// A waiting plan says in its own finding what could be checked.
    pub fn cannot_judge(&self, what: impl Into<String>) {
        if self.plan.is_none() {
            self.cx.cannot_judge(
                what,
                if self.cx.is_imagined() { "it depends on the cluster" } else { "it is not in view" },
            );
        }
    }
}

/// An assessment whose only repair is a step for a person.
pub fn advising<'a>(risk: Risk, title: impl Into<String>) -> Assessment<'a> {
    let mut found = Assessment::default();
    found.repair([Repair::by_hand(risk, title)]);
    found
}

pub fn for_the_vendor<'a>() -> Assessment<'a> {
    advising(Risk::Safe, "Stay on the installed release, and report this to the vendor")
}
