//! Every action, each defined once. The bash functions that a file's actions call are in the `.sh` file of its name.

pub mod backup;
pub mod grant;
pub mod installer_role;
pub mod objects;
pub mod olm;
pub mod pending;
pub mod replace;
pub mod storage;

/// In each file, blank lines stand between functions and nowhere else.
pub const RUNTIME: [&str; 8] = [
    include_str!("backup.sh"),
    include_str!("storage.sh"),
    include_str!("replace.sh"),
    include_str!("olm.sh"),
    include_str!("objects.sh"),
    include_str!("neighbours.sh"),
    include_str!("pending.sh"),
    include_str!("undo.sh"),
];
