# Diagnoses every operator once an hour. The Job fails if one has an error, which alerts such as KubeJobFailed pick up,
# and its log is the report. Apply clusterrole.yaml first, and name an image that has the plugin on its PATH:
# docs/access.md shows how to build one.
apiVersion: v1
kind: Namespace
metadata:
  name: upgrade-doctor
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: upgrade-doctor
  namespace: upgrade-doctor
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: upgrade-doctor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgrade-doctor}
subjects:
  - {kind: ServiceAccount, name: upgrade-doctor, namespace: upgrade-doctor}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: upgrade-doctor
  namespace: upgrade-doctor
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: upgrade-doctor
          restartPolicy: Never
          containers:
            - name: upgrade-doctor
              image: registry.example.com/upgrade-doctor:0.2.0
              command: [kubectl-upgrade_doctor]
              args: [--all-namespaces, --cli=oc]
              resources:
                requests: {cpu: 50m, memory: 64Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                readOnlyRootFilesystem: true
                runAsNonRoot: true
                seccompProfile: {type: RuntimeDefault}
