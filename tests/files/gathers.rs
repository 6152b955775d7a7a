use serde_json::{Value, json};

use crate::plugin::{on_path, on_stdin};
use crate::samples::{DENIAL, DUMP, NAMESPACE, ROOT, RULE, folder, gather, objects, tar, yaml};

#[test]
fn lists_documents_and_json_give_the_same_findings() {
    let expected = on_stdin(DUMP, &[]).findings();
    assert_eq!((&expected[0]["rule"], &expected[0]["confidence"]), (&json!(RULE), &json!("confirmed")));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects()});
    let forms = [
        objects().iter().map(yaml).collect::<Vec<_>>().join(&b"---\n"[..]),
        objects().iter().map(Value::to_string).collect::<Vec<_>>().join("\n").into_bytes(),
        list.to_string().into_bytes(),
        format!("Here it is:\n$ oc get all -o json\n{list:#}\nThanks").into_bytes(),
        format!("Here it is:\n```yaml\n{DUMP}```\nThanks").into_bytes(),
        DUMP.lines().flat_map(|line| ["> ", line, "\r\n"]).collect::<String>().into_bytes(),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        assert_eq!(on_stdin(form, &[]).findings(), expected, "form {index}");
    }
}

#[test]
fn several_roots_and_several_inputs_add_up() {
    let mut one = gather(&objects());
    let expected = on_stdin(tar(&one), &[]).findings();
    let moved = |(path, content): (String, Vec<u8>)| (path.replace("image", "other/namespaces/all"), content);
    let other = folder(&one.split_off(one.len() / 2).into_iter().map(moved).collect());
    assert_eq!(on_stdin(tar(&one), &["-f", other.path().to_str().unwrap()]).findings(), expected);
}

#[test]
fn what_is_irrelevant_is_neither_diagnosed_nor_missed() {
    let mut files = gather(&objects());
    for path in
        ["audit_logs/audit.log", "nodes/a/journal", "extras/x.txt", "namespaces/web/pods/a/b/b/logs/current.log"]
    {
        files.insert(0, (format!("{ROOT}/{path}"), DENIAL.into()));
    }
    files.push((format!("{ROOT}/namespaces/web/core/pods.yaml"), "items: [ {{ broken".into()));
    let run = on_stdin(tar(&files), &[]);
    assert_eq!(run.rules(), [RULE]);
    assert_eq!(run.unchecked(), [""; 0]);
}

#[test]
fn a_broken_file_is_unchecked_and_the_rest_is_diagnosed() {
    let mut files = gather(&objects());
    let broken: [(&str, &[u8]); 3] = [("pods", b""), ("events", b"items: [ {{ broken"), ("services", b"\0\x01\x02")];
    files.extend(
        broken.map(|(name, content)| (format!("{ROOT}/namespaces/{NAMESPACE}/core/{name}.yaml"), content.into())),
    );
    let run = on_path(folder(&files).path(), &[]);
    assert_eq!(run.rules(), [RULE]);
    for words in ["pods.yaml: it is empty", "events.yaml: it is cut short or damaged", "services.yaml: it is binary"] {
        run.assert_unchecked(words);
    }
}

#[test]
fn a_file_cut_off_in_the_middle_still_shows_its_failure() {
    let list = json!({"apiVersion": "v1", "items": objects()});
    for text in [DUMP.to_owned(), format!("{list:#}"), list.to_string()] {
        let cut = text.find("requirementStatus").unwrap() + 5;
        let case = folder(&vec![("dump.yaml".to_owned(), text[..cut].into())]);
        let run = on_path(case.path(), &[]);
        assert_eq!(run.rules(), [RULE]);
        run.assert_unchecked("dump.yaml: it is cut short");
    }
}

#[test]
fn a_list_that_failed_is_evidence() {
    let error =
        "ledgers.ledger.example.com: request to convert CR from an invalid group/version: ledger.example.com/v0";
    let case = folder(&vec![("dump.yaml".to_owned(), DUMP.into()), ("unreadable.txt".to_owned(), error.into())]);
    assert!(on_path(case.path(), &[]).stdout.contains("invalid group/version"));
}

#[test]
fn a_mistyped_namespace_is_an_error_in_a_gather_but_not_in_a_paste() {
    on_stdin(DUMP, &["ledger-sytem"]).assert_refused("the nearest is ledger-system");
    assert_eq!(on_stdin(DENIAL, &[NAMESPACE]).rules(), ["rbac-forbidden"]);
}
