# A disk that waits for `virtctl image-upload dv inbox --no-create --image-path FILE`.
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata:
  name: inbox
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  source:
    upload: {}
  storage:
    accessModes: [ReadWriteOnce]
    volumeMode: Filesystem
    resources:
      requests: {storage: 1Gi}
