//! Bundles as vendors publish them, and what is none.

use serde_json::json;

use crate::release::Release;
use crate::run::{Desk, between};

/// The next release drops the stored version, which shows only if its CRD is read.
fn desk() -> (Desk, Release) {
    let desk = Desk::new();
    Release::new("1.0.0").write(desk.path());
    (desk, Release::new("2.0.0").storing(&["v2"]))
}

#[track_caller]
fn assert_read(desk: &Desk, bundle: &str) {
    assert!(
        desk.diagnose(&format!("--from 1.0.0 --to {bundle}")).failures().contains(&"crd-stored-version-removed"),
        "{bundle}"
    );
}

pub fn tar_of(files: &[(String, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.as_ref().len() as u64);
        archive.append_data(&mut header, path, content.as_ref()).expect("memory");
    }
    archive.into_inner().and_then(flate2::write::GzEncoder::finish).expect("memory")
}

#[test]
fn any_encoding_and_any_packing_is_read() {
    let (desk, new) = desk();
    for (path, text) in new.files() {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        desk.put(&format!("marked/{path}"), &windows);
        desk.put(&format!("wide/{path}"), Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    }
    desk.put(
        "bundle.tgz",
        tar_of(&Vec::from_iter(new.files().into_iter().map(|(path, text)| (format!("atlas/{path}"), text)))),
    );
    desk.put("bare/manifests/all.yaml", format!("# first\n---\n{}\n---\n{}\n---\n", new.csv, new.crd));
    desk.put("json/manifests/csv.json", format!("{:#}", new.csv));
    desk.put("json/manifests/crd.json", new.crd.to_string());
    ["marked", "wide", "wide/manifests", "bundle.tgz", "bare", "json"]
        .iter()
        .for_each(|bundle| assert_read(&desk, bundle));
}

#[test]
fn a_legacy_crd_and_odd_scalars_are_read() {
    let (desk, new) = desk();
    let mut legacy = new.with("install/spec/deployments/0/spec/replicas", json!("1")).with("replaces", json!(null));
    legacy.crd["apiVersion"] = "apiextensions.k8s.io/v1beta1".into();
    (legacy.crd["spec"]["versions"], legacy.crd["spec"]["version"]) = (json!(null), json!("v2"));
    legacy.write(desk.path());
    assert_read(&desk, "2.0.0");
    let mut unscoped = legacy.clone().with("version", json!("1.0.0")).with_crd(|crd| crd["spec"]["scope"] = "".into());
    unscoped.csv["metadata"]["name"] = "atlas.v1.0.0".into();
    between(&unscoped, &legacy, "").assert_quiet();
}

#[test]
fn what_is_no_bundle_is_refused_in_a_sentence() {
    let (desk, new) = desk();
    desk.put("empty/manifests/crd.yaml", new.crd.to_string());
    desk.put("broken/manifests/csv.yaml", "kind: [");
    desk.put("note.txt", "hello");
    desk.put("cut.tgz", &tar_of(&new.files())[..300]);
    desk.put("several/a/manifests/csv.yaml", new.csv.to_string());
    desk.put("several/b/manifests/csv.yaml", new.csv.to_string());
    let cases = [
        ("empty", "no ClusterServiceVersion"),
        ("broken", "csv.yaml"),
        ("note.txt", "not a bundle"),
        ("cut.tgz", "cut short"),
        ("several", "2 folders"),
        ("nowhere", "no such file"),
        ("docker://Not::A/Reference", "not an image"),
    ];
    cases.iter().for_each(|(bundle, words)| desk.assert_refused(&format!("--from 1.0.0 --to {bundle}"), words));
}

#[test]
fn a_release_of_another_package_is_refused_and_a_renamed_one_is_not() {
    let (desk, mut new) = desk();
    new.csv["metadata"]["name"] = "globe.v2.0.0".into();
    new.write(desk.path());
    assert_read(&desk, "2.0.0");
    desk.put(
        "2.0.0/metadata/annotations.yaml",
        "annotations: {operators.operatorframework.io.bundle.package.v1: globe}",
    );
    desk.assert_refused("--from 1.0.0 --to 2.0.0", "atlas and globe");
}

#[test]
fn a_csv_needs_a_name_of_its_own_and_a_version() {
    let (old, mut namesake) = (Release::new("1.0.0"), Release::new("2.0.0"));
    namesake.csv["metadata"]["name"] = old.csv["metadata"]["name"].clone();
    between(&old, &namesake, "").only("bundle-invalid");
    between(&old, &Release::new("latest"), "").only("bundle-invalid");
    between(&old, &old, "").assert_quiet();
}
