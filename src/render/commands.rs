//! Commands as a person reads them: one action on a line, and never inside a sentence.

use regex::{Captures, regex};

use super::document::Block;

/// A pipe is broken only in a line that is longer than this.
const COMFORTABLE_CHARS: usize = 100;
/// Nobody checks a line that is longer than this before running it.
const READABLE_CHARS: usize = 240;

/// It still pastes as one command, since a shell reads on after `&&` and `|`.
pub fn lines(command: &str) -> Vec<&str> {
    if command.trim_end().contains('\n') {
        return command.lines().collect();
    }
    let actions = split_after(command, " && ").into_iter();
    actions.flat_map(|it| if it.len() > COMFORTABLE_CHARS { split_after(it, " | ") } else { vec![it] }).collect()
}

pub fn is_readable(command: &str) -> bool {
    lines(command).iter().all(|line| line.len() <= READABLE_CHARS)
}

fn split_after<'c>(command: &'c str, operator: &str) -> Vec<&'c str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for token in
        regex!(r#"'[^']*'|"(?:[^"\\]|\\.)*"|\\.| && | \| "#).find_iter(command).filter(|it| it.as_str() == operator)
    {
        parts.push(command[start..token.end()].trim_end());
        start = token.end();
    }
    parts.push(&command[start..]);
    parts
}

/// A sentence without its backticks, and the commands that stood between them.
pub fn lifted_from(sentence: &str) -> (String, Vec<Block>) {
    let mut commands = Vec::new();
    let lift = |found: &Captures| {
        let (lead, quoted) = (found.get(1).map_or("", |it| it.as_str()), &found[2]);
        if !quoted.starts_with("oc ") && !quoted.starts_with("kubectl ") {
            return format!("{lead}{quoted}");
        }
        commands.push(Block::Command(quoted.to_owned()));
        match (lead, found.get_match().end() == sentence.len()) {
            (": ", true) => ":",
            (", in the form: ", true) => ", in the form:",
            (", in the form: ", false) => ", in the form below",
            (": ", false) => " (below)",
            _ => "the command below",
        }
        .to_owned()
    };
    (regex!("(, in the form: |: )?`([^`\n]+)`").replace_all(sentence, lift).into_owned(), commands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_broken_only_outside_its_quotes() {
        assert_eq!(lines(r#"a -p 'x && y' && b "z && \" && w" | c"#), ["a -p 'x && y' &&", r#"b "z && \" && w" | c"#]);
    }

    #[test]
    fn only_commands_leave_their_sentence() {
        let (sentence, commands) = lifted_from("Merge `{}`, in the form: `oc edit x`. Take care");
        assert_eq!((sentence.as_str(), commands.len()), ("Merge {}, in the form below. Take care", 1));
    }
}
