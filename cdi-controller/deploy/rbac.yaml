# cdi-controller's account. These are exactly the rights that CDI's operator gives its own controller, so the daemon
# works under that operator unchanged. Apply this only where there is no operator.
apiVersion: v1
kind: Namespace
metadata: {name: cdi}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: cdi-sa, namespace: cdi}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cdi}
rules:
# Its own kinds.
- {apiGroups: [cdi.kubevirt.io, forklift.cdi.kubevirt.io], resources: ["*"], verbs: ["*"]}
# Storage. A volume is updated only to hand a clone to its target.
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
- {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, update]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses, csidrivers], verbs: [get, list, watch]}
- {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [get, list, watch, create, update, delete, deletecollection]}
- {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotclasses, volumesnapshotcontents], verbs: [get, list, watch, create, delete]}
# Helpers. They are replaced and never changed, and their Secrets cannot be read back.
- {apiGroups: [""], resources: [pods, services], verbs: [get, list, watch, create, delete]}
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], verbs: [get, create]}
- {apiGroups: [""], resources: [persistentvolumeclaims/finalizers, pods/finalizers], verbs: [update]}
- {apiGroups: [""], resources: [events], verbs: [get, list, watch, create, patch]}
# Who may read /metrics.
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
# The rest of the cluster.
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
- {apiGroups: [config.openshift.io], resources: [proxies, infrastructures], verbs: [get, list, watch]}
# Granted by the operator, and not used.
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get, list, watch]}
- {apiGroups: [config.openshift.io], resources: [clusterversions], verbs: [get]}
- {apiGroups: [image.openshift.io], resources: [imagestreams], verbs: [get, list, watch]}
- {apiGroups: [kubevirt.io], resources: [virtualmachines/finalizers], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cdi-sa}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cdi}
subjects: [{kind: ServiceAccount, name: cdi-sa, namespace: cdi}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cdi-deployment, namespace: cdi}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, update, delete]}
# How the upload proxy is reached.
- {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
- {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch]}
- {apiGroups: [route.openshift.io], resources: [routes], verbs: [get, list, watch]}
# Granted by the operator, and not used.
- {apiGroups: [batch], resources: [cronjobs], verbs: [get, list, watch, create, update, deletecollection]}
- {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create, deletecollection]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cdi-deployment, namespace: cdi}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cdi-deployment}
subjects: [{kind: ServiceAccount, name: cdi-sa, namespace: cdi}]
