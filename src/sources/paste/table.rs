//! Reads the rows of `oc get` tables as the objects that they show.
//!
//! Rows are known by their cells and not by their columns, since pastes lose their headers, spacing and line breaks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex, regex};
use serde_json::{Value, json};

use super::events::{self, Row};
use super::found::{Found, TAKEN};
use super::prompt::{Prompt, kind_named};
use crate::model::{Kind, duration};
use crate::sources::documents::fields::text_at;

/// A CSV that `-A` shows in this many namespaces is one original and its copies.
const COPIED_FROM_NAMESPACES: usize = 3;

struct Shape {
    kind: Kind,
    /// For a row that could be any few words: a column that only its header has, unless the command tells the kind.
    column: Option<&'static str>,
    name: &'static str,
    /// What follows the name, with a space for any run of white space.
    cells: &'static str,
    read: fn(&Cells) -> Value,
}

const NAME: &str = "[a-z0-9][a-z0-9.-]*";

const SHAPES: &[Shape] = &[
    Shape {
        kind: Kind::InstallPlan,
        column: None,
        name: "install-[a-z0-9]+",
        cells: r"(?<csv>\S+) (?:\S+ )?(?<approval>Automatic|Manual) (?<approved>true|false)",
        read: |row| json!({"spec": {"clusterServiceVersionNames": [row.get("csv")], "approval": row.get("approval"), "approved": row.get("approved")}}),
    },
    Shape {
        kind: Kind::Csv,
        column: None,
        name: r"[a-z0-9][\w.-]*\.v?\d[\w.+-]*|packageserver",
        cells: r"(?:\S+ ){0,12}?(?<version>\d+\.\d+\.\d\S*) (?:\d\S* )?(?:(?<replaces>[a-z]\S*) )?(?<phase>Pending|InstallReady|Installing|Succeeded|Failed|Replacing|Deleting)",
        read: |row| json!({"spec": {"version": row.get("version"), "replaces": row.get("replaces")}, "status": {"phase": row.get("phase")}}),
    },
    Shape {
        kind: Kind::Pod,
        column: None,
        name: NAME,
        cells: r"(?<ready>\d+)/(?<all>\d+) (?<status>[A-Z][\w:/]+) (?<restarts>\d+)(?: \(\w+ ago\))?(?: (?<age>\d\w+))?",
        read: pod,
    },
    Shape {
        kind: Kind::Deployment,
        column: None,
        name: NAME,
        cells: r"\d+/(?<wanted>\d+) (?<updated>\d+) (?<available>\d+) \d\w+",
        read: |row| json!({"spec": {"replicas": row.get("wanted")}, "status": {"replicas": row.get("wanted"), "updatedReplicas": row.get("updated"), "availableReplicas": row.get("available")}}),
    },
    Shape {
        kind: Kind::ClusterVersion,
        column: None,
        name: "version",
        cells: r"(?<version>\d+\.\d+\.\d\S*) (?:True|False) (?:True|False)",
        read: |row| json!({"status": {"desired": {"version": row.get("version")}}}),
    },
    Shape {
        kind: Kind::Subscription,
        column: Some("PACKAGE"),
        name: NAME,
        cells: r"(?<package>[a-z][a-z0-9.-]*) (?<source>[a-z][a-z0-9.-]*)(?: (?<channel>[\w.-]+))?",
        read: |row| json!({"spec": {"name": row.get("package"), "source": row.get("source"), "channel": row.get("channel")}}),
    },
    Shape {
        kind: Kind::CatalogSource,
        column: Some("PUBLISHER"),
        name: NAME,
        cells: r"(?:\S+ ){0,8}?(?:grpc|internal|configmap) (?:\S+ ){0,8}?\d\w+",
        read: |_| json!({}),
    },
    Shape {
        kind: Kind::OperatorGroup,
        column: Some("OPERATORGROUP"),
        name: NAME,
        cells: r"\d+[smhdy]\w*",
        read: |_| json!({}),
    },
];

static ROWS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let row = |shape: &Shape| {
        let pattern =
            format!(r"^\s*(?:(?<namespace>[a-z0-9-]+) )??(?:[a-z.]+/)?(?<name>{}) {}(?:\s|$)", shape.name, shape.cells);
        Regex::new(&pattern.replace(' ', r"[ \t]+")).expect("a valid regex")
    };
    SHAPES.iter().map(row).collect()
});

struct Cells<'a>(Captures<'a>);

impl<'a> Cells<'a> {
    fn get(&self, name: &str) -> Option<&'a str> {
        self.0.name(name).map(|cell| cell.as_str())
    }
}

/// What is known of the table that the next row would be in.
#[derive(Default)]
struct Table<'a> {
    prompt: Prompt<'a>,
    header: &'a str,
}

/// Reads the rows among the lines, and takes them away.
pub fn objects(lines: &mut [&str]) -> Vec<Found> {
    let (mut table, mut found, mut listed) = (Table::default(), Vec::new(), Vec::new());
    for (number, line) in lines.iter_mut().enumerate() {
        if let Some(prompt) = Prompt::parse(line) {
            table = Table { prompt, header: "" };
        } else if let Some(row) = Row::parse(line) {
            listed.extend(row.object.map(|_| (number, table.prompt.namespace, row)));
        } else {
            found.extend(table.rows(line).into_iter().map(|object| Found { line: number, object }));
        }
    }
    fold_copies(&mut found);
    found.extend(listed_events(listed, lines));
    found
}

