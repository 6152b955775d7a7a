//! Who reads a report, and how they would run the plugin again.

use crate::redact::Redactor;
use crate::repair::{Client, shell};

#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub wants_details: bool,
    /// They gave `-A`.
    pub asked_for_all: bool,
    /// They are at the cluster, and not reading its files.
    pub is_live: bool,
    pub client: &'a Client,
    /// The flags that a script must be made with to do what the report says. Unquoted.
    pub flags: &'a [String],
    pub redactor: &'a Redactor,
}

impl Audience<'_> {
    /// The plugin on a namespace, or on all.
    pub fn plugin(&self, namespace: Option<&str>) -> String {
        self.redactor.command(&self.client.plugin(namespace.unwrap_or("-A")))
    }

    pub fn script(&self, namespace: Option<&str>) -> String {
        let flags = self.flags.iter().map(|flag| format!(" {}", shell::quote(flag))).collect::<String>();
        format!("{}{} -o script > fix.sh; bash fix.sh --dry-run", self.plugin(namespace), self.redactor.command(&flags))
    }
}
