# What must exist before the operator can do the rest.
prerequisites:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: "${namespace}"
      # virt-handler is privileged.
      labels: {kubevirt.io: "", pod-security.kubernetes.io/enforce: privileged}
  - apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: {name: kubevirt-cluster-critical}
    value: 1000000000
    description: Keeps KubeVirt's components running when a node is short of room.

deployment:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: virt-operator, namespace: "${namespace}", labels: &app {kubevirt.io: virt-operator}}
  spec:
    replicas: 2
    selector: {matchLabels: *app}
    template:
      metadata:
        labels:
          kubevirt.io: virt-operator
          prometheus.kubevirt.io: "true"
          # KubeVirt's network policies let only pods with this label reach the API server.
          np.kubevirt.io/allow-access-cluster-services: "true"
      spec:
        serviceAccountName: kubevirt-operator
        priorityClassName: kubevirt-cluster-critical
        nodeSelector: {kubernetes.io/os: linux}
        tolerations:
          - {key: CriticalAddonsOnly, operator: Exists}
          - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
        containers:
          - name: virt-operator
            image: "${image}"
            imagePullPolicy: IfNotPresent
            command: [virt-operator]
            args: [--port, "8443"]
            ports:
              - {name: metrics, containerPort: 8443, protocol: TCP}
              - {name: webhooks, containerPort: 8444, protocol: TCP}
            livenessProbe:
              httpGet: {scheme: HTTPS, port: 8443, path: /healthz}
              initialDelaySeconds: 15
              timeoutSeconds: 10
            readinessProbe: {httpGet: {scheme: HTTPS, port: 8443, path: /readyz}, timeoutSeconds: 10}
            resources:
              requests: {cpu: 10m, memory: 200Mi}
            securityContext: {readOnlyRootFilesystem: true}
