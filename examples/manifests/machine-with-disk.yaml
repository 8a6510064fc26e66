# A guest whose disk is imported before its first start, and kept until the machine is deleted.
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  name: keeper
spec:
  runStrategy: Always
  dataVolumeTemplates:
    - metadata:
        name: keeper-system
      spec:
        source:
          http: {url: "http://disks.example.test/guest.qcow2"}
        storage:
          accessModes: [ReadWriteOnce]
          volumeMode: Filesystem
          resources:
            requests: {storage: 1Gi}
  template:
    spec:
      terminationGracePeriodSeconds: 5
      networks:
        - {name: lan, pod: {}}
      volumes:
        - name: system
          dataVolume: {name: keeper-system}
      domain:
        memory: {guest: 256Mi}
        devices:
          disks:
            - {name: system, disk: {bus: virtio}}
          interfaces:
            - {name: lan, masquerade: {}}
