//! One entry of a catalog, with its large parts left unparsed until they are wanted.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::lenient;

/// A part of a JSON text, or of a parsed YAML document.
pub trait Unparsed {
    fn read<T: DeserializeOwned>(&self) -> Option<T>;
    /// As JSON.
    fn text(&self) -> String;
}

impl Unparsed for &RawValue {
    fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.get())
            .ok()
            .or_else(|| lenient::from_value(serde_json::from_str(self.get()).ok()?).ok())
    }

    fn text(&self) -> String {
        self.get().to_owned()
    }
}

impl Unparsed for Value {
    fn read<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(self).ok().or_else(|| lenient::from_value(self.clone()).ok())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "Part: Deserialize<'de>")]
pub struct Blob<Part> {
    #[serde(default)]
    pub schema: Schema,
    pub name: Option<String>,
    pub package: Option<String>,
    pub default_channel: Option<String>,
    pub image: Option<String>,
    pub entries: Option<Part>,
    pub properties: Option<Vec<Property<Part>>>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum Schema {
    #[serde(rename = "olm.package")]
    Package,
    #[serde(rename = "olm.channel")]
    Channel,
    #[serde(rename = "olm.bundle")]
    Bundle,
    #[serde(rename = "olm.deprecations")]
    Deprecations,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Property<Part> {
    #[serde(rename = "type")]
    pub kind: String,
    pub value: Part,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChannelEntry {
    pub name: String,
    pub replaces: String,
    pub skips: Vec<String>,
    pub skip_range: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DeprecationEntry {
    pub reference: Reference,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reference {
    pub schema: Schema,
    pub name: String,
}

/// The value of `olm.package`.
#[derive(Deserialize)]
pub struct Identity {
    pub version: String,
}

/// The value of `olm.bundle.object`.
#[derive(Deserialize)]
pub struct Embedded {
    pub data: String,
}
