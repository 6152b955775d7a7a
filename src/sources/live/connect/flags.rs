//! kubectl's connection flags.

use std::path::{Path, PathBuf};
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};

use super::address::without_login;
use crate::model::duration;

/// kubectl's connection flags, apart from `--namespace`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ConnectionFlags {
    /// The kubeconfig file to use, in place of KUBECONFIG and ~/.kube/config
    #[arg(long, value_name = "FILE")]
    pub(super) kubeconfig: Option<String>,

    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    pub(super) context: Option<String>,

    /// The kubeconfig cluster to use
    #[arg(long, value_name = "NAME")]
    pub(super) cluster: Option<String>,

    /// The kubeconfig user to use
    #[arg(long, value_name = "NAME")]
    pub(super) user: Option<String>,

    /// The API server's address
    #[arg(short, long, value_name = "URL")]
    pub(super) server: Option<String>,

    /// A bearer token to log in with
    #[arg(long, allow_hyphen_values = true)]
    pub(super) token: Option<SecretString>,

    /// The user name for basic authentication
    #[arg(long, value_name = "NAME")]
    pub(super) username: Option<String>,

    /// The password for basic authentication
    #[arg(long, allow_hyphen_values = true)]
    pub(super) password: Option<SecretString>,

    /// The user or service account to impersonate
    #[arg(long = "as", value_name = "USER")]
    pub(super) impersonate: Option<String>,

    /// A group to impersonate; repeatable
    #[arg(long = "as-group", value_name = "GROUP")]
    pub(super) impersonate_groups: Vec<String>,

    /// The UID to impersonate
    #[arg(long = "as-uid", value_name = "UID")]
    pub(super) impersonate_uid: Option<String>,

    /// The certificate of the authority that signed the server's
    #[arg(long, value_name = "FILE")]
    pub(super) certificate_authority: Option<String>,

    /// A client certificate to log in with
    #[arg(long, value_name = "FILE")]
    pub(super) client_certificate: Option<String>,

    /// The key of the client certificate
    #[arg(long, value_name = "FILE")]
    pub(super) client_key: Option<String>,

    /// Do not check the server's certificate
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(super) insecure_skip_tls_verify: Option<bool>,

    /// The name that the server's certificate must have, if not that of its address
    #[arg(long, value_name = "NAME")]
    pub(super) tls_server_name: Option<String>,

    /// How long one request may take, such as 90s or 2m; 0 keeps the default, 20s
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_flag)]
    pub(super) request_timeout: Option<Duration>,

    /// Do not ask for compressed replies
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(super) disable_compression: Option<bool>,

    /// Accepted for kubectl's sake; nothing from the cluster is cached
    #[arg(long = "cache-dir", value_name = "DIRECTORY")]
    _cache_directory: Option<PathBuf>,
}

impl ConnectionFlags {
    /// The flags that a printed command must repeat to reach the same cluster as the same user. Never a credential.
    pub fn to_repeat(&self) -> Vec<String> {
        // A script may be run from another directory.
        let file = |flag| Some(std::path::absolute(Path::new(given(flag)?)).ok()?.display().to_string());
        let single = [
            ("kubeconfig", file(&self.kubeconfig)),
            ("context", self.context.clone()),
            ("cluster", self.cluster.clone()),
            ("user", self.user.clone()),
            ("server", self.server.as_deref().map(without_login)),
            ("certificate-authority", file(&self.certificate_authority)),
            ("client-certificate", file(&self.client_certificate)),
            ("client-key", file(&self.client_key)),
            ("insecure-skip-tls-verify", self.insecure_skip_tls_verify.map(|it| it.to_string())),
            ("tls-server-name", self.tls_server_name.clone()),
            ("as", self.impersonate.clone()),
            ("as-uid", self.impersonate_uid.clone()),
        ];
        let groups = self.impersonate_groups.iter().map(|group| ("as-group", Some(group.clone())));
        single
            .into_iter()
            .chain(groups)
            .filter_map(|(flag, value)| Some(format!("--{flag}={}", given(&value)?)))
            .collect()
    }

    pub fn request_timeout(&self) -> Option<Duration> {
        self.request_timeout.filter(|timeout| !timeout.is_zero())
    }
}

/// To kubectl, an empty setting is one that was not given.
pub(super) fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().filter(|text| !text.is_empty())
}

pub(super) fn given_secret(setting: &Option<SecretString>) -> Option<&str> {
    setting.as_ref().map(ExposeSecret::expose_secret).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn parse(line: &str) -> ConnectionFlags {
        let command = ConnectionFlags::augment_args(Command::new("test").no_binary_name(true));
        ConnectionFlags::from_arg_matches(&command.get_matches_from(line.split(' '))).unwrap()
    }

    #[test]
    fn what_is_repeated_names_the_cluster_and_user_but_holds_no_credential() {
        let flags =
            parse("--context prod -s https://me:hunter2@api:6443 --token hunter2 --as ann --as-group a --user=");
        assert_eq!(flags.to_repeat(), ["--context=prod", "--server=https://api:6443", "--as=ann", "--as-group=a"]);
    }

    #[test]
    fn a_timeout_is_written_as_for_kubectl() {
        let timeout = |text| parse(&format!("--request-timeout={text}")).request_timeout().map(|it| it.as_millis());
        assert_eq!(["5", "1m30s", "1.5s", "250ms"].map(timeout), [5_000, 90_000, 1_500, 250].map(Some));
        assert_eq!(timeout("0"), None);
    }
}
