//! A broken operator in a namespace of its own, and the ways to run its repair.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::objects::{self, Installation};
use crate::support::{Cluster, eventually, programs};

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub struct Scene {
    pub cluster: &'static Cluster,
    /// Of the package and the namespace.
    pub name: &'static str,
    /// The objects before [`Self::create`].
    pub parts: Installation,
    /// What the next release makes of the CRD.
    pub next_crd: Value,
    /// Whether the operator applies `next_crd` itself, with no plan.
    pub owns_its_crd: bool,
    /// Whether OLM makes a plan for 2.0.0 when the Subscription has none.
    pub plans_anew: bool,
    pub folder: TempDir,
    shims: TempDir,
}

pub struct Outcome {
    pub succeeded: bool,
    /// Both streams.
    pub output: String,
}

impl Scene {
    /// Version 1.0.0, healthy, with a CRD that has `versions` and stores the first.
    pub fn new(name: &'static str, versions: &[&str]) -> Option<Scene> {
        let cluster = Cluster::shared()?;
        let group = format!("{name}.example.com");
        let mut parts = Installation::healthy(name);
        parts.crd = objects::crd(&group, "Widget", versions);
        let (folder, shims) = (TempDir::new().expect("a directory"), TempDir::new().expect("a directory"));
        let next_crd = objects::crd(&group, "Widget", &["v1"]);
        Some(Scene { cluster, name, parts, next_crd, owns_its_crd: false, plans_anew: false, folder, shims })
    }

    /// The upgrade to 2.0.0 has failed because it drops v1alpha1, in which three objects are stored.
    pub fn stuck(name: &'static str) -> Option<Scene> {
        let mut scene = Scene::new(name, &["v1alpha1", "v1"])?;
        scene.create_stuck(3);
        scene.store_at_v1();
        Some(scene)
    }

    pub fn create(&self, widgets: usize) {
        self.parts.create(&self.cluster.api);
        self.cluster.api.create_all((0..widgets).map(|index| self.widget(index)));
    }

    pub fn create_stuck(&mut self, widgets: usize) {
        let (old, new) = (format!("{}.v1.0.0", self.name), self.new_csv());
        let message = format!(
            "risk of data loss updating \"{}\": new CRD removes version v1alpha1 that is listed as a stored version \
             on the existing CRD",
            self.crd()
        );
        let mut csv = self.parts.csv.clone();
        csv["metadata"]["name"] = json!(new);
        (csv["spec"]["version"], csv["spec"]["replaces"]) = (json!("2.0.0"), json!(old));
        csv["status"] = json!({"phase": "Pending", "reason": "RequirementsNotMet"});
        let step = |object: &Value, status: &str| {
            let resource =
                json!({"kind": object["kind"], "name": object["metadata"]["name"], "manifest": object.to_string()});
            json!({"resolving": new, "status": status, "resource": resource})
        };
        let steps = [step(&csv, "Created"), step(&self.next_crd, "Unknown")];
        let Installation { plan, subscription, .. } = &mut self.parts;
        plan["spec"]["clusterServiceVersionNames"] = json!([new]);
        plan["status"] = json!({"phase": "Failed", "message": message, "plan": steps});
        (subscription["status"]["currentCSV"], subscription["status"]["installedCSV"]) = (json!(new), json!(new));
        self.parts.csv["status"] = json!({"phase": "Replacing", "reason": "BeingReplaced"});
        self.create(widgets);
        self.cluster.api.create(&csv);
    }

    pub fn store_at_v1(&self) {
        let mut versions = self.parts.crd["spec"]["versions"].clone();
        for version in versions.as_array_mut().expect("a list") {
            version["storage"] = json!(version["name"] == "v1");
        }
        self.cluster.api.patch(&self.crd_path(), &json!({"spec": {"versions": versions}}));
    }

