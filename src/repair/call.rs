//! A call of one of the script's bash functions.

use std::fmt;

use super::shell::{self, Name};
use super::target::Target;

/// Displays as a line of bash in which every argument is quoted.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: &'static str,
    arguments: Vec<String>,
    /// The client's arguments for the change that the function guards, already quoted.
    change: Option<String>,
}

pub fn call(function: &'static str) -> Call {
    Call { function, arguments: Vec::new(), change: None }
}

impl Call {
    pub fn text(mut self, argument: impl Into<String>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub fn name(self, name: &Name) -> Self {
        self.text(name.as_str())
    }

    pub fn optional(self, name: &Option<Name>) -> Self {
        self.text(name.as_ref().map_or("", Name::as_str))
    }

    pub fn namespace(self, object: &Target) -> Self {
        self.optional(&object.namespace)
    }

    pub fn resource_and_name(self, object: &Target) -> Self {
        self.text(format!("{}/{}", object.resource.as_str(), object.name.as_str()))
    }

    pub fn object(self, object: &Target) -> Self {
        self.resource_and_name(object).namespace(object)
    }

    pub fn identity(self, object: &Target) -> Self {
        self.object(object).optional(&object.uid)
    }

    pub fn crd(self, crd: &Target) -> Self {
        self.name(&crd.name).optional(&crd.uid)
    }

    pub fn words(self, words: impl IntoIterator<Item = impl ToString>) -> Self {
        self.text(words.into_iter().map(|word| word.to_string()).collect::<Vec<_>>().join(" "))
    }

    /// Ends the call with the very words that are printed, so that the script cannot make another change.
    pub(super) fn guarding(self, change: &str) -> Self {
        Call { change: Some(change.to_owned()), ..self }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = self.arguments.iter().map(String::as_str);
        formatter.write_str(&shell::join([self.function].into_iter().chain(arguments)))?;
        self.change.iter().try_for_each(|change| write!(formatter, " \\\n    {change}"))
    }
}
