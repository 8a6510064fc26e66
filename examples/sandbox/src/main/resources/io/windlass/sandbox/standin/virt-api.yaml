# Only creations are sent to the stand-in, so that it adds nothing to the cost of a controller's other writes.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: stand-in-virt-api}
webhooks:
  - &hook
    name: instances.stand-in.windlass.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    clientConfig: {url: "https://localhost:${port}/virtualmachineinstances-mutate", caBundle: "${ca}"}
    rules:
      - &creating {apiGroups: [kubevirt.io], apiVersions: [v1], operations: [CREATE], resources: [virtualmachineinstances]}
  - <<: *hook
    name: machines.stand-in.windlass.io
    clientConfig: {url: "https://localhost:${port}/virtualmachines-mutate", caBundle: "${ca}"}
    rules: [{<<: *creating, resources: [virtualmachines]}]
  - <<: *hook
    name: migrations.stand-in.windlass.io
    clientConfig: {url: "https://localhost:${port}/migration-mutate-create", caBundle: "${ca}"}
    rules: [{<<: *creating, resources: [virtualmachineinstancemigrations]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: stand-in-virt-api}
webhooks:
  - &hook
    name: migrations.stand-in.windlass.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    clientConfig: {url: "https://localhost:${port}/migration-validate-create", caBundle: "${ca}"}
    rules:
      - {apiGroups: [kubevirt.io], apiVersions: [v1], operations: [CREATE], resources: [virtualmachineinstancemigrations]}
  - <<: *hook
    name: evictions.stand-in.windlass.io
    clientConfig: {url: "https://localhost:${port}/pod-eviction-validate", caBundle: "${ca}"}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [pods/eviction]}]
    matchConditions: [{name: launchers, expression: "request.name.startsWith('virt-launcher')"}]
---
apiVersion: v1
kind: Service
metadata: {name: stand-in-virt-api, namespace: kube-system}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.subresources.kubevirt.io}
spec:
  group: subresources.kubevirt.io
  version: v1
  service: {namespace: kube-system, name: stand-in-virt-api, port: ${port}}
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 1000
  versionPriority: 15
