//! Finds the cluster and the user as kubectl does: from the kubeconfig files, under the flags.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{AuthInfo, Cluster, Context, Kubeconfig, KubeconfigError};

use super::error::SettingsError;
use super::flags::{ConnectionFlags, given, given_secret};

pub struct Settings {
    pub cluster: Cluster,
    pub user: AuthInfo,
    pub namespace: String,
}

impl Settings {
    pub fn load(flags: &ConnectionFlags) -> Result<Settings, SettingsError> {
        let mut settings = Settings::select(&merged_files(flags)?, flags)?;
        if given(&settings.cluster.server).or(given(&flags.server)).is_none() {
            settings = Settings::of_own_pod().ok_or(SettingsError::NoCluster)?;
        }
        override_cluster(&mut settings.cluster, flags);
        override_user(&mut settings.user, flags);
        Ok(settings)
    }

    fn select(file: &Kubeconfig, flags: &ConnectionFlags) -> Result<Settings, SettingsError> {
        let contexts = file.contexts.iter().map(|it| (&it.name, &it.context));
        let context: Context = match (given(&flags.context), given(&flags.server)) {
            // With --server, kubectl does not mind a current context that is gone.
            (None, Some(_)) => entry("context", contexts, None, given(&file.current_context))?,
            (named, _) => entry("context", contexts, named.or(given(&file.current_context)), None)?,
        };
        let clusters = file.clusters.iter().map(|it| (&it.name, &it.cluster));
        let users = file.auth_infos.iter().map(|it| (&it.name, &it.auth_info));
        Ok(Settings {
            cluster: entry("cluster", clusters, given(&flags.cluster), Some(&context.cluster))?,
            user: entry("user", users, given(&flags.user), given(&context.user))?,
            namespace: given(&context.namespace).unwrap_or("default").to_owned(),
        })
    }

    /// In a pod with no kubeconfig, kubectl uses the pod's service account.
    fn of_own_pod() -> Option<Settings> {
        let config = kube::Config::incluster().ok()?;
        let cluster = Cluster {
            server: Some(config.cluster_url.to_string()),
            certificate_authority: config.root_cert_file.map(|path| path.display().to_string()),
            ..Cluster::default()
        };
        Some(Settings { cluster, user: config.auth_info, namespace: config.default_namespace })
    }
}

/// The entry named `required`, which must exist; else the one named `optional`; else an empty one.
fn entry<'a, T: Clone + Default + 'a>(
    kind: &'static str,
    mut entries: impl Iterator<Item = (&'a String, &'a Option<T>)>,
    required: Option<&str>,
    optional: Option<&str>,
) -> Result<T, SettingsError> {
    match (entries.find(|(name, _)| Some(name.as_str()) == required.or(optional)), required) {
        (Some((_, entry)), _) => Ok(entry.clone().unwrap_or_default()),
        (None, Some(name)) => Err(SettingsError::NoSuchEntry { kind, name: name.to_owned() }),
        (None, None) => Ok(T::default()),
    }
}

/// The first file to set something wins. A missing file is passed over, unless `--kubeconfig` names it.
fn merged_files(flags: &ConnectionFlags) -> Result<Kubeconfig, SettingsError> {
    if let Some(path) = given(&flags.kubeconfig).map(Path::new) {
        return read(path).map_err(|error| unreadable(path, &error));
    }
    let paths: Vec<PathBuf> = match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => std::env::split_paths(&list).collect(),
        None => std::env::home_dir().map(|home| home.join(".kube").join("config")).into_iter().collect(),
    };
    paths.iter().try_fold(Kubeconfig::default(), |merged, path| match read(path) {
        Err(KubeconfigError::ReadConfig(error, _)) if error.kind() == ErrorKind::NotFound => Ok(merged),
        file => file.and_then(|file| merged.merge(file)).map_err(|error| unreadable(path, &error)),
    })
}

fn read(path: &Path) -> Result<Kubeconfig, KubeconfigError> {
    // Paths in the file are relative to it, and a credential plugin's must not be taken for a name on PATH.
    let mut file = Kubeconfig::read_from(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))?;
    file.current_context.take_if(|name| name.is_empty());
    Ok(file)
}

fn unreadable(path: &Path, error: &KubeconfigError) -> SettingsError {
    let why = match error {
        KubeconfigError::ReadConfig(error, _) => error.to_string(),
        // The parser's own message quotes the lines around the mistake, tokens and all.
        KubeconfigError::Parse(error) => match error.location() {
            Some(location) => format!("line {} is not valid", location.line()),
            None => "it is not a valid kubeconfig".to_owned(),
        },
        other => other.to_string(),
    };
    SettingsError::File { what: "kubeconfig", path: path.display().to_string(), why }
}

fn override_cluster(cluster: &mut Cluster, flags: &ConnectionFlags) {
    if given(&flags.certificate_authority).is_some() || flags.insecure_skip_tls_verify == Some(true) {
        cluster.certificate_authority_data = None;
        cluster.certificate_authority = flags.certificate_authority.clone();
        cluster.insecure_skip_tls_verify = flags.insecure_skip_tls_verify;
    }
    if replace(&mut cluster.server, &flags.server) {
        cluster.tls_server_name = None;
    }
    replace(&mut cluster.tls_server_name, &flags.tls_server_name);
    cluster.disable_compression = flags.disable_compression.or(cluster.disable_compression);
}

fn override_user(user: &mut AuthInfo, flags: &ConnectionFlags) {
    if let Some(token) = given_secret(&flags.token) {
        user.token = Some(token.into());
        user.token_file = None;
        user.auth_provider = None;
    }
    if replace(&mut user.username, &flags.username) {
        user.password = flags.password.clone();
    }
    if replace(&mut user.client_certificate, &flags.client_certificate) {
        user.client_certificate_data = None;
    }
    if replace(&mut user.client_key, &flags.client_key) {
        user.client_key_data = None;
    }
    replace(&mut user.impersonate, &flags.impersonate);
    replace(&mut user.impersonate_uid, &flags.impersonate_uid);
    if !flags.impersonate_groups.is_empty() {
        user.impersonate_groups = Some(flags.impersonate_groups.clone());
    }
}

/// Puts a flag's value in place of a setting, and tells whether there was one.
fn replace(setting: &mut Option<String>, flag: &Option<String>) -> bool {
    *setting = given(flag).or(given(setting)).map(str::to_owned);
    given(flag).is_some()
}

/// The content of a setting that is given either in base64 or as a file.
pub fn content(what: &'static str, data: Option<&str>, path: Option<&str>) -> Result<Option<Vec<u8>>, SettingsError> {
    if let Some(data) = data {
        let unwrapped: String = data.split_whitespace().collect();
        return BASE64_STANDARD.decode(unwrapped).map(Some).map_err(|_| SettingsError::Invalid(what));
    }
    let failed =
        |path: &str, error: std::io::Error| SettingsError::File { what, path: path.to_owned(), why: error.to_string() };
    // kube resolves an empty path to the kubeconfig's directory.
    let path = path.filter(|path| !path.ends_with(std::path::is_separator));
    path.map(|path| std::fs::read(path).map_err(|error| failed(path, error))).transpose()
}
