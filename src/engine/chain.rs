//! An operator's objects as a small tree that marks where it broke and what is really running.

use crate::model::Stored;
use crate::model::objects::*;
use crate::model::operator::Operator;
use crate::report::{Link, Mark};

/// More replicas than this only repeat each other.
const MAX_PODS: usize = 4;

/// `logged_errors` are the pods whose logs show a failure, however well they look.
pub fn of(operator: &Operator, is_failing: bool, logged_errors: &[&ObjectRef]) -> Vec<Link> {
    let mut chain = match operator.extension {
        Some(extension) => vec![of_extension(operator, extension)],
        None => of_subscription(operator),
    };
    keep_first_fault(&mut chain, logged_errors, &mut !is_failing);
    chain
}

fn link<T: Stored>(object: &T, state: String, mark: Option<Mark>, children: Vec<Link>) -> Link {
    Link { object: object.reference(), state, mark, children }
}

fn broken_if(is_broken: bool) -> Option<Mark> {
    is_broken.then_some(Mark::Broken)
}

fn of_subscription(operator: &Operator) -> Vec<Link> {
    let mut children: Vec<_> = operator.plan.map(of_plan).into_iter().collect();
    let holds = |csv: &Csv, deployment: &Deployment| match deployment.metadata.label("olm.owner") {
        Some(owner) if operator.csv(owner).is_some() => owner == csv.name(),
        _ => operator.csvs.last().is_some_and(|last| last.name() == csv.name()),
    };
    for csv in &operator.csvs {
        let deployments = operator.deployments.iter().filter(|deployment| holds(csv, deployment));
        children.push(of_csv(operator, csv, deployments.map(|it| of_deployment(operator, it)).collect()));
    }
    if operator.csvs.is_empty() {
        children.extend(operator.deployments.iter().map(|deployment| of_deployment(operator, deployment)));
    }
    let Some(subscription) = operator.subscription() else { return children };
    let status = &subscription.status;
    let mut state = if status.state.is_empty() { "no state".to_owned() } else { status.state.clone() };
    if !subscription.spec.channel.is_empty() {
        state += &format!(", channel {}", subscription.spec.channel);
    }
    let only_has_two_csvs = operator.wanted_csv().is_some() && subscription.fails_on_unreferenced_csv();
    let is_noise = |it: &Condition| only_has_two_csvs && it.kind == "ResolutionFailed";
    let faults = ["InstallPlanMissing", "BundleUnpackFailed", "ResolutionFailed"].iter();
    let fault = faults.filter_map(|kind| status.conditions.if_true(kind)).find(|condition| !is_noise(condition));
    state.extend(fault.map(|condition| format!(", {}", condition.kind)));
    let is_broken = fault.is_some() || (children.is_empty() && status.state.is_empty());
    vec![link(subscription, state, broken_if(is_broken), children)]
}

fn of_plan(plan: &InstallPlan) -> Link {
    let mut state = format!("{:?}", plan.status.phase);
    if let Some(step) = plan.first_unfinished_step().filter(|_| plan.error().is_some()) {
        state += &format!(" at {}", ObjectRef::new(&step.resource.kind, "", &step.resource.name));
    }
    link(plan, state, broken_if(plan.status.phase == PlanPhase::Failed || plan.error().is_some()), Vec::new())
}

fn of_csv(operator: &Operator, csv: &Csv, deployments: Vec<Link>) -> Link {
    let status = &csv.status;
    let is_well = matches!(status.phase, CsvPhase::Succeeded | CsvPhase::Replacing | CsvPhase::Deleting);
    let state = match is_well || status.reason.is_empty() {
        true => format!("{:?}", status.phase),
        false => format!("{:?}, {}", status.phase, status.reason),
    };
    let is_running = operator.running_csv().is_some_and(|running| running.name() == csv.name());
    let is_fault_below = deployments.iter().any(has_fault);
    let mark = if is_running && is_well { Some(Mark::Running) } else { broken_if(!is_well && !is_fault_below) };
    link(csv, state, mark, deployments)
}

fn of_extension(operator: &Operator, extension: &ClusterExtension) -> Link {
    let reason = extension.status.conditions.of_type("Progressing").map_or("no status", |it| it.reason.as_str());
    let installed = extension.installed_version().unwrap_or(if operator.deployments.is_empty() {
        "nothing"
    } else {
        "only partly"
    });
    let deployments = operator.deployments.iter().map(|deployment| of_deployment(operator, deployment)).collect();
    let mark = broken_if(!matches!(reason, "Succeeded" | "RollingOut"));
    link(extension, format!("{reason}, {installed} installed"), mark, deployments)
}

fn of_deployment(operator: &Operator, deployment: &Deployment) -> Link {
    let mut pods: Vec<_> =
        operator.pods.iter().filter(|pod| pod.deployment_name() == Some(deployment.name())).collect();
    pods.sort_by_key(|pod| pod.is_ready());
    let pods: Vec<_> = pods.into_iter().take(MAX_PODS).map(|pod| of_pod(pod)).collect();
    let state = format!("{}/{} available", deployment.status.available_replicas, deployment.spec.replicas.unwrap_or(1));
    link(deployment, state, broken_if(!deployment.is_rolled_out() && !pods.iter().any(has_fault)), pods)
}

fn of_pod(pod: &Pod) -> Link {
    let waiting = pod.container_statuses().find_map(|status| status.state.waiting.as_ref());
    let state = match (pod.is_ready(), waiting) {
        (true, _) => "Ready".to_owned(),
        (false, Some(waiting)) => waiting.reason.clone(),
        (false, None) => format!("{}, not ready", pod.status.phase),
    };
    link(pod, state, broken_if(!pod.is_ready()), Vec::new())
}

fn has_fault(link: &Link) -> bool {
    link.mark == Some(Mark::Broken) || link.children.iter().any(has_fault)
}

/// What breaks first explains the rest, so only that keeps its mark.
fn keep_first_fault(chain: &mut [Link], logged_errors: &[&ObjectRef], is_marked: &mut bool) {
    for link in chain {
        if logged_errors.contains(&&link.object) {
            link.state += ", logs errors";
            link.mark = Some(Mark::Broken);
        }
        if link.mark == Some(Mark::Broken) && std::mem::replace(is_marked, true) {
            link.mark = None;
        }
        keep_first_fault(&mut link.children, logged_errors, is_marked);
    }
}
