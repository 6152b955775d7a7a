//! Data flows one way: no folder's modules import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::regex;

/// A module's path from the crate's root.
type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

/// Every module of the product, with its code apart from tests and comments.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let read = |path: &Path| {
        let stem = path.strip_prefix(&root).ok()?.with_extension("");
        let parts = stem.iter().map(|part| part.to_string_lossy().into_owned());
        let module: Module = parts.filter(|part| !["mod", "lib"].contains(&part.as_str())).collect();
        let text = fs::read_to_string(path).ok()?;
        let code = regex!(r"//.*|(?s:#\[cfg\(test\)\]\s+mod tests \{.*)").replace_all(&text, "").into_owned();
        (module.last().is_none_or(|name| name != "tests")).then_some((module, code))
    };
    files.filter(|path| path.extension().is_some_and(|it| it == "rs")).filter_map(|path| read(&path)).collect()
}

/// The paths that start at `crate` or `super`, with `{a, b}` spelled out.
fn paths_in(code: &str) -> Vec<String> {
    let paths = regex!(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^{}]*)\})?").captures_iter(code);
    let spell_out = |found: regex::Captures| match found.get(2) {
        Some(list) => {
            regex!(r"[\w:]+").find_iter(list.as_str()).map(|it| format!("{}::{}", &found[1], it.as_str())).collect()
        }
        None => vec![found[1].to_owned()],
    };
    paths.flat_map(spell_out).filter(|path| path.contains("::")).collect()
}

/// Between the members of each folder. A folder's own `mod.rs` imports all of them.
fn imports(modules: &BTreeMap<Module, String>) -> Imports {
    let mut imports = Imports::new();
    for (module, code) in modules {
        if let Some((_, folder)) = module.split_last() {
            imports.entry(folder.to_vec()).or_default().insert(module.clone());
        }
        for path in paths_in(code) {
            let mut target = module.clone();
            for part in path.split("::") {
                match part {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    name => target.push(name.to_owned()),
                }
            }
            while !modules.contains_key(&target) && target.pop().is_some() {}
            let shared = module.iter().zip(&target).take_while(|(one, other)| one == other).count();
            let member = |of: &Module| of[..of.len().min(shared + 1)].to_vec();
            if target != *module {
                imports.entry(member(module)).or_default().insert(member(&target));
            }
        }
    }
    imports
}

/// The imports that lead back to where they start.
fn circles(imports: &Imports) -> Vec<String> {
    let leads_to = |start: &Module, goal: &Module| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(next) = pending.pop() {
            pending.extend(imports.get(next).into_iter().flatten().filter(|it| seen.insert(*it)));
        }
        seen.contains(goal)
    };
    let edges = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    edges
        .filter(|(from, to)| leads_to(to, from))
        .map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::")))
        .collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let modules = modules();
    assert!(modules.len() > 100, "the sources were not found");
    assert_eq!(circles(&imports(&modules)), [""; 0]);
}

#[test]
fn a_circle_through_a_sibling_or_a_parent_is_noticed() {
    let circles_with = |code_of_b: &str| {
        let files = [("", ""), ("x", ""), ("x a", "use super::b::{One, Two};"), ("x b", code_of_b), ("y", "")];
        let module = |path: &str| path.split_whitespace().map(str::to_owned).collect();
        circles(&imports(&files.into_iter().map(|(path, code)| (module(path), code.to_owned())).collect()))
    };
    assert_eq!(circles_with("use crate::y::Thing;"), [""; 0]);
    assert_eq!(circles_with("crate::x::a::run()"), ["x::a -> x::b", "x::b -> x::a"]);
    assert!(circles_with("use super::Thing;").contains(&"x::b -> x".to_owned()));
}
