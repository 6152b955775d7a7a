use std::path::Path;

use crate::plugin::{on_path, on_stdin};
use crate::samples::{DENIAL, DUMP, RULE, folder, gzip, tar};

#[test]
fn an_empty_binary_or_missing_input_is_named() {
    let case =
        folder(&vec![("empty.txt".to_owned(), b" \n".into()), ("logo.png".to_owned(), b"\x89PNG\0\0\x01".into())]);
    on_path(&case.path().join("empty.txt"), &[]).assert_refused("empty.txt: it is empty");
    on_path(&case.path().join("logo.png"), &[]).assert_refused("logo.png: it is binary");
    on_path(case.path(), &[]).assert_refused("empty.txt: it is empty");
    on_path(Path::new("gone.yaml"), &[]).assert_refused("cannot read gone.yaml");
    on_stdin(gzip(b""), &[]).assert_refused("standard input: it is empty");
    on_stdin(&gzip(DUMP.as_bytes())[..12], &[]).assert_refused("cut short");
}

fn object_with(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec: {spec}\n")
}

#[test]
fn a_document_past_a_limit_is_refused_alone_and_unchecked_among_others() {
    let laughs: String =
        (1..12).map(|level| format!("\n  k{level}: &a{level} [{}]", format!("*a{},", level - 1).repeat(9))).collect();
    let cases = [
        (object_with(&format!("\n  k0: &a0 ha{laughs}")), "aliases expand"),
        (object_with(&format!("[&a {}{}]", "x".repeat(100_000), ", *a".repeat(1_000))), "aliases expand"),
        (object_with(&format!("{}{}", "[".repeat(100_000), "]".repeat(100_000))), "nested deeper"),
        (format!(r#"{{"kind": "Pod", "spec": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000)), "nested deeper"),
        (object_with(&"x".repeat(9 << 20)), "larger than the limit of 8 MiB"),
    ];
    for (document, words) in cases {
        on_stdin(document.as_str(), &[]).assert_refused(words);
        let run = on_stdin(tar(&vec![("a.yaml".to_owned(), document.into()), ("b.yaml".to_owned(), DUMP.into())]), &[]);
        assert_eq!(run.rules(), [RULE]);
        run.assert_unchecked(words);
    }
}

#[test]
fn archives_inside_archives_end() {
    let nested = (0..10).fold(DENIAL.as_bytes().to_vec(), |inner, _| gzip(&inner));
    on_stdin(nested, &[]).assert_refused("archives inside one another");
}

#[test]
fn a_name_of_megabytes_in_a_tar_header_is_refused() {
    on_stdin(tar(&vec![("a/".repeat(1 << 20) + "b", DENIAL.into())]), &[]).assert_refused("header");
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_out_of_the_input_or_in_circles() {
    use std::os::unix::fs::symlink;

    let case = folder(&vec![("in/dump.yaml".to_owned(), DUMP.into()), ("out/a.log".to_owned(), DENIAL.into())]);
    let input = case.path().join("in");
    for (link, target) in [("loop", "."), ("itself", "itself"), ("folder", "../out"), ("file.log", "../out/a.log")] {
        symlink(target, input.join(link)).unwrap();
    }
    let run = on_path(&input, &[]);
    assert_eq!(run.rules(), [RULE]);
    run.assert_unchecked("file.log: it is a link");
}

#[test]
fn a_flood_of_one_kind_leaves_room_for_the_operators_objects() {
    let report = |number| {
        format!(
            r#"{{"apiVersion":"scan.example.org/v1","kind":"Report","metadata":{{"name":"r{number}","uid":"{number}"}}}}"#
        )
    };
    let flood: Vec<String> = (0..20_001).map(report).collect();
    let run = on_stdin(format!("{}\n{DUMP}", flood.join("\n")), &[]);
    run.assert_unchecked("Report objects after the first 20000");
    assert_eq!(run.findings()[0]["evidence"], on_stdin(DUMP, &[]).findings()[0]["evidence"]);
}
