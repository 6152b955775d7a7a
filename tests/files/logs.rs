use serde_json::{Value, json};

use crate::plugin::{Run, on_stdin};
use crate::samples::{DENIAL, DUMP, Files, folder, gather, gzip, log_path, objects, tar};

/// The count and the last-seen time of the denial's one piece of evidence from a log.
fn tally(run: &Run) -> (Value, Value) {
    let findings = run.findings();
    let finding =
        findings.as_array().expect("a list").iter().find(|it| it["rule"] == "rbac-forbidden").expect("the denial");
    let mut quoted = finding["evidence"].as_array().expect("a list").iter().filter(|it| it["lastSeen"].is_string());
    let evidence = quoted.next().expect("evidence with a time");
    assert_eq!(quoted.next(), None);
    (evidence["count"].clone(), evidence["lastSeen"].clone())
}

fn in_gather(logs: Files) -> Run {
    on_stdin(tar(&[gather(&objects()), logs].concat()), &[])
}

#[test]
fn repeats_fold_in_every_format() {
    let quoted = json!(DENIAL);
    let (start, end) = DENIAL.split_at(17);
    let (first_line, second_line) = DENIAL.split_once(" cannot").unwrap();
    let formats = [
        format!(
            "TIME\tERROR\tcontroller\tReconciler error\t{{\"id\": \"ID\", \"error\": {quoted}}}\nmain.run\n\tmain.go:8"
        ),
        format!("time=\"TIME\" level=error msg=failed error={quoted} id=ID"),
        format!(r#"{{"level":"error","ts":"TIME","id":"ID","error":{}}}"#, json!(quoted.to_string())),
        format!("TIME stderr P E0304 10:00:00.000000 1 a.go:1] {start}\nTIME stderr F {end}"),
        format!(
            "TIME E0304 10:00:00.000000 1 a.go:1] \"failed\" err=<\nTIME \t{first_line}\nTIME \tcannot{second_line}\nTIME  >"
        ),
    ];
    for format in formats {
        let line = |second| {
            format.replace("TIME", &format!("2030-03-04T10:00:0{second}Z")).replace("ID", &format!("a{second}f")) + "\n"
        };
        let log: String = (1..=3).map(line).collect();
        let expected = (json!(3), json!("2030-03-04T10:00:03Z"));
        assert_eq!(tally(&on_stdin(log.as_str(), &[])), expected, "{log}");
        assert_eq!(tally(&in_gather(vec![(log_path("current.log"), log.into())])), expected, "{format}");
    }
}

#[test]
fn a_plain_line_does_not_take_the_level_or_time_of_the_record_before_it() {
    let log = format!("2030-03-04T10:00:00Z {{\"level\":\"debug\"}}\n2030-03-04T10:00:09Z {DENIAL}\n");
    let run = in_gather(vec![(log_path("current.log"), log.into())]);
    assert_eq!(tally(&run).1, "2030-03-04T10:00:09Z");
    assert!(!run.stdout.contains("debug"));
}

#[test]
fn rotated_and_gzipped_logs_count_with_the_current_one() {
    let line =
        |minute: u8| format!("2030-03-04T10:0{minute}:00.5+00:00 stderr F E0304 10:00:00.0 1 a.go:1] {DENIAL}\n");
    let run = in_gather(vec![
        (log_path("current.log"), line(3).into()),
        (log_path("previous.log"), Vec::new()),
        (log_path("rotated/0.log.20300304-100100.gz"), gzip(line(1).as_bytes())),
        (log_path("rotated/0.log.20300304-100200"), line(2).into()),
    ]);
    assert_eq!(tally(&run), (json!(3), json!("2030-03-04T10:03:00Z")));
}

#[test]
fn a_klog_line_takes_its_year_from_objects_that_come_after_it() {
    let dump = folder(&vec![("dump.yaml".to_owned(), DUMP.replace("2026-12-", "2021-12-").into())]);
    let log = folder(&vec![("operator.log".to_owned(), format!("E1226 09:00:00.000000 1 a.go:1] {DENIAL}").into())]);
    let run = crate::plugin::on_path(dump.path(), &["-f", log.path().to_str().unwrap()]);
    assert_eq!(tally(&run).1, "2021-12-26T09:00:00Z");
}

#[test]
fn a_long_log_is_streamed_and_counted_exactly() {
    let pair = format!("2030-03-04T10:00:00Z\tINFO\t{}\n2030-03-04T10:00:01Z\tERROR\t{DENIAL}\n", "fine ".repeat(200));
    assert_eq!(tally(&on_stdin(pair.repeat(4_000), &[])).0, 4_000);
}

#[test]
fn a_failure_is_found_in_the_middle_of_a_very_long_line() {
    let padding = "fine ".repeat(500_000);
    assert_eq!(on_stdin(format!("{padding}{DENIAL} {padding}"), &[]).rules(), ["rbac-forbidden"]);
}

#[test]
fn a_run_of_nuls_is_a_hole_in_a_text() {
    for before in [String::new(), "starting\n".to_owned()] {
        assert_eq!(on_stdin(format!("{before}{}{DENIAL}\n", "\0".repeat(20_000)), &[]).rules(), ["rbac-forbidden"]);
    }
}

#[test]
fn the_end_of_a_long_message_is_kept() {
    let line =
        format!(r#"Failed to pull image "example/ledger:1": {}manifest unknown"#, "mirror also failed: ".repeat(70));
    assert!(on_stdin(line, &[]).findings()[0]["evidence"][0]["text"].as_str().unwrap().ends_with("manifest unknown"));
}
