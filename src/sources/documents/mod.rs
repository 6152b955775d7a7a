//! YAML and JSON as untyped documents, before they are objects of the model.

pub mod fields;
pub mod parser;
pub mod split;
