//! The script's `main`: all the checks, then the fixes in an order that works, then the waits.

use std::collections::BTreeSet;

use super::bash::Bash;
use super::schedule::{Decision, Item};
use crate::repair::{Action, Call, Stage, call};
use crate::report::Confidence;

/// How many objects a script may recognise the cluster by.
const MAX_LANDMARKS: usize = 6;

/// Steps that run together.
pub struct Part<'i> {
    item: &'i Item<'i>,
    pub function: String,
    pub steps: &'i [&'i Action],
    stage: Stage,
}

/// A fix is one part, unless it shares a plan with another: then both make their repairs before either runs the plan.
pub fn parts<'i>(item: &'i Item, items: &[Item]) -> Vec<Part<'i>> {
    let part = |name: &str, steps, stage| Part { item, function: format!("{name}_{}", item.number), steps, stage };
    let is_shared = items.iter().any(|other| other.shares_plan_with(item));
    match item.steps.iter().position(|step| step.stage() != Stage::Repair) {
        Some(index) if is_shared && index > 0 => {
            let (repairs, rest) = item.steps.split_at(index);
            vec![part("fix", repairs, Stage::Repair), part("retry", rest, item.stage())]
        }
        _ => vec![part("fix", &item.steps, item.stage())],
    }
}

pub fn write_main(bash: &mut Bash, items: &[Item]) {
    items.iter().for_each(|item| write_choice(bash, item));
    let running: Vec<_> = items.iter().filter(|item| matches!(item.decision, Decision::Run(_))).collect();
    write_guards(bash, &running);
    bash.when(&call("is_dry_run"), "return");
    let neighbourhood: BTreeSet<_> = running.iter().flat_map(|item| &item.finding.fix.neighbourhood).collect();
    if !running.is_empty() {
        bash.call(&neighbourhood.into_iter().fold(call("note_neighbours"), Call::name));
    }
    write_fixes(bash, &running, items);
    bash.call(&call("finish_pending"));
    for item in &running {
        // While something else is in the operator's way, there is no recovery to wait for.
        let all = [item.number].into_iter().chain(item.obstacles.iter().copied());
        bash.when(&numbered("chosen", all), &format!("verify_{}", item.number));
    }
    if !running.is_empty() {
        bash.call(&call("await_neighbours"));
    }
}

fn write_choice(bash: &mut Bash, item: &Item) {
    let heading = [item.number.to_string(), item.finding.summary.clone()].into_iter();
    match &item.decision {
        Decision::Run(risks) => bash.tell("choose", heading.chain(risks.iter().map(ToString::to_string))),
        Decision::Skip(reasons) => bash.tell("skip", heading.chain(reasons.iter().cloned())),
        Decision::Mention => bash.tell("say", [format!("Nothing to run for: {}", item.finding.summary)]),
    }
    if item.finding.confidence == Confidence::Likely {
        bash.line(&format!("confirm_{}", item.number));
    }
}

fn write_guards(bash: &mut Bash, running: &[&Item]) {
    if running.is_empty() {
        return;
    }
    let mut landmarks = Vec::new();
    for landmark in running.iter().flat_map(|item| &item.finding.fix.landmarks) {
        if landmarks.len() < MAX_LANDMARKS && !landmarks.contains(&landmark) {
            landmarks.push(landmark);
        }
    }
    bash.call(&landmarks.into_iter().fold(call("expect_cluster"), Call::identity));
    running.iter().for_each(|it| bash.call(&numbered("guard", [it.number]).text(format!("check_{}", it.number))));
    for item in running {
        let needed = needed_by(item, running);
        if !needed.is_empty() {
            bash.call(&numbered("depend", [item.number].into_iter().chain(needed)));
        }
    }
    running.iter().for_each(|it| bash.call(&numbered("preview", [it.number]).text(format!("preview_{}", it.number))));
}

/// The fixes without which this one must not run, however indirectly.
fn needed_by(item: &Item, running: &[&Item]) -> BTreeSet<usize> {
    let (mut needed, mut pending) = (BTreeSet::new(), item.dependencies().to_vec());
    while let Some(number) = pending.pop() {
        if let Some(other) = running.iter().find(|other| other.number == number && number != item.number)
            && needed.insert(number)
        {
            pending.extend(other.dependencies());
        }
    }
    needed
}

fn write_fixes(bash: &mut Bash, running: &[&Item], items: &[Item]) {
    let mut parts: Vec<_> = running.iter().flat_map(|item| parts(item, items)).collect();
    parts.sort_by_key(|part| part.stage);
    for Part { item, function, stage, .. } in parts {
        let must_be_done = |other: &&&Item| {
            stage == Stage::Resolve && other.stage() == Stage::RunPlan && item.obstacles.contains(&other.number)
        };
        let waits = running.iter().filter(must_be_done).map(|other| format!("verify_{}; ", other.number));
        bash.when(&numbered("chosen", [item.number]), &format!("{}{function}", String::from_iter(waits)));
    }
}

fn numbered(function: &'static str, numbers: impl IntoIterator<Item = usize>) -> Call {
    numbers.into_iter().fold(call(function), |call, number| call.text(number.to_string()))
}
