//! Finds the examples in the manual.

use std::fs;
use std::path::Path;

use regex::regex;

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Commands that are meant to be run in a row, in one folder.
pub struct Block {
    /// The lines that only set a variable.
    pub variables: String,
    pub commands: Vec<String>,
}

/// The page about fixes comes last, since its script repairs what the others diagnose.
pub fn blocks() -> Vec<Block> {
    let files = fs::read_dir(Path::new(PROJECT).join("docs")).expect("the manual").flatten();
    let mut pages = Vec::from_iter(files.map(|file| format!("docs/{}", file.file_name().display())));
    pages.retain(|page| page.ends_with(".md") && page != "docs/rules.md");
    pages.push("README.md".into());
    pages.sort_by_key(|page| (page == "docs/fixes.md", page.clone()));
    let workflow_steps = fenced("docs/vendors.md", "yaml").concat();
    let steps = regex!(r"run: \|\n((?:    .*\n)+)").captures_iter(&workflow_steps).map(|it| it[1].to_owned());
    steps.chain(pages.iter().flat_map(|page| fenced(page, "sh"))).map(|text| block(&text)).collect()
}

pub fn fenced(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(PROJECT).join(page)).expect("a page");
    let all = regex!(r"(?s)```(\w+)\n(.*?)```").captures_iter(&text);
    all.filter(|it| &it[1] == language).map(|it| it[2].to_owned()).collect()
}

/// Whether the command starts so, after any variables that it sets for itself.
pub fn runs(command: &str, start: &str) -> bool {
    regex!(r"^(\w+=\S+ )*").replace(command, "").starts_with(start)
}

fn block(text: &str) -> Block {
    let lines = text.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|line| !line.is_empty());
    let (variables, commands): (Vec<_>, Vec<_>) =
        lines.map(str::to_owned).partition(|line| regex!(r"^\w+=(\S+|\$\(.*\))$").is_match(line));
    Block { variables: variables.join("\n"), commands }
}
