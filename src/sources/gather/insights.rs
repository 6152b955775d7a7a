//! Reads what an Insights archive has on operators. Its objects lack their kinds, which their paths tell.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record {
    Object(Kind),
    /// `olm_operators.json`: the history of each operator's CSV.
    Operators,
}

#[derive(Deserialize)]
struct Operator {
    /// `PACKAGE.NAMESPACE`
    name: String,
    #[serde(default)]
    version: String,
    csv_conditions: Option<Vec<Value>>,
}

impl Record {
    pub fn objects(self, mut document: Value) -> serde_json::Result<Vec<Value>> {
        match self {
            Record::Object(kind) if document.is_object() => {
                (document["apiVersion"], document["kind"]) = (kind.api_version().into(), kind.name().into());
                Ok(vec![document])
            }
            _ => Ok(Vec::<Operator>::deserialize(document)?.into_iter().filter_map(csv).collect()),
        }
    }
}

/// The archive does not have the CSV's name, so that is a guess. The last entry of the history is its state.
fn csv(Operator { name, version, csv_conditions }: Operator) -> Option<Value> {
    let (package, namespace) = name.rsplit_once('.')?;
    let history = csv_conditions?;
    let mut status = Value::Object(history.last()?.as_object()?.clone());
    status["conditions"] = history.into();
    let labels = json!({format!("operators.coreos.com/{name}"): ""});
    Some(json!({
        "kind": Kind::Csv.name(),
        "metadata": {"name": format!("{package}.{version}"), "namespace": namespace, "labels": labels, "partial": true},
        "status": status,
    }))
}
