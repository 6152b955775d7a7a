//! The flags, their help, and the combinations that make no sense.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Arg, Command, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::planning::PlanningFlags;
use crate::engine::Mute;
use crate::model::duration;
use crate::model::objects::is_valid_name;
use crate::repair::Client;
use crate::rules::Severity;
use crate::sources::live::ConnectionFlags;

const USAGE: &str = "oc upgrade-doctor [NAMESPACE] [OPTIONS]   (or kubectl upgrade-doctor)";
const CONNECTION: &str = "Connection options, as in kubectl";

const SHORT_EXAMPLES: &str = "\
Examples:
  oc upgrade-doctor my-namespace              why is its operator stuck?
  oc upgrade-doctor -f must-gather.tar.gz     the same, from a support ticket
  oc upgrade-doctor my-namespace -o script    the repair, to read and then run";

const LONG_EXAMPLES: &str = "\
Examples:
  oc upgrade-doctor my-namespace
  oc upgrade-doctor -A --fail-on warning -o json
  oc upgrade-doctor -f must-gather.tar.gz -o markdown --anonymize
  oc logs deployment/my-operator | oc upgrade-doctor -f -
  oc upgrade-doctor my-namespace -o script > fix.sh
  oc upgrade-doctor my-namespace --wait 10m
  oc upgrade-doctor my-namespace --to ./bundle
  oc upgrade-doctor --from ./old-bundle --to ./bundle -o junit
  oc upgrade-doctor my-namespace --pull --to-channel stable-2
  oc upgrade-doctor -A --to-openshift 4.20 -o markdown

Exit status:
  0  no failure was found
  1  a finding is at or above --fail-on, or --wait ran out of time
  2  could not diagnose, or found no failure but a read broke";

/// Finds why an operator is stuck under OLM, and how to fix it.
///
/// It reads a cluster or a support ticket's files, names the root cause, and prints the commands that repair it.
/// It never writes to the cluster, and never reads a Secret.
#[derive(Debug, Parser)]
#[command(
    name = "upgrade-doctor",
    bin_name = "oc upgrade-doctor",
    version,
    override_usage = USAGE,
    after_help = SHORT_EXAMPLES,
    after_long_help = LONG_EXAMPLES,
    args_override_self = true,
    max_term_width = 100
)]
pub struct Arguments {
    /// The namespace to diagnose. The default is the context's, or with -f everything in the input
    #[arg(value_name = "NAMESPACE", value_parser = namespace, hide_short_help = true)]
    target: Option<String>,

    /// The namespace, if not given as an argument
    #[arg(short, long, value_name = "NAME", value_parser = namespace)]
    namespace: Option<String>,

    /// Every namespace, and the cluster's next upgrade
    #[arg(short = 'A', long, conflicts_with_all = ["target", "namespace"])]
    pub all_namespaces: bool,

    /// Read a must-gather, YAML, log or paste; - is stdin
    ///
    /// PATH is a must-gather or inspect folder or archive, YAML or JSON, a log, pasted text, or what --save wrote.
    /// Repeat it to merge several. No kubeconfig is read, and no network used unless an image is asked for.
    #[arg(short = 'f', long = "filename", alias = "file", value_name = "PATH")]
    pub files: Vec<PathBuf>,

    /// text, brief, table, markdown, json, junit or script
    #[arg(short, long, value_name = "FORMAT", default_value = "text", hide_default_value = true)]
    pub output: Output,

    /// Everything: all evidence, and other ways to fix it
    #[arg(long)]
    pub details: bool,

    /// Only this package; repeatable
    #[arg(long = "operator", value_name = "NAME")]
    pub operators: Vec<String>,

    /// Exit 1 on: error (the default), warning or never
    #[arg(long, value_name = "LEVEL", default_value = "error", hide_default_value = true, hide_short_help = true)]
    pub fail_on: FailOn,

