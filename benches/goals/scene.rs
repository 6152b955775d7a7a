//! The operators that the benchmark diagnoses, and the one failure that it plants.

use std::fs;
use std::io;
use std::path::Path;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::measure::{Timed, announce, side_by_side};
use crate::results::{Growth, Results};
use crate::support::objects::Installation;

pub const PLANTED_RULE: &str = "crd-stored-version-removed";

/// The planted failure as the last line of a log, so that only a run that read the log finds it.
pub fn failure_line(name: &str) -> String {
    let error = format!(
        "CustomResourceDefinition.apiextensions.k8s.io \"widgets.{name}.example.com\" is invalid: \
         status.storedVersions[0]: Invalid value: \"v1\": must appear in spec.versions"
    );
    format!("{}\n", json!({"level": "error", "ts": Timestamp::now(), "msg": "cannot apply the CRDs", "error": error}))
}

/// An operator as a file would have it, with what only the API server writes. Without that, a part is a manifest.
pub fn recorded(name: &str) -> Installation {
    let mut installation = Installation::healthy(name);
    installation.crd["status"] = json!({"storedVersions": ["v1"]});
    let Installation { namespace, crd, account, group, catalog, .. } = &mut installation;
    [namespace, crd, account, group, catalog].into_iter().for_each(stamp);
    installation
}

pub fn stamp(object: &mut Value) {
    object["metadata"]["resourceVersion"] = "1".into();
}

pub fn yaml(object: &Value) -> String {
    yaml_serde::to_string(object).expect("JSON is YAML")
}

/// Logs and archives test the readers. This tests the diagnosis, whose work grows with the number of operators.
pub fn measure_dump(folder: &Path, operators: usize, results: &mut Results) -> io::Result<()> {
    announce("Measuring a dump of failing operators");
    let dump = |count: usize| -> io::Result<Timed> {
        let path = folder.join(format!("dump-{count}.yaml"));
        let installations: Vec<Installation> = (0..count).map(|index| failing(&format!("operator-{index}"))).collect();
        let items: Vec<&Value> = installations.iter().flat_map(Installation::objects).collect();
        fs::write(&path, yaml(&json!({"apiVersion": "v1", "kind": "List", "items": items})))?;
        Ok(Timed::plugin_on_file(&path, count))
    };
    let [tenth, whole] = side_by_side(5, [dump(operators / 10)?, dump(operators)?]);
    results.growths.push(Growth { work: format!("A dump of {operators} failing operators"), tenth, whole });
    Ok(())
}

fn failing(name: &str) -> Installation {
    let mut installation = recorded(name);
    let message = format!(
        "risk of data loss updating \"widgets.{name}.example.com\": new CRD removes version v1 that is listed as a \
         stored version on the existing CRD"
    );
    installation.plan["status"]["phase"] = "Failed".into();
    installation.plan["status"]["message"] = message.into();
    installation.csv["status"] = json!({"phase": "Pending", "reason": "RequirementsNotMet"});
    installation
}
