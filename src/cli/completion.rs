//! Tab completion, in the protocol of kubectl's plugins: the words typed so far in, one candidate a line out.

use std::env;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use clap::{Arg, Command, FromArgMatches};

use super::arguments::Arguments;
use super::table;
use crate::redact::without_controls;
use crate::sources::live::Session;

/// No namespace can have this name, so it takes nothing from the command line.
const REQUEST: &str = "__complete";
/// The last line of an answer: whether the shell should offer file names.
const WITH_FILES: &str = ":0";
const WITHOUT_FILES: &str = ":4";
/// A shell that hangs on Tab is worse than one that offers nothing.
const PATIENCE: Duration = Duration::from_secs(3);

/// The words to complete, if the plugin was run for that: by a script in `completion/`, or by a link of such a name.
pub fn requested() -> Option<Vec<String>> {
    let mut words = env::args_os().map(|word| word.to_string_lossy().into_owned()).peekable();
    let program = words.next()?;
    let is_link = Path::new(&program).file_stem()?.to_string_lossy().ends_with("_complete-upgrade_doctor");
    (is_link || words.next_if_eq(REQUEST).is_some()).then(|| words.collect())
}

/// `words` are those after the plugin's name, with the partial one last.
pub fn answer(words: &[String]) -> String {
    let mut parser = Arguments::parser();
    parser.build();
    let (partial, before) = words.split_last().map_or(("", words), |(last, before)| (last.as_str(), before));
    let awaited = before.last().and_then(|word| flag(&parser, word)).filter(|it| it.get_action().takes_values());
    let (flag, prefix, before) = match (awaited, partial.split_once('=')) {
        (Some(flag), _) => (Some(flag), partial, &before[..before.len() - 1]),
        (None, Some((name, value))) => (flag(&parser, name), value, before),
        (None, None) => (None, partial, before),
    };
    let candidates = match flag {
        Some(flag) => values(flag, before),
        None if partial.starts_with('-') => Some(flag_names(&parser)),
        None => Some(namespaces(before)),
    };
    let Some(candidates) = candidates else { return format!("{WITH_FILES}\n") };
    let fitting = candidates.iter().filter(|candidate| candidate.starts_with(prefix));
    fitting.map(String::as_str).chain([WITHOUT_FILES]).map(|line| format!("{}\n", without_controls(line))).collect()
}

fn flag<'p>(parser: &'p Command, word: &str) -> Option<&'p Arg> {
    parser.get_arguments().find(|flag| spellings(flag).any(|spelling| spelling == word))
}

fn spellings(flag: &Arg) -> impl Iterator<Item = String> {
    flag.get_long().map(|long| format!("--{long}")).into_iter().chain(flag.get_short().map(|short| format!("-{short}")))
}

fn flag_names(parser: &Command) -> Vec<String> {
    parser.get_arguments().filter(|flag| !flag.is_hide_set()).flat_map(spellings).collect()
}

/// `None` for a flag that takes a file.
fn values(flag: &Arg, before: &[String]) -> Option<Vec<String>> {
    match flag.get_id().as_str() {
        "namespace" => Some(namespaces(before)),
        "explain" | "ignore" => Some(rule_ids(before)),
        _ if flag.get_value_names().into_iter().flatten().any(|name| name.starts_with("FILE") || name == "PATH") => {
            None
        }
        _ => Some(flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect()),
    }
}

fn parse(words: &[String]) -> Option<Arguments> {
    let matches = Arguments::parser().no_binary_name(true).try_get_matches_from(words).ok()?;
    Arguments::from_arg_matches(&matches).ok()
}

fn rule_ids(before: &[String]) -> Vec<String> {
    let files = parse(before).map(|arguments| arguments.rules).unwrap_or_default();
    table::load(&files).map(|table| table.rules().iter().map(|rule| rule.id.clone()).collect()).unwrap_or_default()
}

/// Asks the cluster that the words so far select, unless they have settled the namespace or say to stay offline.
fn namespaces(before: &[String]) -> Vec<String> {
    let is_open = |it: &Arguments| it.files.is_empty() && !it.all_namespaces && it.namespace().is_none();
    let Some(arguments) = parse(before).filter(is_open) else { return Vec::new() };
    let (sender, names) = mpsc::channel();
    thread::spawn(move || sender.send(Session::connect(&arguments.connection).and_then(|it| it.namespaces()).ok()));
    names.recv_timeout(PATIENCE).ok().flatten().unwrap_or_default()
}
