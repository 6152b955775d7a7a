//! Recognises objects that Argo CD, Flux or ACM would put back as they were.

use std::fmt;

use crate::model::objects::Metadata;

/// The tool that manages an object, and which of its sources the object comes from, if the object says.
pub struct Manager<'a> {
    tool: &'static Tool,
    source: Option<(&'static str, &'a str)>,
}

struct Tool {
    name: &'static str,
    /// Labels and annotations whose value names the source, each with the tool's word for that source.
    sources: &'static [(&'static str, &'static str)],
    /// Starts of other labels' and annotations' keys.
    marks: &'static [&'static str],
    field_managers: &'static [&'static str],
}

const TOOLS: [Tool; 3] = [
    Tool {
        name: "Argo CD",
        // Older releases track by `app.kubernetes.io/instance` alone, but Helm and others set that label too.
        sources: &[("argocd.argoproj.io/tracking-id", "Application"), ("argocd.argoproj.io/instance", "Application")],
        marks: &["argocd.argoproj.io/"],
        field_managers: &["argocd-controller", "argocd-application-controller"],
    },
    Tool {
        name: "Flux",
        sources: &[
            ("kustomize.toolkit.fluxcd.io/name", "Kustomization"),
            ("helm.toolkit.fluxcd.io/name", "HelmRelease"),
        ],
        marks: &[],
        field_managers: &["kustomize-controller", "helm-controller"],
    },
    Tool {
        name: "ACM",
        sources: &[
            ("operatorpolicy.policy.open-cluster-management.io/managed", "OperatorPolicy"),
            ("apps.open-cluster-management.io/hosting-subscription", "application"),
        ],
        marks: &["policy.open-cluster-management.io/"],
        field_managers: &["config-policy-controller"],
    },
];

impl<'a> Manager<'a> {
    pub fn of(metadata: &'a Metadata) -> Option<Self> {
        let entries = || metadata.annotations.iter().chain(&metadata.labels);
        TOOLS.iter().find_map(|tool| {
            let named = tool.sources.iter().find_map(|(key, kind)| {
                let (_, value) = entries().find(|(it, _)| it == key)?;
                // A tracking id goes on to name the object: `app:group/Kind:namespace/name`.
                Some((*kind, value.split(':').next()?))
            });
            let is_marked = entries().any(|(key, _)| tool.marks.iter().any(|mark| key.starts_with(mark)));
            let has_written = metadata.managed_fields.iter().any(|it| tool.field_managers.contains(&&*it.manager));
            (named.is_some() || is_marked || has_written).then_some(Manager { tool, source: named })
        })
    }
}

impl fmt::Display for Manager<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Some((kind, name)) if !name.is_empty() => write!(formatter, "{} ({kind} {name})", self.tool.name),
            _ => formatter.write_str(self.tool.name),
        }
    }
}
