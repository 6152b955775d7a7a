//! A broken operator in a namespace of its own, and a stand-in for the controllers that react to its repair.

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
        Some(Scene { cluster, name, parts, next_crd, owns_its_crd: false, folder, shims })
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
            "metadata": {"name": format!("w{index}"), "namespace": namespace, "labels": {"team": "blue"}},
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

    pub fn assert_upgraded_with(&self, widgets: usize) {
        assert_eq!(self.get(&self.crd_path())["spec"]["versions"].as_array().map(Vec::len), Some(1));
        let essence = |widget: Value| [widget["spec"].clone(), widget["metadata"]["labels"].clone()];
        let found: Vec<_> = self.widgets("v1").into_iter().map(essence).collect();
        assert_eq!(found, (0..widgets).map(|index| essence(self.widget(index))).collect::<Vec<_>>());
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

    /// Writes `fix.sh`, and holds it to ShellCheck.
    pub fn write_script(&self) -> String {
        let (script, path) = (self.diagnose("script"), self.folder.path().join("fix.sh"));
        fs::write(&path, &script).expect("a writable directory");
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

    /// Does what OLM or the operator would do next.
    fn reconcile(&self) {
        let api = &self.cluster.api;
        let plan = self.olm_path("installplans/install-1");
        let is_installing = |plan: Value| plan["spec"]["approved"] == true && plan["status"]["phase"] == "Installing";
        if self.owns_its_crd {
            self.apply_next_crd();
        } else if is_installing(self.get(&plan)) {
            let phase = if self.apply_next_crd() { "Complete" } else { "Failed" };
            api.patch(&format!("{plan}/status"), &json!({"status": {"phase": phase}}));
            if phase == "Complete" {
                let csv = self.olm_path(&format!("clusterserviceversions/{}/status", self.new_csv()));
                api.patch(&csv, &json!({"status": {"phase": "Succeeded", "reason": "InstallSucceeded"}}));
                api.delete(&self.olm_path(&format!("clusterserviceversions/{}.v1.0.0", self.name)));
            }
        }
        self.reinstall_if_resubscribed();
    }

    fn apply_next_crd(&self) -> bool {
        let live = self.get(&self.crd_path());
        if live.is_null() {
            self.cluster.api.create(&self.next_crd);
        } else if live["status"]["storedVersions"] == json!(["v1"]) {
            self.cluster.api.patch(&self.crd_path(), &json!({"spec": self.next_crd["spec"]}));
        } else {
            return false;
        }
        true
    }

    /// A new Subscription gets the CSV that it starts at, or else the channel's head, 9.0.0.
    fn reinstall_if_resubscribed(&self) {
        let path = self.olm_path(&format!("subscriptions/{}", self.name));
        let subscription = self.get(&path);
        if subscription.is_null() || !subscription["status"].is_null() {
            return;
        }
        let name = subscription["spec"]["startingCSV"].as_str().map_or(format!("{}.v9.0.0", self.name), str::to_owned);
        let mut csv = Installation::healthy(self.name).csv;
        csv["metadata"]["name"] = json!(name);
        self.cluster.api.create(&csv);
        let status = json!({"state": "AtLatestKnown", "currentCSV": name, "installedCSV": name});
        self.cluster.api.patch(&format!("{path}/status"), &json!({"status": status}));
    }

    /// Kills the script after each of its writes in turn, running it again each time. Returns how often it died.
    pub fn kill_after_every_write(&self, allow: &str) -> usize {
        self.intercept(
            r#"case "$*" in
                 *--local*|*--help*|*--dry-run*|auth*|get*) ;;
                 *) write="$1 ${2%%=*} $3"
                    grep -qxF -e "$write" "$notes" 2>/dev/null || {
                      echo "$write" >>"$notes"; "$real" "$@"; kill -KILL "$SCRIPT_PID"; exit 1; } ;;
               esac"#,
        );
        let mut last = String::new();
        let deaths = (0..10).position(|_| {
            let outcome = self.run_script(allow);
            last = outcome.output;
            outcome.succeeded
        });
        deaths.unwrap_or_else(|| panic!("the script never finished:\n{last}"))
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
