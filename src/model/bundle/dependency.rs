//! What a release needs other operators to provide.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::model::lenient;
use crate::model::objects::{ApiDescription, Csv, group_of_crd};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default)]
pub struct Api {
    pub group: String,
    pub version: String,
    pub kind: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dependency {
    Api(Api),
    Package {
        name: String,
        range: String,
    },
    /// A label or a constraint, by its property's type. Only OLM's resolver can judge it.
    Other(String),
}

impl Api {
    fn of(description: &ApiDescription) -> Api {
        let group = if description.group.is_empty() { group_of_crd(&description.name) } else { &description.group };
        Api { group: group.to_owned(), version: description.version.clone(), kind: description.kind.clone() }
    }

    pub fn required_by(csv: &Csv) -> impl Iterator<Item = Api> {
        csv.spec.customresourcedefinitions.required.iter().chain(&csv.spec.apiservicedefinitions.required).map(Api::of)
    }

    pub fn provided_by(csv: &Csv) -> impl Iterator<Item = Api> {
        csv.spec.customresourcedefinitions.owned.iter().chain(&csv.spec.apiservicedefinitions.owned).map(Api::of)
    }
}

impl Dependency {
    /// From a property of a catalog's, or an entry of `dependencies.yaml` with `.required` added to its type.
    pub fn of_property(kind: &str, value: Value) -> Option<Dependency> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Range {
            package_name: String,
            #[serde(alias = "version")]
            version_range: String,
        }
        match kind {
            "olm.gvk.required" => lenient::from_value(value).ok().map(Dependency::Api),
            "olm.package.required" => {
                let Range { package_name: name, version_range: range } = lenient::from_value(value).ok()?;
                Some(Dependency::Package { name, range })
            }
            "olm.label.required" | "olm.constraint" | "olm.constraint.required" => {
                Some(Dependency::Other(kind.to_owned()))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Dependency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Dependency::Api(Api { group, version, kind }) => write!(formatter, "the API {kind} ({group}/{version})"),
            Dependency::Package { name, range } => write!(formatter, "package {name} {range}"),
            Dependency::Other(kind) => write!(formatter, "what its {kind} asks for"),
        }
    }
}
