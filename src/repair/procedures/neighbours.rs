//! Who else has a share in the objects that a fix touches.

use std::collections::BTreeSet;

use crate::model::objects::{Crd, Csv, InstallPlan, Resource, Subscription, qualified};
use crate::model::operator::{self, Operator};
use crate::repair::draft::Draft;
use crate::repair::shell::Name;

/// The other operators' CSVs, as `namespace/name`, that own or require a CRD. The script watches over their namespaces.
pub fn users_of_crd(draft: &mut Draft, crd: &Crd) -> BTreeSet<String> {
    let own = draft.operator;
    let is_own = |namespace: &str, csv: &str| own.is_some_and(|it| it.id.namespace == namespace && it.claims_csv(csv));
    let in_view = draft.view.csvs_in_view_of(crd).iter();
    let recorded = crd.installed_alongside().filter_map(|csv| csv.split_once('/'));
    let recorded = recorded.filter(|(namespace, csv)| !draft.view.is_missing::<Csv>(namespace, csv));
    let others: BTreeSet<_> = in_view.map(|csv| (csv.namespace(), csv.name())).chain(recorded).collect();
    let others = others.into_iter().filter(|(namespace, csv)| own.is_some() && !is_own(namespace, csv));
    let watch = |(namespace, csv)| {
        draft.fix.neighbourhood.extend(Name::known(namespace));
        qualified(namespace, csv)
    };
    others.map(watch).collect()
}

/// The other operators that a plan has yet to install.
pub fn waiting_on_plan<'a>(draft: &Draft<'a>, operator: &Operator, plan: &InstallPlan) -> Vec<&'a str> {
    let others = operator::in_namespace(draft.operators, plan.namespace()).iter().filter(|it| it.id != operator.id);
    let waiting = others.filter(|it| !it.is_settled() && it.wanted().is_some_and(|csv| plan.installs(csv)));
    waiting.map(|it| it.id.package.as_str()).collect()
}

/// The Subscriptions that OLM made for dependencies, and that would be left without a plan if this one went.
pub fn dependencies_on_plan<'a>(draft: &Draft<'a>, plan: &InstallPlan) -> Vec<&'a Subscription> {
    let relies_on_it =
        |it: &&Subscription| it.generated_by().is_some_and(|origin| it.plan_name().unwrap_or(origin) == plan.name());
    draft.view.within::<Subscription>(plan.namespace()).filter(relies_on_it).collect()
}
