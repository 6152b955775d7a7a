//! The reads that a collection is made of, as values: each is sent at most once.

use crate::model::Kind;
use crate::model::access::Access;
use crate::model::log::ContainerRef;
use crate::model::objects::{EXTENSION_OWNER_LABEL, group_of, is_valid_name};

const OPTIONAL_GROUPS: [&str; 6] = [
    "operators.coreos.com",
    "packages.operators.coreos.com",
    "olm.operatorframework.io",
    "config.openshift.io",
    "operator.openshift.io",
    "apiserver.openshift.io",
];

/// An empty namespace stands for the cluster scope, or for all namespaces.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Read {
    Version,
    List {
        kind: Kind,
        namespace: String,
        filter: Filter,
    },
    Get {
        kind: Kind,
        namespace: String,
        name: String,
    },
    /// The name of every CRD, without the schemas that make the list tens of megabytes.
    CrdNames,
    /// The objects of a CRD.
    Objects {
        resource: CustomResource,
        extent: Extent,
    },
    Log(ContainerRef),
    /// The kinds that one `group/version` serves.
    Served(String),
    Review(Access),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    None,
    /// CSVs without their copies, which on a large cluster are nearly all of them.
    Originals,
    Warnings,
    /// The warnings about a Namespace, which are kept in `default`.
    WarningsAbout(String),
    /// What OLM v1 manages.
    OfExtensions,
    /// A package's manifests, one from each catalog that offers it.
    Package(String),
    /// The metadata of a catalog's packages.
    PackagesOf {
        catalog: String,
        namespace: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CustomResource {
    /// The CRD's name, which is `plural.group`.
    pub crd: String,
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// One page from all namespaces, and the number of the rest.
    FirstPage,
    /// Every page, up to the limit.
    Whole,
    /// One page from the one namespace that the user may read.
    Within(String),
    /// One object, to see whether this version can be served at all.
    Probe,
}

impl Read {
    /// The usual list of a kind: of events only the warnings, and of all namespaces' CSVs only the originals.
    pub fn list(kind: Kind, namespace: &str) -> Read {
        let filter = match kind {
            Kind::Event => Filter::Warnings,
            Kind::Csv if namespace.is_empty() => Filter::Originals,
            _ => Filter::None,
        };
        Read::List { kind, namespace: namespace.to_owned(), filter }
    }

    pub fn get(kind: Kind, namespace: &str, name: &str) -> Read {
        Read::Get { kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn crd(name: &str) -> Read {
        Read::get(Kind::Crd, "", name)
    }

    pub fn objects(crd: &str, version: &str, extent: Extent) -> Read {
        Read::Objects { resource: CustomResource { crd: crd.to_owned(), version: version.to_owned() }, extent }
    }

    /// Names come from objects and logs that anyone may have written. None may steer a request to another path.
    pub fn is_well_formed(&self) -> bool {
        let is_scope = |namespace: &str| namespace.is_empty() || is_valid_name(namespace);
        match self {
            Read::Version | Read::CrdNames => true,
            Read::List { namespace, .. } | Read::Review(Access { namespace, .. }) => is_scope(namespace),
            Read::Get { kind, namespace, name } => {
                is_valid_name(name) && is_scope(namespace) && kind.is_namespaced() != namespace.is_empty()
            }
            Read::Objects { resource, extent } => resource.is_well_formed() && is_scope(extent.namespace()),
            Read::Log(log) => is_valid_name(&log.namespace) && is_valid_name(&log.pod),
            Read::Served(api_version) => api_version.splitn(2, '/').all(is_valid_name),
        }
    }
}

impl Filter {
    pub fn query(&self) -> Vec<(&'static str, String)> {
        // Selecting from the watch cache takes milliseconds, where etcd's objects would all have to be decoded.
        let cached = |labels: &str| vec![("labelSelector", labels.to_owned()), ("resourceVersion", "0".to_owned())];
        match self {
            Filter::None => Vec::new(),
            Filter::Originals => cached("!olm.copiedFrom"),
            Filter::OfExtensions => cached(EXTENSION_OWNER_LABEL),
            Filter::Warnings => vec![("fieldSelector", "type=Warning".to_owned())],
            Filter::WarningsAbout(namespace) => {
                let about = format!("type=Warning,involvedObject.kind=Namespace,involvedObject.name={namespace}");
                vec![("fieldSelector", about)]
            }
            Filter::Package(name) => vec![("fieldSelector", format!("metadata.name={name}"))],
            Filter::PackagesOf { catalog, namespace } => {
                vec![("labelSelector", format!("catalog={catalog},catalog-namespace={namespace}"))]
            }
        }
    }

    /// Whether it lets through every object of the kind that a diagnosis looks at.
    pub fn is_exhaustive(&self) -> bool {
        matches!(self, Filter::None | Filter::Originals | Filter::Warnings)
    }
}

impl CustomResource {
    pub fn path(&self, namespace: &str) -> String {
        let (plural, group) = self.crd.split_once('.').unwrap_or_default();
        collection_path(&format!("{group}/{}", self.version), namespace, plural)
    }

    /// A CRD's group has a dot, which the core group, with its Secrets, has not.
    fn is_well_formed(&self) -> bool {
        is_valid_name(&self.crd)
            && is_valid_name(&self.version)
            && self.crd.split_once('.').is_some_and(|(_, group)| group.contains('.') && is_valid_name(group))
    }
}

impl Extent {
    pub fn namespace(&self) -> &str {
        if let Extent::Within(namespace) = self { namespace } else { "" }
    }
}

/// Whether a healthy cluster may lack the kind.
pub fn is_optional(kind: Kind) -> bool {
    OPTIONAL_GROUPS.contains(&kind.group())
}

pub fn api_path(api_version: &str) -> String {
    format!("/{}/{api_version}", if group_of(api_version).is_empty() { "api" } else { "apis" })
}

pub fn kind_path(kind: Kind, namespace: &str) -> String {
    collection_path(kind.api_version(), namespace, kind.plural())
}

fn collection_path(api_version: &str, namespace: &str, plural: &str) -> String {
    let root = api_path(api_version);
    if namespace.is_empty() { format!("{root}/{plural}") } else { format!("{root}/namespaces/{namespace}/{plural}") }
}

pub fn with_query(path: &str, query: &[(&str, String)]) -> String {
    format!("{path}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_steer_a_request_elsewhere() {
        let objects = |crd, version| Read::objects(crd, version, Extent::FirstPage);
        assert!(objects("widgets.example.com", "v1").is_well_formed());
        assert!(Read::Served("policy/v1beta1".to_owned()).is_well_formed());
        for read in [
            objects("secrets.", "v1"),
            objects("secrets...", "v1"),
            objects("widgets.example.com", "../../api/v1"),
            Read::crd("../../../api/v1/secrets"),
            Read::crd(""),
            Read::get(Kind::ConfigMap, "a/secrets/b?", "c"),
            Read::get(Kind::ConfigMap, "", "c"),
            Read::list(Kind::Pod, ".."),
            Read::Served("../api/v1/secrets".to_owned()),
            Read::Served("apps/v1/deployments".to_owned()),
        ] {
            assert!(!read.is_well_formed(), "{read:?}");
        }
    }
}
