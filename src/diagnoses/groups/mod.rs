//! OperatorGroups: how many a namespace has, and whether their targets suit its operators.

mod count;
pub mod modes;
mod settings;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[conditions],
    detectors: &[count::detect, settings::detect],
    checks: &[
        (rule::OPERATOR_GROUP_MISSING, count::missing),
        (rule::OPERATOR_GROUP_MULTIPLE, count::multiple),
        (rule::OPERATOR_GROUP_INTERSECTING, settings::intersecting),
        (rule::OPERATOR_GROUP_STATIC_APIS, settings::static_apis),
        (rule::OPERATOR_GROUP_NO_TARGETS, settings::no_targets),
        (rule::OPERATOR_GROUP_BAD_ANNOTATION, settings::bad_annotation),
        (rule::INSTALL_MODE_UNSUPPORTED, modes::unsupported),
    ],
    ..Family::EMPTY
};

fn conditions<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let of_group = |group: &'a OperatorGroup| {
        group.status.conditions.iter().filter(|it| it.is_true()).map(move |fault| {
            let message =
                Message::new(format!("{}, {}", group.reference(), fault.kind), &fault.message, Site::Elsewhere);
            message.about(cx.operators_in(group.namespace())).with(Fact::Namespace, group.namespace())
        })
    };
    cx.in_view::<OperatorGroup>().filter(|group| cx.covers_namespace(group.namespace())).flat_map(of_group).collect()
}
