//! Turns a kubeconfig's user into a token or a certificate.
//!
//! kube would run an exec plugin three times over, and again for each request while its token is about to expire.
//! Here it runs once, as with kubectl.

use std::io::IsTerminal;
use std::process::{Command, Stdio};

use jiff::{SignedDuration, Timestamp};
use kube::config::{AuthInfo, Cluster, ExecAuthCluster, ExecConfig, ExecInteractiveMode};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::json;

use super::error::SettingsError;
use super::flags::{given, given_secret};
use super::kubeconfig::{Settings, content};

const RENEWAL_MARGIN: SignedDuration = SignedDuration::from_secs(10);

/// Whether an exec plugin may ask the user something.
#[derive(Clone, Copy, PartialEq)]
pub enum Prompt {
    Allowed,
    Never,
}

#[derive(Clone)]
pub struct Credentials {
    pub token: Option<SecretString>,
    pub identity: Option<Identity>,
    /// When they must be obtained again.
    expiry: Option<Timestamp>,
    were_used: bool,
}

/// A client certificate and its key, both in PEM.
#[derive(Clone)]
pub struct Identity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

#[derive(Deserialize)]
struct ExecCredential {
    status: ExecStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExecStatus {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Timestamp>,
}

impl Credentials {
    pub fn obtain(settings: &Settings, prompt: Prompt) -> Result<Credentials, SettingsError> {
        let user = &settings.user;
        let stored = Credentials::stored(user)?;
        let suffice = stored.token.is_some() || stored.identity.is_some() || given(&user.username).is_some();
        let credentials = match &user.exec {
            Some(plugin) if !suffice => Credentials::from_plugin(plugin, &settings.cluster, prompt)?,
            _ => stored,
        };
        // kube panics on a token that cannot be a header.
        let fits_header = given_secret(&credentials.token).is_none_or(|it| http::HeaderValue::from_str(it).is_ok());
        fits_header.then_some(credentials).ok_or(SettingsError::Invalid("token"))
    }

    /// Makes them ready for one more collection. New ones serve the first, however short their life.
    pub fn renew_if_due(&mut self, settings: &Settings) -> Result<(), SettingsError> {
        if self.were_used && self.expiry.is_some_and(|expiry| expiry <= Timestamp::now() + RENEWAL_MARGIN) {
            *self = Credentials::obtain(settings, Prompt::Never)?;
        }
        self.were_used = true;
        Ok(())
    }

    fn stored(user: &AuthInfo) -> Result<Credentials, SettingsError> {
        let inline = given_secret(&user.token);
        let token = match (content("token file", None, given(&user.token_file)), inline) {
            (Ok(Some(file)), _) => Some(String::from_utf8_lossy(&file).trim().into()),
            (Err(error), None) => return Err(error),
            (_, inline) => inline.map(|token| token.trim().into()),
        };
        let certificate =
            content("client certificate", given(&user.client_certificate_data), given(&user.client_certificate))?;
        let key = content("client key", given_secret(&user.client_key_data), given(&user.client_key))?;
        let identity = certificate.map(|certificate| Identity { certificate, key: key.unwrap_or_default() });
        // The kubelet rotates a token file, so it is read again for each collection.
        let expiry = given(&user.token_file).map(|_| Timestamp::MIN);
        Ok(Credentials { token, identity, expiry, were_used: false })
    }

    fn from_plugin(plugin: &ExecConfig, cluster: &Cluster, prompt: Prompt) -> Result<Credentials, SettingsError> {
        let program = plugin.command.clone().unwrap_or_default();
        let failed = |why: String| SettingsError::ExecPlugin { program: program.clone(), why };
        let output = plugin_command(&program, plugin, cluster, prompt).output().map_err(|error| {
            let hint = given(&plugin.install_hint).map(|hint| format!(" ({})", hint.trim().replace('\n', " ")));
            failed(format!("could not be run: {error}{}", hint.unwrap_or_default()))
        })?;
        if !output.status.success() {
            return Err(failed(format!("failed with {}", output.status)));
        }
        // What it printed may be a credential, so no error quotes it.
        let ExecCredential { status } =
            yaml_serde::from_slice(&output.stdout).map_err(|_| failed("printed no ExecCredential".to_owned()))?;
        let pair = given(&status.client_certificate_data).zip(given(&status.client_key_data));
        Ok(Credentials {
            token: given(&status.token).map(SecretString::from),
            identity: pair.map(|(certificate, key)| Identity { certificate: certificate.into(), key: key.into() }),
            expiry: status.expiration_timestamp,
            were_used: false,
        })
    }
}

fn plugin_command(program: &str, plugin: &ExecConfig, cluster: &Cluster, prompt: Prompt) -> Command {
    let interactive = prompt == Prompt::Allowed
        && plugin.interactive_mode != Some(ExecInteractiveMode::Never)
        && std::io::stdin().is_terminal();
    let mut spec = json!({"interactive": interactive});
    if plugin.provide_cluster_info {
        spec["cluster"] = json!(ExecAuthCluster::try_from(cluster).ok());
    }
    let request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec});
    let mut command = Command::new(program);
    command
        .args(plugin.args.iter().flatten())
        .envs(plugin.env.iter().flatten().filter_map(|variable| variable.get("name").zip(variable.get("value"))))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(Stdio::inherit());
    command
}
