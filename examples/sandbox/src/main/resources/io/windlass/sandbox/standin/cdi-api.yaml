apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: stand-in-cdi-api}
webhooks:
  - name: datavolumes.stand-in.windlass.io
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "https://localhost:${port}/datavolume-mutate", caBundle: "${ca}"}
    rules: [{apiGroups: [cdi.kubevirt.io], apiVersions: [v1beta1], operations: [CREATE], resources: [datavolumes]}]
---
apiVersion: v1
kind: Service
metadata: {name: stand-in-cdi-api, namespace: cdi}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.upload.cdi.kubevirt.io}
spec:
  group: upload.cdi.kubevirt.io
  version: v1beta1
  service: {namespace: cdi, name: stand-in-cdi-api, port: ${port}}
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 1000
  versionPriority: 15
