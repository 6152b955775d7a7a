//! Shows on standard error that a slow collection is alive. A quick one, or one with no terminal, shows nothing.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::redact::without_controls;
use crate::sources::progress::Progress;

const QUIET_START: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

pub fn while_slow<T>(work: impl FnOnce(Progress) -> T) -> T {
    let terminal = ProgressDrawTarget::stderr();
    if terminal.is_hidden() {
        return work(&|_| ());
    }
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("a valid template");
    let spinner = &ProgressBar::hidden().with_style(style).with_message("reading");
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|threads| {
        threads.spawn(move || {
            let is_working_after = |pause| done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            if is_working_after(QUIET_START) {
                spinner.set_draw_target(terminal);
                while is_working_after(TICK) {
                    spinner.tick();
                }
            }
            spinner.finish_and_clear();
        });
        let outcome = work(&|doing| spinner.set_message(without_controls(doing).replace('\n', " ")));
        drop(working);
        outcome
    })
}
