//! Lays out a fix as numbered steps, with their risks.

use std::collections::BTreeSet;

use super::document::{Block, Line, Marker, Tone};
use crate::repair::{Action, Alternative};
use crate::rules::Risk;

pub fn fix(steps: &[Action]) -> Option<Block> {
    Some(Block::Section(heading("Fix", steps)?, numbered(steps).collect()))
}

/// The safe steps with which it begins as `fix` does are not repeated.
pub fn alternative(alternative: &Alternative, fix: &[Action]) -> Option<Block> {
    let steps = &alternative.fix.steps;
    let is_shared =
        |(a, b): &(&Action, &Action)| a.risk == Risk::Safe && (&a.title, &a.command) == (&b.title, &b.command);
    let shared = Some(steps.iter().zip(fix).take_while(is_shared).count()).filter(|count| *count > 1);
    let opening = shared.map(|count| Block::prose(format!("Begin with steps 1 to {count} of the fix above.")));
    let body = opening.into_iter().chain(numbered(steps).skip(shared.unwrap_or(0)));
    Some(Block::Section(heading(&format!("Instead of that fix: {}", alternative.title), steps)?, body.collect()))
}

/// Names every risk, so that nobody finds one out halfway through. `None` if there are no steps.
fn heading(title: &str, steps: &[Action]) -> Option<Line> {
    let risks: BTreeSet<Risk> = steps.iter().map(|step| step.risk).collect();
    let worst = *risks.last()?;
    let named = risks.iter().rev().filter(|risk| **risk != Risk::Safe || worst == Risk::Safe);
    let names: Vec<String> = named.map(Risk::to_string).collect();
    Some(Line::new(Tone::Strong, title).and(tone(worst), format!(" (risk: {})", names.join(", "))))
}

fn numbered(steps: &[Action]) -> impl Iterator<Item = Block> {
    steps.iter().zip(1..).map(|(it, number)| step(it, number))
}

fn step(step: &Action, number: usize) -> Block {
    let label = if step.risk == Risk::Safe { String::new() } else { format!("[{}] ", step.risk) };
    let title = Line::new(tone(step.risk), label).and(Tone::Plain, &step.title);
    let remark = |label: &str, text: &String| Block::Prose(Line::new(Tone::Faint, format!("{label}: {text}")));
    let mut body: Vec<Block> = step.command.iter().cloned().map(Block::Command).collect();
    body.extend(step.expect.iter().map(|text| remark("Expect", text)));
    body.extend(step.undo.iter().map(|text| remark("Undo", text)));
    Block::Item(Marker::Number(number), title, body)
}

fn tone(risk: Risk) -> Tone {
    match risk {
        Risk::Safe => Tone::Good,
        Risk::Upgrade | Risk::Privilege | Risk::Outage => Tone::Caution,
        Risk::DataLoss => Tone::Bad,
    }
}
