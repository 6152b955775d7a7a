# A healthy operator, as OLM and the kubelet would leave it. See `Installation`.
catalog:
  apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  metadata: {name: catalog, namespace: NAME}
  spec: {sourceType: grpc, image: "registry.example.com/catalog:latest"}
  status:
    connectionState: {lastObservedState: READY}
group:
  apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  metadata: {name: group, namespace: NAME}
  spec: {targetNamespaces: [NAME]}
  status: {namespaces: [NAME]}
subscription:
  apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata: {name: NAME, namespace: NAME}
  spec: {name: NAME, channel: stable, source: catalog, sourceNamespace: NAME, installPlanApproval: Automatic}
  status:
    state: AtLatestKnown
    currentCSV: NAME.v1.0.0
    installedCSV: NAME.v1.0.0
    installPlanRef: {name: install-1, namespace: NAME}
plan:
  apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  metadata: {name: install-1, namespace: NAME}
  spec: {approval: Automatic, approved: true, generation: 1, clusterServiceVersionNames: [NAME.v1.0.0]}
  status:
    phase: Complete
    plan:
      - resolving: NAME.v1.0.0
        status: Created
        resource: {group: operators.coreos.com, version: v1alpha1, kind: ClusterServiceVersion, name: NAME.v1.0.0}
      - resolving: NAME.v1.0.0
        status: Created
        resource: {group: apiextensions.k8s.io, version: v1, kind: CustomResourceDefinition, name: widgets.NAME.example.com}
csv:
  apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    name: NAME.v1.0.0
    namespace: NAME
    annotations: {olm.operatorGroup: group, olm.operatorNamespace: NAME, olm.targetNamespaces: NAME}
  spec:
    version: 1.0.0
    installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]
    customresourcedefinitions:
      owned: [{name: widgets.NAME.example.com, kind: Widget, version: v1}]
    install:
      strategy: deployment
      spec:
        deployments:
          - name: NAME
            spec: &deployment
              replicas: 1
              selector: {matchLabels: {app: NAME}}
              template:
                metadata: {labels: {app: NAME}}
                spec:
                  serviceAccountName: NAME
                  containers: &containers [{name: manager, image: "registry.example.com/NAME:1.0.0"}]
  status: {phase: Succeeded, reason: InstallSucceeded, message: install strategy completed with no errors}
account:
  apiVersion: v1
  kind: ServiceAccount
  metadata: {name: NAME, namespace: NAME}
deployment:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: NAME
    namespace: NAME
    labels: {olm.owner: NAME.v1.0.0, olm.owner.namespace: NAME, olm.owner.kind: ClusterServiceVersion}
  spec: *deployment
  status:
    observedGeneration: 1
    replicas: 1
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    conditions: [{type: Available, status: "True", reason: MinimumReplicasAvailable}]
pod:
  apiVersion: v1
  kind: Pod
  metadata: {name: NAME-0, namespace: NAME, labels: {app: NAME}}
  spec: {nodeName: NODE, serviceAccountName: NAME, containers: *containers}
  status:
    phase: Running
    conditions: [{type: Ready, status: "True"}]
    containerStatuses:
      - {name: manager, image: "registry.example.com/NAME:1.0.0", ready: true, restartCount: 0, state: {running: {}}}
