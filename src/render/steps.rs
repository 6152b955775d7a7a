//! Lays out a fix as numbered steps, with their risks.

use std::collections::BTreeSet;

use super::commands;
use super::document::{Block, Line, Marker, Tone};
use crate::repair::{Action, Alternative};
use crate::rules::Risk;
use crate::words;

pub fn fix(steps: &[Action]) -> Option<Block> {
    Some(Block::Section(heading("Fix", steps)?, numbered(steps, false).collect()))
}

/// The script comes first. A step that nobody could read is left to it, unless all is wanted.
pub fn fix_with_script(steps: &[Action], script: String, is_whole: bool) -> Option<Block> {
    let opening = [
        Block::prose("By script, logged in to the cluster. Its dry run changes nothing:"),
        Block::Command(script),
        Block::prose("Or by hand:"),
    ];
    Some(Block::Section(heading("Fix", steps)?, opening.into_iter().chain(numbered(steps, !is_whole)).collect()))
}

/// The safe steps with which it begins as `fix` does are not repeated.
pub fn alternative(alternative: &Alternative, fix: &[Action]) -> Option<Block> {
    let steps = &alternative.fix.steps;
    let is_shared =
        |(a, b): &(&Action, &Action)| a.risk == Risk::Safe && (&a.title, &a.command) == (&b.title, &b.command);
    let shared = Some(steps.iter().zip(fix).take_while(is_shared).count()).filter(|count| *count > 1);
    let opening = shared.map(|count| Block::prose(format!("Begin with steps 1 to {count} of the fix above.")));
    let body = opening.into_iter().chain(numbered(steps, false).skip(shared.unwrap_or(0)));
    Some(Block::Section(heading(&format!("Instead of that fix: {}", alternative.title), steps)?, body.collect()))
}

/// Such as "4 steps, no outage".
pub fn cost(steps: &[Action]) -> Option<String> {
    let price = match steps.iter().map(|step| step.risk).max()? {
        Risk::DataLoss => "data can be lost",
        Risk::Outage => "with an outage",
        _ => "no outage",
    };
    Some(format!("{}, {price}", words::count(steps.len(), "step")))
}

/// Whether one of its first two steps has a command.
pub fn begins_with_command(steps: &[Action]) -> bool {
    steps.iter().take(2).any(|step| step.command.is_some() || !commands::lifted_from(&step.title).1.is_empty())
}

/// Names every risk, so that nobody finds one out halfway through. `None` if there are no steps.
fn heading(title: &str, steps: &[Action]) -> Option<Line> {
    let risks: BTreeSet<Risk> = steps.iter().map(|step| step.risk).collect();
    let worst = *risks.last()?;
    let named = risks.iter().rev().filter(|risk| **risk != Risk::Safe || worst == Risk::Safe);
    let names: Vec<String> = named.map(Risk::to_string).collect();
    Some(Line::new(Tone::Strong, title).and(tone(worst), format!(" (risk: {})", names.join(", "))))
}

fn numbered(steps: &[Action], has_script: bool) -> impl Iterator<Item = Block> {
    steps.iter().zip(1..).map(move |(it, number)| step(it, number, has_script))
}

pub fn step(step: &Action, number: usize, has_script: bool) -> Block {
    let label = if step.risk == Risk::Safe { String::new() } else { format!("[{}] ", step.risk) };
    let (title, mut body) = commands::lifted_from(&step.title);
    let faint = |text: String| Block::Prose(Line::new(Tone::Faint, text));
    body.extend(step.command.iter().map(|command| match has_script && !commands::is_readable(command) {
        true => faint("Do not skip it. It takes a long command, which the script has and --details prints.".to_owned()),
        false => Block::Command(command.clone()),
    }));
    body.extend(step.expect.iter().map(|text| faint(format!("Expect: {text}"))));
    // On a line of its own, the command that undoes a step would be pasted along with it.
    body.extend(
        step.undo
            .iter()
            .map(|text| Block::Figure(vec![Line::new(Tone::Faint, format!("Undo: {}", text.replace('`', "")))])),
    );
    Block::Item(Marker::Number(number), Line::new(tone(step.risk), label).and(Tone::Plain, title), body)
}

pub fn tone(risk: Risk) -> Tone {
    match risk {
        Risk::Safe => Tone::Good,
        Risk::Upgrade | Risk::Privilege | Risk::Outage => Tone::Caution,
        Risk::DataLoss => Tone::Bad,
    }
}
