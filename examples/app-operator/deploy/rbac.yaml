apiVersion: v1
kind: Namespace
metadata: {name: app-operator}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: app-operator, namespace: app-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: app-operator}
rules:
  - {apiGroups: [example.com], resources: [apps], verbs: [get, list, watch, patch]}
  - {apiGroups: [example.com], resources: [apps/status], verbs: [patch]}
  # Some clusters ask for this before a child may name an App as its owner.
  - {apiGroups: [example.com], resources: [apps/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [configmaps, services], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [secrets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: app-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: app-operator}
subjects: [{kind: ServiceAccount, name: app-operator, namespace: app-operator}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: app-operator-election, namespace: app-operator}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, watch, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: app-operator-election, namespace: app-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: app-operator-election}
subjects: [{kind: ServiceAccount, name: app-operator, namespace: app-operator}]
