//! The part of a cluster that the user asked about.

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// `None` for every namespace, which includes what blocks the cluster's own upgrade.
    pub namespace: Option<String>,
    /// The packages to look at; empty for all.
    pub operators: Vec<String>,
    /// The cluster's own upgrade is planned, so the use of its APIs matters.
    pub plans_cluster_upgrade: bool,
}

impl Scope {
    pub fn includes_package(&self, package: &str) -> bool {
        self.operators.is_empty() || self.operators.iter().any(|wanted| wanted == package)
    }
}
