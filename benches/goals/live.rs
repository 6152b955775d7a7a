//! A real API server on loopback, beside `oc get`.

use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::measure::{Timed, announce, side_by_side};
use crate::noise::{Noise, operator_line};
use crate::results::{Comparison, Growth, Results};
use crate::scene::failure_line;
use crate::support::objects::{self, Installation};
use crate::support::programs::PLUGIN;
use crate::support::{Cluster, http};

const FAILING: &str = "operator-0";
const GLOBAL_OPERATORS: usize = 10;
const LOG_BYTES: usize = 200_000;
const CSV_BYTES: usize = 20_000;
/// Long enough that requests which are sent together are all waiting before the first is answered.
const DISTANCE: Duration = Duration::from_millis(400);

pub fn one_namespace(results: &mut Results) {
    let cluster = start(1);
    announce("Measuring one namespace");
    let plugin = Timed::plugin(cluster.command("time"), &[PLUGIN, FAILING], 1);
    let [plugin, baseline] = side_by_side(21, [plugin, oc_get(&cluster, &["-n", FAILING])]);
    let work = "One namespace".to_owned();
    results.comparisons.push(Comparison { work, plugin, baseline, max_ratio: 0.5, max_megabytes: None });
    results.round_trips = Some(round_trips(&cluster));
}

pub fn all_namespaces(namespaces: usize, results: &mut Results) {
    let cluster = start(GLOBAL_OPERATORS);
    let measure_with = |more: Range<usize>| {
        announce(&format!("Copying the CSVs into {} namespaces", more.end));
        copy_csvs(&cluster, more);
        side_by_side(9, [Timed::plugin(cluster.command("time"), &[PLUGIN, "-A"], 1)])[0]
    };
    let tenth = measure_with(0..namespaces / 10);
    let plugin = measure_with(namespaces / 10..namespaces);
    announce("Measuring oc get -A");
    let baseline = oc_get(&cluster, &["-A"]).run();
    let work = format!("`-A` on {namespaces} namespaces");
    results.growths.push(Growth { work: work.clone(), tenth, whole: plugin });
    results.comparisons.push(Comparison { work, plugin, baseline, max_ratio: 0.01, max_megabytes: Some(100.0) });
}

fn oc_get(cluster: &Cluster, scope: &[&str]) -> Timed {
    let words = [&["oc", "get", "sub,installplan,csv", "-o", "yaml"], scope].concat();
    Timed::baseline(cluster.command("time"), &words)
}

/// A cluster with operators whose objects are all healthy. The first one's log ends in a failure.
fn start(operators: usize) -> Cluster {
    announce("Starting an API server");
    let cluster = Cluster::bare().expect("etcd, kube-apiserver and kubectl on PATH");
    cluster.install_olm_v0();
    let noise = Noise::new(operator_line).text(LOG_BYTES);
    for name in (0..operators).map(|index| format!("operator-{index}")) {
        let mut installation = Installation::healthy(&name);
        installation.csv = full_size_csv(&name);
        installation.create(&cluster.api);
        let ending = if name == FAILING { failure_line(&name) } else { String::new() };
        cluster.kubelet.set_log(&format!("{name}/{name}-0/manager"), &format!("{noise}{ending}"));
    }
    // Fills oc's discovery cache, as on a machine where it is used every day.
    oc_get(&cluster, &["-n", FAILING]).run();
    cluster
}

/// Half prose and half structure, as a real CSV is.
fn full_size_csv(name: &str) -> Value {
    let descriptor =
        |index| json!({"path": format!("field{index}"), "displayName": "Field", "x-descriptors": ["text"]});
    let mut csv = Installation::healthy(name).csv;
    csv["spec"]["customresourcedefinitions"]["owned"][0]["specDescriptors"] = (0..140).map(descriptor).collect();
    csv["spec"]["description"] = "prose ".repeat((CSV_BYTES - csv.to_string().len()) / 6).into();
    csv
}

fn copy_csvs(cluster: &Cluster, namespaces: Range<usize>) {
    let names: Vec<String> = namespaces.map(|index| format!("project-{index}")).collect();
    cluster.api.create_all(names.iter().map(|name| objects::namespace(name)));
    for origin in (0..GLOBAL_OPERATORS).map(|index| format!("operator-{index}")) {
        let mut copy = full_size_csv(&origin);
        copy["metadata"]["labels"] = json!({"olm.copiedFrom": origin});
        // A status would take a second request for each copy.
        copy["status"] = Value::Null;
        cluster.api.create_all(names.iter().map(|name| {
            copy["metadata"]["namespace"] = name.as_str().into();
            copy.clone()
        }));
    }
}

/// The longest chain of requests in which each was sent only after the one before had been answered.
fn round_trips(cluster: &Cluster) -> usize {
    let answered = Arc::new(AtomicUsize::new(0));
    let deepest = Arc::clone(&answered);
    let (relay, relayed) = mpsc::channel();
    let port = http::serve(move |mut socket| {
        let request = http::Request::read(&mut socket)?;
        let depth = answered.load(Ordering::SeqCst) + 1;
        thread::sleep(DISTANCE);
        let (reply, replied) = mpsc::channel::<Vec<u8>>();
        relay.send((request, reply)).expect("the relay to be running");
        let response = replied.recv().expect("an answer");
        answered.fetch_max(depth, Ordering::SeqCst);
        socket.write_all(&response)
    });
    let server = format!("--server=http://127.0.0.1:{port}");
    let mut plugin = Timed::plugin(cluster.command("time"), &[PLUGIN, FAILING, &server], 1);
    let run = thread::spawn(move || plugin.run());
    while !run.is_finished() {
        if let Ok((request, reply)) = relayed.recv_timeout(DISTANCE) {
            reply.send(forward(cluster, &request)).expect("the request to be waiting");
        }
    }
    run.join().expect("a right diagnosis");
    deepest.load(Ordering::SeqCst)
}

fn forward(cluster: &Cluster, request: &http::Request) -> Vec<u8> {
    let mut upstream = ::http::Request::builder().method(request.method.as_str()).uri(&request.target);
    for name in ["accept", "content-type"] {
        if let Some(value) = request.header(name) {
            upstream = upstream.header(name, value);
        }
    }
    let upstream = upstream.body(request.body.clone()).expect("a valid request");
    let (status, body) = cluster.api.send(upstream).expect("the API server to answer");
    http::response(status, "", &body)
}
