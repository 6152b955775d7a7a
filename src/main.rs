//! The executable. Both `oc` and `kubectl` find it by its name, `kubectl-upgrade_doctor`.

fn main() -> std::process::ExitCode {
    oc_upgrade_doctor::run()
}
