//! A catalog of which one package is in use, beside jq.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::measure::{Timed, announce, side_by_side};
use crate::results::{Comparison, Growth, Results};
use crate::scene::recorded;
use crate::support::objects::crd;
use crate::support::programs::PLUGIN;

const RELEASES: usize = 20;
/// With their descriptions, they make a CRD of about 200 kB.
const FIELDS: usize = 500;

pub fn measure(folder: &Path, bytes: usize, results: &mut Results) -> io::Result<()> {
    announce("Writing the catalogs");
    let [tenth, whole, cluster] =
        ["tenth.json", "whole.json", "cluster.json"].map(|name| folder.join(name).display().to_string());
    write(&tenth, bytes / 10)?;
    write(&whole, bytes)?;
    fs::write(&cluster, json!({"kind": "List", "items": recorded("shop").objects()}).to_string())?;
    let plugin = |catalog| {
        Timed::plugin(
            Command::new("time"),
            &[PLUGIN, "-f", &cluster, "--catalog", catalog, "--to-channel", "stable"],
            1,
        )
    };
    let baseline = Timed::baseline(Command::new("time"), &["jq", "-c", r#"select(.package=="shop")"#, &whole]);

    announce("Measuring the catalogs");
    let [tenth, plugin, baseline] =
        side_by_side(3, [plugin(&tenth).leaving_gaps(), plugin(&whole).leaving_gaps(), baseline]);
    let work = format!("{} MB of catalog", bytes / 1_000_000);
    results.growths.push(Growth { work: work.clone(), tenth, whole: plugin });
    results.comparisons.push(Comparison { work, plugin, baseline, max_ratio: 1.0, max_megabytes: Some(200.0) });
    Ok(())
}

/// The package in use comes last.
fn write(path: &str, bytes: usize) -> io::Result<()> {
    let (mut file, own) = (BufWriter::new(File::create(path)?), package("shop"));
    (1..bytes / own.len())
        .try_for_each(|index| file.write_all(own.replace("\"shop", &format!("\"other-{index}")).as_bytes()))?;
    file.write_all(own.as_bytes())?;
    file.into_inner()?.sync_all()
}

/// As `opm render` prints it. Its last release drops the stored version.
fn package(name: &str) -> String {
    let csv_name = |minor: usize| format!("{name}.v1.{minor}.0");
    let entries: Value = (0..RELEASES)
        .map(|minor| json!({"name": csv_name(minor), "replaces": minor.checked_sub(1).map(csv_name)}))
        .collect();
    let field =
        |index| (format!("field{index}"), json!({"type": "string", "description": "What it is for. ".repeat(24)}));
    let bundle = |minor: usize| {
        let (mut csv, version) = (recorded(name).csv, format!("1.{minor}.0"));
        let mut crd = crd(&format!("{name}.example.com"), "Widget", &[if minor + 1 == RELEASES { "v2" } else { "v1" }]);
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = (0..FIELDS).map(field).collect();
        (csv["metadata"], csv["spec"]["version"]) = (json!({"name": csv_name(minor)}), json!(version));
        csv["spec"]["customresourcedefinitions"]["owned"][0]["version"] = crd["spec"]["versions"][0]["name"].clone();
        let embed = |object: Value| json!({"type": "olm.bundle.object", "value": {"data": BASE64_STANDARD.encode(object.to_string())}});
        let properties = [
            json!({"type": "olm.package", "value": {"packageName": name, "version": version}}),
            embed(csv),
            embed(crd),
        ];
        json!({"schema": "olm.bundle", "package": name, "name": csv_name(minor), "properties": properties})
    };
    let head = [
        json!({"schema": "olm.package", "name": name}),
        json!({"schema": "olm.channel", "package": name, "name": "stable", "entries": entries}),
    ];
    head.into_iter().chain((0..RELEASES).map(bundle)).map(|blob| format!("{blob:#}\n")).collect()
}
