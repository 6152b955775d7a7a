//! What `scripts/release` packs, held to krew's rules.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

fn shell(folder: &Path, script: &str) -> String {
    let mut bash = Command::new("bash");
    bash.args(["-ec", script]).current_dir(folder).env("PROJECT", env!("CARGO_MANIFEST_DIR"));
    let output = bash.output().expect("bash to run");
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn the_manifest_lists_what_was_built_with_true_checksums() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    shell(
        folder,
        r#"cp -r "$PROJECT"/{scripts,completion,LICENSE,Cargo.toml} .
        mkdir -p dist/linux/arm64 dist/windows/amd64
        echo one > dist/linux/arm64/kubectl-upgrade_doctor
        echo two > dist/windows/amd64/kubectl-upgrade_doctor.exe
        HOMEPAGE=https://example.org/doctor scripts/release --pack
        cmp plugin.yaml dist/upgrade-doctor.yaml
        cd dist && sha256sum --check checksums.txt"#,
    );
    let manifest: Value = yaml_serde::from_str(&fs::read_to_string(folder.join("plugin.yaml")).unwrap()).unwrap();
    let version = concat!("v", env!("CARGO_PKG_VERSION"));
    assert_eq!(
        (&manifest["metadata"]["name"], &manifest["spec"]["version"]),
        (&json!("upgrade-doctor"), &json!(version))
    );
    let platforms = manifest["spec"]["platforms"].as_array().unwrap();
    let selectors: Value = platforms.iter().map(|platform| platform["selector"]["matchLabels"].clone()).collect();
    assert_eq!(selectors, json!([{"os": "linux", "arch": "arm64"}, {"os": "windows", "arch": "amd64"}]));
    for platform in platforms {
        let field = |name: &str| platform[name].as_str().unwrap();
        let archive = field("uri").strip_prefix(&format!("https://example.org/doctor/releases/download/{version}/"));
        let archive = format!("dist/{}", archive.unwrap());
        assert!(shell(folder, &format!("sha256sum {archive}")).starts_with(&format!("{} ", field("sha256"))));
        let listing = shell(folder, &format!("tar -tvzf {archive}"));
        assert!(listing.lines().all(|entry| entry.starts_with(['-', 'd'])), "krew refuses links: {listing}");
        assert!(listing.lines().any(|entry| entry.starts_with("-rwxr-xr-x") && entry.ends_with(field("bin"))));
        assert!(listing.contains(" LICENSE\n"));
    }
}
