//! Writes a document for a terminal. It always has colours; the output stream takes them out where they are unwanted.

use owo_colors::{OwoColorize, Style};
use textwrap::core::{Word, display_width};
use textwrap::wrap_algorithms::wrap_first_fit;
use textwrap::{Options, WordSplitter};

use super::commands;
use super::document::{Block, Line, Marker, Tone, words};

const INDENT: usize = 2;
const ELLIPSIS: &str = "...";
/// Marks every line of a quotation, so that a forged log line cannot pass for a part of the report.
const GUTTER: &str = "│ ";

pub fn write(document: &[Block], width: usize) -> String {
    let mut page = Page { text: String::new(), width };
    for (index, block) in document.iter().enumerate() {
        if index > 0 && !follows_closely(&document[index - 1], block) {
            page.text.push('\n');
        }
        page.block(block, 0);
    }
    page.text
}

struct Page {
    text: String,
    width: usize,
}

impl Page {
    fn block(&mut self, block: &Block, indent: usize) {
        let margin = " ".repeat(indent);
        match block {
            Block::Section(heading, body) => {
                self.wrap(&paint(heading), &margin, &" ".repeat(indent + 2 * INDENT));
                self.body(body, indent + INDENT);
            }
            Block::Item(marker, line, body) => {
                let first = margin + &marker.text();
                self.wrap(&paint(line), &first, &" ".repeat(first.len()));
                self.body(body, first.len());
            }
            Block::Prose(line) => self.wrap(&paint(line), &margin, &margin),
            Block::Headline(line) => self.line(&margin, &paint(&clipped(line, self.room(&margin)))),
            Block::Quote(text) => {
                let gutter = format!("{margin}{}", GUTTER.dimmed());
                let options = Options::new(self.room(&gutter)).word_splitter(WordSplitter::NoHyphenation);
                textwrap::wrap(text.trim(), options).iter().for_each(|line| self.line(&gutter, line));
            }
            Block::Command(command) => {
                // An indent would end up inside a here-document or a quoted string of several lines.
                let margin = if command.trim_end().contains('\n') { "" } else { &margin };
                commands::lines(command).iter().for_each(|line| self.line(margin, &line.cyan().to_string()));
            }
            Block::Figure(lines) => lines.iter().for_each(|line| self.line(&margin, &paint(line).replace('\n', " "))),
            Block::Table(columns, rows) => self.table(&margin, columns, rows),
        }
    }

    fn table(&mut self, margin: &str, columns: &[&str], rows: &[Vec<Line>]) {
        let header = columns.iter().map(|name| paint(&Line::new(Tone::Faint, name.to_uppercase()))).collect();
        let cells = |row: &Vec<Line>| row.iter().map(|cell| paint(cell).replace('\n', " ")).collect();
        let rows: Vec<Vec<String>> = [header].into_iter().chain(rows.iter().map(cells)).collect();
        let widest = |column: usize| rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0);
        let widths: Vec<_> = (0..columns.len()).map(widest).collect();
        for row in &rows {
            let padded = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - display_width(cell))));
            self.line(margin, padded.collect::<String>().trim_end());
        }
    }

    fn body(&mut self, blocks: &[Block], indent: usize) {
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 && stand_apart(&blocks[index - 1], block) {
                self.text.push('\n');
            }
            self.block(block, indent);
        }
    }

    /// Never splits a word, since it may be a name that someone will copy.
    fn wrap(&mut self, text: &str, first_margin: &str, margin: &str) {
        let spaced: Vec<String> = words(text).map(|word| format!("{word} ")).collect();
        let words: Vec<Word> = spaced.iter().map(|word| Word::from(word)).collect();
        let room = [first_margin, margin].map(|it| self.room(it) as f64);
        for (index, line) in wrap_first_fit(&words, &room).into_iter().enumerate() {
            let line: Vec<&str> = line.iter().map(|word| word.word).collect();
            self.line(if index == 0 { first_margin } else { margin }, &line.join(" "));
        }
    }

    fn room(&self, margin: &str) -> usize {
        self.width.saturating_sub(display_width(margin))
    }

    fn line(&mut self, margin: &str, text: &str) {
        self.text.extend([margin, text, "\n"]);
    }
}

fn follows_closely(above: &Block, below: &Block) -> bool {
    matches!(
        (above, below),
        (Block::Prose(_), Block::Prose(_) | Block::Command(_)) | (Block::Headline(_), Block::Headline(_))
    )
}

/// Whether a blank line goes between them. Lists follow each other closely, to leave the fix room on the first screen.
fn stand_apart(above: &Block, below: &Block) -> bool {
    let is_list = |body: &[Block]| matches!(body.first(), Some(Block::Item(Marker::Bullet, ..)));
    match (above, below) {
        (Block::Section(_, above), Block::Section(_, below)) => !(is_list(above) && is_list(below)),
        (_, Block::Section(..)) | (Block::Quote(_), Block::Quote(_)) | (Block::Figure(_), Block::Figure(_)) => true,
        _ => false,
    }
}

fn clipped(line: &Line, room: usize) -> Line {
    let mut left = if line.plain().chars().count() > room { room.saturating_sub(ELLIPSIS.len()) } else { usize::MAX };
    let mut clip = |text: &str| {
        let kept = String::from_iter(text.replace('\n', " ").chars().take(left));
        left -= kept.chars().count();
        kept
    };
    let clipped = Line(line.0.iter().map(|(tone, text)| (*tone, clip(text))).collect());
    if left == 0 { clipped.and(Tone::Faint, ELLIPSIS) } else { clipped }
}

fn paint(line: &Line) -> String {
    line.0.iter().map(|(tone, text)| text.style(style(*tone)).to_string()).collect()
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Good => Style::new().green().bold(),
        Tone::Note => Style::new().blue().bold(),
        Tone::Caution => Style::new().yellow().bold(),
        Tone::Bad => Style::new().red().bold(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen(block: Block) -> String {
        anstream::adapter::strip_str(&write(&[Block::bullet("Do", vec![block])], 20)).to_string()
    }

    #[test]
    fn prose_wraps_between_words_and_never_inside_a_name_or_a_quoted_command() {
        let prose = Block::prose("see kube-descheduler-operator, or run `oc get csv -n shop` now");
        assert_eq!(
            screen(prose),
            "- Do\n  see\n  kube-descheduler-operator,\n  or run\n  `oc get csv -n shop`\n  now\n"
        );
    }

    #[test]
    fn a_here_document_is_not_indented() {
        let command = "oc apply -f - <<EOF\na:\n  b: 1\nEOF";
        assert_eq!(screen(Block::Command(command.into())), format!("- Do\n{command}\n"));
    }
}
