//! YAML and JSON as untyped documents, before they are objects of the model.

mod cut;
pub mod fields;
mod flow;
pub mod split;
