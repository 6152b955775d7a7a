//! The command line: it picks what to do, runs the stages in order, and chooses the exit status.

mod arguments;
mod completion;
mod doctor;
mod error;
mod planning;
mod search;
mod spinner;
mod status;
mod supplies;
mod table;
mod terminal;
mod wait;

use std::process::ExitCode;

use crate::render::{self, Audience, Format};
use crate::rules::RuleTable;
use crate::sources::saved;
use arguments::{Arguments, Output};
use doctor::{Doctor, Examination};
use error::Error;
use status::Status;

/// Runs the plugin with the process's arguments, and returns its exit status.
pub fn run() -> ExitCode {
    let outcome = match completion::requested() {
        Some(words) => terminal::print(&completion::answer(&words)).map(|()| Status::Clear),
        None => match Arguments::from_process() {
            Ok(arguments) => execute(&arguments),
            Err(usage) if usage.use_stderr() => Err(Error::Usage(usage)),
            Err(help) => terminal::print(&help.render().ansi().to_string()).map(|()| Status::Clear),
        },
    };
    let status = outcome.unwrap_or_else(|error| {
        terminal::complain(&error);
        Status::Undiagnosed
    });
    status.into()
}

fn execute(arguments: &Arguments) -> Result<Status, Error> {
    let table = table::load(&arguments.rules)?;
    for mute in &arguments.ignore {
        table::find(&table, &mute.rule)?;
    }
    if arguments.list_rules || arguments.explain.is_some() {
        return show_rules(arguments, &table);
    }
    if let Some(path) = arguments.save.as_ref().filter(|path| saved::is_among(&arguments.files, path)) {
        return Err(Error::SaveOverInput(path.clone()));
    }
    let (examination, doctor, status) = diagnose(arguments, &table)?;
    let Examination { snapshot, report, used, redactor } = examination;
    let format = match arguments.output {
        Output::Text => Format::Text { width: terminal::width() },
        Output::Brief => Format::Brief,
        Output::Table => Format::Table,
        Output::Markdown => Format::Markdown,
        Output::Json => Format::Json,
        Output::Junit => Format::Junit { fails_at: arguments.fail_on.severity() },
        Output::Script => Format::Script { scope: &doctor.scope },
    };
    let audience = Audience {
        wants_details: arguments.details,
        asked_for_all: arguments.all_namespaces,
        is_live: doctor.is_live(),
        client: &doctor.client,
        flags: &arguments.deciding_flags(),
        redactor: &redactor,
    };
    let printed = terminal::print(&render::report(report, &audience, format));
    if let Some(path) = &arguments.save {
        saved::save(&snapshot, &used, &redactor, path).map_err(|source| Error::Save { path: path.clone(), source })?;
        terminal::note(&format!("Saved the redacted evidence as {}.", path.display()));
    }
    printed?;
    Ok(status)
}

fn diagnose<'a>(arguments: &'a Arguments, table: &'a RuleTable) -> Result<(Examination, Doctor<'a>, Status), Error> {
    let (mut doctor, goal) = (Doctor::new(arguments, table)?, arguments.planning.to_version.as_ref());
    let examination = match arguments.wait {
        Some(patience) => wait::until_settled(patience, goal, || search::examine(&mut doctor))?,
        None => search::examine(&mut doctor)?,
    };
    let status = match arguments.wait {
        Some(_) if !wait::is_settled(&examination.report, goal) => Status::Failing,
        _ => Status::of(&examination.report, arguments.fail_on),
    };
    Ok((examination, doctor, status))
}

fn show_rules(arguments: &Arguments, table: &RuleTable) -> Result<Status, Error> {
    let format = match arguments.output {
        Output::Json => render::rules::Format::Json,
        Output::Markdown => render::rules::Format::Markdown,
        _ => render::rules::Format::Text { width: terminal::width() },
    };
    let page = match &arguments.explain {
        Some(id) => render::rules::explain(table::find(table, id)?, &arguments.client(), format),
        None => render::rules::list(table, &arguments.client(), format),
    };
    terminal::print(&page)?;
    Ok(Status::Clear)
}
