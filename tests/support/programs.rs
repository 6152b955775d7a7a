//! Finds the programs that tests run.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

pub const PLUGIN: &str = env!("CARGO_BIN_EXE_kubectl-upgrade_doctor");

/// Where programs are looked for: beside the plugin, in `KUBEBUILDER_ASSETS`, then on `PATH`.
fn directories() -> Vec<PathBuf> {
    let plugin = Path::new(PLUGIN).parent().map(Path::to_owned);
    let assets = env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from);
    plugin.into_iter().chain(assets).chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())).collect()
}

/// A `PATH` on which `kubectl` and `oc` are found, and find the plugin.
pub fn search_path() -> OsString {
    env::join_paths(directories()).expect("directories that fit in PATH")
}

pub fn find(program: &str) -> Option<PathBuf> {
    directories().into_iter().map(|directory| directory.join(program)).find(|path| path.is_file())
}

/// Whether all the programs are there. If not, it says that the running test is left out.
pub fn available(programs: &[&str]) -> bool {
    let missing: Vec<_> = programs.iter().copied().filter(|program| find(program).is_none()).collect();
    if !missing.is_empty() {
        let thread = std::thread::current();
        let notice = format!("LEFT OUT {}: it needs {}\n", thread.name().unwrap_or("a test"), missing.join(", "));
        // Unlike `eprintln!`, this is not swallowed when the test passes.
        let _ = std::io::stderr().write_all(notice.as_bytes());
    }
    missing.is_empty()
}
