//! Catalogs as people keep them, and what is none.

use serde_json::{Value, json};

use crate::bundles::tar_of;
use crate::release::Release;
use crate::run::{Desk, as_stream, catalog, channel, desk_with};

fn desk() -> (Desk, Vec<Value>) {
    let graph = [channel("stable", &["1.0.0", "1.1.0 <1.0.0"])];
    (desk_with(&Release::new("1.0.0").installed(), &graph), catalog(&graph))
}

#[test]
fn any_layout_encoding_and_order_gives_the_same_route() {
    let (desk, blobs) = desk();
    let yaml: String =
        blobs.iter().rev().map(|blob| format!("---\n{}", yaml_serde::to_string(blob).unwrap())).collect();
    desk.put("folder/atlas/catalog.yaml", yaml.replace('\n', "\r\n"));
    desk.put("folder/README.md", "# [not YAML");
    desk.put("folder/kustomization.yaml", "resources: [a]\nname: {a: b}\n");
    desk.put(
        "rendered",
        Vec::from_iter(format!("\u{feff}{}", as_stream(&blobs)).encode_utf16().flat_map(u16::to_le_bytes)),
    );
    desk.put(
        "packed.tgz",
        tar_of(&[("configs/index.json".to_owned(), String::from_iter(blobs.iter().map(Value::to_string)))]),
    );
    let filler = json!({"schema": "other.tool", "properties": [{"type": "note", "value": "x".repeat(3 << 20)}]});
    desk.put("large.json", as_stream(&Vec::from_iter(blobs.iter().flat_map(|blob| [filler.clone(), blob.clone()]))));
    for source in ["folder", "rendered", "packed.tgz", "large.json"] {
        let diagnosis = desk.diagnose(&format!("-f cluster.json --catalog {source}"));
        assert_eq!((diagnosis.hops("version"), diagnosis.hops("forecast")), (vec!["1.1.0"], vec!["clear"]), "{source}");
    }
}

#[test]
fn a_channel_that_looks_like_a_number_keeps_its_digits() {
    let (desk, blobs) = desk();
    desk.put("folder/a.json", as_stream(&blobs));
    desk.put(
        "folder/b.yaml",
        "schema: olm.channel\npackage: atlas\nname: 4.10\nentries: [{name: atlas.v1.1.0, replaces: atlas.v1.0.0}]\n",
    );
    assert_eq!(desk.diagnose("-f cluster.json --catalog folder --to-channel 4.10").hops("channel"), ["4.10"]);
}

#[test]
fn what_is_no_catalog_or_is_cut_short_is_refused() {
    let (desk, blobs) = desk();
    desk.put("cut.json", &as_stream(&blobs)[..700]);
    desk.put("folder/broken.yaml", "schema: [");
    desk.put("empty", "");
    desk.put("half.json", as_stream(&blobs[..3]));
    desk.diagnose("-f cluster.json --catalog half.json").only("channel-graph-invalid").says(&["cut short"]);
    let cases = [
        ("cut.json", "cut short"),
        ("folder", "broken.yaml"),
        ("empty", "not a file-based catalog"),
        ("cluster.json", "not a file-based catalog"),
    ];
    cases.iter().for_each(|(source, words)| desk.assert_refused(&format!("-f cluster.json --catalog {source}"), words));
}
