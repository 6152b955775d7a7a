//! Takes one operator along its route in the imagination, and forecasts each hop in the state that the others leave.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::imagine;
use crate::diagnoses::{FAMILIES, rule};
use crate::engine::{self, Diagnosis, Options};
use crate::model::access::Access;
use crate::model::catalog::{self, Itinerary, Release};
use crate::model::coverage::Unchecked;
use crate::model::objects::Csv;
use crate::model::operator::Operator;
use crate::model::{Kind, Lookup, Scope, Snapshot};
use crate::repair::{Action, ActionKind};
use crate::report::{Finding, Hop, Muted, Outcome};
use crate::rules::{Risk, RuleId, Severity};

/// Their failures rest on the hop's own metadata, whatever the hops before it did.
const OF_METADATA: [RuleId; 4] =
    [rule::DEPENDENCY_MISSING, rule::MIN_KUBE_VERSION, rule::INSTALL_MODE_UNSUPPORTED, rule::API_REMOVED];

pub struct Journey<'j> {
    real: &'j Snapshot,
    operator: &'j Operator<'j>,
    itinerary: &'j Itinerary,
    options: &'j Options<'j>,
    state: Snapshot,
    /// `None` until the first hop is taken.
    reached: Option<Rc<Release>>,
    /// The manifests of some earlier hop were not at hand.
    has_gap: bool,
    /// Some release on the way has the rights to migrate storage by itself.
    may_have_migrated: bool,
    pub findings: Vec<Finding>,
    pub muted: Vec<Muted>,
    pub unchecked: Vec<Unchecked>,
    pub unanswered: BTreeSet<Lookup>,
    pub answered: BTreeSet<Lookup>,
}

impl<'j> Journey<'j> {
    pub fn begin(
        real: &'j Snapshot,
        operator: &'j Operator<'j>,
        itinerary: &'j Itinerary,
        options: &'j Options<'j>,
    ) -> Self {
        let mut state = imagine::copy_around(real, operator);
        if !itinerary.hops.is_empty() {
            imagine::assume_installed(real, &mut state, &operator.id, itinerary.traveller.installed.bundle());
        }
        let (reached, has_gap, may_have_migrated, findings, muted, unchecked, unanswered, answered) = <_>::default();
        Journey {
            real,
            operator,
            itinerary,
            options,
            state,
            reached,
            has_gap,
            may_have_migrated,
            findings,
            muted,
            unchecked,
            unanswered,
            answered,
        }
    }

    pub fn take(&mut self, catalog::Hop { channel, release }: &catalog::Hop) -> Hop {
        let (bundle, id) = (release.bundle(), &self.operator.id);
        imagine::copy_crds(self.real, &mut self.state, bundle);
        let scope =
            Scope { namespace: Some(id.namespace.clone()), operators: vec![id.package.clone()], ..Scope::default() };
        let options = Options { scope: &scope, candidate: Some(bundle), only_foresees: true, ..*self.options };
        let Diagnosis { report, unanswered, answered, .. } = engine::diagnose(&self.state, FAMILIES, &options);
        let mut findings = report.findings;
        findings.iter_mut().for_each(|finding| self.doubt(finding));
        // Whether earlier hops put a muted failure in doubt is not judged, so it makes a hop risky at most.
        let muted = report.muted.iter().map(|it| (it.rule.clone(), it.severity.min(Severity::Warning)));
        let met: Vec<_> = findings.iter().map(|it| (it.rule.clone(), it.severity)).chain(muted).collect();
        let hop = Hop {
            channel: channel.clone(),
            csv: release.name.clone(),
            version: release.version.to_string(),
            forecast: match Outcome::of(met.iter().map(|(_, severity)| *severity).max()) {
                Outcome::Clear if !bundle.is_complete => Outcome::Unchecked,
                outcome => outcome,
            },
            rules: BTreeSet::from_iter(met.into_iter().map(|(rule, _)| rule)).into_iter().collect(),
            before: findings.iter().filter_map(gist).collect(),
        };
        findings.iter_mut().for_each(|finding| self.place(finding, release));
        self.findings.extend(findings);
        self.muted.extend(report.muted);
        self.unchecked.extend(report.unchecked.into_iter().filter(|_| self.reached.is_none() && bundle.is_complete));
        self.unanswered.extend(unanswered);
        self.answered.extend(answered);
        self.has_gap |= !bundle.is_complete;
        self.may_have_migrated |= bundle.csvs().any(may_migrate);
        imagine::install(&mut self.state, id, bundle);
        self.reached = Some(Rc::clone(release));
        hop
    }

    /// What lies between now and a later hop can make its failure uncertain.
    fn doubt(&self, finding: &mut Finding) {
        let is = |id: &RuleId| finding.rule == id.0;
        let doubt = if self.has_gap && !OF_METADATA.iter().any(is) {
            "It depends on the hops before it, whose manifests are not all at hand."
        } else if self.may_have_migrated && is(&rule::CRD_STORED_VERSION_REMOVED) {
            "It fails unless the operator has migrated the objects by then, which it has the rights to do."
        } else {
            return;
        };
        finding.severity = finding.severity.min(Severity::Warning);
        finding.explanation += &format!(" {doubt}");
    }

    /// Only the first hop's fix can be carried out now.
    fn place(&self, finding: &mut Finding, release: &Release) {
        finding.severity =
            if self.itinerary.goal.is_named() { finding.severity } else { finding.severity.min(Severity::Warning) };
        let Some(before) = &self.reached else { return };
        let brake = match self.operator.extension {
            Some(_) => format!("Limit spec.source.catalog.version to <={}", before.version),
            None => format!("Set installPlanApproval to Manual, and approve no plan beyond {}", before.version),
        };
        let title = format!("{brake}. Once that runs, and before {}, take the steps below", release.version);
        finding.fix.steps.insert(0, Action::by_hand(Risk::Safe, title));
        finding.alternatives.clear();
    }
}

/// The step that a fix is about.
fn gist(finding: &Finding) -> Option<String> {
    let steps = || finding.fix.steps.iter().filter(|step| !step.only_reads());
    match (steps().any(|step| step.kind == ActionKind::Prune), &finding.subject) {
        (true, Some(crd)) => Some(format!("Migrate the objects of {} and prune its storedVersions", crd.name)),
        _ => Some(steps().next()?.title.split([':', '`']).next()?.trim().to_owned()),
    }
}

/// Pruning `storedVersions` takes a write to the CRD's status.
fn may_migrate(csv: &Csv) -> bool {
    let mut rules = csv.spec.install.spec.cluster_permissions.iter().flat_map(|it| &it.rules);
    let right = |verb: &str| Access {
        verb: verb.into(),
        group: Kind::Crd.group().into(),
        resource: format!("{}/status", Kind::Crd.plural()),
        ..Access::default()
    };
    rules.any(|rule| rule.allows(&right("update")) || rule.allows(&right("patch")))
}
