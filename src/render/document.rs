//! A page for a person to read, before it is terminal text or Markdown. Its strings are never markup.

use crate::rules::Severity;

pub enum Block {
    /// A heading and what belongs under it.
    Section(Line, Vec<Block>),
    /// A bullet or a numbered step, and what belongs to it.
    Item(Marker, Line, Vec<Block>),
    Prose(Line),
    /// In a terminal it is cut where it would wrap.
    Headline(Line),
    /// Someone else's words, such as a log line.
    Quote(String),
    /// Shell code, which must paste as it stands.
    Command(String),
    /// Lines whose columns matter.
    Figure(Vec<Line>),
    /// The names of its columns, and its rows.
    Table(&'static [&'static str], Vec<Vec<Line>>),
}

#[derive(Clone, Copy)]
pub enum Marker {
    Bullet,
    Number(usize),
}

/// What a run of text means. The terminal shows it as a colour, so the words must do without it.
#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Note,
    Caution,
    Bad,
}

#[derive(Clone, Default)]
pub struct Line(pub Vec<(Tone, String)>);

impl Block {
    pub fn prose(text: impl Into<Line>) -> Block {
        Block::Prose(text.into())
    }

    pub fn bullet(text: impl Into<Line>, body: Vec<Block>) -> Block {
        Block::Item(Marker::Bullet, text.into(), body)
    }

    /// A section with a plain heading, unless there is nothing to put in it.
    pub fn section(heading: &str, body: impl IntoIterator<Item = Block>) -> Option<Block> {
        let body: Vec<Block> = body.into_iter().collect();
        (!body.is_empty()).then(|| Block::Section(Line::new(Tone::Strong, heading), body))
    }
}

impl Marker {
    pub fn text(self) -> String {
        match self {
            Marker::Bullet => "- ".to_owned(),
            Marker::Number(number) => format!("{number}. "),
        }
    }
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Tone {
        match severity {
            Severity::Info => Tone::Note,
            Severity::Warning => Tone::Caution,
            Severity::Error => Tone::Bad,
        }
    }
}

impl Line {
    pub fn new(tone: Tone, text: impl Into<String>) -> Line {
        Line::default().and(tone, text)
    }

    pub fn and(mut self, tone: Tone, text: impl Into<String>) -> Line {
        self.0.push((tone, text.into()));
        self
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }
}

impl<T: Into<String>> From<T> for Line {
    fn from(text: T) -> Line {
        Line::new(Tone::Plain, text)
    }
}

/// The words of a text. What stands between backticks is a command or a name, and counts as one word.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut backticks_left = text.matches('`').count();
    let mut is_quoted = false;
    let is_gap = move |character: char| {
        if character == '`' {
            backticks_left -= 1;
            is_quoted = !is_quoted && backticks_left > 0;
        }
        character.is_whitespace() && !(is_quoted && character == ' ')
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}