    pub fn widget(&self, index: usize) -> Value {
        let version = self.parts.crd["spec"]["versions"][0]["name"].as_str().expect("a version");
        let namespace = (self.parts.crd["spec"]["scope"] == "Namespaced").then_some([self.name, "default"][index % 2]);
        json!({
            "apiVersion": format!("{}/{version}", self.group()),
            "kind": self.parts.crd["spec"]["names"]["kind"],
            "metadata": {"name": format!("w{index}"), "namespace": namespace, "labels": {"team": "blue"}, "annotations": {"ticket": "42"}},
            "spec": {"size": index, "note": "it's \"quoted\",\n{and} long", "ports": [{"port": 80}, {"port": 443}]},
        })
    }

    fn group(&self) -> &str {
        self.parts.crd["spec"]["group"].as_str().expect("a group")
    }

    pub fn crd(&self) -> &str {
        self.parts.crd["metadata"]["name"].as_str().expect("a name")
    }

    pub fn crd_path(&self) -> String {
        format!("{CRDS}/{}", self.crd())
    }

    pub fn subscription_path(&self) -> String {
        self.olm_path(&format!("subscriptions/{}", self.name))
    }

    pub fn csv_path(&self, version: &str) -> String {
        self.olm_path(&format!("clusterserviceversions/{}.v{version}", self.name))
    }

    pub fn new_csv(&self) -> String {
        format!("{}.v2.0.0", self.name)
    }

    /// The path of one of OLM's objects, given as `plural/name`.
    pub fn olm_path(&self, object: &str) -> String {
        format!("/apis/operators.coreos.com/v1alpha1/namespaces/{}/{object}", self.name)
    }

    /// The object, or null if it does not exist.
    pub fn get(&self, path: &str) -> Value {
        self.cluster.api.get(path).unwrap_or_default()
    }

    pub fn stored_versions(&self) -> Value {
        self.get(&self.crd_path())["status"]["storedVersions"].clone()
    }

    /// The objects as they read at a version, in the order of their making.
    pub fn widgets(&self, version: &str) -> Vec<Value> {
        let path = format!("/apis/{}/{version}/{}", self.group(), self.crd().split('.').next().expect("a plural"));
        let mut widgets = eventually(&path, || self.cluster.api.get(&path)?["items"].as_array().cloned());
        widgets.sort_by_key(|widget| widget["spec"]["size"].as_u64());
        widgets
    }

    pub fn assert_intact(&self, version: &str, widgets: usize) {
        let essence = |widget: Value| {
            ["/spec", "/metadata/labels", "/metadata/annotations"].map(|it| widget.pointer(it).cloned())
        };
        let found: Vec<_> = self.widgets(version).into_iter().map(essence).collect();
        assert_eq!(found, (0..widgets).map(|index| essence(self.widget(index))).collect::<Vec<_>>());
    }

    pub fn assert_upgraded_with(&self, widgets: usize) {
        assert_eq!(self.get(&self.crd_path())["spec"]["versions"].as_array().map(Vec::len), Some(1));
        self.assert_intact("v1", widgets);
        let after = self.cluster.plugin().arg(self.name).output().expect("the plugin to run");
        assert!(after.status.success(), "{}", String::from_utf8_lossy(&after.stdout));
    }

    /// Differs whenever anything that a fix could touch has changed.
    pub fn state(&self) -> Vec<Value> {
        let lists = ["subscriptions", "installplans", "clusterserviceversions"];
        let olm = lists.map(|plural| self.get(&self.olm_path(plural))["items"].clone());
        let crd = self.get(&self.crd_path());
        let widgets = self.widgets(crd["spec"]["versions"][0]["name"].as_str().expect("the CRD"));
        olm.into_iter().chain([crd]).chain(widgets).collect()
    }

    pub fn diagnose(&self, format: &str) -> String {
        let output = self.cluster.plugin().args([self.name, "--cli", "kubectl", "-o", format]).output();
        String::from_utf8(output.expect("the plugin to run").stdout).expect("text")
    }

    pub fn write_unlinted_script(&self) -> String {
        let script = self.diagnose("script");
        fs::write(self.folder.path().join("fix.sh"), &script).expect("a writable directory");
        script
    }

