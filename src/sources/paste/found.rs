//! What the readers of a paste hand back.

use serde_json::Value;

use super::clean;
use crate::model::Kind;
use crate::sources::documents::fields::{kind_of, text_at};

/// An object, and where the text shows it. Of two views of one object, the later is taken for the newer.
pub struct Found {
    pub line: usize,
    pub object: Value,
}

/// Stands in for a line that has been read as part of an object. Like a code fence, it ends any message.
pub const TAKEN: &str = clean::FENCE;

pub fn lacks_namespace(object: &Value) -> bool {
    kind_of(object).is_some_and(Kind::is_namespaced) && text_at(object, "/metadata/namespace").is_empty()
}
