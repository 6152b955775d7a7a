//! A must-gather archive that is mostly irrelevant, beside `tar -tzf`.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};

use serde_json::{Map, Value, json};

use crate::measure::{Timed, announce, side_by_side};
use crate::noise::{Noise, audit_line, journal_line, operator_line};
use crate::results::{Comparison, Growth, Results};
use crate::scene::{failure_line, recorded, stamp, yaml};
use crate::support::objects;

const ROOT: &str = "must-gather.local.1/registry-example-com-must-gather-sha256-0123";
/// The archive is made of slices of about this size, each with its share of every kind of file.
const SLICE_BYTES: usize = 10_000_000;

pub fn measure(folder: &Path, bytes: usize, results: &mut Results) -> io::Result<()> {
    announce("Writing the archives");
    let (tenth, whole) = (folder.join("tenth.tar.gz"), folder.join("whole.tar.gz"));
    write(&tenth, bytes / 10)?;
    write(&whole, bytes)?;
    let baseline = Timed::baseline(Command::new("time"), &["tar", "-tzf", &whole.to_string_lossy()]);

    announce("Measuring the archives");
    let [tenth, plugin, baseline] =
        side_by_side(3, [Timed::plugin_on_file(&tenth, 1), Timed::plugin_on_file(&whole, 1), baseline]);
    let work = format!("A must-gather of {} MB", bytes / 1_000_000);
    results.growths.push(Growth { work: work.clone(), tenth, whole: plugin });
    results.comparisons.push(Comparison { work, plugin, baseline, max_ratio: 0.6, max_megabytes: Some(200.0) });
    Ok(())
}

struct Gather(tar::Builder<ChildStdin>);

fn write(path: &Path, bytes: usize) -> io::Result<()> {
    let mut gzip = Command::new("gzip").arg("--fast").stdin(Stdio::piped()).stdout(File::create(path)?).spawn()?;
    let mut gather = Gather(tar::Builder::new(gzip.stdin.take().expect("a pipe")));
    let [audit, journal, log] = [audit_line, journal_line, operator_line].map(Noise::new);
    let (audit, journal, log) = (audit.text(3_500_000), journal.text(2_000_000), log.text(430_000));
    for slice in 0..bytes.div_ceil(SLICE_BYTES) {
        gather.add(&format!("audit_logs/kube-apiserver/audit-{slice}.log"), &audit)?;
        gather.add(&format!("host_service_logs/masters/kubelet_service-{slice}.log"), &journal)?;
        gather.add_object(&large_crd(slice))?;
        gather.add_workloads(&format!("project-{slice}"), &log)?;
    }
    let shop = recorded("shop");
    shop.objects().into_iter().try_for_each(|object| gather.add_object(object))?;
    gather.add("namespaces/shop/pods/shop-0/manager/manager/logs/current.log", &(log + &failure_line("shop")))?;
    drop(gather.0.into_inner()?);
    assert!(gzip.wait()?.success(), "gzip failed");
    Ok(())
}

impl Gather {
    fn add(&mut self, path: &str, text: &str) -> io::Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        self.0.append_data(&mut header, format!("{ROOT}/{path}"), text.as_bytes())
    }

    /// Files the object where `oc adm inspect` would.
    fn add_object(&mut self, object: &Value) -> io::Result<()> {
        let text = |pointer: &str| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let (namespace, name) = (text("/metadata/namespace"), text("/metadata/name"));
        let group = text("/apiVersion").split_once('/').map_or("core", |(group, _)| group);
        let folder = match (text("/kind"), namespace) {
            ("Namespace", _) => format!("namespaces/{name}"),
            ("Pod", _) => format!("namespaces/{namespace}/pods/{name}"),
            (kind, "") => format!("cluster-scoped-resources/{group}/{}s", kind.to_lowercase()),
            (kind, _) => format!("namespaces/{namespace}/{group}/{}s", kind.to_lowercase()),
        };
        self.add(&format!("{folder}/{name}.yaml"), &yaml(object))
    }

    /// Ten pods that belong to no operator, with their logs and events.
    fn add_workloads(&mut self, namespace: &str, log: &str) -> io::Result<()> {
        let mut pod = recorded(namespace).pod;
        for index in 0..10 {
            pod["metadata"]["name"] = format!("web-{index}").into();
            self.add_object(&pod)?;
            self.add(&format!("namespaces/{namespace}/pods/web-{index}/manager/manager/logs/current.log"), log)?;
        }
        let event = |index: usize| {
            json!({
                "apiVersion": "v1", "kind": "Event", "type": "Normal", "reason": "Pulled", "count": 1,
                "metadata": {"name": format!("web.{index}"), "namespace": namespace, "resourceVersion": "1"},
                "involvedObject": {"kind": "Pod", "name": format!("web-{}", index % 10), "namespace": namespace},
                "message": "Container image is already present on machine", "lastTimestamp": "2025-03-04T09:00:00Z",
            })
        };
        let events = json!({"apiVersion": "v1", "kind": "EventList", "items": Vec::from_iter((0..300).map(event))});
        self.add(&format!("namespaces/{namespace}/core/events.yaml"), &yaml(&events))
    }
}

/// A must-gather has every CRD of the cluster, and their schemas average about 100 kB.
fn large_crd(index: usize) -> Value {
    let description = "What this field means, at the length at which API authors explain it. ".repeat(2);
    let field = |number: usize| (format!("field{number}"), json!({"type": "string", "description": description}));
    let mut crd = objects::crd(&format!("group-{index}.example.com"), "Gadget", &["v1"]);
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = Map::from_iter((0..450).map(field)).into();
    stamp(&mut crd);
    crd
}
