//! Runs the plugin in a folder of its own, and reads what it says.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::release::{Release, name};
use crate::report::Report;
use crate::support::programs::PLUGIN;

pub struct Desk {
    folder: TempDir,
    pub environment: Vec<(&'static str, String)>,
}

pub struct Answer {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub struct Diagnosis {
    pub status: i32,
    pub json: Value,
    report: Report,
}

/// A channel's entries, each as `VERSION`, `<REPLACED`, `!SKIPPED` and `@RANGE`, with `_` for a space in the range.
pub fn channel(channel: &str, entries: &[&str]) -> Value {
    let entry = |text: &&str| {
        let marked = |mark: char| text.split(' ').filter_map(move |word| word.strip_prefix(mark));
        json!({
            "name": name(text.split(' ').next().unwrap_or_default()),
            "replaces": marked('<').map(name).next(),
            "skips": Vec::from_iter(marked('!').map(name)),
            "skipRange": marked('@').next().map(|range| range.replace('_', " ")),
        })
    };
    json!({"schema": "olm.channel", "package": "atlas", "name": channel, "entries": Vec::from_iter(entries.iter().map(entry))})
}

/// These channels and entries, and a plain release for each version that has no entry.
pub fn catalog(blobs: &[Value]) -> Vec<Value> {
    let entries =
        blobs.iter().filter(|it| it["schema"] == "olm.channel").flat_map(|it| it["entries"].as_array()).flatten();
    let names: BTreeSet<_> = entries
        .filter_map(|it| it["name"].as_str())
        .filter(|name| blobs.iter().all(|it| it["name"] != *name))
        .collect();
    let plain = names.into_iter().map(|name| Release::new(name.trim_start_matches("atlas.v")).embedded());
    let package = json!({"schema": "olm.package", "name": "atlas", "defaultChannel": "stable"});
    [package].into_iter().chain(blobs.to_vec()).chain(plain).collect()
}

pub fn as_stream(blobs: &[Value]) -> String {
    blobs.iter().map(|blob| format!("{blob:#}\n")).collect()
}

impl Desk {
    pub fn new() -> Desk {
        Desk { folder: TempDir::new().expect("a folder"), environment: Vec::new() }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| std::fs::write(&path, content))
            .expect("a writable folder");
        path
    }

    pub fn put_cluster(&self, objects: &[Value]) {
        self.put("cluster.json", json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
    }

    pub fn run(&self, arguments: &str) -> Answer {
        let mut plugin = Command::new(PLUGIN);
        plugin.env_clear().env("HOME", self.path()).envs(self.environment.clone()).current_dir(self.path());
        let output =
            plugin.args(arguments.split_whitespace()).args(["--cli", "oc"]).output().expect("the plugin to start");
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        Answer {
            status: output.status.code().expect("a status"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn diagnose(&self, arguments: &str) -> Diagnosis {
        let Answer { status, stdout, stderr } = self.run(&format!("{arguments} -o json"));
        let json: Value = serde_json::from_str(&stdout).expect(&stderr);
        Diagnosis { status, report: serde_json::from_value(json.clone()).expect("a report"), json }
    }

    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, words: &str) {
        let Answer { status, stdout, stderr } = self.run(arguments);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(words), "{status} {stdout}{stderr}");
    }
}

/// With no cluster.
pub fn between(old: &Release, new: &Release, more: &str) -> Diagnosis {
    let desk = Desk::new();
    [old, new].iter().for_each(|release| drop(release.write(desk.path())));
    desk.diagnose(&format!("--from {} --to {} {more}", old.version(), new.version()))
}

pub fn against(cluster: &[Value], new: &Release) -> Diagnosis {
    let desk = Desk::new();
    new.write(desk.path());
    desk.put_cluster(cluster);
    desk.diagnose(&format!("-f cluster.json --to {}", new.version()))
}

pub fn desk_with(cluster: &[Value], blobs: &[Value]) -> Desk {
    let desk = Desk::new();
    desk.put_cluster(cluster);
    desk.put("catalog.json", as_stream(&catalog(blobs)));
    desk
}

#[track_caller]
pub fn through(cluster: &[Value], blobs: &[Value], more: &str) -> Diagnosis {
    desk_with(cluster, blobs).diagnose(&format!("-f cluster.json --catalog catalog.json {more}"))
}

impl Diagnosis {
    /// One field of each hop of the first route.
    pub fn hops(&self, field: &str) -> Vec<&str> {
        self.json["routes"][0]["hops"]
            .as_array()
            .expect("a route")
            .iter()
            .filter_map(|hop| hop[field].as_str())
            .collect()
    }

    pub fn reaches(&self) -> bool {
        self.json["routes"][0]["reaches"] == true
    }
}

impl Deref for Diagnosis {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}
