//! Writes a report's fixes as a bash script, for the admin to read and then run.
//!
//! Each fix becomes three functions: `check_N` changes nothing, `fix_N` takes the steps, and `verify_N` waits for the
//! result. `main` runs all the checks, then the fixes in an order that works, then the waits.

mod bash;

mod runtime;
mod schedule;
#[cfg(test)]
mod tests;

use bash::Bash;
use schedule::{Decision, Item};

use crate::model::Scope;
use crate::repair::shell::{has_placeholder, may_write};
use crate::repair::{Action, ActionKind, Call, Client, Stage, Target, call, has_recovered};
use crate::report::{Confidence, Report};

/// The report's prose has been redacted already.
pub fn render(report: &Report, scope: &Scope, client: &Client) -> String {
    let items = schedule::of(report, scope);
    let mut bash = Bash::default();
    bash.line(include_str!("heading.sh"));
    if let Some(server) = &report.cluster.server {
        bash.comment("Diagnosed:", server);
    }
    bash.function("kube", |bash| bash.line(&format!("{} \"$@\"", client.prefix())));
    for item in &items {
        write_item(&mut bash, item, &items);
    }
    bash.function("main", |bash| write_main(bash, &items));
    bash.finish()
}

fn write_item(bash: &mut Bash, item: &Item, items: &[Item]) {
    let (finding, number) = (item.finding, item.number);
    bash.comment(&format!("---- {number}. {}", finding.severity), &format!("[{}] {}", finding.rule, finding.summary));
    match &item.decision {
        Decision::Run(risks) => {
            bash.comment("Needs", &format!("ALLOW={}", if risks.is_empty() { "safe".into() } else { listed(risks) }));
            finding.fix.steps.iter().filter(|step| is_held_back(item, step)).for_each(|step| describe(bash, step));
            bash.line("");
            bash.function(&format!("check_{number}"), |bash| write_checks(bash, item));
            for part in parts(item, items) {
                bash.function(&part.function, |bash| write_steps(bash, item, part.steps));
            }
            bash.function(&format!("verify_{number}"), |bash| write_waits(bash, item));
        }
        _ if finding.confidence == Confidence::Likely => write_confirmation(bash, item),
        _ => {
            finding.fix.steps.iter().for_each(|step| describe(bash, step));
            bash.line("");
        }
    }
}

fn is_held_back(item: &Item, step: &Action) -> bool {
    step.kind == ActionKind::Approve && !item.steps.iter().any(|it| std::ptr::eq(*it, step))
}

fn describe(bash: &mut Bash, step: &Action) {
    bash.comment(&format!("Not run ({}):", step.risk), &step.title);
    if let Some(command) = &step.command {
        bash.comment("  $", command);
    }
}

fn write_confirmation(bash: &mut Bash, item: &Item) {
    bash.comment("Only likely,", "so its fix is left out. These read-only commands would confirm it.");
    bash.function(&format!("confirm_{}", item.number), |bash| {
        bash.tell("say", [format!("To confirm finding {}, read what follows.", item.number)]);
        for command in &item.finding.confirm {
            if has_placeholder(command) || may_write(command) || command.contains('\n') {
                bash.comment("$", command);
            } else {
                bash.tell("say", [format!("$ {command}")]);
                bash.line(&format!("{command} || true"));
            }
        }
    });
}

fn write_checks(bash: &mut Bash, item: &Item) {
    let fix = &item.finding.fix;
    let mut checks = vec![fix.landmarks.iter().fold(call("expect_cluster"), Call::identity)];
    let permissions = item.steps.iter().flat_map(|step| step.permissions.iter().cloned());
    for check in permissions.chain(fix.premises.iter().map(|premise| premise.check())) {
        if !checks.contains(&check) {
            checks.push(check);
        }
    }
    checks.iter().for_each(|check| bash.call(check));
}

fn write_steps(bash: &mut Bash, item: &Item, steps: &[&Action]) {
    if let Some(running) = &item.finding.fix.needless_once {
        bash.when(&has_recovered(running), "return");
    }
    for step in steps {
        let command = step.command.as_deref().unwrap_or_default();
        let calls = &step.scripted;
        if !calls.is_empty() {
            bash.comment("$", command);
        }
        bash.tell("step", [format!("[{}] {}", step.risk, step.title)]);
        if !calls.is_empty() {
            calls.iter().for_each(|call| bash.call(call));
        } else if let Some(object) = patched_then_deleted(item, step) {
            bash.when(&call("exists").object(object), command);
        } else if command.contains("&&") || command.contains('\n') {
            // `set -e` overlooks a failure on the left of `&&`.
            bash.line(&format!("{{ {command}\n  }} || exit"));
        } else {
            bash.line(command);
        }
    }
}

/// An earlier run may have deleted it already.
fn patched_then_deleted<'s>(item: &Item, step: &'s Action) -> Option<&'s Target> {
    let object = step.target.as_ref().filter(|_| step.kind == ActionKind::Patch)?;
    item.steps.iter().any(|other| other.is(ActionKind::Delete, object)).then_some(object)
}

fn write_waits(bash: &mut Bash, item: &Item) {
    bash.tell("step", [format!("Wait for the result of fix {}", item.number)]);
    let held_back = item.finding.fix.steps.iter().any(|step| is_held_back(item, step));
    let goals = item.finding.fix.goals.iter().filter(|goal| !(held_back && goal.needs_olm()));
    goals.for_each(|goal| bash.call(&goal.wait()));
}

/// Steps that run together.
struct Part<'i> {
    item: &'i Item<'i>,
    function: String,
    steps: &'i [&'i Action],
    stage: Stage,
}

/// A fix is one part, unless it shares a plan with another: then both make their repairs before either runs the plan.
fn parts<'i>(item: &'i Item, items: &[Item]) -> Vec<Part<'i>> {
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

fn write_main(bash: &mut Bash, items: &[Item]) {
    bash.call(&call("start"));

    for item in items {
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
    let running: Vec<_> = items.iter().filter(|item| matches!(item.decision, Decision::Run(_))).collect();
    for item in &running {
        bash.when(&chosen([item.number]), &format!("check_{}", item.number));
    }
    let mut parts: Vec<_> = running.iter().flat_map(|item| parts(item, items)).collect();
    parts.sort_by_key(|part| part.stage);
    for Part { item, function, stage, .. } in parts {
        let must_be_done = |other: &&&Item| {
            stage == Stage::Resolve && other.stage() == Stage::RunPlan && item.obstacles.contains(&other.number)
        };
        let waits = running.iter().filter(must_be_done).map(|other| format!("verify_{}; ", other.number));
        bash.when(&chosen([item.number]), &format!("{}{function}", String::from_iter(waits)));
    }
    for item in &running {
        // While something else is in the operator's way, there is no recovery to wait for.
        let all = [item.number].into_iter().chain(item.obstacles.iter().copied());
        bash.when(&chosen(all), &format!("verify_{}", item.number));
    }
    bash.call(&call("finish"));
}

fn chosen(numbers: impl IntoIterator<Item = usize>) -> Call {
    numbers.into_iter().fold(call("chosen"), |call, number| call.text(number.to_string()))
}

fn listed(risks: impl IntoIterator<Item = impl ToString>) -> String {
    risks.into_iter().map(|risk| risk.to_string()).collect::<Vec<_>>().join(",")
}
