//! Every failure that the plugin knows, one folder for each family: its table, and the code that detects, checks and
//! repairs. `docs/adding-a-rule.md` walks through one.

mod catalogs;
mod crds;
mod csvs;
mod foresight;
mod groups;
mod kueue;
mod operands;
mod permissions;
mod plans;
mod platform;
mod prelude;
mod repairs;
mod resolution;
mod routes;
pub mod rule;
mod stuck;
mod workload;

use crate::engine::Family;
use crate::rules::RuleTable;
pub use crds::validation::violations;

/// In the order of `--list-rules`. Pods come late, since the others say which pods matter, and last what has no cause.
pub const FAMILIES: &[Family] = &[
    crds::FAMILY,
    permissions::FAMILY,
    platform::FAMILY,
    groups::FAMILY,
    resolution::FAMILY,
    catalogs::FAMILY,
    plans::FAMILY,
    csvs::FAMILY,
    repairs::FAMILY,
    kueue::FAMILY,
    operands::FAMILY,
    workload::FAMILY,
    stuck::FAMILY,
    foresight::FAMILY,
    routes::FAMILY,
];

/// The built-in rules.
pub fn table() -> RuleTable {
    RuleTable::built_in(FAMILIES.iter().map(|family| family.table).filter(|table| !table.is_empty()))
}
