//! Draws an operator's objects as a tree that marks where it broke and what is really running.

use super::document::{Line, Tone};
use crate::report::{Link, Mark};

pub fn tree(chain: &[Link]) -> Vec<Line> {
    let mut lines = Vec::new();
    for root in chain {
        draw(root, "", "", &mut lines);
    }
    lines
}

/// `branch` leads to this link, and `trunk` to its children.
fn draw(link: &Link, branch: &str, trunk: &str, lines: &mut Vec<Line>) {
    let state = if link.state.is_empty() { String::new() } else { format!(": {}", link.state) };
    let line = Line::new(Tone::Faint, branch).and(Tone::Plain, format!("{}{state}", link.object));
    lines.push(match link.mark {
        Some(Mark::Broken) => line.and(Tone::Bad, "  <- broke here"),
        Some(Mark::Running) => line.and(Tone::Good, "  <- running"),
        None => line,
    });
    for (index, child) in link.children.iter().enumerate() {
        let (fork, stem) = if index + 1 == link.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        draw(child, &format!("{trunk}{fork}"), &format!("{trunk}{stem}"), lines);
    }
}
