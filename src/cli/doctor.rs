//! One diagnosis, from collection to the report, with the settings that the flags resolve to.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::rc::Rc;

use super::arguments::Arguments;
use super::error::Error;
use super::spinner;
use super::supplies::{self, Supplies};
use crate::engine::{Diagnosis, Options};
use crate::forecast;
use crate::model::bundle::Bundle;
use crate::model::catalog::{Catalogs, Goal};
use crate::model::coverage::Gap;
use crate::model::operator::Operator;
use crate::model::{Lookup, Scope, Snapshot, View};
use crate::redact::Redactor;
use crate::repair::Client;
use crate::report::{Olm, OperatorState, Report};
use crate::rules::RuleTable;
use crate::sources::live::Session;
use crate::sources::registry::Registry;
use crate::sources::tree::Location;
use crate::sources::{bundle, gather};

pub struct Doctor<'a> {
    arguments: &'a Arguments,
    table: &'a RuleTable,
    source: Source,
    candidate: Option<Rc<Bundle>>,
    goal: Goal,
    supplies: OnceCell<Supplies>,
    pub scope: Scope,
    /// The scope's namespace is only the context's, which the user may not have meant.
    pub is_namespace_assumed: bool,
    pub client: Client,
}

enum Source {
    Cluster(Box<Session>),
    Files,
    /// A cluster that has just installed this.
    Imagined(Rc<Bundle>),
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
    pub fn new(arguments: &'a Arguments, table: &'a RuleTable) -> Result<Self, Error> {
        let flags = &arguments.planning;
        let read = |location: &Location| {
            spinner::while_slow(|progress| {
                bundle::read(location, &Registry::new(&flags.registry, progress)).map(Rc::new)
            })
        };
        let source = match &flags.from {
            Some(location) => Source::Imagined(read(location)?),
            None if arguments.files.is_empty() => Source::Cluster(Box::new(Session::connect(&arguments.connection)?)),
            None => Source::Files,
        };
        let default = match &source {
            Source::Cluster(session) if !arguments.all_namespaces => Some(session.default_namespace()),
            _ => None,
        };
        let is_namespace_assumed = default.is_some() && arguments.namespace().is_none();
        let goal = flags.goal(arguments.wait.is_some());
        let scope = Scope {
            namespace: arguments.namespace().or(default).map(str::to_owned),
            operators: arguments.operators.clone(),
            plans_cluster_upgrade: goal.platform.is_some(),
        };
        let candidate = flags.to.as_ref().map(read).transpose()?;
        if let (Source::Imagined(old), Some(new)) = (&source, &candidate)
            && new.is_unrelated_to(old)
        {
            return Err(Error::TwoPackages(old.likely_package().to_owned(), new.likely_package().to_owned()));
        }
        Ok(Doctor {
            arguments,
            table,
            source,
            candidate,
            goal,
            supplies: OnceCell::new(),
            is_namespace_assumed,
            scope,
            client: arguments.client(),
        })
    }

    pub fn is_live(&self) -> bool {
        matches!(self.source, Source::Cluster(_))
    }

    /// What was read for the old namespace's operators is dropped.
    pub fn turn_to(&mut self, namespace: Option<String>) {
        (self.scope.namespace, self.supplies) = (namespace, OnceCell::new());
    }

    /// Every namespace's operators, with nothing pulled and nothing foreseen.
    pub fn survey(&self) -> Option<Vec<OperatorState>> {
        let Source::Cluster(session) = &self.source else { return None };
        let (scope, catalogs, goal) =
            (Scope { namespace: None, ..self.scope.clone() }, Catalogs::default(), Goal::default());
        let options = Options { scope: &scope, goal: &goal, candidate: None, ..self.options(&catalogs) };
        let inquire = &|snapshot: &Snapshot| forecast::diagnose(snapshot, &options).unanswered;
        let snapshot = spinner::while_slow(|progress| session.collect(&scope, self.table, inquire, progress)).ok()?;
        let unchosen = snapshot.operators().into_iter().filter(|it| !scope.includes_package(&it.id.package));
        let unchosen: Vec<_> =
            unchosen.map(|it| OperatorState { name: (&it.id).into(), ..OperatorState::default() }).collect();
        Some([forecast::diagnose(&snapshot, &options).report.operators, unchosen].concat())
    }

    pub fn examine(&self) -> Result<Examination, Error> {
        let mut snapshot = self.collect()?;
        if self.supplies.get().is_none()
            && (self.arguments.planning.pull || !self.arguments.planning.catalogs.is_empty())
        {
            let supplies = self.supply(&snapshot)?;
            self.supplies.get_or_init(|| supplies);
            // The hops have questions of their own.
            if self.is_live() {
                snapshot = self.collect()?;
            }
        }
        let Diagnosis { mut report, unanswered, mut answered, .. } = self.diagnose(&snapshot);
        report.unchecked.extend(self.supplies.get().into_iter().flat_map(|it| it.unchecked.clone()));
        self.check_that_it_answers(&snapshot, &report)?;
        answered.extend(unanswered);
        Ok(Examination {
            redactor: Redactor::new(&snapshot, self.arguments.anonymize),
            snapshot,
            report,
            used: answered,
        })
    }

