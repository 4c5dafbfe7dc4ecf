# Diagnoses the cluster every 15 minutes. The report is the pod's log, and the Job fails on a
# critical finding. It needs clusterrole.yaml, and an image built from the Dockerfile.
apiVersion: v1
kind: Namespace
metadata:
  name: nodefit
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodefit
  namespace: nodefit
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodefit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodefit
subjects:
  - kind: ServiceAccount
    name: nodefit
    namespace: nodefit
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nodefit
  namespace: nodefit
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: nodefit
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: nodefit
              image: registry.example.com/kubectl-nodefit:latest # yours
              args: [diagnose, --output=json, --fail-on=critical]
              resources:
                requests:
                  cpu: 100m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
