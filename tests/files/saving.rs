use std::fs;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::plugin::{Run, on_path, on_stdin};
use crate::samples::{DENIAL, DUMP, NAMESPACE, RULE, gather, gzip, log_path, object, objects, pastes, tar};

const EVIDENCE: &str = "upgrade-doctor-evidence.json";

/// The run that saved the input, the run on what it saved, and the saved text.
pub fn round_trip(input: Vec<u8>, arguments: &[&str]) -> (Run, Run, String) {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("case.tar.gz");
    let first = on_stdin(input, &[arguments, &["--save", path.to_str().expect("a path")]].concat());
    let mut text = String::new();
    flate2::read::GzDecoder::new(fs::File::open(&path).expect("an archive")).read_to_string(&mut text).expect("text");
    (first, on_path(&path, &[]), text)
}

#[test]
fn saved_evidence_gives_the_same_report() {
    let mut files = gather(&objects());
    files.push((log_path("current.log"), format!("2030-03-04T10:00:00Z E0304 10:00:00.0 1 a.go:1] {DENIAL}").into()));
    files.push(("broken.yaml".to_owned(), "a: [".into()));
    let (first, second, _) = round_trip(tar(&files), &[NAMESPACE]);
    assert_eq!((first.rules().len(), first.unchecked().len()), (2, 1));
    assert_eq!(second.report(), first.report());
    for (paste, _) in pastes() {
        let (first, second, _) = round_trip(paste.into(), &[]);
        assert_eq!(second.report(), first.report());
    }
}

#[test]
fn only_what_bears_on_the_namespace_is_saved() {
    let mut all = objects();
    all.push(
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bystander", "namespace": "web", "uid": "1"}}),
    );
    let crd = json!({"name": "bystanders.example.org", "uid": "2"});
    all.push(json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": crd}));
    let (_, second, text) = round_trip(json!(all).to_string().into(), &[NAMESPACE]);
    assert_eq!(second.rules(), [RULE]);
    assert!(!text.contains("bystander"));
}

#[test]
fn redaction_reaches_into_bundles_annotations_and_custom_objects() {
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "uid": "1"}, "data": {"b": "hunter2"}});
    let packed = BASE64_STANDARD.encode(BASE64_STANDARD.encode(gzip(secret.to_string().as_bytes())));
    let applied = json!({"spec": {"config": {"env": [{"name": "DB_PASSWORD", "value": "hunter2"}]}}}).to_string();
    let mut all = objects();
    object(&mut all, "ConfigMap")["binaryData"]["secret.yaml"] = packed.as_str().into();
    object(&mut all, "Subscription")["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": applied});
    object(&mut all, "Ledger")["spec"]["credentials"] = json!({"login": "hunter2"});
    let step = json!({"resource": {"kind": "Secret", "name": "a", "manifest": secret.to_string()}});
    object(&mut all, "InstallPlan")["status"]["plan"].as_array_mut().unwrap().push(step);
    all.push(secret);
    let (first, second, text) = round_trip(Value::from(all).to_string().into(), &[]);
    assert!(!text.contains("hunter2") && !text.contains(&packed));
    assert_eq!(second.findings(), first.findings());
}

#[test]
fn what_was_known_to_be_absent_or_forbidden_is_read_back() {
    let mut all = objects();
    let evidence = json!({
        "formatVersion": 1, "origin": "live", "focus": NAMESPACE, "objects": [object(&mut all, "Subscription")],
        "coverage": {
            "listed": [{"kind": "OperatorGroup", "namespace": NAMESPACE}],
            "unchecked": [{"what": "CRDs", "why": "forbidden", "gap": "forbidden"}],
        },
    });
    let (first, second, _) = round_trip(tar(&vec![(EVIDENCE.to_owned(), evidence.to_string().into())]), &[]);
    assert!(first.rules().contains(&"operator-group-missing".to_owned()));
    first.assert_unchecked("CRDs: forbidden");
    assert_eq!(second.report(), first.report());
}

#[test]
fn a_later_format_is_refused_by_name() {
    let later = tar(&vec![(EVIDENCE.to_owned(), r#"{"formatVersion": 99, "objects": 1}"#.into())]);
    on_stdin(later, &[]).assert_refused("format 99");
}

#[test]
fn a_failed_save_leaves_the_folder_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.tar.gz");
    let save = |input: &str, path: &Path| on_stdin(input, &["--save", path.to_str().unwrap()]).status;
    fs::write(&path, "earlier").unwrap();
    assert_eq!([save("", &path), save(DUMP, folder.path()), save(DUMP, &path.join("inside"))], [Some(2); 3]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    assert_eq!(save(DUMP, &path), Some(1));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn saving_over_an_input_is_refused_by_any_path() {
    let case = crate::samples::folder(&vec![("in/gather.tar".to_owned(), tar(&gather(&objects())))]);
    let (file, roundabout) = (case.path().join("in/gather.tar"), case.path().join("in/../in/gather.tar"));
    let before = fs::read(&file).unwrap();
    for input in [&file, case.path()] {
        on_path(input, &["--save", roundabout.to_str().unwrap()]).assert_refused("gather.tar, which is an input");
    }
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn a_failed_save_still_prints_the_report() {
    let run = on_stdin(DUMP, &["--save", "no/such/folder/case.tar.gz"]);
    run.assert_refused("no/such/folder/case.tar.gz");
    assert_eq!(run.rules(), [RULE]);
}

#[test]
fn the_operators_neighbours_are_not_saved() {
    let beside = |api: &str, kind: &str| {
        let metadata = json!({"name": "bystander", "namespace": NAMESPACE, "uid": kind});
        json!({"apiVersion": api, "kind": kind, "metadata": metadata, "involvedObject": {"kind": "Pod", "name": "bystander"}})
    };
    let core = ["Pod", "Event", "Service", "ServiceAccount"].map(|kind| beside("v1", kind));
    let all =
        [&objects()[..], &core, &[beside("apps/v1", "Deployment"), beside("scan.example.org/v1", "Report")]].concat();
    let (first, second, text) = round_trip(json!(all).to_string().into(), &[]);
    assert!(first.findings() == second.findings() && !text.contains("bystander"));
}

#[test]
fn no_nodes_name_survives_anonymizing() {
    let mut all = objects();
    object(&mut all, "Pod")["spec"]["nodeName"] = "bigbank-worker-a".into();
    all.push(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "bigbank-master-0.corp", "uid": "n"}}));
    let mut files = gather(&all);
    let line = format!("E0304 10:00:00.0 1 a.go:1] drain bigbank-worker-a of etcd-bigbank-master-0: {DENIAL}");
    files.push((log_path("current.log"), line.into()));
    let (first, _, text) = round_trip(tar(&files), &["--anonymize"]);
    assert!(first.stdout.contains("drain host-") && !first.stdout.contains("bigbank") && !text.contains("bigbank"));
}
