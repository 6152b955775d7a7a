//! The bash functions that scripts call. A script gets only those that it uses, so that an admin can read it all.

use std::collections::BTreeSet;

use crate::repair::RUNTIME;

fn files() -> impl Iterator<Item = &'static str> {
    RUNTIME.into_iter().chain([include_str!("progress.sh")])
}

struct Function {
    name: &'static str,
    /// With the comment above it.
    source: &'static str,
}

/// The definitions of the functions that `called` names, and of all that those call in turn.
pub fn definitions<'a>(called: impl IntoIterator<Item = &'a str>) -> String {
    let functions: Vec<_> = files().flat_map(|file| file.split("\n\n")).filter_map(Function::parse).collect();
    let (mut needed, mut pending) = (BTreeSet::new(), Vec::from_iter(called));
    while let Some(name) = pending.pop() {
        if let Some(function) = functions.iter().find(|function| function.name == name)
            && needed.insert(name)
        {
            pending.extend(function.words());
        }
    }
    let used = functions.iter().filter(|function| needed.contains(function.name));
    used.map(|function| format!("{}\n\n", function.source)).collect()
}

impl Function {
    fn parse(block: &'static str) -> Option<Function> {
        let name = block.lines().find_map(|line| line.strip_suffix("() {"))?;
        Some(Function { name, source: block.trim_end() })
    }

    fn words<'a>(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let code = self.source.lines().filter(|line| !line.trim_start().starts_with('#'));
        code.flat_map(|line| line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_block_but_a_files_heading_is_one_whole_function() {
        for block in files().flat_map(|file| file.split("\n\n").skip(1)) {
            assert!(Function::parse(block).is_some_and(|it| it.source.ends_with("\n}")), "{block}");
        }
    }

    #[test]
    fn a_script_gets_what_it_calls_and_no_more() {
        let source = definitions(["prune_stored_versions"]);
        assert!(source.contains("\nis_migrated() {") && source.contains("\nfield() {"));
        assert!(!source.contains("delete_object"));
    }
}
