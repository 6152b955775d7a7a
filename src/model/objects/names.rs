//! Names: which are valid, what they are made of, and where a message has one.

use regex::regex;

/// The namespaces whose catalogs every Subscription sees: OpenShift's, and upstream's.
pub const GLOBAL_CATALOG_NAMESPACES: [&str; 2] = ["openshift-marketplace", "olm"];
/// The namespaces in which OLM v0's two controllers run: OpenShift's, and upstream's.
pub const OLM_NAMESPACES: [&str; 2] = ["openshift-operator-lifecycle-manager", "olm"];

/// Whether text is safe to put in a command as the name of an object, a version, a resource or an API group.
///
/// It is wider than a DNS subdomain, since roles and CSVs may have capitals, colons and plus signs.
pub fn is_valid_name(text: &str) -> bool {
    let allowed = |it: char| it.is_ascii_alphanumeric() || ".-_:+".contains(it);
    text.len() <= 253 && text.starts_with(|it: char| it.is_ascii_alphanumeric()) && text.chars().all(allowed)
}

/// The group of an `apiVersion`; empty for the core API.
pub fn group_of(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}

/// The group in a CRD's name, `<plural>.<group>`.
pub fn group_of_crd(name: &str) -> &str {
    name.split_once('.').map_or("", |(_, group)| group)
}

/// An image without its tag and its digest.
pub fn repository_of(image: &str) -> &str {
    let image = image.split('@').next().unwrap_or_default();
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(image, |(repository, _)| repository)
}

/// The Deployment in a pod's name, `<deployment>-<hash>-<suffix>`.
pub fn deployment_of_pod(pod: &str) -> Option<&str> {
    pod.rsplitn(3, '-').nth(2)
}

/// Whether a pod runs one of OLM v0's two controllers. Anyone may give a Deployment of their own such a name.
pub fn is_olm_controller(namespace: &str, pod: &str) -> bool {
    OLM_NAMESPACES.contains(&namespace) && matches!(deployment_of_pod(pod), Some("catalog-operator" | "olm-operator"))
}

/// Whether two names can be the same. An empty one is not known, and so agrees with any.
pub fn may_agree(one: &str, other: &str) -> bool {
    one == other || one.is_empty() || other.is_empty()
}

/// Whether a message has this very name, and not just a longer one that contains it.
pub fn mentions(message: &str, name: &str) -> bool {
    regex!(r"[A-Za-z0-9](?:[A-Za-z0-9._+-]*[A-Za-z0-9])?").find_iter(message).any(|word| word.as_str() == name)
}

/// `namespace/name`, or the name alone.
pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}/{name}") }
}