impl<'a> Table<'a> {
    /// The rows that a line starts with: one, or many if the line breaks were lost.
    fn rows(&mut self, line: &mut &'a str) -> Vec<Value> {
        let mut rest = *line;
        if let Some(header) = regex!(r"^\s*NAME(?:SPACE)?(?:\s+[A-Z][A-Z-]+\b)+").find(rest) {
            (self.header, rest) = rest.split_at(header.end());
        }
        let mut objects = Vec::new();
        while let Some((object, length)) = self.row(rest) {
            objects.push(object);
            rest = &rest[length..];
            *line = if rest.trim().is_empty() { TAKEN } else { rest };
        }
        if !rest.trim().is_empty() && objects.is_empty() {
            self.header = "";
        }
        objects
    }

    fn row(&self, text: &str) -> Option<(Value, usize)> {
        if !text.trim_start().starts_with(|it: char| it.is_ascii_lowercase() || it.is_ascii_digit()) {
            return None;
        }
        SHAPES.iter().zip(ROWS.iter()).filter(|(shape, _)| self.may_hold(shape, text)).find_map(|(shape, row)| {
            // Where the cells are all alike, only the header tells whether the first is a namespace.
            let (namespace, cells) = match text.trim_start().split_once(' ') {
                Some((namespace, cells)) if self.header.contains("NAMESPACE") => (Some(namespace), cells),
                _ => (None, text),
            };
            let row = Cells(row.is_match(cells).then(|| row.captures(cells))??);
            let namespace = namespace.or(row.get("namespace")).or(self.prompt.namespace);
            let mut object = (shape.read)(&row);
            object["kind"] = shape.kind.name().into();
            object["metadata"] = json!({"name": row.get("name"), "namespace": namespace.filter(|_| shape.kind.is_namespaced()), "partial": true});
            object["metadata"]["ageSeconds"] = row.get("age").and_then(duration::parse).map(|age| age.as_secs()).into();
Some((object, text.len() - cells.len() + row.0.get_match().end()))
        })
    }

    fn may_hold(&self, shape: &Shape, text: &str) -> bool {
        let is_named =
            || text.split_whitespace().take(2).any(|cell| cell.contains('/') && kind_named(cell) == Some(shape.kind));
        let is_headed = |column| self.header.contains(column) || self.prompt.kind == Some(shape.kind) || is_named();
        shape.column.is_none_or(|column| !self.header.is_empty() && is_headed(column))
    }
}

/// The STATUS column is the pod's phase, or else the reason why one of its containers is not running.
fn pod(row: &Cells) -> Value {
    let shown = row.get("status").unwrap_or_default();
    let (list, reason) =
        shown.strip_prefix("Init:").map_or(("containerStatuses", shown), |it| ("initContainerStatuses", it));
    let (phase, state) = match reason {
        "Pending" => return json!({"status": {"phase": "Pending"}}),
        "Completed" => return json!({"status": {"phase": "Succeeded"}}),
        "Terminating" => return json!({"status": {"phase": "Failed"}}),
        "Evicted" | "ContainerStatusUnknown" => return json!({"status": {"phase": "Failed"}}),
        "Running" => ("Running", json!({"running": {}})),
        "Error" | "OOMKilled" => ("Running", json!({"terminated": {"reason": reason}})),
        "CrashLoopBackOff" => ("Running", json!({"waiting": {"reason": reason}})),
        _ => ("Pending", json!({"waiting": {"reason": reason}})),
    };
    let container =
        json!({"ready": row.get("ready") == row.get("all"), "restartCount": row.get("restarts"), "state": state});
    json!({"status": {"phase": phase, list: [container]}})
}

/// A table does not tell a CSV from its copies, so they become one CSV whose namespace is not known.
fn fold_copies(rows: &mut [Found]) {
    let mut homes: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let is_csv = |row: &Found| row.object["kind"] == Kind::Csv.name();
    for row in rows.iter().filter(|row| is_csv(row)) {
        let [name, namespace] = ["/metadata/name", "/metadata/namespace"].map(|at| text_at(&row.object, at).to_owned());
        homes.entry(name).or_default().insert(namespace);
    }
    for row in rows.iter_mut().filter(|row| is_csv(row)) {
        if homes[text_at(&row.object, "/metadata/name")].len() >= COPIED_FROM_NAMESPACES {
            row.object["metadata"]["namespace"].take();
        }
    }
}

/// The rows of `oc get events`. One that may go on in the next line is left as text, where the two are joined.
fn listed_events(listed: Vec<(usize, Option<&str>, Row)>, lines: &mut [&str]) -> Vec<Found> {
    let (places, rows): (Vec<_>, Vec<Row>) =
        listed.into_iter().map(|(line, namespace, row)| ((line, namespace), row)).unzip();
    let mut found = Vec::new();
    for ((&(line, namespace), row), is_over) in places.iter().zip(&rows).zip(events::overcome(&rows)) {
        let ends = |next: &&str| {
            next.trim().is_empty() || *next == TAKEN || events::is_row(next) || Prompt::parse(next).is_some()
        };
        let event = row.event(namespace).filter(|_| lines.get(line + 1).is_none_or(ends));
        if is_over || event.is_some() {
            lines[line] = TAKEN;
        }
        found.extend(event.filter(|_| !is_over).map(|object| Found { line, object }));
    }
    found
}
