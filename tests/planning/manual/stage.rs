//! The cluster, the registry and the files that the manual's examples speak of.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::pages::PROJECT;
use crate::registry::Registry;
use crate::release::Release;
use crate::run::{Desk, as_stream, catalog, channel};
use crate::support::objects::{self, Installation};
use crate::support::{Cluster, programs};

/// It runs atlas 1.1.0, whose next release drops a stored version.
pub const HEALTHY: &str = "geo";
/// Its operator fails on a stored version.
pub const STUCK: &str = "shop";
/// That of the recorded example, which stands for a must-gather.
pub const GATHERED: &str = "openshift-kube-descheduler-operator";

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const LOGGED: &str = "error: no matches for kind \"Ledger\" in version \"books.example.com/v1\"\n";

pub struct Stage {
    cluster: Cluster,
    registry: Registry,
}

pub struct Outcome {
    pub status: i32,
    /// What was printed, and the name and text of each file that was written.
    pub shown: String,
}

fn running() -> Release {
    Release::new("1.1.0").storing(&["v2", "v1"]).declaring("olm.maxOpenShiftVersion", json!("4.19"))
}

/// The same version, as a vendor's last bundle.
fn published() -> Release {
    Release::new("1.1.0")
}

fn next() -> Release {
    Release::new("2.0.0").storing(&["v2"])
}

fn index() -> String {
    let channels = ["stable", "stable-2", "fast"].map(|name| channel(name, &["1.1.0", "2.0.0 <1.1.0"]));
    as_stream(&catalog(&[channels.to_vec(), vec![running().embedded(), next().embedded()]].concat()))
}

impl Stage {
    pub fn set() -> Option<Stage> {
        programs::available(&["oc", "jq", "git"]).then_some(())?;
        let stage = Stage { registry: Registry::start(false)?, cluster: Cluster::bare()? };
        stage.cluster.install_olm_v0();
        let images = [
            ("1.1.0", published().files()),
            ("2.0.0", next().files()),
            ("v4.20", vec![("index/atlas.json".into(), index())]),
        ];
        images.iter().for_each(|(tag, files)| drop(stage.registry.push(tag, &[stage.registry.layer(files)])));
        stage.cluster.api.create(&objects::crd("ledger.example.com", "Ledger", &["v1"]));
        stage.install_healthy();
        stage.install_stuck();
        stage.install_crashing();
        Some(stage)
    }

    fn install_healthy(&self) {
        let api = &self.cluster.api;
        [HEALTHY, "openshift-marketplace"].iter().for_each(|name| drop(api.create(&objects::namespace(name))));
        self.create_stale(&Release::new("1.0.0").storing(&["v1", "v2"]).crd, &running().crd);
        let mut catalog = Installation::healthy("olm").catalog;
        catalog["metadata"]["name"] = "maps".into();
        catalog["spec"]["image"] = format!("{}/atlas:v4.20", self.registry.host).into();
        for mut object in running().installed().into_iter().take(5).chain([catalog]) {
            let metadata = object["metadata"].as_object_mut().expect("metadata");
            metadata.retain(|key, _| ["name", "namespace", "annotations"].contains(&key.as_str()));
            api.create(&object);
        }
    }

    fn install_stuck(&self) {
        let (shop, api) = (Installation::healthy(STUCK), &self.cluster.api);
        let crd = |versions| objects::crd("shop.example.com", "Widget", versions);
        self.create_stale(&crd(&["v1alpha1", "v1"]), &crd(&["v1", "v1alpha1"]));
        shop.objects().into_iter().filter(|it| **it != shop.crd).for_each(|it| drop(api.create(it)));
        let error = "error: CustomResourceDefinition.apiextensions.k8s.io \"widgets.shop.example.com\" is invalid: \
                     status.storedVersions[0]: Invalid value: \"v1alpha1\": must appear in spec.versions";
        self.cluster.kubelet.set_log("shop/shop-0/manager", error);
    }

