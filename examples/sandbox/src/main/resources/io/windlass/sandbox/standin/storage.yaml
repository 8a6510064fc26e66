apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: stand-in
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: plain.stand-in.windlass.io
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: stand-in-late}
provisioner: plain.stand-in.windlass.io
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: stand-in-snapshots}
provisioner: stand-in.windlass.io
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: stand-in.windlass.io}
spec: {attachRequired: false}
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata: {name: stand-in}
driver: stand-in.windlass.io
deletionPolicy: Delete
