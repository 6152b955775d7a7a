//! Writes bash in which text from the cluster stays text, and remembers which runtime functions it calls.

use super::runtime;
use crate::repair::{Call, call};

#[derive(Default)]
pub struct Bash {
    source: String,
    depth: usize,
    called: Vec<&'static str>,
}

impl Bash {
    /// Code of our own, or a command that a fix has quoted. Later lines are not indented: they may be a here-document.
    pub fn line(&mut self, code: &str) {
        let indent = if code.is_empty() { 0 } else { 2 * self.depth };
        self.source += &format!("{:indent$}{code}\n", "");
    }

    /// Every comment starts with a label of ours, so that no text can pass for a ShellCheck directive.
    pub fn comment(&mut self, label: &str, text: &str) {
        self.line(format!("# {label} {}", one_line(text)).trim_end());
    }

    pub fn call(&mut self, call: &Call) {
        self.called.push(call.function);
        self.line(&call.to_string());
    }

    /// Calls a function with prose for its arguments.
    pub fn tell(&mut self, function: &'static str, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        self.call(&texts.into_iter().fold(call(function), |call, text| call.text(one_line(text.as_ref()))));
    }

    pub fn when(&mut self, condition: &Call, code: &str) {
        self.called.push(condition.function);
        self.line(&format!("if {condition}; then {code}; fi"));
    }

    pub fn function(&mut self, name: &str, body: impl FnOnce(&mut Bash)) {
        self.line(&format!("{name}() {{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}\n");
    }

    /// Adds the runtime, and last its call. The braces keep a script that was cut short from running, even without
    /// its arguments.
    pub fn finish(self) -> String {
        let definitions = runtime::definitions(self.called.into_iter().chain(["run"]));
        format!("{}# ---- What the steps above call\n\n{definitions}{{ run \"$@\"; }}\n", self.source)
    }
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_control() || it.is_whitespace()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
