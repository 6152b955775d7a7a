//! One failure shows in many places: a plan and its Subscription, each replica's log, each line of a paste.

use super::Suspects;
use super::neighbours::Neighbours;
use super::suspect::{Suspect, push_new};
use crate::fix::Repair;

/// Folds the sightings of one failure into the gravest and surest of them.
pub fn merge(mut suspects: Suspects) -> Suspects {
    suspects.sort_by_cached_key(|it| std::cmp::Reverse((it.severity, it.confidence, it.subject().is_some())));
    let (mut merged, mut neighbours) = (Suspects::new(), Neighbours::default());
    for suspect in suspects {
        let is_same = |known: &Suspect| known.rule.id == suspect.rule.id && known.is_same_failure(&suspect);
        match neighbours.of(&suspect).into_iter().find(|&index| is_same(&merged[index])) {
            Some(index) => merged[index].absorb(suspect),
            None => {
                neighbours.add(merged.len(), &suspect);
                merged.push(suspect);
            }
        }
    }
    merged
}

impl<'a> Suspect<'a> {
    fn is_same_failure(&self, other: &Suspect) -> bool {
        let agree = |a: &str, b: &str| a == b || a.is_empty() || b.is_empty();
        let agree_on = |fact: &&str| agree(self.facts.text(fact), other.facts.text(fact));
        let same_operator = ["namespace", "operator"].iter().all(agree_on);
        match (self.subject(), other.subject()) {
            (Some(a), Some(b)) if a.kind == "Pod" && self.operator.is_some() && other.operator.is_some() => {
                b.kind == "Pod" && same_operator
            }
            (Some(a), Some(b)) => a.kind == b.kind && a.name == b.name && agree(&a.namespace, &b.namespace),
            _ => same_operator && ["kind", "webhook", "image", "csv", "package"].iter().all(agree_on),
        }
    }

    /// Takes in another sighting of the same failure.
    fn absorb(&mut self, other: Suspect<'a>) {
        for (name, value) in other.facts.iter() {
            self.facts.set_if_unknown(name, value);
        }
        if other.stops_plan() && !self.stops_plan() {
            self.site = other.site;
        }
        self.needs_parent &= other.needs_parent;
        self.may_pass &= other.may_pass;
        self.operator = self.operator.or(other.operator);
        self.affected.extend(other.affected);
        self.anchors.extend(other.anchors);
        self.depends_on.extend(other.depends_on);
        for evidence in other.evidence {
            match self.evidence.iter_mut().find(|known| known.text == evidence.text) {
                Some(known) => known.count = known.count.max(evidence.count),
                None => self.evidence.push(evidence),
            }
        }
        // A doubtful sighting must not add steps to a fix that will be run.
        if (other.severity, other.confidence) == (self.severity, self.confidence) {
            let (denied, also_denied) = (self.fact("denied"), other.facts.text("denied"));
            if !denied.contains(also_denied) && denied.matches(" or ").count() < 2 {
                self.facts.set("denied", format!("{denied} or {also_denied}"));
            }
            other.notes.into_iter().for_each(|note| self.note(note));
            if let (Some(own), Some(more)) = (&mut self.repairs, other.repairs) {
                more.into_iter().for_each(|repair| add_repair(own, repair));
            }
        }
    }
}

/// Adds a repair unless it is there, and keeps an account's denials in one grant.
pub fn add_repair(repairs: &mut Vec<Repair>, repair: Repair) {
    if let Repair::Grant { denied: more, trusted: also_trusted } = &repair {
        for known in repairs.iter_mut() {
            if let Repair::Grant { denied, trusted } = known
                && trusted == also_trusted
                && denied.first().map(|it| &it.user) == more.first().map(|it| &it.user)
            {
                denied.extend(more.iter().cloned());
                return;
            }
        }
    }
    push_new(repairs, repair);
}
