//! One diagnosis, from collection to the report, with the settings that the flags resolve to.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};

use super::arguments::Arguments;
use super::error::Error;
use super::spinner;
use crate::diagnoses::FAMILIES;
use crate::engine::{self, Diagnosis, Options};
use crate::redact::Redactor;
use crate::repair::Client;
use crate::report::Report;
use crate::rules::RuleTable;
use crate::sources::gather;
use crate::sources::live::Session;

use crate::model::{Lookup, Scope, Snapshot};

pub struct Doctor<'a> {
    arguments: &'a Arguments,
    table: &'a RuleTable,
    /// `None` when files are read.
    session: Option<Session>,
    pub scope: Scope,
    pub client: Client,
}

pub struct Examination {
    pub snapshot: Snapshot,
    /// Not yet redacted.
    pub report: Report,
    /// What the checks looked up by name.
    pub used: BTreeSet<Lookup>,
    pub redactor: Redactor,
}

impl<'a> Doctor<'a> {
    pub fn new(arguments: &'a Arguments, table: &'a RuleTable, session: Option<Session>) -> Self {
        let default = session.as_ref().filter(|_| !arguments.all_namespaces).map(Session::default_namespace);
        let namespace = arguments.namespace().or(default).map(str::to_owned);
        let scope = Scope { namespace, operators: arguments.operators.clone() };
        Doctor { arguments, table, session, scope, client: arguments.client() }
    }

    pub fn examine(&self) -> Result<Examination, Error> {
        let snapshot = self.collect()?;
        let Diagnosis { report, unanswered, mut answered } = self.diagnose(&snapshot);
        if let Some(name) = self.scope.operators.iter().find(|name| !covers(&report, name)) {
            return Err(Error::UnknownOperator { name: name.clone(), in_view: self.packages_in_view(&snapshot) });
        }
        answered.extend(unanswered);
        Ok(Examination {
            redactor: Redactor::new(&snapshot, self.arguments.anonymize),
            snapshot,
            report,
            used: answered,
        })
    }

    fn diagnose(&self, snapshot: &Snapshot) -> Diagnosis {
        let (table, scope, client) = (self.table, &self.scope, &self.client);
        engine::diagnose(snapshot, FAMILIES, &Options { table, scope, client, ignored: &self.arguments.ignore })
    }

    fn collect(&self) -> Result<Snapshot, Error> {
        let paths = &self.arguments.files;
        let is_pasting = paths.iter().any(|path| path.as_os_str() == "-") && io::stdin().is_terminal();
        let inquire = &|snapshot: &Snapshot| self.diagnose(snapshot).unanswered;
        Ok(match &self.session {
            Some(session) => {
                spinner::while_slow(|progress| session.collect(&self.scope, self.table, inquire, progress))?
            }
            // A spinner would draw over what is being pasted.
            None if is_pasting => gather::read(paths, &self.scope, self.table, &|_| ())?,
            None => spinner::while_slow(|progress| gather::read(paths, &self.scope, self.table, progress))?,
        })
    }

    fn packages_in_view(&self, snapshot: &Snapshot) -> BTreeSet<String> {
        let namespaces = self.scope.namespace.as_deref().map(|namespace| snapshot.namespaces_behind(namespace));
        let ids = snapshot.operators().into_iter().map(|operator| operator.id);
        let in_scope = ids.filter(|id| namespaces.as_ref().is_none_or(|all| all.contains(id.namespace.as_str())));
        in_scope.map(|id| id.package).filter(|package| !package.is_empty()).collect()
    }
}

/// Whether the report says anything of this package. If not, a mistyped name would read as an all-clear.
fn covers(report: &Report, package: &str) -> bool {
    report.operators.iter().any(|operator| operator.name.package == package)
        || report.muted.iter().any(|muted| muted.operator.as_deref() == Some(package))
        || report.findings.iter().any(|finding| finding.operator.as_deref() == Some(package))
}
