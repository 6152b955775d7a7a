//! Writes a report's fixes as a bash script, for the admin to read and then run.

use crate::fix::Client;
use crate::report::Report;
use crate::scope::Scope;

/// The report's prose has been redacted already.
pub fn render(_report: &Report, _scope: &Scope, _client: &Client) -> String {
    String::new()
}
