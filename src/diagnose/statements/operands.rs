//! What operators' own objects say, and what listing them gave.

use std::collections::BTreeMap;

use super::Statement;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::Site;
use crate::diagnose::words::qualified;
use crate::snapshot::coverage::Census;
use crate::snapshot::objects::{Condition, CustomObject, Resource};
use crate::snapshot::operator::Operator;

/// A kind can have thousands of objects, but rarely more than a few things wrong with them.
const MAX_DISTINCT_MESSAGES: usize = 200;

/// Whether a condition tells of a fault: a good thing that is false, or a bad thing that is true.
pub fn is_trouble(condition: &Condition) -> bool {
    let names_a_fault = ["Degraded", "Fail", "Error"].iter().any(|word| condition.kind.contains(word));
    let is_deliberate = matches!(condition.reason.as_str(), "Removed" | "Disabled");
    !is_deliberate && if names_a_fault { condition.is_true() } else { condition.is_false() }
}

pub fn statements<'a>(case: &Case<'a>) -> Vec<Statement<'a>> {
    let mut all = Vec::new();
    for operator in case.examined() {
        let operands = case.operands_of(operator).into_iter().map(|(_, object)| object);
        all.extend(conditions(operands).map(|statement| statement.about([operator])));
        all.extend(failed_lists(case, operator));
    }
    if case.operators.is_empty() {
        all.extend(conditions(case.snapshot.objects.all_custom()).map(|it| Statement { is_loose: true, ..it }));
    }
    all
}

fn conditions<'a>(objects: impl Iterator<Item = &'a CustomObject>) -> impl Iterator<Item = Statement<'a>> {
    let mut distinct: BTreeMap<&str, Statement> = BTreeMap::new();
    for object in objects {
        for condition in object.conditions.iter().filter(|condition| is_trouble(condition)) {
            if let Some(known) = distinct.get_mut(condition.message.as_str()) {
                known.evidence.count += 1;
            } else if distinct.len() < MAX_DISTINCT_MESSAGES {
                let source =
                    format!("{} {}, {}", object.kind, qualified(object.namespace(), object.name()), condition.kind);
                let statement = Statement::new(source, &condition.message, Site::Operand(object));
                distinct.insert(&condition.message, Statement { is_operators_own: true, ..statement });
            }
        }
    }
    distinct.into_values()
}

fn failed_lists<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Vec<Statement<'a>> {
    let failed = operator.owned_crds().into_iter().filter_map(|crd| match case.snapshot.coverage.census.get(crd)? {
        Census::Failed(error) => {
            Some(Statement::new(format!("listing {crd}"), error, Site::Elsewhere).with("crd", crd))
        }
        _ => None,
    });
    failed.map(|statement| statement.about([operator])).collect()
}
