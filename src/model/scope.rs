//! The part of a cluster that the user asked about.

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// `None` for every namespace, which includes what blocks the cluster's own upgrade.
    pub namespace: Option<String>,
    /// The packages to look at; empty for all.
    pub operators: Vec<String>,
}

impl Scope {
    pub fn includes_package(&self, package: &str) -> bool {
        self.operators.is_empty() || self.operators.iter().any(|wanted| wanted == package)
    }
}
