//! Every command line in the manual is one that the plugin takes.

use std::fs;
use std::path::Path;

use regex::regex;

use crate::{outcome, plugin};

/// The arguments of each, up to what the shell would keep for itself.
fn examples() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).expect("the manual").flatten().map(|entry| entry.path());
    let pages = pages.chain([root.join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let text: String = pages.map(|path| fs::read_to_string(path).expect("a page").replace("\\\n", " ")).collect();
    let blocks = regex!(r"(?s)```(?:sh|yaml)\n(.*?)```").captures_iter(&text);
    let call = regex!(r"(?m)(?:(?:oc|kubectl) upgrade-doctor|^\s*(?:run: )?kubectl-upgrade_doctor) ([^#|>;&)\n]*)");
    blocks
        .flat_map(|block| Vec::from_iter(call.captures_iter(&block[1]).map(|it| it[1].replace(['"', '\''], ""))))
        .collect()
}

#[test]
fn no_example_is_a_mistake_of_usage() {
    let (examples, empty) = (examples(), tempfile::tempdir().unwrap());
    assert!(examples.len() > 25, "{examples:?}");
    for example in examples {
        // With no kubeconfig, no files and no images, each stops at its first input.
        let arguments = example.replace("docker://", "");
        let run = outcome(plugin().current_dir(&empty).args(arguments.split_whitespace()));
        let is_mistake = run.stderr.contains("--help") || run.stderr.contains("there is no rule");
        assert!(!is_mistake && run.status <= 2, "{example}: {}", run.stderr);
    }
}