    fn install_crashing(&self) {
        let mut sandbox = Installation::healthy("sandbox");
        let container = &mut sandbox.pod["status"]["containerStatuses"][0];
        (container["ready"], container["restartCount"]) = (json!(false), json!(9));
        container["state"] = json!({"waiting": {"reason": "CrashLoopBackOff"}});
        sandbox.create(&self.cluster.api);
        self.cluster.kubelet.set_log("sandbox/sandbox-0/manager", "starting workers");
    }

    fn create_stale(&self, before: &Value, after: &Value) {
        self.cluster.api.create(before);
        let path = format!("{CRDS}/{}", before["metadata"]["name"].as_str().expect("a name"));
        self.cluster.api.patch(&path, &json!({"spec": after["spec"]}));
    }

    /// A folder with every file that an example reads. It is a repository whose last tag has the older bundle.
    pub fn desk(&self) -> Desk {
        let desk = Desk::new();
        [published(), next()].iter().for_each(|release| drop(release.write(desk.path())));
        ["catalog.json", "catalog/index.json"].iter().for_each(|path| drop(desk.put(path, index())));
        desk.put("operator.log", LOGGED);
        let setup = r#"
            cp -r "$PROJECT/deploy" . && mkdir bin && ln -s "$(command -v kubectl-upgrade_doctor)" bin/
            printf '#!/bin/sh\ncat operator.log\n' > bin/xclip && chmod +x bin/xclip
            tar -czf must-gather.tar.gz -C "$PROJECT/examples" stuck-upgrade
            cp -r 1.1.0 old-bundle && cp -r 1.1.0 previous-bundle
            commit() { rm -rf bundle && cp -r "$1" bundle && git add bundle && git commit -qm "$1"; }
            git init -q && git config user.name test && git config user.email test@example.com
            commit 1.1.0 && git tag v1.1.0 && commit 2.0.0"#;
        let output = self.bash(&desk, &format!("set -e\n{setup}"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        desk
    }

    /// Only the example's stand-ins are replaced: its names, and the version that `--wait` waits for.
    pub fn run(&self, desk: &Desk, commands: &str, namespace: &str) -> Outcome {
        let repository = format!("{}/atlas", self.registry.host);
        let stand_ins = [
            ("my-namespace", namespace),
            ("ledger-system", namespace),
            ("my-operator", "atlas"),
            ("registry.example.com/ledger-bundle", &repository),
            ("registry.example.com/catalog", &repository),
            ("BACKUP-FOLDER", "\"$(ls -d upgrade-doctor-backups/*/ | head -n 1)\""),
            ("15m --to-version 2.0.0", "15m --to-version 1.1.0"),
        ];
        let commands = stand_ins.iter().fold(commands.to_owned(), |text, (from, to)| text.replace(from, to));
        let before = files(desk.path());
        let output = self.bash(desk, &format!("PATH=$PWD/bin:$PATH\n{commands}"));
        let written = files(desk.path()).into_iter().filter(|(path, text)| before.get(path) != Some(text));
        let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let shown = printed.into_iter().chain(written.map(|(path, text)| format!("{}\n{text}", path.display())));
        Outcome { status: output.status.code().expect("a status"), shown: shown.collect() }
    }

    fn bash(&self, desk: &Desk, script: &str) -> std::process::Output {
        let mut bash = self.cluster.command("bash");
        bash.envs([("PROJECT", PROJECT), ("GITHUB_STEP_SUMMARY", "summary.md")]);
        bash.args(["-c", script]).current_dir(desk.path()).output().expect("bash to run")
    }
}

/// The folder's own files, and the links in `bin/`, which have no text.
fn files(folder: &Path) -> BTreeMap<PathBuf, String> {
    let entries = WalkDir::new(folder).max_depth(2).into_iter().flatten();
    let text = |entry: &walkdir::DirEntry| match entry.file_type().is_file() {
        true => String::from_utf8_lossy(&fs::read(entry.path()).expect("a readable file")).into_owned(),
        false => String::new(),
    };
    entries.map(|entry| (entry.path().to_owned(), text(&entry))).collect()
}
