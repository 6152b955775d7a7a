//! Writes a report's fixes as a bash script, for the admin to read and then run.
//!
//! Each fix becomes four functions: `check_N` and `preview_N` change nothing, `fix_N` takes the steps, and `verify_N`
//! waits for the result.

mod bash;
mod order;
mod runtime;
mod schedule;
#[cfg(test)]
mod tests;

use bash::{Bash, one_line};
use schedule::{Decision, Item};

use crate::model::Scope;
use crate::model::coverage::Gap;
use crate::repair::shell::{Name, has_placeholder, may_write};
use crate::repair::{Action, ActionKind, Client, call, has_recovered};
use crate::report::{Confidence, Finding, Report};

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
    bash.function("main", |bash| {
        let forbidden = report.unchecked.iter().filter(|it| matches!(it.gap, Gap::Forbidden | Gap::Broken));
        forbidden.for_each(|it| bash.tell("warn", [format!("Not checked: {}: {}", it.what, it.why)]));
        order::write_main(bash, &items);
    });
    bash.finish()
}

/// Whether the script for its namespace would carry its fix out, given `ALLOW`.
pub fn would_run(finding: &Finding) -> bool {
    let scope = Scope { namespace: finding.namespace.clone(), ..Scope::default() };
    matches!(schedule::own_decision(finding, &schedule::scripted_steps(finding, &scope)), Decision::Run(_))
}

fn write_item(bash: &mut Bash, item: &Item, items: &[Item]) {
    let (finding, number) = (item.finding, item.number);
    bash.comment(&format!("---- {number}. {}", finding.severity), &format!("[{}] {}", finding.rule, finding.summary));
    match &item.decision {
        Decision::Run(risks) => {
            let allow = format!("ALLOW={}", if risks.is_empty() { "safe".into() } else { listed(risks) });
            bash.comment("Needs", &allow);
            finding.fix.steps.iter().filter(|step| is_held_back(item, step)).for_each(|step| describe(bash, step));
            bash.line("");
            bash.function(&format!("check_{number}"), |bash| write_checks(bash, item));
            bash.function(&format!("preview_{number}"), |bash| write_preview(bash, item, &allow));
            for part in order::parts(item, items) {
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
    let mut checks = Vec::new();
    let permissions = item.steps.iter().flat_map(|step| step.permissions.iter().cloned());
    for check in permissions.chain(fix.premises.iter().map(|premise| premise.check())) {
        if !checks.contains(&check) {
            checks.push(check);
        }
    }
    checks.iter().for_each(|check| bash.call(check));
    if checks.is_empty() {
        bash.line(":");
    }
}

fn write_preview(bash: &mut Bash, item: &Item, allow: &str) {
    bash.tell("say", [format!("Fix {}, with {allow}: {}", item.number, item.finding.summary)]);
    for step in &item.steps {
        bash.call(&call("say").text(format!("  [{}] {}", step.risk, one_line(&step.title))));
        step.preview().iter().for_each(|call| bash.call(call));
    }
}

fn write_steps(bash: &mut Bash, item: &Item, steps: &[&Action]) {
    if let Some(running) = &item.finding.fix.needless_once {
        bash.when(&has_recovered(running), "return");
    }
    let namespace = item.finding.namespace.as_deref().and_then(Name::known);
    bash.call(&call("begin_fix").text(item.number.to_string()).optional(&namespace));
    item.finding.fix.witnesses.iter().for_each(|witness| bash.call(witness));
    for step in steps {
        let command = step.command.as_deref().unwrap_or_default();
        let calls = &step.scripted;
        if !calls.is_empty() {
            bash.comment("$", command);
        }
        bash.tell("step", [format!("[{}] {}", step.risk, step.title)]);
        if !calls.is_empty() {
            calls.iter().for_each(|call| bash.call(call));
        } else if command.contains("&&") || command.contains('\n') {
            // `set -e` overlooks a failure on the left of `&&`.
            bash.line(&format!("{{ {command}\n  }} || exit"));
        } else {
            bash.line(command);
        }
    }
}

fn write_waits(bash: &mut Bash, item: &Item) {
    bash.tell("step", [format!("Wait for the result of fix {}", item.number)]);
    let held_back = item.finding.fix.steps.iter().any(|step| is_held_back(item, step));
    let goals = item.finding.fix.goals.iter().filter(|goal| !(held_back && goal.needs_olm()));
    goals.for_each(|goal| bash.call(&goal.wait()));
}

fn listed(risks: impl IntoIterator<Item = impl ToString>) -> String {
    risks.into_iter().map(|risk| risk.to_string()).collect::<Vec<_>>().join(",")
}
