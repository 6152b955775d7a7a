//! Where each operator stands before the cluster's own upgrade.

use std::collections::BTreeMap;

use super::assessment::Escape;
use super::context::Context;
use super::problem::Problem;
use crate::model::operator::{Operator, OperatorId};
use crate::report::{OperatorReadiness, Readiness, Standing};
use crate::rules::Severity;

pub fn of(cx: &Context, problems: &[&Problem]) -> Option<Readiness> {
    let platform = cx.options.goal.platform.filter(|_| !cx.options.only_foresees)?;
    let mut own: BTreeMap<&OperatorId, Vec<&Problem>> = BTreeMap::new();
    for problem in problems.iter().filter(|it| it.seen.severity > Severity::Info) {
        problem.seen.affected.iter().for_each(|id| own.entry(id).or_default().push(problem));
    }
    let row = |operator: &Operator| row(operator, own.get(&operator.id).map_or(&[], Vec::as_slice));
    let mut operators: Vec<_> = cx.chosen().filter(|it| !it.id.package.is_empty()).map(row).collect();
    operators.sort_by_key(|it| std::cmp::Reverse(it.standing));
    Some(Readiness {
        openshift: platform.openshift.map(|it| it.to_string()),
        kubernetes: platform.kubernetes.to_string(),
        operators,
    })
}

fn row(operator: &Operator, problems: &[&Problem]) -> OperatorReadiness {
    let errors = Vec::from_iter(problems.iter().filter(|it| it.seen.severity == Severity::Error));
    let escapes = || errors.iter().filter_map(|problem| problem.cure.escape.as_ref());
    let ends = escapes().filter_map(|escape| if let Escape::Through(hops) = escape { hops.last() } else { None });
    let standing = match errors[..] {
        _ if escapes().any(|escape| matches!(escape, Escape::None)) => Standing::NoWayForward,
        _ if escapes().next().is_some() => Standing::MustMove,
        [_, ..] => Standing::Failing,
        // The CSV is what tells its highest OpenShift version.
        [] if operator.extension.is_none() && operator.csvs.iter().all(|csv| csv.metadata.partial) => {
            Standing::Unchecked
        }
        [] => Standing::Ready,
    };
    let end = ends.max_by_key(|hop| &hop.release.version).filter(|_| standing == Standing::MustMove);
    let mut rules: Vec<_> = problems.iter().map(|problem| problem.seen.rule.id.clone()).collect();
    rules.dedup();
    OperatorReadiness {
        name: (&operator.id).into(),
        installed: operator.installed_version().map(str::to_owned),
        standing,
        version: end.map(|hop| hop.release.version.to_string()),
        channel: end.map(|hop| hop.channel.clone()),
        rules,
    }
}
