//! The same objects, in each wrapping that people's tools put around them.

use serde_json::{Value, json};

use crate::plugin::on_stdin;
use crate::samples::{DUMP, objects, yaml};

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": items, "metadata": {"resourceVersion": ""}})
}

fn each_as_yaml(separator: &str) -> String {
    objects().iter().map(|object| String::from_utf8(yaml(object)).expect("text") + separator).collect()
}

/// Flow style, with bare keys and trailing commas.
fn kyaml(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            format!(
                "{{\n{}  }}",
                fields.iter().map(|(key, it)| format!("  {key}: {},\n", kyaml(it))).collect::<String>()
            )
        }
        Value::Array(items) => format!("[{}]", items.iter().map(kyaml).collect::<Vec<_>>().join(", ")),
        scalar => scalar.to_string(),
    }
}

#[test]
fn every_wrapping_gives_the_findings_of_the_plain_list() {
    let (all, expected) = (objects(), on_stdin(DUMP, &[]).findings());
    let (one, other) = all.split_at(3);
    let timed =
        |text: &str| text.lines().map(|line| format!("2026-12-25T10:00:00.1234567Z {line}\n")).collect::<String>();
    let forms = [
        ("appended", each_as_yaml("")),
        ("lines of hyphens", each_as_yaml("---------------\n")),
        ("behind a warning", format!("Warning: v1 Endpoints is deprecated\n{:#}", list(&all))),
        (
            "between prompts",
            format!(
                "[me@here ~]$ oc get a -o json\n{:#}\n[me@here ~]$ oc get b -o json\n{:#}\n$ ",
                list(one),
                list(other)
            ),
        ),
        ("kyaml", format!("---\n{}\n", kyaml(&list(&all)))),
        ("slurped", format!("{:#}", json!([list(one), list(other)]))),
        ("watched", all.iter().map(|object| format!("{}\n", json!({"type": "ADDED", "object": object}))).collect()),
        (
            "a task's result",
            format!(
                "TASK [look] ***\nok: [localhost] => {:#}\n",
                json!({"found": {"changed": false, "resources": all}})
            ),
        ),
        (
            "a task's output",
            format!(
                "changed: [localhost] => {}\n",
                json!({"rc": 0, "stdout": DUMP, "stdout_lines": Vec::from_iter(DUMP.lines())})
            ),
        ),
        (
            "a task's result in YAML",
            format!("ok: [localhost] =>\n{}", String::from_utf8(yaml(&json!({"found": {"resources": all}}))).unwrap()),
        ),
        ("timed YAML", timed(DUMP)),
        ("timed JSON", timed(&format!("{:#}", list(&all)))),
    ];
    let wrong: Vec<_> = forms
        .into_iter()
        .filter(|(_, form)| on_stdin(form.as_str(), &[]).findings() != expected)
        .map(|(name, _)| name)
        .collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn an_object_that_a_log_record_quotes_is_not_the_clusters() {
    let records: String =
        objects().iter().map(|object| format!("{}\n", json!({"level": "debug", "object": object}))).collect();
    assert_eq!(on_stdin(records, &[]).report()["operators"], json!([]));
}
