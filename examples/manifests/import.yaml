# A disk filled from a web server.
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata:
  name: golden
  annotations:
    # Fill it now, even if the storage class waits for a first consumer.
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  source:
    http: {url: "http://disks.example.test/guest.qcow2"}
  storage:
    accessModes: [ReadWriteOnce]
    volumeMode: Filesystem
    resources:
      requests: {storage: 1Gi}
