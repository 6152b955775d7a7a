//! Drops, from text that could not be read as objects, the failures that the same text shows to be over.

use regex::{Captures, regex};

use super::events::{self, Row};
use super::found::TAKEN;

const SUCCESS: &str = "install strategy completed with no errors";

pub fn without_what_is_over(text: &str) -> String {
    without_old_events(&without_lapsed_conditions(&without_old_phases(text)))
}

/// Whether a condition of this type, when it is false, says that all is well.
pub fn names_a_failure(condition_type: &str) -> bool {
    regex!("(?:Failed|Failure|Failing|Unhealthy|Pending|Missing|Degraded|Error|Unpacking|Deprecated)$")
        .is_match(condition_type)
}

/// Cuts a text before each `message` field, however it is spelled and quoted.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    let starts = regex!(r#"(?:\bMessage|\bmessage["\\]*):"#).find_iter(text).map(|it| it.start());
    let cuts: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    (1..cuts.len()).map(move |index| &text[cuts[index - 1]..cuts[index]])
}

/// A CSV's history is a list of messages and phases. What comes before its last success is over.
fn without_old_phases(text: &str) -> String {
    let next_object = regex!(r"(?i)requirement ?status|api ?version|\bevents:|\b(?:oc|kubectl) ");
    let phase = regex!(r#"(?i)[\s,"]phase["\\]*:\s*["'\\]*\w+(?:\W+reason\W+\w+)?"#);
    let (mut kept, mut has_succeeded) = (Vec::new(), false);
    for entry in entries(text).collect::<Vec<_>>().into_iter().rev() {
        has_succeeded &= !next_object.is_match(entry);
        let transition = phase.find(entry).filter(|_| entry.get(1..7) == Some("essage"));
        match transition.filter(|_| has_succeeded) {
            Some(transition) => kept.push(&entry[transition.end()..]),
            None => kept.push(entry),
        }
        has_succeeded |=
            transition.is_some_and(|it| it.as_str().contains("Succeeded") && entry.contains(&SUCCESS[..16]));
        has_succeeded &= !entry.contains("RequirementsUnknown");
    }
    kept.into_iter().rev().collect()
}

/// A condition keeps its last message when it turns false.
fn without_lapsed_conditions(text: &str) -> String {
    let verdict = regex!(r#"(?i)\bstatus["\\]*:\s*["'\\]*(\w+)\W+type\W+(\w+)"#);
    let has_lapsed = |found: &Captures| found[1].eq_ignore_ascii_case("false") && names_a_failure(&found[2]);
    let kept = entries(text).map(|entry| match verdict.captures(entry).filter(has_lapsed) {
        Some(found) if entry.get(1..7) == Some("essage") => &entry[found.get_match().end()..],
        _ => entry,
    });
    kept.collect()
}

/// Gives each row of an events table a line, and drops those that a later row of the same table overcomes.
fn without_old_events(text: &str) -> String {
    let row_start = regex!(r"(\S) ((?:Normal|Warning) [A-Z]\w+ \d+[smhd])");
    let text = row_start.replace_all(text, "$1\n$2");
    let mut lines: Vec<&str> = text.lines().collect();
    for table in lines.chunk_by_mut(|before, _| *before != TAKEN && !before.contains("Events:")) {
        let (numbers, rows): (Vec<usize>, Vec<Row>) =
            table.iter().enumerate().filter_map(|(number, line)| Some((number, Row::parse(line)?))).unzip();
        for (index, _) in events::overcome(&rows).into_iter().enumerate().filter(|(_, is_over)| *is_over) {
            let end = numbers.get(index + 1).copied().unwrap_or(numbers[index] + 1);
            table[numbers[index]..end].fill(TAKEN);
        }
    }
    lines.join("\n")
}
