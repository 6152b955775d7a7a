//! The flags for reaching a registry, and the places where container tools keep their settings.

use std::env;
use std::path::PathBuf;

#[derive(Debug, Default, clap::Args)]
pub struct RegistryFlags {
    /// The auth file for registries, in place of podman's and docker's
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub registry_config: Option<PathBuf>,

    /// Also trust this CA for registries
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub registry_ca: Vec<PathBuf>,
}

/// The folder that a variable names, or else this one in the user's home.
pub fn folder(variable: &str, in_home: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(in_home)))
}

impl RegistryFlags {
    /// In the order in which podman tries them.
    pub fn auth_files(&self) -> Vec<PathBuf> {
        if let Some(file) = self.registry_config.clone().or(env::var_os("REGISTRY_AUTH_FILE").map(PathBuf::from)) {
            return vec![file];
        }
        let podman = [env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from), folder("XDG_CONFIG_HOME", ".config")];
        let podman = podman.into_iter().flatten().map(|it| it.join("containers/auth.json"));
        podman.chain(folder("DOCKER_CONFIG", ".docker").map(|it| it.join("config.json"))).collect()
    }

    /// Those that were given, and those that podman or docker has for this registry.
    pub fn authorities(&self, registry: &str) -> Vec<PathBuf> {
        let own = folder("XDG_CONFIG_HOME", ".config").map(|it| it.join("containers"));
        let folders = own.into_iter().chain(["/etc/containers".into(), "/etc/docker".into()]);
        let files = folders.filter_map(|it| it.join("certs.d").join(registry).read_dir().ok()).flatten().flatten();
        let certificates = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|it| it == "crt"));
        self.registry_ca.iter().cloned().chain(certificates).collect()
    }
}
