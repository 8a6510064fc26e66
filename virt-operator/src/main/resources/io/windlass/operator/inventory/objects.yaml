# The objects that need no more than a few names filled in. Those without a namespace get the operator's.
services:
  - kind: Service
    metadata: {name: virt-api, labels: {kubevirt.io: virt-api}}
    spec:
      selector: {kubevirt.io: virt-api}
      ports: [{port: 443, targetPort: 8443, protocol: TCP}]
  - kind: Service
    metadata: {name: kubevirt-prometheus-metrics, labels: &scraped {kubevirt.io: "", prometheus.kubevirt.io: "true"}}
    spec:
      clusterIP: None
      selector: {prometheus.kubevirt.io: "true"}
      ports: [{name: metrics, port: 443, targetPort: metrics, protocol: TCP}]
  - kind: Service
    metadata: {name: kubevirt-operator-webhook, labels: *scraped}
    spec:
      selector: {kubevirt.io: virt-operator}
      ports: [{name: webhooks, port: 443, targetPort: webhooks, protocol: TCP}]

api-service:
  kind: APIService
  metadata:
    name: "${version}.subresources.kubevirt.io"
    labels: {kubevirt.io: virt-api-aggregator}
    annotations: {certificates.kubevirt.io/secret: kubevirt-virt-api-certs}
  spec:
    group: subresources.kubevirt.io
    version: "${version}"
    service: {namespace: "${namespace}", name: virt-api, port: 443}
    groupPriorityMinimum: 1000
    versionPriority: 15

# virt-handler may patch any Node. This confines it to KubeVirt's labels and annotations on its own.
node-restriction:
  - kind: ValidatingAdmissionPolicy
    metadata: {name: kubevirt-node-restriction-policy}
    spec:
      failurePolicy: Fail
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [nodes]}
      matchConditions:
        - name: virt-handler-user-only
          expression: request.userInfo.username == 'system:serviceaccount:${namespace}:kubevirt-handler'
      variables:
        - {name: states, expression: "[oldObject.metadata, object.metadata]"}
        - {name: labels, expression: "variables.states.map(m, has(m.labels) ? m.labels : {})"}
        - {name: annotations, expression: "variables.states.map(m, has(m.annotations) ? m.annotations : {})"}
      validations:
        - reason: Forbidden
          message: virt-handler can change only the node that it runs on
          expression: >-
            has(request.userInfo.extra) && 'authentication.kubernetes.io/node-name' in request.userInfo.extra
            && object.metadata.name in request.userInfo.extra['authentication.kubernetes.io/node-name']
        - reason: Forbidden
          message: virt-handler can change only a node's labels and annotations
          expression: >-
            object.spec == oldObject.spec && variables.states.all(a, a.all(k,
            k in ['labels', 'annotations', 'managedFields', 'resourceVersion']
            || variables.states.all(b, k in b && b[k] == a[k])))
        - reason: Forbidden
          message: virt-handler can change only KubeVirt's labels
          expression: >-
            variables.labels.all(a, a.all(k, k.contains('kubevirt.io') || k == 'cpumanager'
            || variables.labels.all(b, k in b && b[k] == a[k])))
        - reason: Forbidden
          message: virt-handler can change only KubeVirt's annotations
          expression: >-
            variables.annotations.all(a, a.all(k, k.contains('kubevirt.io')
            || variables.annotations.all(b, k in b && b[k] == a[k])))
  - kind: ValidatingAdmissionPolicyBinding
    metadata: {name: kubevirt-node-restriction-binding, labels: {kubevirt.io: kubevirt-node-restriction}}
    spec: {policyName: kubevirt-node-restriction-policy, validationActions: [Deny]}

monitoring:
  - kind: ServiceMonitor
    metadata:
      name: prometheus-kubevirt-rules
      namespace: "${monitors}"
      labels: {prometheus.kubevirt.io: "true", k8s-app: kubevirt, openshift.io/cluster-monitoring: ""}
    spec:
      namespaceSelector: {matchNames: ["${namespace}"]}
      selector: {matchLabels: {prometheus.kubevirt.io: "true"}}
      endpoints:
        # Pods are scraped by address, which no certificate names.
        - {port: metrics, scheme: https, honorLabels: true, tlsConfig: {insecureSkipVerify: true}}
  - kind: PrometheusRule
    metadata:
      name: prometheus-kubevirt-rules
      labels: {prometheus.kubevirt.io: "true", k8s-app: kubevirt}
    spec:
      groups:
        - name: kubevirt.rules
          rules:
            - alert: VirtAPIDown
              expr: absent(up{namespace="${namespace}", pod=~"virt-api-.*"} == 1)
              for: 10m
              labels: {severity: critical}
              annotations: {summary: "No virt-api pod answers, so no machine can be created or changed."}
            - alert: VirtControllerDown
              expr: absent(up{namespace="${namespace}", pod=~"virt-controller-.*"} == 1)
              for: 10m
              labels: {severity: critical}
              annotations: {summary: "No virt-controller pod answers, so no machine starts or migrates."}
            - alert: VirtHandlerDown
              expr: up{namespace="${namespace}", pod=~"virt-handler-.*"} == 0
              for: 10m
              labels: {severity: warning}
              annotations: {summary: "{{ $labels.pod }} does not answer, so the machines on its node are unmanaged."}

issued-authority:
  kind: Certificate
  metadata: {name: "${secret}"}
  spec:
    isCA: true
    commonName: kubevirt.io
    secretName: "${secret}"
    secretTemplate:
      labels: {app.kubernetes.io/managed-by: virt-operator}
      annotations: {kubevirt.io/install-strategy-version: "${release}"}
    privateKey: {algorithm: ECDSA, size: 256}
    issuerRef: {kind: "${kind}", name: "${issuer}"}
