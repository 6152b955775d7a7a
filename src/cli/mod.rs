//! The command line.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::collect::{files, live, saved};
use crate::diagnose::{Options, diagnose};
use crate::fix::Client;
use crate::redact::Redactor;
use crate::rules::{RuleTable, Severity};
use crate::scope::Scope;

#[derive(Parser)]
struct Arguments {
    namespace: Option<String>,
    #[arg(short = 'A')]
    all: bool,
    #[arg(short)]
    files: Vec<PathBuf>,
    #[arg(short, default_value = "json")]
    output: String,
    #[arg(long)]
    save: Option<PathBuf>,
    #[arg(long)]
    anonymize: bool,
    #[command(flatten)]
    connection: live::ConnectionFlags,
}

/// Runs the plugin with the process's arguments, and returns its exit status.
pub fn run() -> ExitCode {
    execute(Arguments::parse()).unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error}");
        ExitCode::from(2)
    })
}

fn execute(arguments: Arguments) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let table = RuleTable::built_in();
    let mut scope = Scope { namespace: arguments.namespace, operators: Vec::new() };
    let snapshot = if arguments.files.is_empty() {
        let session = live::Session::connect(&arguments.connection)?;
        if !arguments.all {
            scope.namespace.get_or_insert_with(|| session.default_namespace().to_owned());
        }
        session.collect(&scope, &table, &|_| ())?
    } else {
        files::read(&arguments.files, &scope, &table, &|_| ())?
    };
    if let Some(path) = &arguments.save {
        saved::save(&snapshot, &Redactor::new(&snapshot, arguments.anonymize), path)?;
    }
    let client = Client { program: "oc".to_owned(), flags: arguments.connection.to_repeat() };
    let report = diagnose(&snapshot, &table, &Options { scope: &scope, ignored: &[], client: &client });
    let text = match arguments.output.as_str() {
        "script" => crate::script::render(&report, &scope, &client),
        _ => serde_json::to_string_pretty(&report)?,
    };
    writeln!(std::io::stdout(), "{text}")?;
    Ok(u8::from(report.findings.iter().any(|finding| finding.severity == Severity::Error)).into())
}