    /// A question that meets no operator would otherwise read as an all-clear.
    fn check_that_it_answers(&self, snapshot: &Snapshot, report: &Report) -> Result<(), Error> {
        let in_view =
            || self.in_scope(snapshot, &snapshot.operators()).iter().map(|it| it.id.package.clone()).collect();
        if let Some(name) = self.scope.operators.iter().find(|name| !covers(report, name)) {
            let forbidden =
                report.unchecked.iter().filter(|it| it.gap == Gap::Forbidden).map(|it| it.what.clone()).collect();
            return Err(Error::UnknownOperator { name: name.clone(), in_view: in_view(), forbidden });
        }
        match &self.candidate {
            Some(bundle) if report.forecasts.is_empty() => Err(Error::NotInstalled(bundle.likely_package().to_owned())),
            None if self.goal.is_named() && report.routes.as_ref().is_none_or(Vec::is_empty) => {
                Err(Error::NoRoute(self.supplies.get().and_then(|it| Some(it.unchecked.first()?.why.clone()))))
            }
            _ => Ok(()),
        }
    }

    fn diagnose(&self, snapshot: &Snapshot) -> Diagnosis {
        let none = Catalogs::default();
        forecast::diagnose(snapshot, &self.options(self.supplies.get().map_or(&none, |it| &it.catalogs)))
    }

    fn options<'o>(&'o self, catalogs: &'o Catalogs) -> Options<'o> {
        let Doctor { arguments, table, scope, client, candidate, goal, .. } = self;
        Options {
            table,
            scope,
            client,
            ignored: &arguments.ignore,
            candidate: candidate.as_ref(),
            only_foresees: false,
            catalogs,
            goal,
        }
    }

    fn collect(&self) -> Result<Snapshot, Error> {
        let (paths, flags) = (&self.arguments.files, &self.arguments.planning);
        let is_pasting = paths.iter().any(|path| path.as_os_str() == "-") && io::stdin().is_terminal();
        let inquire = &|snapshot: &Snapshot| {
            let for_pulling = flags.pull.then(|| supplies::wanted_for_pulling(snapshot));
            self.diagnose(snapshot).unanswered.into_iter().chain(for_pulling.into_iter().flatten()).collect()
        };
        Ok(match &self.source {
            Source::Imagined(bundle) => forecast::cluster_with(bundle, flags.olm.unwrap_or(Olm::V0)),
            Source::Cluster(session) => {
                spinner::while_slow(|progress| session.collect(&self.scope, self.table, inquire, progress))?
            }
            // A spinner would draw over what is being pasted.
            Source::Files if is_pasting => gather::read(paths, &self.scope, self.table, &|_| ())?,
            Source::Files => spinner::while_slow(|progress| gather::read(paths, &self.scope, self.table, progress))?,
        })
    }

    fn supply(&self, snapshot: &Snapshot) -> Result<Supplies, Error> {
        let (flags, view, operators) = (&self.arguments.planning, View::new(snapshot), snapshot.operators());
        let mut chosen = self.in_scope(snapshot, &operators);
        chosen.retain(|operator| self.scope.includes_package(&operator.id.package));
        spinner::while_slow(|progress| {
            let mut supplies = Supplies::of_catalogs(flags, &view, &chosen, progress)?;
            if flags.pull {
                let Diagnosis { itineraries, .. } = forecast::diagnose(snapshot, &self.options(&supplies.catalogs));
                supplies.pull_bundles(flags, &view, &itineraries, progress);
            }
            Ok(supplies)
        })
    }

    fn in_scope<'o>(&self, snapshot: &Snapshot, operators: &'o [Operator<'o>]) -> Vec<&'o Operator<'o>> {
        let namespaces = self.scope.namespace.as_deref().map(|namespace| snapshot.namespaces_behind(namespace));
        let is_in_scope = |it: &&Operator| namespaces.as_ref().is_none_or(|all| all.contains(it.id.namespace.as_str()));
        operators.iter().filter(is_in_scope).filter(|it| !it.id.package.is_empty()).collect()
    }
}

/// Whether the report says anything of this package.
fn covers(report: &Report, package: &str) -> bool {
    report.operators.iter().any(|operator| operator.name.package == package)
        || report.muted.iter().any(|muted| muted.operator.as_deref() == Some(package))
        || report.findings.iter().any(|finding| finding.operator.as_deref() == Some(package))
}
