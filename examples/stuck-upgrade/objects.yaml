# Recorded under real OLM with a stand-in for the descheduler operator, and trimmed.
apiVersion: v1
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: '2026-12-25T10:40:43Z'
    labels:
      kubernetes.io/metadata.name: openshift-kube-descheduler-operator
      olm.operatorgroup.uid/50ea1ff8-3089-43c2-896b-c8e1bf586ff8: ''
    name: openshift-kube-descheduler-operator
    resourceVersion: '259'
    uid: d7cb4742-1c55-4cfe-87b8-2cf3186c1b2e
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    creationTimestamp: '2026-12-25T10:40:47Z'
    generation: 3
    labels:
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: cluster-kube-descheduler-operator
    namespace: openshift-kube-descheduler-operator
    resourceVersion: '661'
    uid: d061274b-fbfc-4b6d-8c0e-27fa755b406c
  spec:
    channel: '4.9'
    installPlanApproval: Automatic
    name: cluster-kube-descheduler-operator
    source: qe-app-registry
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        apiVersion: operators.coreos.com/v1alpha1
        kind: CatalogSource
        name: qe-app-registry
        namespace: openshift-marketplace
        resourceVersion: '273'
        uid: 02ab89b6-7cbd-41c3-980a-7a7b0a65c765
      healthy: true
      lastUpdated: '2026-12-25T10:40:48Z'
    conditions:
    - lastTransitionTime: '2026-12-25T10:40:48Z'
      message: all available catalogsources are healthy
      reason: AllCatalogSourcesHealthy
      status: 'False'
      type: CatalogSourcesUnhealthy
    - reason: UnpackingInProgress
      status: 'True'
      type: BundleUnpacking
    - message: 'constraints not satisfiable: @existing/openshift-kube-descheduler-operator//clusterkubedescheduleroperator.4.8.0-202110131431 and @existing/openshift-kube-descheduler-operator//clusterkubedescheduleroperator.4.9.0-202110182323 originate from package cluster-kube-descheduler-operator, clusterserviceversion clusterkubedescheduleroperator.4.8.0-202110131431 exists and is not referenced by a subscription, subscription cluster-kube-descheduler-operator exists, subscription cluster-kube-descheduler-operator requires @existing/openshift-kube-descheduler-operator//clusterkubedescheduleroperator.4.9.0-202110182323'
      reason: ConstraintsNotSatisfiable
      status: 'True'
      type: ResolutionFailed
    - lastTransitionTime: '2026-12-25T10:41:59Z'
      message: 'risk of data loss updating "kubedeschedulers.operator.openshift.io": new CRD removes version v1beta1 that is listed as a stored version on the existing CRD'
      reason: InstallComponentFailed
      status: 'True'
      type: InstallPlanFailed
    currentCSV: clusterkubedescheduleroperator.4.9.0-202110182323
    installPlanGeneration: 3
    installPlanRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: InstallPlan
      name: install-g7mcl
      namespace: openshift-kube-descheduler-operator
      resourceVersion: '606'
      uid: deecb2c4-1f1d-4b4c-9e59-13fdcd552447
    installedCSV: clusterkubedescheduleroperator.4.9.0-202110182323
    installplan:
      apiVersion: operators.coreos.com/v1alpha1
      kind: InstallPlan
      name: install-g7mcl
      uuid: deecb2c4-1f1d-4b4c-9e59-13fdcd552447
    lastUpdated: '2026-12-25T10:42:02Z'
    state: AtLatestKnown
- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  metadata:
    creationTimestamp: '2026-12-25T10:41:45Z'
    generateName: install-
    generation: 1
    labels:
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: install-g7mcl
    namespace: openshift-kube-descheduler-operator
    ownerReferences:
    - apiVersion: operators.coreos.com/v1alpha1
      blockOwnerDeletion: false
      controller: false
      kind: Subscription
      name: cluster-kube-descheduler-operator
      uid: d061274b-fbfc-4b6d-8c0e-27fa755b406c
    resourceVersion: '649'
    uid: deecb2c4-1f1d-4b4c-9e59-13fdcd552447
  spec:
    approval: Automatic
    approved: true
    clusterServiceVersionNames:
    - clusterkubedescheduleroperator.4.9.0-202110182323
    generation: 3
  status:
    bundleLookups:
    - catalogSourceRef:
        name: qe-app-registry
        namespace: openshift-marketplace
      identifier: clusterkubedescheduleroperator.4.9.0-202110182323
      path: example/cluster-kube-descheduler-operator-bundle@sha256:2b8643561b690154c472323fc91557a4cd3955d6100571560112e64d0835497a
      properties: '{"properties":[{"type":"olm.gvk","value":{"group":"operator.openshift.io","kind":"KubeDescheduler","version":"v1"}},{"type":"olm.package","value":{"packageName":"cluster-kube-descheduler-operator","version":"4.9.0-202110182323"}}]}'
      replaces: clusterkubedescheduleroperator.4.8.0-202110131431
    catalogSources:
    - qe-app-registry
    conditions:
    - lastTransitionTime: '2026-12-25T10:41:57Z'
      lastUpdateTime: '2026-12-25T10:41:57Z'
      message: 'risk of data loss updating "kubedeschedulers.operator.openshift.io": new CRD removes version v1beta1 that is listed as a stored version on the existing CRD'
      reason: InstallComponentFailed
      status: 'False'
      type: Installed
    message: 'risk of data loss updating "kubedeschedulers.operator.openshift.io": new CRD removes version v1beta1 that is listed as a stored version on the existing CRD'
    phase: Failed
    plan:
    - resolving: clusterkubedescheduleroperator.4.9.0-202110182323
      resource:
        group: operators.coreos.com
        kind: ClusterServiceVersion
        manifest: '{"kind":"ConfigMap","name":"d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf","namespace":"openshift-marketplace"}'
        name: clusterkubedescheduleroperator.4.9.0-202110182323
        sourceName: qe-app-registry
        sourceNamespace: openshift-marketplace
        version: v1alpha1
      status: Present
    - resolving: clusterkubedescheduleroperator.4.9.0-202110182323
      resource:
        group: apiextensions.k8s.io
        kind: CustomResourceDefinition
        manifest: '{"kind":"ConfigMap","name":"d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf","namespace":"openshift-marketplace"}'
        name: kubedeschedulers.operator.openshift.io
        sourceName: qe-app-registry
        sourceNamespace: openshift-marketplace
        version: v1
      status: Unknown
    - resolving: clusterkubedescheduleroperator.4.9.0-202110182323
      resource:
        group: ''
        kind: ServiceAccount
        manifest: '{"kind":"ConfigMap","name":"d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf","namespace":"openshift-marketplace"}'
        name: openshift-descheduler
        sourceName: qe-app-registry
        sourceNamespace: openshift-marketplace
        version: v1
      status: Unknown
    - resolving: clusterkubedescheduleroperator.4.9.0-202110182323
      resource:
        group: rbac.authorization.k8s.io
        kind: Role
        manifest: '{"kind":"ConfigMap","name":"d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf","namespace":"openshift-marketplace"}'
        name: clusterkubedeschedulerop-2AJtGZPgkTqK6LNWevpM7pZa3g2jnq0UtfL1gr
        sourceName: qe-app-registry
        sourceNamespace: openshift-marketplace
        version: v1
      status: Unknown
    - resolving: clusterkubedescheduleroperator.4.9.0-202110182323
      resource:
        group: rbac.authorization.k8s.io
        kind: RoleBinding
        manifest: '{"kind":"ConfigMap","name":"d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf","namespace":"openshift-marketplace"}'
        name: clusterkubedeschedulerop-2AJtGZPgkTqK6LNWevpM7pZa3g2jnq0UtfL1gr
        sourceName: qe-app-registry
        sourceNamespace: openshift-marketplace
        version: v1
      status: Unknown
    - resolving: clusterkubedescheduleroperator.4.9.0-202110182323
      resource:
        group: rbac.authorization.k8s.io
        kind: ClusterRole
        manifest: '{"kind":"ConfigMap","name":"d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf","namespace":"openshift-marketplace"}'
        name: clusterkubedeschedulerop-1MEVTqVXEP93Ki1dZWIode5ci20mXljFMnsk5Q
        sourceName: qe-app-registry
        sourceNamespace: openshift-marketplace
        version: v1
      status: Unknown
    - resolving: clusterkubedescheduleroperator.4.9.0-202110182323
      resource:
        group: rbac.authorization.k8s.io
        kind: ClusterRoleBinding
        manifest: '{"kind":"ConfigMap","name":"d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf","namespace":"openshift-marketplace"}'
        name: clusterkubedeschedulerop-1MEVTqVXEP93Ki1dZWIode5ci20mXljFMnsk5Q
        sourceName: qe-app-registry
        sourceNamespace: openshift-marketplace
        version: v1
      status: Unknown
    startTime: '2026-12-25T10:41:47Z'
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    annotations:
      containerImage: example/cluster-kube-descheduler-operator:v4.8.0-202110131431
      olm.operatorGroup: openshift-kube-descheduler-operator
      olm.operatorNamespace: openshift-kube-descheduler-operator
      olm.targetNamespaces: openshift-kube-descheduler-operator
      operatorframework.io/properties: '{"properties":[{"type":"olm.gvk","value":{"group":"operator.openshift.io","kind":"KubeDescheduler","version":"v1"}},{"type":"olm.package","value":{"packageName":"cluster-kube-descheduler-operator","version":"4.8.0-202110131431"}}]}'
    creationTimestamp: '2026-12-25T10:41:15Z'
    finalizers:
    - operators.coreos.com/csv-cleanup
    generation: 1
    labels:
      olm.managed: 'true'
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: clusterkubedescheduleroperator.4.8.0-202110131431
    namespace: openshift-kube-descheduler-operator
    resourceVersion: '621'
    uid: 85c6b8c9-3517-4753-8571-3c672f13ecec
  spec:
    apiservicedefinitions: {}
    cleanup:
      enabled: false
    customresourcedefinitions:
      owned:
      - kind: KubeDescheduler
        name: kubedeschedulers.operator.openshift.io
        version: v1
    displayName: Cluster Kube Descheduler Operator
    install:
      spec:
        clusterPermissions:
        - rules:
          - apiGroups:
            - operator.openshift.io
            resources:
            - '*'
            verbs:
            - '*'
          serviceAccountName: openshift-descheduler
        deployments:
        - name: descheduler-operator
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: cluster-kube-descheduler-operator
            strategy: {}
            template:
              metadata:
                labels:
                  app: cluster-kube-descheduler-operator
              spec:
                containers:
                - command:
                  - /manager
                  image: example/cluster-kube-descheduler-operator:v4.8.0-202110131431
                  name: descheduler-operator
                  resources:
                    limits:
                      memory: 128Mi
                    requests:
                      cpu: 10m
                      memory: 64Mi
                serviceAccountName: openshift-descheduler
        permissions:
        - rules:
          - apiGroups:
            - ''
            resources:
            - configmaps
            - events
            verbs:
            - get
            - list
            - create
            - patch
          serviceAccountName: openshift-descheduler
      strategy: deployment
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: false
      type: AllNamespaces
    provider:
      name: Example
    replaces: clusterkubedescheduleroperator.4.7.0-202110121415
    version: 4.8.0-202110131431
  status:
    cleanup: {}
    conditions:
    - lastTransitionTime: '2026-12-25T10:41:19Z'
      lastUpdateTime: '2026-12-25T10:41:19Z'
      message: requirements not yet checked
      phase: Pending
      reason: RequirementsUnknown
    - lastTransitionTime: '2026-12-25T10:41:20Z'
      lastUpdateTime: '2026-12-25T10:41:20Z'
      message: all requirements found, attempting install
      phase: InstallReady
      reason: AllRequirementsMet
    - lastTransitionTime: '2026-12-25T10:41:27Z'
      lastUpdateTime: '2026-12-25T10:41:27Z'
      message: waiting for install components to report healthy
      phase: Installing
      reason: InstallSucceeded
    - lastTransitionTime: '2026-12-25T10:41:27Z'
      lastUpdateTime: '2026-12-25T10:41:32Z'
      message: 'installing: waiting for deployment descheduler-operator to become ready: waiting for spec update of deployment "descheduler-operator" to be observed...'
      phase: Installing
      reason: InstallWaiting
    - lastTransitionTime: '2026-12-25T10:41:35Z'
      lastUpdateTime: '2026-12-25T10:41:35Z'
      message: install strategy completed with no errors
      phase: Succeeded
      reason: InstallSucceeded
    - lastTransitionTime: '2026-12-25T10:41:46Z'
      lastUpdateTime: '2026-12-25T10:41:46Z'
      message: 'being replaced by csv: clusterkubedescheduleroperator.4.9.0-202110182323'
      phase: Replacing
      reason: BeingReplaced
    lastTransitionTime: '2026-12-25T10:41:46Z'
    lastUpdateTime: '2026-12-25T10:41:46Z'
    message: 'being replaced by csv: clusterkubedescheduleroperator.4.9.0-202110182323'
    phase: Replacing
    reason: BeingReplaced
    requirementStatus:
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      message: CRD is present and Established condition is true
      name: kubedeschedulers.operator.openshift.io
      status: Present
      uuid: d1dddaf5-c127-4099-9d32-e5b570e41269
      version: v1
    - dependents:
      - group: rbac.authorization.k8s.io
        kind: PolicyRule
        message: namespaced rule:{"verbs":["get","list","create","patch"],"apiGroups":[""],"resources":["configmaps","events"]}
        status: Satisfied
        version: v1
      - group: rbac.authorization.k8s.io
        kind: PolicyRule
        message: cluster rule:{"verbs":["*"],"apiGroups":["operator.openshift.io"],"resources":["*"]}
        status: Satisfied
        version: v1
      group: ''
      kind: ServiceAccount
      message: ''
      name: openshift-descheduler
      status: Present
      version: v1
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    annotations:
      containerImage: example/cluster-kube-descheduler-operator:v4.9.0-202110182323
      olm.operatorGroup: openshift-kube-descheduler-operator
      olm.operatorNamespace: openshift-kube-descheduler-operator
      olm.targetNamespaces: openshift-kube-descheduler-operator
      operatorframework.io/properties: '{"properties":[{"type":"olm.gvk","value":{"group":"operator.openshift.io","kind":"KubeDescheduler","version":"v1"}},{"type":"olm.package","value":{"packageName":"cluster-kube-descheduler-operator","version":"4.9.0-202110182323"}}]}'
    creationTimestamp: '2026-12-25T10:41:46Z'
    finalizers:
    - operators.coreos.com/csv-cleanup
    generation: 1
    labels:
      olm.managed: 'true'
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: clusterkubedescheduleroperator.4.9.0-202110182323
    namespace: openshift-kube-descheduler-operator
    resourceVersion: '632'
    uid: 1427ccc8-1f65-4f9a-a733-4da012d6ebcc
  spec:
    apiservicedefinitions: {}
    cleanup:
      enabled: false
    customresourcedefinitions:
      owned:
      - kind: KubeDescheduler
        name: kubedeschedulers.operator.openshift.io
        version: v1
    displayName: Cluster Kube Descheduler Operator
    install:
      spec:
        clusterPermissions:
        - rules:
          - apiGroups:
            - operator.openshift.io
            resources:
            - '*'
            verbs:
            - '*'
          serviceAccountName: openshift-descheduler
        deployments:
        - name: descheduler-operator
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: cluster-kube-descheduler-operator
            strategy: {}
            template:
              metadata:
                labels:
                  app: cluster-kube-descheduler-operator
              spec:
                containers:
                - command:
                  - /manager
                  image: example/cluster-kube-descheduler-operator:v4.9.0-202110182323
                  name: descheduler-operator
                  resources:
                    limits:
                      memory: 128Mi
                    requests:
                      cpu: 10m
                      memory: 64Mi
                serviceAccountName: openshift-descheduler
        permissions:
        - rules:
          - apiGroups:
            - ''
            resources:
            - configmaps
            - events
            verbs:
            - get
            - list
            - create
            - patch
          serviceAccountName: openshift-descheduler
      strategy: deployment
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: false
      type: AllNamespaces
    minKubeVersion: 1.22.0
    provider:
      name: Example
    replaces: clusterkubedescheduleroperator.4.8.0-202110131431
    version: 4.9.0-202110182323
  status:
    cleanup: {}
    conditions:
    - lastTransitionTime: '2026-12-25T10:41:46Z'
      lastUpdateTime: '2026-12-25T10:41:46Z'
      message: requirements not yet checked
      phase: Pending
      reason: RequirementsUnknown
    - lastTransitionTime: '2026-12-25T10:41:46Z'
      lastUpdateTime: '2026-12-25T10:41:47Z'
      message: one or more requirements couldn't be found
      phase: Pending
      reason: RequirementsNotMet
    lastTransitionTime: '2026-12-25T10:41:46Z'
    lastUpdateTime: '2026-12-25T10:41:47Z'
    message: one or more requirements couldn't be found
    phase: Pending
    reason: RequirementsNotMet
    requirementStatus:
    - group: operators.coreos.com
      kind: ClusterServiceVersion
      message: CSV minKubeVersion (1.22.0) less than server version (v1.34.3)
      name: clusterkubedescheduleroperator.4.9.0-202110182323
      status: Present
      version: v1alpha1
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      message: 'CRD installed alongside other CSV(s): clusterkubedescheduleroperator.4.8.0-202110131431'
      name: kubedeschedulers.operator.openshift.io
      status: PresentNotSatisfied
      version: v1
    - group: ''
      kind: ServiceAccount
      message: Service account is owned by another ClusterServiceVersion
      name: openshift-descheduler
      status: PresentNotSatisfied
      version: v1
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  metadata:
    annotations:
      olm.providedAPIs: KubeDescheduler.v1.operator.openshift.io
    creationTimestamp: '2026-12-25T10:40:46Z'
    generation: 1
    name: openshift-kube-descheduler-operator
    namespace: openshift-kube-descheduler-operator
    resourceVersion: '571'
    uid: 50ea1ff8-3089-43c2-896b-c8e1bf586ff8
  spec:
    targetNamespaces:
    - openshift-kube-descheduler-operator
    upgradeStrategy: Default
  status:
    lastUpdated: '2026-12-25T10:40:46Z'
    namespaces:
    - openshift-kube-descheduler-operator
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: '2'
    creationTimestamp: '2026-12-25T10:41:01Z'
    generation: 3
    labels:
      olm.deployment-spec-hash: adZjcQdlQf3J1MD33oOOZJfc56MhngIC20SriN
      olm.managed: 'true'
      olm.owner: clusterkubedescheduleroperator.4.8.0-202110131431
      olm.owner.kind: ClusterServiceVersion
      olm.owner.namespace: openshift-kube-descheduler-operator
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: descheduler-operator
    namespace: openshift-kube-descheduler-operator
    ownerReferences:
    - apiVersion: operators.coreos.com/v1alpha1
      blockOwnerDeletion: false
      controller: false
      kind: ClusterServiceVersion
      name: clusterkubedescheduleroperator.4.8.0-202110131431
      uid: 85c6b8c9-3517-4753-8571-3c672f13ecec
    resourceVersion: '541'
    uid: b00ff8fc-a4ee-4394-9ac1-03aa99c92d48
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        app: cluster-kube-descheduler-operator
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          containerImage: example/cluster-kube-descheduler-operator:v4.8.0-202110131431
          olm.operatorGroup: openshift-kube-descheduler-operator
          olm.operatorNamespace: openshift-kube-descheduler-operator
          olm.targetNamespaces: openshift-kube-descheduler-operator
          operatorframework.io/properties: '{"properties":[{"type":"olm.gvk","value":{"group":"operator.openshift.io","kind":"KubeDescheduler","version":"v1"}},{"type":"olm.package","value":{"packageName":"cluster-kube-descheduler-operator","version":"4.8.0-202110131431"}}]}'
        labels:
          app: cluster-kube-descheduler-operator
      spec:
        containers:
        - command:
          - /manager
          env:
          - name: OPERATOR_CONDITION_NAME
            value: clusterkubedescheduleroperator.4.8.0-202110131431
          image: example/cluster-kube-descheduler-operator:v4.8.0-202110131431
          imagePullPolicy: IfNotPresent
          name: descheduler-operator
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 10m
              memory: 64Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        serviceAccount: openshift-descheduler
        serviceAccountName: openshift-descheduler
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: '2026-12-25T10:41:05Z'
      lastUpdateTime: '2026-12-25T10:41:05Z'
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: 'True'
      type: Available
    - lastTransitionTime: '2026-12-25T10:41:03Z'
      lastUpdateTime: '2026-12-25T10:41:34Z'
      message: ReplicaSet "descheduler-operator-59d8ff9df9" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: 'True'
      type: Progressing
    observedGeneration: 3
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      containerImage: example/cluster-kube-descheduler-operator:v4.8.0-202110131431
      olm.operatorGroup: openshift-kube-descheduler-operator
      olm.operatorNamespace: openshift-kube-descheduler-operator
      olm.targetNamespaces: openshift-kube-descheduler-operator
      operatorframework.io/properties: '{"properties":[{"type":"olm.gvk","value":{"group":"operator.openshift.io","kind":"KubeDescheduler","version":"v1"}},{"type":"olm.package","value":{"packageName":"cluster-kube-descheduler-operator","version":"4.8.0-202110131431"}}]}'
    creationTimestamp: '2026-12-25T10:41:28Z'
    generateName: descheduler-operator-59d8ff9df9-
    generation: 1
    labels:
      app: cluster-kube-descheduler-operator
      pod-template-hash: 59d8ff9df9
    name: descheduler-operator-59d8ff9df9-5b4rm
    namespace: openshift-kube-descheduler-operator
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: descheduler-operator-59d8ff9df9
      uid: ffa3035f-663e-4af9-b11e-8965c707457e
    resourceVersion: '520'
    uid: 52fca548-44be-4b28-a3ea-5c89c4a78b91
  spec:
    containers:
    - command:
      - /manager
      env:
      - name: OPERATOR_CONDITION_NAME
        value: clusterkubedescheduleroperator.4.8.0-202110131431
      image: example/cluster-kube-descheduler-operator:v4.8.0-202110131431
      imagePullPolicy: IfNotPresent
      name: descheduler-operator
      resources:
        limits:
          memory: 128Mi
        requests:
          cpu: 10m
          memory: 64Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: worker-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: openshift-descheduler
    serviceAccountName: openshift-descheduler
    terminationGracePeriodSeconds: 30
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T10:41:31Z'
      status: 'True'
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T10:41:31Z'
      status: 'True'
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T10:41:31Z'
      status: 'True'
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T10:41:31Z'
      status: 'True'
      type: PodScheduled
    containerStatuses:
    - image: example/cluster-kube-descheduler-operator:v4.8.0-202110131431
      imageID: ''
      lastState: {}
      name: descheduler-operator
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: '2026-12-25T10:41:30Z'
    hostIP: 127.0.0.1
    phase: Running
    podIP: 10.244.0.6
    podIPs:
    - ip: 10.244.0.6
    qosClass: Burstable
    startTime: '2026-12-25T10:41:30Z'
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: '2026-12-25T10:40:55Z'
    labels:
      olm.managed: 'true'
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: openshift-descheduler
    namespace: openshift-kube-descheduler-operator
    ownerReferences:
    - apiVersion: operators.coreos.com/v1alpha1
      blockOwnerDeletion: false
      controller: false
      kind: ClusterServiceVersion
      name: clusterkubedescheduleroperator.4.8.0-202110131431
      uid: 85c6b8c9-3517-4753-8571-3c672f13ecec
    resourceVersion: '575'
    uid: 71bab3df-ed94-4f9e-bfcf-3bc1da493726
- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  metadata:
    creationTimestamp: '2026-12-25T10:40:38Z'
    generation: 1
    name: qe-app-registry
    namespace: openshift-marketplace
    resourceVersion: '273'
    uid: 02ab89b6-7cbd-41c3-980a-7a7b0a65c765
  spec:
    address: 127.0.0.1:50051
    sourceType: grpc
  status:
    connectionState:
      address: 127.0.0.1:50051
      lastConnect: '2026-12-25T10:40:48Z'
      lastObservedState: READY
    registryService:
      createdAt: '2026-12-25T10:40:38Z'
      protocol: grpc
- apiVersion: v1
  binaryData:
    clusterkubedescheduleroperator.4.9.0-202110182323.clusterserviceversion.yaml: SDRzSUFHVklMbXNDLzYxVlRZL2FNQkM5OHl0OFE2cVVRQUtxYUc2cnRxcXFsbTZsbFhxcDl1QjFCckRXWDdXZGJQbjNIZU1RSEdCWnVtMHU0Qm0vK2NwN0UycjREN0NPYTFVUmJjQlNyNjNMbWJhZ3c0K2N0QVVWWmtPTDBTTlhkVVhlaThaNXNIZGdXODZnZzQ0a2VGcFRUNnNSSVZRcDdhbEhzd3RIUXBoV25uSUY5ck9rYTZnSS9LYlNDSml3R0NwN2JCNGdxOEd4RGRTTlFNTytqcXFkNSsveWFWWk95NktZRm90eVZzNHdvcUlTbzNUb0FFNndlMmgrQnVrTXNGQVJRNkNXRnB4dUxFUHdpaXVlbEt1ZkZOVHhiMFppMDE4d3lZZERrcDF2WDhkUkFTN3ZTOEEveW0zNHl1ZGNkNUIyUCtxMjJGa3MvR3E0eFhUazV6MGFhdTZNb050dnU4RGRwSGZKU1pLZDNIWUpFTUNWODFTSVdPMit2OTNNSS9nN1dNbWRPelFYZXJJWXBUOEdBelg4azlXTlNZekJmS21SV0h5YzRCRnMvR2FjbkxIamh3c1hYT1RSRFdPNlVUNDIzcWRMU2RFaGFqQkNieVVvbnpRVVg4UTVCaDN5SkxPSnRSdkJHWFVWS1JLckF3RXNFQyt4RVNLcFo1dXY5QUdFR3pxUTY4YjBUSHlleHduSUExS2ZlampLa01nbmZjVFpwSzlJZXpxQWdUQlBVbVRvazVLcStqUjNSaWJvUUNIYkV4Zi9QL29lUGxlODNJdUU3R2ZKSmZkblBXSCtVdHN0Y3FGY0xQbVpHMEdtNEo1RE05TWdkQ292aG40N1A0bjh0OXczL3lMbThmaGw1U0lmVm53dHFYRURNN1JCYnBjMXZRWS9PQXZ1aGdabUFXay9NSm1ncTFkdUF1ZVJBckRlVnNsR09PekRwYTVqYnhseGpUSGErckJpdlcxaUFYNXJNUGp0a3dwWm5LRU1Ycmg2eDlWYXdMTzNWMVM0OVBxeUVaNWZmZnRHaVA1dW1MTGtLcXo4L3F0YzVHV1pUOUZockc1NURkMTJpcnI0R0xVMmloc3RSTGppeTdnNGFHNVd6R2RoQS9ZZnBqT0svQVB5bTU4K0l3Z0FBQT09
    kubedeschedulers.operator.openshift.io.customresourcedefinition.yaml: SDRzSUFHVklMbXNDLzNWU3kwN0RNQkM4NXl2OEF5bENYRkJ1aUY2cUlvU28xUHMyMmFTbWptMnQxNlVWNHQ5WkorbUxwRDQ1cytQWm1jMkMxMnVrb0owdEZIaU5CMGFidnNKczl4eG0yajNzSDdPZHRsV2hYbU5nMTM1aWNKRktuR090cldaaFppMHlWTUJRWkVxQnRZNGh3YUZRUDcrQ1dHaXhVTHU0d1FwRHVjVXFHdWszY3g0SjJGRzYyTERWTlV1ekxIZ3NrMHhETHZwQ1RaTjZ6WkI0U3ZYZWxpSS92OGgzRmFNREw2ZXFiMUxvR041RUFqTTIxeFdEdGswMFFLT3lWRU1waGdyMW5teDRLTEVTYk45UHNiT1ZENmxsZHAyVVBHMmg5NnRTS1B2eXNWZy9yVzVnc1VNcEwrdFR0UDZjUm5JNTA3eDB6aTdGKzhJeTBoN01Da3RucXhGVktUNm1ERnBvelRDeG14YTFOamp4U2pPMkUvQkpMakJKN3p1OWdBaU8yUmgzbXk4cytUcXpyRkQ4MStVT1ZhbERubjRRV1dRTXVTY01FaHZ6YUhmV2ZkdTgxbWdrdldLS21OM1Y2dDVVVnl4WmRZSUdyNUc0b1dIM3o4NEduMm5SL3dENTgvaVNTQU1BQUE9PQ==
  kind: ConfigMap
  metadata:
    annotations:
      olm.contentEncoding: gzip+base64
      olm.sourceImage: example/cluster-kube-descheduler-operator-bundle@sha256:2b8643561b690154c472323fc91557a4cd3955d6100571560112e64d0835497a
      operators.operatorframework.io.bundle.channels.v1: '4.9'
      operators.operatorframework.io.bundle.manifests.v1: manifests/
      operators.operatorframework.io.bundle.mediatype.v1: registry+v1
      operators.operatorframework.io.bundle.metadata.v1: metadata/
      operators.operatorframework.io.bundle.package.v1: cluster-kube-descheduler-operator
    creationTimestamp: '2026-12-25T10:41:40Z'
    labels:
      olm.managed: 'true'
    name: d4288f368f972aec871b31c2983cf6c21c85067c1ad8176c4d9fc6d45a72ebf
    namespace: openshift-marketplace
    ownerReferences:
    - apiVersion: operators.coreos.com/v1alpha1
      blockOwnerDeletion: false
      controller: false
      kind: CatalogSource
      name: qe-app-registry
      uid: 02ab89b6-7cbd-41c3-980a-7a7b0a65c765
    resourceVersion: '598'
    uid: c1fde1ec-8cc9-4f83-8dfd-b0c8c403a505
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    creationTimestamp: '2026-12-25T10:41:22Z'
    labels:
      olm.managed: 'true'
      olm.owner: clusterkubedescheduleroperator.4.8.0-202110131431
      olm.owner.kind: ClusterServiceVersion
      olm.owner.namespace: openshift-kube-descheduler-operator
      olm.permissions.hash: B4xU1e66RkFRDMSH95OjTRSvXSVjunTfAaik1
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: clusterkubedeschedulerop-bmo27qpWZaBuBih0siK7dkOenldugXldxPE5sN
    resourceVersion: '524'
    uid: 4c1a7f22-a7fc-487c-bb63-0ae204c4b4be
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: clusterkubedeschedulerop-bmo27qpWZaBuBih0siK7dkOenldugXldxPE5sN
  subjects:
  - kind: ServiceAccount
    name: openshift-descheduler
    namespace: openshift-kube-descheduler-operator
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    creationTimestamp: '2026-12-25T10:41:22Z'
    labels:
      olm.managed: 'true'
      olm.owner: clusterkubedescheduleroperator.4.8.0-202110131431
      olm.owner.kind: ClusterServiceVersion
      olm.owner.namespace: openshift-kube-descheduler-operator
      olm.permissions.hash: 4ImsrY6KCOb4hkfisafcZStpcQfxL1coBB4saD
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: clusterkubedeschedulerop-bmo27qpWZaBuBih0siK7dkOenldugXldxPE5sN
    resourceVersion: '516'
    uid: b414f145-9611-43f2-9b0c-eb252d3a2923
  rules:
  - apiGroups:
    - operator.openshift.io
    resources:
    - '*'
    verbs:
    - '*'
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      operatorframework.io/installed-alongside-680712992169191d: openshift-kube-descheduler-operator/clusterkubedescheduleroperator.4.7.0-202110121415
      operatorframework.io/installed-alongside-821b4e6184e6a247: openshift-kube-descheduler-operator/clusterkubedescheduleroperator.4.8.0-202110131431
    creationTimestamp: '2026-12-25T10:40:54Z'
    generation: 2
    labels:
      olm.managed: 'true'
      operators.coreos.com/cluster-kube-descheduler-operator.openshift-kube-descheduler-op: ''
    name: kubedeschedulers.operator.openshift.io
    resourceVersion: '488'
    uid: d1dddaf5-c127-4099-9d32-e5b570e41269
  spec:
    conversion:
      strategy: None
    group: operator.openshift.io
    names:
      kind: KubeDescheduler
      listKind: KubeDeschedulerList
      plural: kubedeschedulers
      singular: kubedescheduler
    scope: Namespaced
    versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                deschedulingIntervalSeconds:
                  type: integer
                profiles:
                  items:
                    type: string
                  type: array
              type: object
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
          type: object
      served: true
      storage: true
      subresources:
        status: {}
    - name: v1beta1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                deschedulingIntervalSeconds:
                  type: integer
                profiles:
                  items:
                    type: string
                  type: array
              type: object
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
          type: object
      served: false
      storage: false
      subresources:
        status: {}
  status:
    acceptedNames:
      kind: KubeDescheduler
      listKind: KubeDeschedulerList
      plural: kubedeschedulers
      singular: kubedescheduler
    conditions:
    - lastTransitionTime: '2026-12-25T10:40:54Z'
      message: no conflicts found
      reason: NoConflicts
      status: 'True'
      type: NamesAccepted
    - lastTransitionTime: '2026-12-25T10:40:55Z'
      message: the initial names have been accepted
      reason: InitialNamesAccepted
      status: 'True'
      type: Established
    storedVersions:
    - v1beta1
    - v1
- apiVersion: operator.openshift.io/v1
  kind: KubeDescheduler
  metadata:
    creationTimestamp: '2026-12-25T10:41:08Z'
    generation: 1
    name: cluster
    namespace: openshift-kube-descheduler-operator
    resourceVersion: '396'
    uid: 329c3102-15a8-4ad4-9404-d90c36470c01
  spec:
    deschedulingIntervalSeconds: 3600
    profiles:
    - AffinityAndTaints
kind: List
