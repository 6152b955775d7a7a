//! Standard output and standard error. anstream takes the colours out for a pipe, and under `NO_COLOR`.

use std::io::{self, ErrorKind, Write};

use owo_colors::OwoColorize;
use terminal_size::{Width, terminal_size_of};

use super::error::Error;
use crate::redact::{mask_credentials, without_controls};

/// Longer lines are hard to read, and wrap badly in a ticket.
const MAX_WIDTH: usize = 100;
const MIN_WIDTH: usize = 40;

/// The column at which prose is wrapped.
pub fn width() -> usize {
    terminal_size_of(io::stdout()).map_or(MAX_WIDTH, |(Width(width), _)| usize::from(width).clamp(MIN_WIDTH, MAX_WIDTH))
}

/// A reader that leaves early, as `head` does, is no error.
pub fn print(text: &str) -> Result<(), Error> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}

pub fn note(text: &str) {
    write_stderr(&without_controls(text));
}

pub fn complain(error: &Error) {
    let message = match error {
        Error::Usage(usage) => without_controls(usage.to_string().trim_start_matches("error: ")).into_owned(),
        other => mask_credentials(&other.to_string()),
    };
    write_stderr(&format!("{} {}", "error:".red().bold(), message.trim_end()));
}

fn write_stderr(line: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr(), "{line}");
}
