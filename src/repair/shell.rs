//! Keeps text from clusters and logs inert in a shell command.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::objects::is_valid_name;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new("<[a-z][a-z -]*>").expect("a valid regex"));

/// The command that fixes are written with, and the connection flags that they repeat.
#[derive(Clone, Debug)]
pub struct Client {
    /// `oc` or `kubectl`.
    pub program: String,
    /// Unquoted words such as `--context=prod`. Never a credential.
    pub flags: Vec<String>,
}

impl Client {
    /// The program and its flags, quoted for a shell.
    pub fn prefix(&self) -> String {
        join([&self.program].into_iter().chain(&self.flags))
    }

    /// The command that diagnoses a namespace. A plugin's flags must come after its name.
    pub fn plugin(&self, namespace: &str) -> String {
        join(
            [self.program.as_str(), "upgrade-doctor", namespace]
                .into_iter()
                .chain(self.flags.iter().map(String::as_str)),
        )
    }
}

/// A valid Kubernetes name, or a `<placeholder>` for one that is unknown or was forged. Displays as one shell word.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(String);

impl Name {
    pub fn new(text: &str, placeholder: &'static str) -> Self {
        Name(if is_valid_name(text) { text.to_owned() } else { format!("<{placeholder}>") })
    }

    pub fn known(text: &str) -> Option<Self> {
        is_valid_name(text).then(|| Name(text.to_owned()))
    }

    pub fn is_known(&self) -> bool {
        is_valid_name(&self.0)
    }

    /// Unquoted, for prose and JSON.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&quote(&self.0))
    }
}

pub fn has_placeholder(command: &str) -> bool {
    PLACEHOLDER.is_match(command)
}

/// One word for a POSIX shell. The libraries also quote `--flag=value`, which makes commands harder to read.
pub fn quote(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./:+=,@".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Repeats a command until it succeeds, for five minutes at most.
pub fn until_it_succeeds(command: &str) -> String {
    format!("for _ in $(seq 60); do {command} && break; sleep 5; done")
}

/// Whether a command from the rule table may change the cluster, going by its verbs.
pub fn may_write(command: &str) -> bool {
    const VERBS: [&str; 13] = [
        "annotate", "apply", "create", "delete", "edit", "label", "link", "patch", "policy", "replace", "restart",
        "scale", "set",
    ];
    command.split_whitespace().any(|word| VERBS.contains(&word)) && !command.contains(" auth can-i ")
}

/// A short tag for a name that must differ whenever `text` does.
pub fn fingerprint(text: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(text.as_bytes());
    format!("{:08x}", checksum.sum())
}
