# One guest that runs until it is deleted. On a real cluster, name a container disk of your own.
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata:
  name: solo
spec:
  evictionStrategy: LiveMigrate
  terminationGracePeriodSeconds: 5
  networks:
    - {name: lan, pod: {}}
  volumes:
    - name: system
      containerDisk: {image: images.example.test/guest:1}
  domain:
    memory: {guest: 256Mi}
    devices:
      disks:
        - {name: system, disk: {bus: virtio}}
      interfaces:
        # A guest that is bridged to the pod network cannot migrate.
        - {name: lan, masquerade: {}}
