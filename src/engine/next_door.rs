//! An operator for all namespaces shows in each as a copied CSV. Whoever asks about a namespace that has operators of
//! its own has not asked to have that one repaired, so its failure is only named.

use super::assessment::Cure;
use super::context::Context;
use super::link::Tree;
use crate::repair::Repair;
use crate::repair::shell::Name;
use crate::rules::Severity;

pub fn set_aside(cx: &Context, tree: &mut Tree) {
    let Some(home) = cx.namespace.filter(|home| !cx.operators_in(home).is_empty()) else { return };
    let problem = &mut tree.problem;
    let Some(other) = problem.seen.affected.first().and_then(|id| Name::known(&id.namespace)) else { return };
    if !cx.options.scope.operators.is_empty() || problem.seen.affected.iter().any(|id| id.namespace == home) {
        return;
    }
    problem.wording.note(format!("It runs in {other}, and only serves {home}, so it is not repaired from here."));
    let diagnose = Repair::reading("Diagnose its own namespace", cx.options.client.plugin(other.as_str()));
    problem.cure = Cure { repairs: Some(vec![diagnose]), ..Cure::default() };
    problem.is_set_aside = std::mem::replace(&mut problem.seen.severity, Severity::Info) > Severity::Info;
    tree.causes.clear();
    tree.symptoms.clear();
}