    /// Writes `fix.sh`, and holds it to ShellCheck.
    pub fn write_script(&self) -> String {
        let (script, path) = (self.write_unlinted_script(), self.folder.path().join("fix.sh"));
        if programs::available(&["shellcheck"]) {
            let lint = self.cluster.command("shellcheck").arg(path).output().expect("shellcheck to run");
            assert!(lint.status.success(), "{}", String::from_utf8_lossy(&lint.stdout));
        }
        script
    }

    /// The commands of the first finding, as an admin would paste them.
    pub fn printed_commands(&self) -> String {
        let report: Value = serde_json::from_str(&self.diagnose("json")).expect("a report");
        let steps = report["findings"][0]["fix"].as_array().expect("a fix");
        steps.iter().map(|step| format!("{}\n", step["command"].as_str().expect("a command"))).collect()
    }

    /// Puts shell code in front of `kubectl`. It can run the real one as `"$real"`, and keep notes in `$notes`.
    pub fn intercept(&self, code: &str) {
        let (real, shim) = (programs::find("kubectl").expect("kubectl"), self.shims.path().join("kubectl"));
        let source =
            format!("#!/bin/sh\nreal='{}' notes=\"$0.notes\"\n{code}\nexec \"$real\" \"$@\"\n", real.display());
        fs::write(&shim, source).expect("a writable directory");
        fs::set_permissions(shim, fs::Permissions::from_mode(0o755)).expect("a file of ours");
    }

    pub fn shell(&self, program: &str) -> Command {
        let directories = programs::search_path();
        let path = [self.shims.path().to_owned()].into_iter().chain(std::env::split_paths(&directories));
        let mut command = self.cluster.command(program);
        command.current_dir(&self.folder).env("TMPDIR", self.shims.path());
        command.env("PATH", std::env::join_paths(path).expect("a PATH"));
        command
    }

    /// Runs `fix.sh`, which finds its own process id in `SCRIPT_PID`.
    pub fn run_script(&self, allow: &str) -> Outcome {
        self.run(self.shell("sh").args(["-c", "SCRIPT_PID=$$ exec bash fix.sh"]).env("ALLOW", allow))
    }

    pub fn run(&self, command: &mut Command) -> Outcome {
        let log = tempfile::NamedTempFile::new().expect("a file");
        let stream = || Stdio::from(log.as_file().try_clone().expect("a handle"));
        let mut child = command.stdout(stream()).stderr(stream()).spawn().expect("a shell");
        let status = loop {
            let status = child.try_wait().expect("a child");
            self.reconcile();
            match status {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(300)),
            }
        };
        Outcome { succeeded: status.success(), output: fs::read_to_string(log).expect("text") }
    }

    pub fn backups(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.folder.path().join("upgrade-doctor-backups")).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }

    /// Has the script killed right after its nth write.
    pub fn kill_after_write(&self, number: usize) {
        self.intercept(&format!(
            r#"case "$*" in
                 *--local*|*--help*|*--dry-run*|auth*|get*|config*) ;;
                 *) echo "$1" >>"$notes"
                    [ "$(grep -c . "$notes")" != {number} ] || {{ "$real" "$@"; kill -KILL "$SCRIPT_PID"; exit 1; }} ;;
               esac"#
        ));
    }

    /// The folder of the first run that changed anything.
    pub fn backup_folder(&self) -> String {
        let journals = self.backups().into_iter().filter(|path| path.ends_with("journal"));
        journals.min().and_then(|path| Some(path.parent()?.to_str()?.to_owned())).expect("a backup folder")
    }

    /// Runs `fix.sh` with arguments, while OLM stands still.
    pub fn run_with(&self, arguments: &[&str], allow: &str) -> Outcome {
        let output = self.shell("bash").arg("fix.sh").args(arguments).env("ALLOW", allow).output().expect("a shell");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).expect("text");
        Outcome { succeeded: output.status.success(), output: text }
    }
}

impl Outcome {
    #[track_caller]
    pub fn assert_succeeded(&self) {
        assert!(self.succeeded, "{}", self.output);
    }

    #[track_caller]
    pub fn assert_failed_with(&self, words: &str) {
        assert!(!self.succeeded && self.output.contains(words), "expected a failure with {words:?}:\n{}", self.output);
    }
}
