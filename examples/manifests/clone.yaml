# A copy of the disk of import.yaml: through a snapshot if the storage can take one, else over the network.
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata:
  name: twin
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  source:
    pvc: {namespace: default, name: golden}
  storage:
    accessModes: [ReadWriteOnce]
    volumeMode: Filesystem
    resources:
      requests: {storage: 1Gi}