    /// Diagnose again until all is well, as in --wait 10m
    ///
    /// It ends when no error, warning or work in progress is left, and exits 1 if the time runs out first.
    /// What changes is shown on standard error.
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_flag, conflicts_with = "files")]
    pub wait: Option<Duration>,

    #[command(flatten)]
    pub planning: PlanningFlags,

    /// Save the redacted evidence, for -f to read
    #[arg(long, value_name = "FILE.tar.gz")]
    pub save: Option<PathBuf>,

    /// Also mask host names, addresses and user names
    #[arg(long, hide_short_help = true)]
    pub anonymize: bool,

    /// The command that fixes are written with: oc if it is on PATH, or else kubectl
    #[arg(long, value_name = "COMMAND", hide_short_help = true)]
    cli: Option<Program>,

    /// List the failures that it knows
    #[arg(long, conflicts_with_all = ["explain", "files", "wait", "save"], hide_short_help = true)]
    pub list_rules: bool,

    /// Describe a failure that it knows
    #[arg(long, value_name = "RULE", conflicts_with_all = ["files", "wait", "save"])]
    pub explain: Option<String>,

    /// Add the rules in this file or folder; repeatable
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub rules: Vec<PathBuf>,

    /// Mute a rule, everywhere or in one namespace; repeatable
    #[arg(long, value_name = "[NAMESPACE/]RULE", value_delimiter = ',', hide_short_help = true)]
    pub ignore: Vec<Mute>,

    /// Accepted, since scripts pass it to every kubectl command; it has no effect
    #[arg(short = 'v', long = "v", alias = "loglevel", value_name = "LEVEL", num_args = 0..=1, help_heading = CONNECTION)]
    _log_level: Option<u8>,

    #[command(flatten, next_help_heading = CONNECTION)]
    pub connection: ConnectionFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Output {
    Text,
    Brief,
    Table,
    #[value(alias = "md")]
    Markdown,
    Json,
    Junit,
    Script,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Never,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Program {
    Oc,
    Kubectl,
}

impl FailOn {
    /// The least severity that counts as a failure.
    pub fn severity(self) -> Option<Severity> {
        match self {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Never => None,
        }
    }
}

impl Arguments {
    /// The parser, with a short help that fits one screen.
    pub fn parser() -> Command {
        let shorten = |flag: Arg| {
            let is_hidden = flag.is_hide_short_help_set() || flag.get_help_heading() == Some(CONNECTION);
            let takes_values = flag.get_action().takes_values();
            flag.hide_short_help(is_hidden).hide_possible_values(takes_values)
        };
        Arguments::command().mut_args(shorten)
    }

    /// The process's arguments. A request for help is an error here, as clap has it.
    pub fn from_process() -> Result<Arguments, clap::Error> {
        let mut parser = Arguments::parser();
        let arguments = Arguments::from_arg_matches(&parser.try_get_matches_from_mut(env::args_os())?)?;
        match arguments.conflict() {
            Some(conflict) => Err(parser.error(ErrorKind::ArgumentConflict, conflict)),
            None => Ok(arguments),
        }
    }

    /// The conflicts that depend on a flag's value, which clap cannot declare.
    fn conflict(&self) -> Option<&'static str> {
        let is_script = self.output == Output::Script;
        if is_script && self.anonymize {
            Some("'--anonymize' cannot be used with '-o script', which needs the real names to run")
        } else if matches!(self.output, Output::Script | Output::Junit | Output::Brief)
            && (self.list_rules || self.explain.is_some())
        {
            Some("this output format needs a diagnosis; rules are shown as text, markdown or json")
        } else if is_script && self.planning.from.is_some() {
            Some("'-o script' needs a cluster to repair, and '--from' has none")
        } else if self.target.is_some() && self.namespace.is_some() && self.target != self.namespace {
            Some("two namespaces were given; name one, or use '-A' for all")
        } else {
            None
        }
    }

    pub fn namespace(&self) -> Option<&str> {
        self.target.as_deref().or(self.namespace.as_deref()).filter(|name| !name.is_empty())
    }

    /// Those that decide what the fixes are, as words to repeat.
    pub fn deciding_flags(&self) -> Vec<String> {
        let operators = self.operators.iter().map(|name| format!("--operator={name}"));
        let rules = self.rules.iter().map(|path| format!("--rules={}", path.display()));
        let muted = self.ignore.iter().map(|Mute { namespace, rule }| {
            format!("--ignore={}{rule}", namespace.as_ref().map_or(String::new(), |it| format!("{it}/")))
        });
        operators.chain(rules).chain(muted).chain(self.planning.to_repeat()).collect()
    }

    pub fn client(&self) -> Client {
        let program = match self.cli {
            Some(Program::Oc) => "oc",
            None if is_on_path("oc") => "oc",
            Some(Program::Kubectl) | None => "kubectl",
        };
        Client { program: program.to_owned(), flags: self.connection.to_repeat() }
    }
}

fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::var_os("PATH").is_some_and(|path| env::split_paths(&path).any(|folder| folder.join(&file).is_file()))
}

/// An empty name means the default, as it does to kubectl.
fn namespace(text: &str) -> Result<String, &'static str> {
    if text.is_empty() || (is_valid_name(text) && !text.contains(['.', ':', '/'])) {
        Ok(text.to_owned())
    } else {
        Err("that is not a namespace's name; to read a file or a folder, use -f")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Arguments::parser().debug_assert();
    }
}
