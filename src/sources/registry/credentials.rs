//! A registry's login, from the user's own container auth files.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use oci_client::Reference;
use oci_client::secrets::RegistryAuth;
use serde::Deserialize;

use super::flags::RegistryFlags;
use crate::model::objects::is_valid_name;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AuthFile {
    auths: BTreeMap<String, Login>,
    cred_helpers: BTreeMap<String, String>,
    creds_store: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Login {
    /// `user:password` in base64.
    auth: String,
    #[serde(alias = "Username")]
    username: String,
    #[serde(alias = "Secret")]
    password: String,
}

pub fn find(flags: &RegistryFlags, image: &Reference) -> Result<RegistryAuth, String> {
    for path in flags.auth_files().iter().filter(|path| flags.registry_config.is_some() || path.exists()) {
        if let Some(login) = read(path)?.login(image) {
            return Ok(login);
        }
    }
    Ok(RegistryAuth::Anonymous)
}

/// The parser's own message could quote a password.
fn read(path: &Path) -> Result<AuthFile, String> {
    let bytes = std::fs::read(path)
        .map_err(|error| format!("the auth file {} cannot be read: {}", path.display(), error.kind()))?;
    serde_json::from_slice(&bytes).map_err(|_| format!("{} is not a container auth file", path.display()))
}

impl AuthFile {
    /// The entry for the longest start of the image's name counts.
    fn login(&self, image: &Reference) -> Option<RegistryAuth> {
        let name = format!("{}/{}/", image.registry(), image.repository());
        let fits = |key: &str| name.starts_with(&format!("{}/", place(key)));
        let entry = self.auths.iter().filter(|(key, _)| fits(key)).max_by_key(|(key, _)| place(key).len());
        let own_helper = self.cred_helpers.iter().find(|(key, _)| fits(key));
        let helper = own_helper.or(entry.map(|(key, _)| key).zip(self.creds_store.as_ref()));
        let asked = helper.and_then(|(server, helper)| ask(helper, server)?.to_auth());
        asked.or_else(|| entry?.1.to_auth())
    }
}

/// Docker writes its own registry as a URL.
fn place(key: &str) -> &str {
    match key.split_once("://").map_or(key, |(_, rest)| rest.split('/').next().unwrap_or_default()) {
        "index.docker.io" | "registry-1.docker.io" => "docker.io",
        place => place.trim_end_matches('/'),
    }
}

fn ask(helper: &str, server: &str) -> Option<Login> {
    let mut command = Command::new(format!("docker-credential-{}", Some(helper).filter(|it| is_valid_name(it))?));
    let mut child =
        command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    child.stdin.take()?.write_all(server.as_bytes()).ok();
    serde_json::from_slice(&child.wait_with_output().ok()?.stdout).ok()
}

impl Login {
    fn to_auth(&self) -> Option<RegistryAuth> {
        let decoded =
            BASE64_STANDARD.decode(&self.auth).ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let (user, password) = decoded.split_once(':').unwrap_or((&self.username, &self.password));
        (!password.is_empty()).then(|| RegistryAuth::Basic(user.to_owned(), password.to_owned()))
    }
}
