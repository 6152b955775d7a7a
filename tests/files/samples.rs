//! One recorded failure, in the layouts and packings in which it can arrive.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use serde_json::Value;
use tempfile::TempDir;

/// `oc get -o yaml` of an operator whose new CRD drops a stored version.
pub const DUMP: &str = include_str!("fixtures/stored-version.yaml");
pub const RULE: &str = "crd-stored-version-removed";
pub const NAMESPACE: &str = "ledger-system";
pub const ROOT: &str = "must-gather.local.1/image";
pub const DENIAL: &str = r#"pods is forbidden: User "system:serviceaccount:ledger-system:ledger-controller-manager" cannot list resource "pods" in API group "" at the cluster scope"#;

/// Paths and contents, in the order in which they are packed.
pub type Files = Vec<(String, Vec<u8>)>;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/fixtures").join(name)
}

pub fn objects() -> Vec<Value> {
    let mut list: Value = yaml_serde::from_str(DUMP).expect("valid YAML");
    serde_json::from_value(list["items"].take()).expect("a list")
}

pub fn object<'a>(objects: &'a mut [Value], kind: &str) -> &'a mut Value {
    objects.iter_mut().find(|object| object["kind"] == kind).expect("an object of that kind")
}

pub fn yaml(value: &Value) -> Vec<u8> {
    yaml_serde::to_string(value).expect("a value").into_bytes()
}

/// Each object in a file of its own, where `oc adm must-gather` puts it.
pub fn gather(objects: &[Value]) -> Files {
    let file = |object: &Value| {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let (namespace, name) = (text("/metadata/namespace"), text("/metadata/name"));
        let group = text("/apiVersion").split_once('/').map_or("core", |(group, _)| group);
        let folder = match (text("/kind").to_lowercase().as_str(), namespace) {
            ("namespace", _) => format!("namespaces/{name}"),
            ("pod", _) => format!("namespaces/{namespace}/pods/{name}"),
            (kind, "") => format!("cluster-scoped-resources/{group}/{kind}s"),
            (kind, _) => format!("namespaces/{namespace}/{group}/{kind}s"),
        };
        (format!("{ROOT}/{folder}/{name}.yaml"), yaml(object))
    };
    objects.iter().map(file).collect()
}

/// The path of a file among the logs of the operator's container.
pub fn log_path(file: &str) -> String {
    let pod = object(&mut objects(), "Pod")["metadata"]["name"].take();
    format!("{ROOT}/namespaces/{NAMESPACE}/pods/{}/manager/manager/logs/{file}", pod.as_str().expect("a name"))
}

pub fn folder(files: &Files) -> TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).and_then(|()| fs::write(&path, content)).expect("a file");
    }
    folder
}

pub fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, content.as_slice()).expect("room");
    }
    archive.into_inner().expect("room")
}

pub fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(name.as_str(), zip::write::SimpleFileOptions::default()).expect("room");
        archive.write_all(content).expect("room");
    }
    archive.finish().expect("room").into_inner()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("room")
}

pub fn xz(content: &[u8]) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).expect("options");
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("room")
}

pub fn bzip2(content: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("room")
}

/// In two frames, as parallel compressors write it.
pub fn zstd(content: &[u8]) -> Vec<u8> {
    let frame = |part| ruzstd::encoding::compress_to_vec(part, ruzstd::encoding::CompressionLevel::Fastest);
    content.chunks(content.len() / 2 + 1).flat_map(frame).collect()
}

/// Each paste, and the rules that it must raise. A file is named after its rule, or `none`.
pub fn pastes() -> Vec<(String, Vec<String>)> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(fixture("pastes")).expect("fixtures").flatten().map(|it| it.path()).collect();
    paths.sort();
    let paste = |path: PathBuf| {
        let rule = path.file_prefix().map(|it| it.to_string_lossy().into_owned()).filter(|rule| rule != "none");
        (fs::read_to_string(path).expect("a paste"), Vec::from_iter(rule))
    };
    paths.into_iter().map(paste).collect()
}
