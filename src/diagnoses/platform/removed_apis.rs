//! The API versions that Kubernetes has removed, from its deprecation guide and, past 1.32, from the lifecycle
//! data of k8s.io/api 0.36. A removal that is only scheduled can still move.

use crate::model::version::Minor;

#[derive(Debug, PartialEq)]
pub struct RemovedApi {
    pub api_version: &'static str,
    pub kinds: &'static [&'static str],
    pub removed_in: Minor,
    pub replacement: &'static str,
}

const fn removed(
    api_version: &'static str,
    kinds: &'static [&'static str],
    minor: u64,
    replacement: &'static str,
) -> RemovedApi {
    RemovedApi { api_version, kinds, removed_in: Minor(1, minor), replacement }
}

const FLOW_CONTROL: &[&str] = &["FlowSchema", "PriorityLevelConfiguration"];
const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
const REVIEWS: &[&str] =
    &["LocalSubjectAccessReview", "SelfSubjectAccessReview", "SubjectAccessReview", "SelfSubjectRulesReview"];
const POLICIES: &[&str] = &["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];
const DEVICES: &[&str] = &["DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"];
const RBAC: &[&str] = &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];
const STORAGE: &[&str] = &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"];

/// Oldest removal first.
const REMOVED: &[RemovedApi] = &[
    removed("extensions/v1beta1", &["Deployment", "ReplicaSet", "DaemonSet"], 16, "apps/v1"),
    removed("apps/v1beta1", &["Deployment", "ReplicaSet", "StatefulSet"], 16, "apps/v1"),
    removed("apps/v1beta2", &["Deployment", "ReplicaSet", "DaemonSet", "StatefulSet"], 16, "apps/v1"),
    removed("extensions/v1beta1", &["NetworkPolicy"], 16, "networking.k8s.io/v1"),
    removed("extensions/v1beta1", &["PodSecurityPolicy"], 16, "Pod Security Admission"),
    removed("admissionregistration.k8s.io/v1beta1", WEBHOOKS, 22, "admissionregistration.k8s.io/v1"),
    removed("apiextensions.k8s.io/v1beta1", &["CustomResourceDefinition"], 22, "apiextensions.k8s.io/v1"),
    removed("apiregistration.k8s.io/v1beta1", &["APIService"], 22, "apiregistration.k8s.io/v1"),
    removed("authentication.k8s.io/v1beta1", &["TokenReview"], 22, "authentication.k8s.io/v1"),
    removed("authorization.k8s.io/v1beta1", REVIEWS, 22, "authorization.k8s.io/v1"),
    removed("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 22, "certificates.k8s.io/v1"),
    removed("coordination.k8s.io/v1beta1", &["Lease"], 22, "coordination.k8s.io/v1"),
    removed("extensions/v1beta1", &["Ingress"], 22, "networking.k8s.io/v1"),
    removed("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 22, "networking.k8s.io/v1"),
    removed("rbac.authorization.k8s.io/v1beta1", RBAC, 22, "rbac.authorization.k8s.io/v1"),
    removed("scheduling.k8s.io/v1beta1", &["PriorityClass"], 22, "scheduling.k8s.io/v1"),
    removed("storage.k8s.io/v1beta1", STORAGE, 22, "storage.k8s.io/v1"),
    removed("batch/v1beta1", &["CronJob"], 25, "batch/v1"),
    removed("discovery.k8s.io/v1beta1", &["EndpointSlice"], 25, "discovery.k8s.io/v1"),
    removed("events.k8s.io/v1beta1", &["Event"], 25, "events.k8s.io/v1"),
    removed("autoscaling/v2beta1", &["HorizontalPodAutoscaler"], 25, "autoscaling/v2"),
    removed("policy/v1beta1", &["PodDisruptionBudget"], 25, "policy/v1"),
    removed("policy/v1beta1", &["PodSecurityPolicy"], 25, "Pod Security Admission"),
    removed("node.k8s.io/v1beta1", &["RuntimeClass"], 25, "node.k8s.io/v1"),
    removed("autoscaling/v2beta2", &["HorizontalPodAutoscaler"], 26, "autoscaling/v2"),
    removed("flowcontrol.apiserver.k8s.io/v1beta1", FLOW_CONTROL, 26, "flowcontrol.apiserver.k8s.io/v1"),
    removed("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 27, "storage.k8s.io/v1"),
    removed("flowcontrol.apiserver.k8s.io/v1beta2", FLOW_CONTROL, 29, "flowcontrol.apiserver.k8s.io/v1"),
    removed("flowcontrol.apiserver.k8s.io/v1beta3", FLOW_CONTROL, 32, "flowcontrol.apiserver.k8s.io/v1"),
    removed("authentication.k8s.io/v1beta1", &["SelfSubjectReview"], 33, "authentication.k8s.io/v1"),
    removed("admissionregistration.k8s.io/v1beta1", POLICIES, 34, "admissionregistration.k8s.io/v1"),
    removed("networking.k8s.io/v1beta1", &["IPAddress", "ServiceCIDR"], 37, "networking.k8s.io/v1"),
    removed("storage.k8s.io/v1beta1", &["VolumeAttributesClass"], 37, "storage.k8s.io/v1"),
    removed("resource.k8s.io/v1beta1", DEVICES, 38, "resource.k8s.io/v1"),
];

/// A watch error names no group, and a discovery error no kind. Then the latest removal that fits is taken, as the safest claim.
pub fn find(group: Option<&str>, version: &str, kind: &str) -> Option<&'static RemovedApi> {
    REMOVED.iter().rfind(|api| {
        let same_api = |(its_group, its_version)| its_version == version && group.is_none_or(|it| it == its_group);
        (api.kinds.contains(&kind) || (kind.is_empty() && group.is_some()))
            && api.api_version.split_once('/').is_some_and(same_api)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_found_with_or_without_its_group() {
        assert_eq!(find(None, "v1beta1", "PodSecurityPolicy").unwrap().removed_in, Minor(1, 25));
        assert_eq!(find(Some("extensions"), "v1beta1", "PodSecurityPolicy").unwrap().removed_in, Minor(1, 16));
        assert_eq!(find(Some("example.com"), "v1beta1", "Ingress"), None);
        assert_eq!(find(None, "v1", "PodDisruptionBudget"), None);
    }
}
